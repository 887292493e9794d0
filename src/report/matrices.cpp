#include "report/matrices.hpp"

#include <fmt/format.h>

#include "semcortex/drawing/plot.hpp"
#include "semcortex/numeric/ranks.hpp"
#include "semcortex/report/wording.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::report {
namespace {

constexpr Index most_shown_conditions = 300;

drawing::ColourScale percentile_scale() {
  return {drawing::viridis(), {0, 100}, "Dissimilarity (percentile)", drawing::white};
}

Matrix percentile_square(Vector pairs) {
  std::vector<double> defined;
  std::ranges::copy_if(pairs, std::back_inserter(defined), [](double value) { return !std::isnan(value); });
  const Vector ranks = numeric::mid_ranks(defined);
  Index next = 0;
  for (double& value : pairs)
    if (!std::isnan(value)) value = 100 * (ranks[next++] - 0.5) / static_cast<double>(ranks.size());
  Matrix square = rsa::square_form(values_of(pairs));
  square.diagonal().setConstant(not_a_number);
  return square;
}

}  // namespace

std::vector<Index> grouped_by_class(Index count, std::span<const Index> class_of) {
  std::vector<Index> order = sequence(count);
  std::map<Index, Index> first_member{{-1, count}};
  for (Index i = 0; i < std::ssize(class_of); ++i) first_member.emplace(class_of[i], i);
  if (!class_of.empty())
    std::ranges::stable_sort(order, {}, [&](Index i) { return first_member[class_of[i]]; });
  return order;
}

Matrices::Matrices(std::vector<std::string> conditions, std::span<const Index> class_of,
                   std::span<const std::string> classes)
    : condition_count_(std::ssize(conditions)) {
  const std::vector<Index> order = grouped_by_class(condition_count_, class_of);
  for (Index i = 0; i < condition_count_; i += divide_up(condition_count_, most_shown_conditions)) {
    order_.push_back(order[i]);
    names_.push_back(std::move(conditions[order[i]]));
    if (!class_of.empty()) classes_.push_back(class_of[order[i]] < 0 ? "" : classes[class_of[order[i]]]);
  }
}

Index Matrices::most() const {
  return std::clamp<Index>(400'000 / std::max<Index>(1, rsa::pair_count(std::ssize(order_))), 8, 500);
}

Vector Matrices::shown_pairs(const NamedRdm& rdm) const {
  const Vector pairs = rdm.read();
  return rsa::relabelled(values_of(pairs), order_);
}

drawing::Svg Matrices::gallery(std::span<const NamedRdm> rdms) const {
  constexpr Index columns = 6;
  const double side = rdms.size() > 4 ? 130 : 200;
  const Index count = std::ssize(order_);
  std::vector<drawing::Svg> panels;
  for (const NamedRdm& rdm : rdms) {
    const Matrix square = percentile_square(shown_pairs(rdm));
    panels.push_back(drawing::heat_map(
        {.values = values_of(square), .columns = count, .cell = side / static_cast<double>(count)},
        percentile_scale()));
    panels.back().text({side / 2, -10}, drawing::shortened(rdm.name, 11, side + 6),
                       {.anchor = drawing::Anchor::middle});
  }
  drawing::Svg figure = drawing::arranged(panels, columns, 12);
  figure.place_right(drawing::colour_bar(percentile_scale(), side));
  return figure;
}

drawing::Svg Matrices::class_brackets(double cell) const {
  drawing::Svg svg;
  double free_from = -100;
  for (std::size_t first = 0, end = 0; first < classes_.size(); first = end) {
    while (end < classes_.size() && classes_[end] == classes_[first]) ++end;
    if (classes_[first].empty()) continue;
    const double top = static_cast<double>(first) * cell;
    const double bottom = static_cast<double>(end) * cell;
    svg.line({0, top + 1.5}, {0, bottom - 1.5}, {.stroke = drawing::ink, .width = 2});
    if ((top + bottom) / 2 < free_from) continue;
    svg.text({5, (top + bottom) / 2}, drawing::shortened(classes_[first], 11, 130));
    free_from = (top + bottom) / 2 + 13;
  }
  return svg;
}

drawing::Svg Matrices::labelled(const std::string& name, const Vector& pairs) const {
  const auto count = static_cast<double>(order_.size());
  const double cell = std::clamp(count * 10, 280.0, 720.0) / count;
  const Matrix square = percentile_square(pairs);
  drawing::Svg figure =
      drawing::heat_map({values_of(square), square.cols(), names_, names_, cell}, percentile_scale());
  figure.place_right(class_brackets(cell), 0, 5);
  figure.place_right(drawing::colour_bar(percentile_scale(), 180));
  drawing::Svg title;
  title.text({0, -13}, drawing::shortened(name, 13, count * cell), {.size = 12, .bold = true});
  figure.place(title, {}, {{"class", "title"}});
  return figure;
}

void Matrices::add_viewer(Page& page, const std::string& name, std::span<const NamedRdm> rdms, Index saved,
                          std::string_view caption) const {
  std::string notes(caption);
  if (std::ssize(order_) < condition_count_)
    notes += fmt::format(" An even sample of {} of the {} conditions is shown.", order_.size(),
                         grouped(condition_count_));
  if (std::ssize(rdms) > most())
    notes += fmt::format(" The first {} of {} matrices are shown.", most(), grouped(std::ssize(rdms)));
  rdms = rdms.first(std::min(std::ssize(rdms), most()));
  Json data{{"conditions", names_}, {"scale", json_of(percentile_scale())}, {"stem", name}};
  std::string html;
  for (Index i = 0; i < std::ssize(rdms); ++i) {
    const Vector pairs = shown_pairs(rdms[i]);
    const VectorF rounded = pairs.cast<float>();
    data["matrices"].push_back({{"name", rdms[i].name}, {"pairs", packed(values_of(rounded))}});
    if (i >= saved) continue;
    std::string figure = page.save({name + "-" + rdms[i].name, labelled(rdms[i].name, pairs)});
    if (i == 0) html = std::move(figure);
  }
  if (!html.empty()) page.widget("matrices", data, html, notes);
}

}  // namespace semcortex::report
