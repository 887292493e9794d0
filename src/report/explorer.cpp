#include "report/explorer.hpp"

#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

/// The bytes of category responses that one result may hold, before base64 adds a third. They give way to
/// its figures, so that the page stays small enough to mail.
Index response_bytes(Index figure_bytes, Index results) {
  constexpr Index page_bytes = 22'000'000;
  return std::clamp((page_bytes / results - figure_bytes) * 3 / 4, 1'000'000 / results, 8'000'000 / results);
}

struct HeldVoxels {
  std::vector<Index> voxels;  ///< In order.
  double patch = 0;           ///< The side, in pixels, of the squares that each have one.
};

/// The best voxel of each square, given the voxels best first and a pixel of each.
std::vector<Index> best_of_squares(std::span<const Index> ranked, const std::vector<Index>& pixels,
                                   const brain::Chart& chart, Index side) {
  const Index columns = chart.voxels.cols();
  std::vector<bool> taken(divide_up(chart.voxels.rows(), side) * columns);
  std::vector<Index> best;
  for (const Index voxel : ranked) {
    if (pixels[voxel] < 0) continue;
    const Index square = pixels[voxel] / columns / side * columns + pixels[voxel] % columns / side;
    if (!taken[square]) best.push_back(voxel);
    taken[square] = true;
  }
  return best;
}

/// All if they fit. Otherwise most of the room covers the chart evenly, and the rest goes to the best.
HeldVoxels held_voxels(const ExploredSubject& subject, Index room) {
  if (std::ssize(subject.voxels) <= room) return {subject.voxels};
  std::vector<Index> ranked = subject.voxels;
  const VectorF merit = subject.merit.array().isNaN().select(-2.0F, subject.merit);
  std::ranges::stable_sort(ranked, std::greater(), [&](Index voxel) { return merit[voxel]; });
  std::set<Index> held{ranked[0]};
  Index side = 0;
  if (subject.chart) {
    std::vector<Index> pixels(merit.size(), -1);
    for (Index pixel = 0; pixel < subject.chart->voxels.size(); ++pixel)
      if (const Index voxel = subject.chart->voxels.data()[pixel]; voxel >= 0) pixels.at(voxel) = pixel;
    std::vector<Index> best;
    do {
      side += 1 + side / 8;
      best = best_of_squares(ranked, pixels, *subject.chart, side);
    } while (std::ssize(best) > divide_up(3 * room, 4));
    held.insert(best.begin(), best.end());
    std::stable_partition(ranked.begin(), ranked.end(), [&](Index voxel) { return pixels[voxel] >= 0; });
  }
  for (auto next = ranked.begin(); std::ssize(held) < room; ++next) held.insert(*next);
  return {{held.begin(), held.end()}, static_cast<double>(side)};
}

/// Each row in 127ths of its largest size.
Json rounded_rows(const MatrixF& responses) {
  std::vector<float> largest;
  MatrixOf<std::int8_t> levels = MatrixOf<std::int8_t>::Zero(responses.rows(), responses.cols());
  for (Index row = 0; row < responses.rows(); ++row) {
    largest.push_back(responses.row(row).cwiseAbs().maxCoeff());
    // Shifted to be positive, so that the conversion rounds to the nearest.
    if (largest.back() > 0)
      levels.row(row) = ((responses.row(row).array() / largest.back() * 127 + 127.5F).cast<int>() - 127)
                            .cast<std::int8_t>();
  }
  return {{"largest", packed(largest)}, {"levels", packed(values_of(levels))}};
}

/// Triples of first pixel, length and place among `voxels`, for each stretch of a row that one of them fills.
std::vector<std::int32_t> pixel_runs(const brain::Chart& chart, std::span<const Index> voxels, Index all) {
  std::vector<std::int32_t> places(all, -1);
  for (std::int32_t place = 0; place < std::ssize(voxels); ++place) places[voxels[place]] = place;
  std::vector<std::int32_t> runs;
  const std::int32_t* const numbers = chart.voxels.data();
  for (std::int32_t pixel = 0; pixel < chart.voxels.size(); ++pixel) {
    if (numbers[pixel] < 0 || places.at(numbers[pixel]) < 0) continue;
    if (pixel % chart.voxels.cols() > 0 && numbers[pixel - 1] == numbers[pixel])
      ++runs[runs.size() - 2];
    else
      runs.insert(runs.end(), {pixel, 1, places[numbers[pixel]]});
  }
  return runs;
}

Json subject_data(const ExploredSubject& subject, const HeldVoxels& held, const MatrixF& responses) {
  Json data = rounded_rows(responses);
  data["name"] = subject.name;
  data["voxels"] = packed(std::vector<std::int32_t>(held.voxels.begin(), held.voxels.end()));
  data["scores"] = Json::array();
  for (const auto& [label, values] : subject.scores)
    data["scores"].push_back({label, packed(values_of(VectorF(values(held.voxels))))});
  if (subject.chart)
    data["chart"] = {{"columns", subject.chart->voxels.cols()},
                     {"rows", subject.chart->voxels.rows()},
                     {"reach", 6 + 1.5 * held.patch},
                     {"runs", packed(pixel_runs(*subject.chart, held.voxels, subject.merit.size()))}};
  return data;
}

std::string menu_markup(std::string_view label, std::string_view name, std::span<const std::string> options) {
  std::string html =
      fmt::format(R"(<label{}>{} <select name="{}">)", options.size() < 2 ? " hidden" : "", label, name);
  for (const std::string& option : options) html += "<option>" + drawing::escaped(option) + "</option>";
  return html + "</select></label>";
}

std::string view_markup(Page& page, const Figure& figure, Index subject, bool shown) {
  return fmt::format(R"(<div class="view" data-subject="{}" data-view="{}"{}>{}</div>)", subject,
                     drawing::escaped(figure.choice), shown ? "" : " hidden", page.save(figure));
}

constexpr std::string_view search_markup =
    R"(<label>Find a category <input type="search" name="search"></label>)";
constexpr std::string_view found_markup = R"(<p class="readout found" aria-live="polite"></p>)";

class Explorer {
 public:
  Explorer(Page& page, const CategoryGraph& graph) : page_(page), graph_(graph) {}

  [[nodiscard]] Index figure_bytes() const { return std::ssize(page_.body()) + std::ssize(maps_); }

  void add_maps(const ExploredSubject& subject) {
    for (const Figure& map : subject.maps) {
      maps_ += view_markup(page_, map, std::ssize(names_), maps_.empty());
      if (!std::ranges::contains(views_, map.choice)) views_.push_back(map.choice);
    }
    names_.push_back(subject.name);
  }

  void add_voxels(const ExploredSubject& subject, Index room) {
    if (subject.voxels.empty()) return data_["subjects"].push_back({{"name", subject.name}});
    const HeldVoxels held = held_voxels(subject, room);
    const MatrixF responses = graph_.categories().responses(subject.weights(held.voxels));
    Index best = 0;
    subject.merit(held.voxels).maxCoeff<Eigen::PropagateNumbers>(&best);
    data_["subjects"].push_back(subject_data(subject, held, responses));
    data_["subjects"].back()["best"] = best;
    if (held_ == 0 && graph_.linked()) draw_voxel(subject, held.voxels[best], responses.row(best));
    held_ += std::ssize(held.voxels);
    offered_ += std::ssize(subject.voxels);
  }

  void finish(const NamedResponses& regions, const std::string& caption) {
    if (maps_.empty() && held_ == 0) return;
    data_["regions"] = rounded_rows(regions.values);
    std::vector<std::string> region_names{"none"};
    region_names.append_range(regions.names);
    std::string html = R"(<div class="controls">)" + menu_markup("Subject", "subject", names_) +
                       menu_markup("Map", "view", views_) + "</div>" + maps_;
    if (held_ > 0)
      html.append(R"(<div class="controls"><label>Voxel <input type="number" name="voxel" min="0"></label>)")
          .append(menu_markup("Region", "region", region_names))
          .append(search_markup)
          .append(R"(</div><p class="readout place" aria-live="polite"></p><div class="extremes"></div>)")
          .append(found_markup)
          .append(selectivity_);
    page_.widget("categories", data_, html, caption + instructions());
  }

 private:
  void draw_voxel(const ExploredSubject& subject, Index voxel, const VectorF& responses) {
    std::string title = fmt::format("{}{}voxel {}", subject.name, subject.name.empty() ? "" : ", ", voxel);
    for (const auto& [label, values] : subject.scores)
      title += fmt::format(", {} = {}", label, brief(values[voxel]));
    selectivity_ = page_.save({"selectivity", graph_.signed_figure(responses, title, "Predicted response")});
  }

  [[nodiscard]] std::string instructions() const {
    if (held_ == 0) return "";
    std::string text =
        maps_.empty() ? " Type a voxel's number, from 0," : " Click the map, or type a voxel's number,";
    text +=
        graph_.categories().adds_ancestors()
            ? " to see its predicted response to each category: the category's weight plus its ancestors',"
            : " to see its weight for each feature,";
    text += " averaged over the delays and rounded to 1/127 of the voxel's largest.";
    if (graph_.linked())
      text +=
          " On the WordNet graph (as in Figure 2 of Huth et al. 2012) a link means “is a”, and a marker's "
          "area is the size of the response.";
    if (held_ == offered_) return text;
    return text +
           fmt::format(" To stay small, this page holds {} of the {} voxels that have weights: {}",
                       grouped(static_cast<double>(held_)), grouped(static_cast<double>(offered_)),
                       maps_.empty()
                           ? "the best predicted."
                           : "the best predicted of each small patch of the map, and the best overall. "
                             "A click goes to the nearest of them, and a ring marks it.");
  }

  Page& page_;
  const CategoryGraph& graph_;
  Json data_{{"names", graph_.names()}, {"subjects", Json::array()}};
  std::vector<std::string> names_;
  std::vector<std::string> views_;
  std::string maps_;
  std::string selectivity_;
  Index held_ = 0;
  Index offered_ = 0;
};

}  // namespace

void add_explorer(Page& page, const Source& source, const CategoryGraph& graph,
                  std::span<const ExploredSubject> subjects, const NamedResponses& regions,
                  const std::string& caption) {
  constexpr Index bytes_of_place = 120;
  Explorer explorer(page, graph);
  for (const ExploredSubject& subject : subjects) explorer.add_maps(subject);
  const Index share = response_bytes(explorer.figure_bytes(), source.results_on_page) / std::ssize(subjects);
  for (const ExploredSubject& subject : subjects)
    explorer.add_voxels(subject, std::max<Index>(4, share / (std::ssize(graph.names()) + bytes_of_place)));
  explorer.finish(regions, caption);
}

void add_searchable(Page& page, const CategoryGraph& graph, std::span<const Figure> figures,
                    const MatrixF& values, const std::vector<std::string>& columns,
                    std::string_view caption) {
  std::vector<std::string> choices;
  std::string views;
  for (const Figure& figure : figures) {
    views += view_markup(page, figure, 0, choices.empty());
    choices.push_back(figure.choice);
  }
  page.widget("categories",
              {{"names", graph.names()}, {"values", packed(values_of(values))}, {"columns", columns}},
              fmt::format(R"(<div class="controls">{}{}</div>{}{})", menu_markup("Show", "view", choices),
                          search_markup, found_markup, views),
              caption);
}

drawing::ColourScale prediction_scale(const VectorF& values, const std::string& label) {
  return {drawing::inferno(), {0, std::max(0.05, drawing::range_of(values_of(values), 0.001).high)}, label};
}

void add_prediction_maps(ExploredSubject& subject, const ChartPainter& painter, const std::string& label,
                         const VectorF& r, const VectorF& q) {
  const drawing::ColourScale scale = prediction_scale(r, label);
  const auto add = [&](const std::string& name, const std::string& choice, const VectorF& values) {
    const std::string title = subject.name.empty() ? choice : subject.name + ": " + choice;
    subject.maps.push_back({subject.name + "-" + name, painter.figure(values, scale, title), choice});
  };
  add("prediction", "Prediction", r);
  if (q.size() > 0)
    add("prediction-significant", "Prediction, where q < .05", (q.array() < 0.05F).select(r, not_a_number_f));
}

}  // namespace semcortex::report
