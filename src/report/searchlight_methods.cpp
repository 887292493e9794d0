#include <fmt/core.h>

#include "report/common_parts.hpp"
#include "report/searchlight_methods.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

void add_sphere_methods(const Source& source, Page& page) {
  const bool surface = source.is_set("surface");
  page.method(fmt::format(
      "A searchlight analysis of representational similarity (Kriegeskorte et al., 2006) was run on {} in "
      "{}.",
      counted(source.size("conditions"), source.word("level") == "class" ? "class mean" : "condition"),
      counted(source.size("subjects"), "subject")));
  if (source.summary.contains("sphere_size"))
    page.method(fmt::format("It used {} of radius {} mm{}, which held {:.1f} {} on average.",
                            counted(source.summary.value("spheres", 0), surface ? "disc" : "sphere"),
                            source.word("radius-mm"), surface ? " along the cortical surface" : "",
                            source.summary["sphere_size"].value("mean", 0.0),
                            surface ? "vertices" : "voxels"));
  page.method(distance_method(source));
  if (source.flag("between-runs")) page.method("Pairs of conditions that shared a run were left out.");
  page.method(models_method(source));
}

void add_map_test_methods(const Source& source, const MapCriteria& criteria, Page& page) {
  const std::string measure = comparison_name(source.word("comparison"));
  const auto draws = [&](const char* noun) {
    return (source.summary.value("exhaustive", false) ? "all " : "") +
           counted(source.summary.value("shuffles", source.size("shuffles")), noun);
  };
  if (criteria.over_subjects) {
    page.method(
        fmt::format("Each subject's matrix was compared with each model's by {}, and the results were tested "
                    "{}-sidedly by a one-sample t statistic against {} of the subjects.",
                    measure, source.flag("two-sided") ? "two" : "one", draws("sign flip")));
  } else {
    const bool classes = source.flag("shuffle-within-classes");
    const bool runs = source.flag("shuffle-within-runs");
    page.method(
        fmt::format("The subjects' mean matrix was compared with each model's by {}, and tested one-sidedly "
                    "against {} of the condition labels{}, which treats the subjects as fixed.",
                    measure, draws("permutation"),
                    classes && runs ? " within classes and runs"
                    : classes       ? " within classes"
                    : runs          ? " within runs"
                                    : ""));
  }
  if (source.flag("partial")) page.method("Each model was also tested with the others held constant.");
  if (source.flag("differences"))
    page.method("The difference between each two models was tested two-sidedly.");
}

void add_correction_methods(const MapCriteria& criteria, Page& page) {
  if (criteria.normal_p) {
    page.method("Uncorrected p-values were taken from the normal tail of z.");
    page.attention(
        "The p and q maps come from a normal approximation, which makes them too small. The default, "
        "--p-values counted, does not.");
  }
  const std::map<std::string, std::string> ways{
      {"max", "the largest statistic in each permuted map (Nichols & Holmes, 2002)"},
      {"cluster", fmt::format("the largest cluster mass in each permuted map, with clusters formed at p = {}",
                              criteria.cluster_p)},
      {"tfce", "threshold-free cluster enhancement (Smith & Nichols, 2009)"}};
  for (const std::string& correction : criteria.corrections)
    page.method(
        correction == "fdr"
            ? fmt::format("The false discovery rate of each map was held at {} (Benjamini & Hochberg, 1995).",
                          criteria.fdr)
            : fmt::format("The family-wise error rate of each map was held at {} by {}.", criteria.alpha,
                          ways.at(correction)));
  page.method("No correction was made for the number of maps.");
}

}  // namespace

MapCriteria::MapCriteria(const Source& source)
    : corrections(source.summary.value("corrections", std::vector<std::string>{"max", "fdr"})),
      alpha(source.summary.value("alpha", source.number("alpha"))),
      fdr(source.summary.value("fdr", source.number("fdr"))),
      cluster_p(source.summary.value("cluster_threshold", not_a_number)),
      over_subjects(source.summary.value("inference", "") == "subjects"),
      normal_p(source.summary.value("p_values", source.word("p-values")) == "normal") {}

void add_searchlight_methods(const Source& source, Page& page) {
  add_sphere_methods(source, page);
  if (source.summary.contains("shard")) {
    page.attention(
        "This is one share of the permutations. semcortex merge joins the shares, and draws the maps.");
    return;
  }
  const MapCriteria criteria(source);
  add_map_test_methods(source, criteria, page);
  add_correction_methods(criteria, page);
}

}  // namespace semcortex::report
