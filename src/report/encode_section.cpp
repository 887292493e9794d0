#include "report/encoding_sections.hpp"
#include "report/explorer.hpp"
#include "semcortex/mapping/charts.hpp"
#include "semcortex/report/brain_view.hpp"
#include "semcortex/voxelwise/publishing.hpp"

namespace semcortex::report {
namespace {

class EncodeSection {
 public:
  EncodeSection(const Source& source, Page& page)
      : source_(source),
        page_(page),
        good_(voxelwise::well_predicted(source.hdf5, source.size("samples"))),
        q_(column_in(source, "q")),
        penalty_(source.hdf5.read_matrix("penalty")),
        grid_(source.hdf5.has("penalties") ? Vector(source.hdf5.read_matrix("penalties")) : Vector()) {
    for (const auto& [name, label] : {std::pair{"r", "Held-out r"},
                                      {"cv_r_nested", "Nested cross-validated r"},
                                      {"cv_r", "Cross-validated r"}}) {
      label_ = label;
      if (r_ = column_in(source, name); r_.size() > 0) break;
    }
  }

  void describe() {
    note_concerns();
    page_.heading("Prediction");
    add_histogram();
    const voxelwise::Layout layout = voxelwise::Layout::stored_in(source_.hdf5);
    if (layout.kind == voxelwise::Layout::Kind::volume) add_slices(layout.mask);
    add_maps();
    if (source_.summary.contains("spaces")) add_spaces();
    if (!source_.summary.value("cv_r_is_inflated", false)) return;
    page_.heading("Penalties");
    add_penalties();
  }

 private:
  [[nodiscard]] std::string good_text() const {
    return q_.size() > 0 ? "q < .05" : "cross-validated r above 0.1 and 3 / √samples";
  }

  void note_concerns() {
    for (const char* words : {"constant or not finite", "cv_r is inflated", "Widen --penalties"})
      page_.raise(words);
    if (!good_.any())
      page_.attention(
          fmt::format("No voxel is well predicted ({}), so the weights may be noise.", good_text()));
    if (const Index lost = (penalty_.isFinite() && r_.array().isNaN()).count(); lost > 0 && q_.size() > 0)
      page_.attention(fmt::format(
          "{} had no test score: the test responses or their prediction are constant or not finite.",
          counted(static_cast<double>(lost), "fitted voxel")));
    if (source_.is_set("penalties") || grid_.size() < 2) return;
    for (const double edge : {grid_[0], grid_[grid_.size() - 1]})
      if (const Index count = (good_ && penalty_ == edge).count(); 10 * count > good_.count())
        page_.attention(fmt::format(
            "{} of the {} chose {:.3g}, at the edge of the default grid. Give a wider --penalties.",
            grouped(static_cast<double>(count)),
            counted(static_cast<double>(good_.count()), "well-predicted voxel"), edge));
  }

  void add_histogram() {
    const Vector all = r_.cast<double>();
    const Vector good = good_.select(all.array(), not_a_number);
    const drawing::Range range = drawing::range_of(values_of(all)).with(0).padded(0.02);
    const drawing::Histogram counts =
        drawing::histogram_of(values_of(all), range, std::clamp<Index>(all.size() / 20, 10, 70));
    const std::array<drawing::LegendEntry, 2> key{
        {{"All voxels", {.fill = Pixel{190, 190, 190}}}, {"Well predicted", {.fill = model_blue}}}};
    drawing::Plot plot({label_, range}, {"Voxels", {0, std::max(4.0, 1.05 * counts.tallest())}}, 420, 170);
    plot.histogram(counts, key[0].style);
    plot.histogram(drawing::histogram_of(values_of(good), range, std::ssize(counts.counts)), key[1].style);
    plot.x_rule(0, {.stroke = drawing::ink, .width = 0.7, .dashed = true});
    plot.svg().place_right(drawing::legend(key));
    page_.figure({"prediction-histogram", plot.svg()},
                 fmt::format("How well each voxel is predicted. Well predicted means {}.", good_text()));
  }

  /// The maps beside r, each with its label.
  [[nodiscard]] std::vector<std::pair<std::string, VectorF>> further_maps() const {
    std::vector<std::pair<std::string, VectorF>> maps;
    if (const VectorF corrected = column_in(source_, "r_corrected"); corrected.array().isFinite().any())
      maps.emplace_back("Corrected r", corrected);
    if (!source_.hdf5.has("modelled_spaces")) return maps;
    const MatrixF split = source_.hdf5.read_matrix<float>("space_r2");
    const std::vector<std::string> names = source_.hdf5.read_strings("modelled_spaces");
    for (Index space = 0; space < std::min<Index>(split.cols(), 6); ++space)
      maps.emplace_back("R² of " + drawing::shortened(names[space], 12, 120), split.col(space));
    return maps;
  }

  static drawing::ColourScale scale_of_map(const VectorF& values, const std::string& label) {
    drawing::ColourScale scale = prediction_scale(values, label);
    scale.range.high = std::min(scale.range.high, 1.0);
    return scale;
  }

  void add_slices(const brain::Mask& mask) {
    const auto copied = [](const VectorF& values) { return std::vector(values.begin(), values.end()); };
    std::vector<MapTest> tests;
    if (q_.size() > 0)
      tests = {{"q, false discovery rate", copied(q_)}, {"p, uncorrected", copied(column_in(source_, "p"))}};
    BrainView view{.mask = mask, .maps = {{label_, copied(r_), prediction_scale(r_, label_), tests}}};
    for (const auto& [label, values] : further_maps())
      view.maps.push_back({label, copied(values), scale_of_map(values, label), tests});
    add_brain_view(page_, "slices", view, "Prediction in three planes.");
  }

  void add_maps() {
    ExploredSubject subject{.name = "", .chart = mapping::chart_of_encoding(source_.hdf5), .merit = r_};
    std::string caption;
    if (subject.chart) {
      const ChartPainter painter(*subject.chart);
      add_prediction_maps(subject, painter, label_, r_, q_);
      if (source_.hdf5.has("chart"))
        for (const auto& [label, values] : further_maps())
          subject.maps.push_back({label, painter.figure(values, scale_of_map(values, label), label), label});
      caption = fmt::format(
          "Prediction on the {} (as in Figure 9 of Huth et al. 2012). Values below 0 are black, and grey has "
          "no value.",
          name_of(*subject.chart));
    } else {
      page_.paragraph(
          "There is no map, as the responses do not say where their voxels are. For one, give encode or "
          "semantic-space --mapper, --surface or --display-surface, or give semantic-space --mask.");
    }
    if (source_.hdf5.has("weights")) offer_weights(subject);
    add_explorer(page_, source_, CategoryGraph(source_), std::span(&subject, 1), {}, caption);
  }

  void offer_weights(ExploredSubject& subject) const {
    subject.voxels = sequence(penalty_.size());
    std::erase_if(subject.voxels, [&](Index voxel) { return std::isnan(penalty_[voxel]); });
    subject.weights = [this](std::span<const Index> voxels) {
      return mapping::mean_weights(source_.hdf5, voxels);
    };
    subject.scores = {{q_.size() > 0 ? "r" : "cross-validated r", r_}};
    if (q_.size() > 0) subject.scores.emplace_back("p", column_in(source_, "p"));
  }

  void add_spaces() {
    Table table{"Each feature space's part of the explained variance.",
                {"space", "mean R², all voxels", "share in well-predicted voxels"}};
    for (const auto& [name, own] : source_.summary.at("spaces").items())
      table.rows.push_back({name, drawing::fixed(number_in(own.at("mean_r2")), 4),
                            drawing::fixed(number_in(own.at("share_in_well_predicted")), 3)});
    page_.table(table);
  }

  /// Half a step beyond each end of the grid, so that a bar is centred on each of its values.
  [[nodiscard]] drawing::Range decades_of_grid() const {
    const drawing::Range decades{std::log10(grid_.minCoeff()), std::log10(grid_.maxCoeff())};
    return decades.padded(0.5 / static_cast<double>(grid_.size() - 1));
  }

  static drawing::Axis penalty_axis(drawing::Range decades) {
    return {"Penalty", {std::pow(10, decades.low), std::pow(10, decades.high)}, true};
  }

  [[nodiscard]] drawing::Svg penalty_curves() const {
    const Matrix scores = source_.hdf5.read_matrix("penalty_scores");
    Matrix means = Matrix::Zero(2, scores.cols());
    for (Index voxel = 0; voxel < scores.rows(); ++voxel) {
      if (std::isfinite(penalty_[voxel])) means.row(0) += scores.row(voxel);
      if (good_[voxel]) means.row(1) += scores.row(voxel);
    }
    means.row(0) /= static_cast<double>(penalty_.isFinite().count());
    means.row(1) /= static_cast<double>(good_.count());
    // Small penalties can overfit by far more than the best one gains, which would flatten the peak.
    drawing::Range range = drawing::range_of(values_of(means)).with(0);
    range.low = std::max(range.low, -std::max(range.high, 0.02));
    means = (means.array() < range.low).select(not_a_number, means);
    drawing::Plot plot(penalty_axis(decades_of_grid()),
                       {source_.word("score") == "r" ? "Cross-validated r" : "Fall in mean squared error",
                        range.padded(0.05)},
                       330, 190, "Mean score");
    plot.y_rule(0, {.stroke = drawing::pale_grey});
    for (const auto& [row, colour] : {std::pair{0, Pixel{150, 150, 150}}, {1, model_blue}}) {
      plot.line(values_of(grid_), row_of(means, row), {.stroke = colour, .width = 1.5});
      for (Index at = 0; at < grid_.size(); ++at)
        plot.svg().circle(plot.at(grid_[at], means(row, at)), 2.5,
                          {.fill = colour,
                           .tip = brief(means(row, at)),
                           .attributes = {{"class", row == 0 ? "all" : "good"}}});
    }
    return plot.svg();
  }

  [[nodiscard]] drawing::Svg penalty_choices(const Eigen::ArrayXd& penalties, bool on_grid,
                                             const std::string& title) const {
    const Vector all = penalties.log10();
    const Vector good = good_.select(all.array(), not_a_number);
    const drawing::Range decades =
        on_grid ? decades_of_grid() : drawing::range_of(values_of(all)).padded(0.03);
    const Index bins = on_grid ? grid_.size() : 20;
    const drawing::Histogram counts = drawing::histogram_of(values_of(all), decades, bins);
    const drawing::Histogram good_counts = drawing::histogram_of(values_of(good), decades, bins);
    drawing::Plot plot(penalty_axis(decades), {"Voxels", {0, std::max(4.0, 1.05 * counts.tallest())}}, 330,
                       190, title);
    for (Index bin = 0; bin < bins; ++bin) {
      const auto edge = [&](double within) {
        return std::pow(10, std::lerp(decades.low, decades.high,
                                      (static_cast<double>(bin) + within) / static_cast<double>(bins)));
      };
      plot.box({edge(0.08), edge(0.92)}, {0, counts.counts[bin]}, {.fill = Pixel{190, 190, 190}});
      plot.box({edge(0.08), edge(0.92)}, {0, good_counts.counts[bin]}, {.fill = model_blue});
    }
    return plot.svg();
  }

  void add_penalties() {
    std::vector<drawing::Svg> panels;
    const bool has_curves = source_.hdf5.has("penalty_scores");
    if (has_curves) panels.push_back(penalty_curves());
    if (source_.hdf5.has("space_penalty")) {
      const Matrix penalties = source_.hdf5.read_matrix("space_penalty");
      for (const std::string& space : source_.hdf5.read_strings("spaces"))
        panels.push_back(penalty_choices(penalties.col(std::ssize(panels)), false, "Chosen for " + space));
    } else {
      panels.push_back(penalty_choices(penalty_, grid_.size() > 1, "Chosen penalties"));
    }
    drawing::Svg figure = drawing::arranged(panels, 2, 30);
    figure.place_right(drawing::legend(std::array<drawing::LegendEntry, 2>{
        {{"All voxels", {.fill = Pixel{190, 190, 190}}}, {"Well predicted", {.fill = model_blue}}}}));
    page_.figure(
        {"penalties", figure},
        fmt::format(
            "{}ow many voxels chose each penalty. A voxel without signal is best left at zero, so it tends "
            "to choose the largest.",
            has_curves
                ? "The cross-validated score of each penalty (points far below zero are left out), and h"
                : "H"));
  }

  const Source& source_;
  Page& page_;
  Eigen::ArrayX<bool> good_;
  VectorF q_;
  Eigen::ArrayXd penalty_;
  Vector grid_;
  VectorF r_;  ///< The most trustworthy that there is.
  std::string label_;
};

}  // namespace

void describe_encode(const Source& source, Page& page) {
  page.method(encode_methods(source));
  EncodeSection(source, page).describe();
}

}  // namespace semcortex::report
