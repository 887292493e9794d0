#include "report/sections.hpp"

#include <fmt/format.h>

#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

void describe_simulated_nouns(const Source& source, Page& page) {
  page.attention("These data are simulated, and say nothing about any real brain.");
  page.method(fmt::format(
      "A study in the design of Anderson et al. (2015) was simulated: {} saw {} in each of {}, over {}. An "
      "image-like and a text-like model were planted in known regions, under spatially smooth noise.",
      counted(source.size("subjects"), "subject"), counted(source.size("conditions"), "noun"),
      counted(source.size("runs"), "run"), counted(source.size("voxels"), "voxel")));
}

void describe_simulated_movies(const Source& source, Page& page) {
  page.attention("These data are simulated, and say nothing about any real brain.");
  page.method(
      fmt::format("A study in the design of Huth et al. (2012) was simulated: {} with {} each watched {} of "
                  "movies labelled with {}. A shared semantic space of {} was planted in their tuning.",
                  counted(source.size("subjects"), "subject"), counted(source.size("voxels"), "voxel"),
                  counted(source.size("samples"), "training sample"),
                  counted(source.size("categories"), "WordNet category", "WordNet categories"),
                  counted(source.summary.value("planted_dimensions", 0), "dimension")));
}

}  // namespace

Sections similarity_sections() {
  return {{"combine-models", describe_combined_models},
          {"decode", describe_decode},
          {"image-model", describe_image_model},
          {"rsa", describe_rsa},
          {"score-models", describe_model_scores},
          {"searchlight", describe_searchlight},
          {"simulate anderson2015", describe_simulated_nouns},
          {"simulate huth2012", describe_simulated_movies},
          {"text-model", describe_text_model}};
}

}  // namespace semcortex::report
