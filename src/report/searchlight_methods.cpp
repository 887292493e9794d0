#include <fmt/format.h>

#include "report/common_parts.hpp"
#include "report/searchlight_parts.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

void add_sphere_methods(const Source& source, const SearchRecord& search, Page& page) {
  page.method(fmt::format(
      "A searchlight analysis of representational similarity (Kriegeskorte et al., 2006) was run on {} in "
      "{}.",
      source.size("classes") > 0 ? counted(source.size("classes"), "class mean")
                                 : counted(source.size("conditions"), "condition"),
      counted(source.size("subjects"), "subject")));
  page.method(fmt::format("It used {} of radius {} mm{}, which held {:.1f} {} on average.",
                          counted(source.summary.value("spheres", 0), search.on_surface ? "disc" : "sphere"),
                          source.word("radius-mm"), search.on_surface ? " along the cortical surface" : "",
                          source.summary.at("sphere_size").value("mean", 0.0),
                          search.on_surface ? "vertices" : "voxels"));
  page.method(distance_method(source));
  if (source.flag("between-runs")) page.method("Pairs of conditions that shared a run were left out.");
  page.method(models_method(source));
}

std::string draws_of(const Source& source, const char* noun) {
  return (source.summary.value("exhaustive", false) ? "all " : "") +
         counted(source.summary.value("shuffles", 0.0), noun);
}

void add_label_test_methods(const Source& source, const SearchRecord& search, Page& page) {
  const bool classes = source.flag("shuffle-within-classes");
  const bool runs = source.flag("shuffle-within-runs");
  const bool group = source.size("subjects") > 1;
  page.method(
      fmt::format("The {} matrix was compared with each model's by {}, and tested one-sidedly against {} of "
                  "the condition "
                  "labels{}{}.",
                  group ? "subjects' mean" : "subject's", search.measure, draws_of(source, "permutation"),
                  classes && runs ? " within classes and runs"
                  : classes       ? " within classes"
                  : runs          ? " within runs"
                                  : "",
                  group ? ", which treats the subjects as fixed" : ""));
  if (const Index family = source.summary.value("shuffle_family_size", 1); family > 1)
    page.method(fmt::format("The permutations were drawn in exchangeable families of {}.", family));
}

void add_map_test_methods(const Source& source, const SearchRecord& search, Page& page) {
  if (search.over_subjects) {
    page.method(fmt::format(
        "Each subject's matrix was compared with each model's by {}. The Fisher-transformed results were "
        "tested {}-sidedly by a one-sample t statistic against {} of the subjects.",
        search.measure, source.flag("two-sided") ? "two" : "one", draws_of(source, "sign flip")));
  } else {
    add_label_test_methods(source, search, page);
  }
  if (source.flag("partial")) page.method("Each model was also tested with the others held constant.");
  if (source.flag("differences"))
    page.method("The difference between each two models was tested in the same way, two-sidedly.");
  if (source.flag("noise-ceiling"))
    page.method(
        "Noise ceilings compare each subject with the pool of the others, and of all (Nili et al., 2014).");
}

std::string family_wise_method(const Source& source, const SearchRecord& search,
                               const std::string& correction) {
  if (correction == "cluster")
    return fmt::format(
        "the largest cluster mass in each permuted map (Bullmore et al., 1999), with clusters formed at p = "
        "{}",
        source.summary.at("cluster_threshold").get<double>());
  if (correction == "tfce")
    return fmt::format("threshold-free cluster enhancement (Smith & Nichols, 2009), with E = {} and H = 2",
                       search.on_surface ? 1 : 0.5);
  return "the largest statistic in each permuted map (Nichols & Holmes, 2002)";
}

void add_correction_methods(const Source& source, const SearchRecord& search, Page& page) {
  if (source.word("p-values") == "normal") {
    page.method("Uncorrected p-values were taken from the normal tail of z.");
    if (!search.over_subjects)
      page.attention(
          "The p and q maps come from a normal approximation, which makes them too small. The default, "
          "--p-values counted, does not.");
  }
  for (const std::string& correction : search.corrections)
    page.method(
        correction == "fdr"
            ? fmt::format("The false discovery rate of each map was held at {} (Benjamini & Hochberg, 1995).",
                          search.fdr)
            : fmt::format("The family-wise error rate of each map was held at {} by {}.", search.alpha,
                          family_wise_method(source, search, correction)));
  if (const std::string touch = source.word("connectivity"); !touch.empty() && !search.on_surface)
    page.method(fmt::format("Clusters joined each voxel to its {} neighbours.", touch == "face"   ? 6
                                                                                : touch == "edge" ? 18
                                                                                                  : 26));
  if (search.maps.size() > 1) page.method("No correction was made for the number of maps.");
}

}  // namespace

SearchRecord::SearchRecord(const Source& source)
    : maps(source.hdf5.has("maps") ? source.hdf5.read_strings("maps") : std::vector<std::string>()),
      corrections(source.summary.value("corrections", std::vector<std::string>{"max", "fdr"})),
      measure(comparison_name(source.word("comparison"))),
      alpha(source.number("alpha")),
      fdr(source.number("fdr")),
      over_subjects(source.word("inference") == "subjects"),
      on_surface(source.hdf5.has("surface")) {
  if (!maps.empty()) return;
  for (const auto& [name, found] : source.summary.at("models").items()) maps.push_back(name);
}

std::string kind_of_map(const Source& source, const std::string& map) {
  return source.hdf5.text_attribute("models/" + map, "kind").value_or("model");
}

void add_searchlight_methods(const Source& source, const SearchRecord& search, Page& page) {
  add_sphere_methods(source, search, page);
  add_map_test_methods(source, search, page);
  if (!source.summary.contains("shard")) return add_correction_methods(source, search, page);
  page.attention(
      "This is one share of the permutations. semcortex merge joins the shares, and draws the maps.");
}

}  // namespace semcortex::report
