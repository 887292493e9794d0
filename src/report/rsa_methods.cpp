#include <fmt/format.h>

#include <cmath>

#include "report/common_parts.hpp"
#include "report/sections.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

void add_rsa_data_methods(const Source& source, Page& page) {
  page.method(fmt::format(
      "Representational similarity analysis (Kriegeskorte et al., 2008) was run on {} in {} of {}.",
      counted(source.size("conditions"), "condition"), counted(source.size("regions"), "region"),
      counted(source.size("subjects"), "subject")));
  if (source.is_set("stable-voxels"))
    page.method(
        fmt::format("Each region was analysed in each subject's {} most stable voxels, by the mean "
                    "correlation of a voxel's responses between runs, or whole if it was smaller.",
                    listed(source.words("stable-voxels"))));
  const bool given = source.is_set("brain-rdm") || source.is_set("brain-similarity");
  page.method(given ? "The brains' dissimilarity matrices were used as given." : distance_method(source));
  page.method(models_method(source));
  if (source.flag("word-length"))
    page.method("The differences in the lengths of the conditions' names were a control model.");
  if (source.size("classes") > 0)
    page.method(fmt::format("The analysis was repeated on the means of {}.",
                            counted(source.size("classes"), "class", "classes")));
}

void add_rsa_permutation_methods(const Source& source, Page& page) {
  page.method(fmt::format(
      "{} was compared with each model's by {}, and tested one-sidedly against {} of the condition labels{}.",
      source.size("subjects") > 1 ? "Each subject's matrix, and the group's mean matrix,"
                                  : "The brain's matrix",
      comparison_name(source.word("comparison")), counted(source.size("shuffles"), "permutation"),
      source.flag("shuffle-within-classes") ? " within classes" : ""));
  if (source.size("classes") == 0) return;
  const double class_orders = std::tgamma(static_cast<double>(source.size("classes") + 1));
  if (source.summary.at("warnings").dump().contains("class-level shuffles exchange only")) {
    page.method("At the class level, only classes of like size were exchanged.");
  } else if (class_orders <= source.number("shuffles")) {
    page.method(
        fmt::format("The classes were tested against all {} of their orders.", grouped(class_orders)));
  }
}

void add_rsa_test_methods(const Source& source, Page& page) {
  const bool group = source.size("subjects") > 1;
  const bool resampled = source.number("bootstraps") > 0;
  if (group)
    page.method("Fits and their differences were also tested over subjects, by t-tests on Fisher's z.");
  if (resampled)
    page.method(fmt::format("The 95% intervals are percentiles of {} of {}{}.",
                            counted(source.number("bootstraps"), "bootstrap sample"),
                            group ? "subjects and conditions together" : "the conditions",
                            is_first_release(source) ? "" : ", centred on the estimate in Fisher's z"));
  const bool by_t2 = source.word("difference-test") == "t2";
  if (source.size("models") > 1 && (by_t2 || resampled))
    page.method(
        by_t2
            ? "Models were compared two-sidedly by Steiger's T2, with the number of pairs as the sample size."
            : "Models were compared two-sidedly by the same bootstrap.");
  if (source.size("models") > 1 && by_t2)
    page.attention(
        "Models were compared by Steiger's T2, which treats pairs of conditions as independent and so finds "
        "too many differences. The default bootstrap does not.");
  if (source.flag("partial"))
    page.method("Each model was also tested with the others held constant, by Freedman-Lane permutations.");
  if (source.flag("residuals"))
    page.method(
        "Each model was also tested on the residuals of the brain's matrix after regression on each other "
        "model.");
  page.method(
      fmt::format("The false discovery rate was held at {} over the regions, voxel counts and models of each "
                  "level (Benjamini & Hochberg, 1995).",
                  source.word("alpha")));
  if (group)
    page.method(
        "Noise ceilings compare each subject with the pool of the others, and of all (Nili et al., 2014).");
}

}  // namespace

void add_rsa_methods(const Source& source, Page& page) {
  add_rsa_data_methods(source, page);
  add_rsa_permutation_methods(source, page);
  add_rsa_test_methods(source, page);
}

}  // namespace semcortex::report
