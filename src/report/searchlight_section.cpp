#include <fmt/format.h>

#include "report/common_parts.hpp"
#include "report/matrices.hpp"
#include "report/searchlight_parts.hpp"
#include "report/sections.hpp"
#include "semcortex/report/anatomy.hpp"
#include "semcortex/report/wording.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::report {
namespace {

class SearchlightSection {
 public:
  SearchlightSection(const Source& source, const SearchRecord& search, Page& page)
      : source_(source), file_(source.hdf5), search_(search), page_(page) {}

  void add() {
    BrainView view{.mask = {}, .alpha = search_.level_of(search_.corrections.at(0))};
    for (const std::string& name : search_.maps) {
      view.maps.push_back(map_of(name));
      view.overlap += kind_of_map(source_, name) == "model" ? 1 : 0;
    }
    page_.retract(" spheres pass FWE at ");
    for (const BrainMap& map : view.maps) add_finding(map);
    const Table counts = passing_table(view.maps);
    if (file_.has("noise_ceiling")) view.maps.push_back(ceiling_map());
    list_places(source_, search_, view);
    page_.heading("Maps");
    search_.on_surface ? add_surface_view(source_, view, page_) : add_slices(view);
    page_.table(counts);
    page_.heading("Null distributions");
    add_nulls();
    page_.heading("Models");
    add_models();
  }

 private:
  [[nodiscard]] const char* spheres() const { return search_.on_surface ? "discs" : "spheres"; }
  [[nodiscard]] bool is_two_sided(const std::string& map) const {
    return file_.number_attribute("models/" + map, "two_sided").value_or(0) != 0;
  }

  /// Without inferno's darkest colours, which would vanish on the underlay.
  static drawing::ColourScale scale_for(std::span<const float> values, bool two_sided, std::string label) {
    const drawing::Range range = drawing::range_of(values);
    if (two_sided) return {drawing::blue_red(), range.symmetric(), std::move(label)};
    return {drawing::inferno().subspan(3), range.high > 0 ? drawing::Range{0, range.high} : range,
            std::move(label)};
  }

  [[nodiscard]] std::string label_of(const std::string& map) const {
    const std::string kind = kind_of_map(source_, map);
    if (kind == "difference") return "Mean difference in " + search_.measure;
    return (search_.over_subjects ? "Mean " : "") + search_.measure + (kind == "partial" ? ", partial" : "");
  }

  [[nodiscard]] BrainMap map_of(const std::string& name) const {
    BrainMap map{.name = name,
                 .values = file_.read<float>(map_dataset(name, "rho")),
                 .scale = {},
                 .two_sided = is_two_sided(name)};
    map.scale = scale_for(map.values, map.two_sided, label_of(name));
    for (const MapCorrection& test : map_corrections)
      if (file_.has(map_dataset(name, test.p)))
        map.tests.insert(test.name == search_.corrections[0] ? map.tests.begin() : map.tests.end(),
                         {test.label, file_.read<float>(map_dataset(name, test.p))});
    const char* const statistic = search_.over_subjects ? "t" : "z";
    map.details.push_back({statistic, file_.read<float>(map_dataset(name, statistic))});
    return map;
  }

  [[nodiscard]] BrainMap ceiling_map() const {
    const std::vector<float> lower = file_.read<float>("noise_ceiling/lower");
    return {"Noise ceiling",
            lower,
            scale_for(lower, false, "Lower bound"),
            {},
            {{"upper bound", file_.read<float>("noise_ceiling/upper")}}};
  }

  [[nodiscard]] double level_of(const MapTest& test) const {
    return search_.level_of(std::ranges::find(map_corrections, test.name, &MapCorrection::label)->name);
  }

  [[nodiscard]] Index passing(const MapTest& test) const {
    const auto level = static_cast<float>(level_of(test));
    return std::ranges::count_if(test.values, [&](float p) { return p <= level; });
  }

  void add_finding(const BrainMap& map) {
    const Json& found = source_.summary.at("models").at(map.name);
    const std::string kind = kind_of_map(source_, map.name);
    const Index count = passing(map.tests.at(0));
    std::string text = fmt::format(
        "The {} is significant in {} of {} {} ({} ≤ {})",
        kind == "difference" ? "difference " + map.name
        : kind == "partial"  ? "fit of the model " + map.name.substr(0, map.name.rfind('_')) +
                                   ", with the others held constant,"
                             : "fit of the model " + map.name,
        count == 0 ? "none" : grouped(count),
        grouped(std::ranges::count_if(map.values, [](float value) { return !std::isnan(value); })), spheres(),
        map.tests[0].name, level_of(map.tests[0]));
    if (const Index clusters = found.value("clusters", 0); clusters > 0)
      text += ", in " + counted(clusters, "cluster");
    if (found.at("max_rho").is_number()) {
      const auto [x, y, z] = found.at("peak_mm").get<drawing::Millimetres>();
      text += fmt::format(". Its peak is {} {}, at ({}, {}, {}) mm",
                          kind == "difference"
                              ? "a difference of"
                              : (search_.over_subjects ? "a mean " : "a ") + search_.measure + " of",
                          drawing::fixed(found["max_rho"], 3), drawing::fixed(x, 0), drawing::fixed(y, 0),
                          drawing::fixed(z, 0));
    }
    page_.finding(text + ".");
  }

  [[nodiscard]] Table passing_table(std::span<const BrainMap> maps) const {
    Table table{fmt::format("How many {} pass each test.", spheres()), {"Map"}};
    for (const MapTest& test : maps[0].tests)
      table.header.push_back(fmt::format("{} ≤ {}", test.name, level_of(test)));
    for (const BrainMap& map : maps) {
      table.rows.push_back({map.name});
      for (const MapTest& test : map.tests) table.rows.back().push_back(grouped(passing(test)));
    }
    return table;
  }

  [[nodiscard]] brain::Mask mask() const {
    const std::vector<Index> shape = file_.read<Index>("grid/shape");
    brain::Mask centres{{{shape.at(0), shape.at(1), shape.at(2)}, file_.read_matrix("grid/affine")}, {}};
    const MatrixOf<Index> voxels = file_.read_matrix<Index>("voxels");
    for (const auto voxel : voxels.rowwise())
      centres.offsets.push_back(centres.grid.offset_of({voxel[0], voxel[1], voxel[2]}));
    return centres;
  }

  /// Spheres are smaller at the mask's edge, which shades it like a solid.
  [[nodiscard]] drawing::Underlay shaded_mask(const brain::Mask& centres) const {
    drawing::Underlay underlay = drawing::silhouette_of(centres);
    const std::vector<double> sizes = file_.read<double>("sphere_size");
    const double largest = std::max(1.0, std::ranges::max(sizes));
    for (Index i = 0; i < centres.size(); ++i)
      underlay.levels[centres.offsets[i]] = static_cast<std::uint8_t>(45 + 85 * sizes[i] / largest);
    return underlay;
  }

  void add_slices(BrainView& view) {
    view.mask = mask();
    view.underlay = stored_anatomy(file_);
    const bool anatomical = view.underlay || page_.anatomy() != nullptr;
    if (!anatomical) view.underlay = shaded_mask(view.mask);
    add_brain_view(page_, "slices", view,
                   fmt::format("Each sphere's fit, drawn at its centre over {}. The subject's left (L) is on "
                               "the left. Click or use the arrow keys to move.{}",
                               anatomical ? "the anatomical image"
                                          : "the mask (--anatomy gives an anatomical image instead)",
                               view.overlap > 3 ? " The overlap is of the first three models." : ""));
  }

  [[nodiscard]] Index stored_draws() const {
    return file_.shape(map_dataset(search_.maps[0], "null_max")).at(0);
  }
  [[nodiscard]] Index shown_draws() const { return std::min<Index>(stored_draws(), 100'000); }

  [[nodiscard]] drawing::Svg null_of(const std::string& name, const MapCorrection& test) const {
    std::vector<double> null(shown_draws());
    file_.read(map_dataset(name, test.null), {{0}, {std::ssize(null)}}, std::span(null));
    const bool by_max = test.name == "max";
    const std::string statistic = by_max
                                      ? file_.text_attribute("models/" + name, "maximum_of").value_or("rho")
                                      : std::string(test.name);
    const int decimals = statistic == "rho" ? 3 : by_max ? 2 : 0;
    std::vector<NullMark> marks;
    if (test.name != "cluster") {
      const drawing::Range seen = drawing::range_of(file_.read<double>(map_dataset(name, statistic)));
      const double largest = is_two_sided(name) ? seen.symmetric().high : seen.high;
      marks.push_back({largest, "Observed, " + drawing::fixed(largest, decimals)});
    }
    const double level = drawing::range_of(null, std::min(0.5, search_.alpha)).high;
    marks.push_back({level,
                     fmt::format("Top {:g}% of the null, from {}", 100 * std::min(0.5, search_.alpha),
                                 drawing::fixed(level, decimals)),
                     true});
    const std::string label = !by_max ? test.null_label : statistic == "rho" ? search_.measure : statistic;
    return null_panel(null, marks, (is_two_sided(name) ? "Largest absolute " : "Largest ") + label,
                      search_.over_subjects ? "Sign flips" : "Permutations", name);
  }

  void add_nulls() {
    std::vector<Figure> figures;
    for (const MapCorrection& test : map_corrections) {
      if (test.null == nullptr || !file_.has(map_dataset(search_.maps[0], test.null))) continue;
      std::vector<drawing::Svg> panels;
      for (const std::string& name : search_.maps) panels.push_back(null_of(name, test));
      figures.push_back({fmt::format("nulls {}", test.name), drawing::arranged(panels, 3), test.label});
    }
    page_.figures(
        "Test", figures,
        fmt::format(
            "The largest value anywhere in each permuted map, against which the family-wise "
            "p-values are counted.{}",
            shown_draws() < stored_draws() ? " These are the first " + grouped(shown_draws()) + "." : ""));
  }

  void add_models() {
    std::vector<NamedRdm> rdms;
    for (const std::string& name : search_.maps)
      if (const std::string dataset = map_dataset(name, "rdm"); file_.has(dataset))
        rdms.push_back({name, [this, dataset] { return rsa::condensed(file_.read_matrix(dataset)); }});
    Matrices(file_.read_strings("conditions"))
        .add_viewer(page_, "model", rdms, std::ssize(rdms),
                    "Each model's dissimilarities. Point at a cell for its value.");
  }

  const Source& source_;
  const io::Hdf5File& file_;
  const SearchRecord& search_;
  Page& page_;
};

}  // namespace

void describe_searchlight(const Source& source, Page& page) {
  const SearchRecord search(source);
  add_searchlight_methods(source, search, page);
  page.raise("the expected region was NOT found");
  if (!source.summary.contains("shard")) SearchlightSection(source, search, page).add();
}

}  // namespace semcortex::report
