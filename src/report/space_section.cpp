#include "report/space_figures.hpp"

namespace semcortex::report {
namespace {

void note_space_findings(const SpaceResult& space, Page& page) {
  const VectorF shares = column_in(space.source, "explained_variance_ratio");
  page.finding(
      fmt::format("The first {} {:.1f}% of the variance in the pooled weights.",
                  space.drawn == 1 ? "component explains" : fmt::format("{} components explain", space.drawn),
                  100 * shares.head(space.drawn).sum()));
  if (!space.source.hdf5.has("hypotheses/names")) return;
  const MatrixF explained = space.source.hdf5.read_matrix<float>("hypotheses/explained");
  for (Index component = 0; component < space.drawn; ++component) {
    Index best = 0;
    if (const float most = explained.row(component).maxCoeff<Eigen::PropagateNumbers>(&best); most >= 0)
      page.finding(fmt::format(
          "The hypothesised dimension closest to {} is “{}”, which explains {:.0f}% of its variance.",
          component_name(component), space.source.hdf5.read_strings("hypotheses/names")[best], 100 * most));
  }
}

void note_space_concerns(const SpaceResult& space, Page& page) {
  page.raise("by the paper's test alone");
  const Json& significant = space.source.summary.at("significant_group_components");
  if (significant.is_number() && significant < space.drawn)
    page.attention(fmt::format(
        "The figures show {}, but {} significant in the group. The others may be noise, or follow from the "
        "stimuli alone.",
        counted(static_cast<double>(space.drawn), "component"),
        significant == 0 ? "none is"
                         : fmt::format("only {} {}", significant.dump(), significant == 1 ? "is" : "are")));
  if (space.source.number("voxel-p") == 1)
    page.attention(
        "Every voxel was used, predicted or not. Subjects who see one film share responses that no feature "
        "describes, and those too give shared components.");
}

void add_prediction_tables(const SpaceResult& space, Page& page) {
  const auto cell = [](const Json& row, const char* key, double scale, int decimals) {
    return drawing::fixed(scale * number_in(row.at(key)), decimals);
  };
  Table prediction{"Prediction in each region.",
                   {"subject", "region", "voxels", "mean r", "mean corrected r", "% at p < .01",
                    "% above a corrected r of 0.44"}};
  const Json by_subject = space.source.summary.value("prediction", Json::object());
  for (const auto& [subject, regions] : by_subject.items())
    for (const auto& [region, row] : regions.items())
      prediction.rows.push_back({subject, region, grouped(row.at("voxels")), cell(row, "mean_r", 1, 3),
                                 cell(row, "mean_r_corrected", 1, 3), cell(row, "share_significant", 100, 1),
                                 cell(row, "share_above_044", 100, 1)});
  Table comparison{"Voxels predicted at p < .01, beside the baseline model.",
                   {"subject", "model", "baseline", "ratio", "mean gain in r"}};
  for (const Json& row : space.source.summary.value("comparison", Json::array()))
    comparison.rows.push_back({row.at("subject"), grouped(row.at("significant")),
                               grouped(row.at("significant_baseline")), cell(row, "ratio", 1, 2),
                               cell(row, "mean_r_gain", 1, 3)});
  for (const Table* table : {&prediction, &comparison})
    if (!table->rows.empty()) page.table(*table);
}

}  // namespace

SpaceResult::SpaceResult(const Source& result)
    : source(result),
      subjects(result.hdf5.read_strings("subject_names")),
      graph(result),
      coordinates(result.hdf5.read_matrix<float>("categories/coordinates")),
      drawn(std::min<Index>(coordinates.cols(), 4)) {}

void describe_semantic_space(const Source& source, Page& page) {
  page.method(semantic_space_methods(source));
  const SpaceResult space(source);
  note_space_findings(space, page);
  note_space_concerns(space, page);
  page.heading("Variance explained");
  add_variance(space, page);
  page.heading("What the components mean");
  add_component_figures(space, page);
  page.heading("Across the cortex");
  add_space_maps(space, page);
  add_prediction_tables(space, page);
}

}  // namespace semcortex::report
