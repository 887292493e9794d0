#include <fmt/core.h>

#include <deque>

#include "report/common_parts.hpp"
#include "report/matrices.hpp"
#include "report/searchlight_methods.hpp"
#include "report/sections.hpp"
#include "semcortex/report/anatomy.hpp"
#include "semcortex/report/brain_view.hpp"
#include "semcortex/report/wording.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::report {
namespace {

/// A correction, and the datasets that it leaves in each map's group.
struct CorrectionData {
  const char* correction;
  const char* p;
  const char* label;
  const char* null;
  const char* null_label;
};

constexpr std::array<CorrectionData, 5> correction_data{
    {{"max", "p_fwe", "family-wise p", "null_max", nullptr},
     {"fdr", "q", "FDR q", nullptr, nullptr},
     {"cluster", "p_cluster", "cluster p", "null_cluster_mass", "Largest cluster mass"},
     {"tfce", "p_tfce", "TFCE p", "null_tfce", "Largest TFCE"},
     {"none", "p", "uncorrected p", nullptr, nullptr}}};

class SearchlightSection {
 public:
  SearchlightSection(const Source& source, Page& page)
      : source_(source),
        file_(source.hdf5),
        page_(page),
        criteria_(source),
        measure_(comparison_name(source.word("comparison"))),
        names_(file_.has("maps") ? file_.read_strings("maps") : file_.children("models")) {}

  void add() {
    page_.heading("Maps");
    add_slices();
    page_.heading("Null distributions");
    add_nulls();
    page_.heading("Models");
    add_models();
  }

 private:
  static std::string path(const std::string& map, const std::string& array) {
    return "models/" + map + "/" + array;
  }

  [[nodiscard]] bool is_model(const std::string& map) const {
    return file_.text_attribute("models/" + map, "kind").value_or("model") == "model";
  }
  [[nodiscard]] bool is_signed(const std::string& map) const {
    return file_.number_attribute("models/" + map, "two_sided").value_or(0) != 0;
  }

  /// Without inferno's darkest colours, which would vanish on the underlay.
  static drawing::ColourScale scale_for(std::span<const float> values, bool is_signed, std::string label) {
    const drawing::Range range = drawing::range_of(values);
    if (is_signed) return {drawing::blue_red(), range.symmetric(), std::move(label)};
    return {drawing::inferno().subspan(3), range.with(0), std::move(label)};
  }

  [[nodiscard]] BrainMap map_of(const std::string& name) const {
    BrainMap map{name, file_.read<float>(path(name, "rho")), {}};
    const bool difference = file_.text_attribute("models/" + name, "kind") == "difference";
    map.scale = scale_for(map.values, is_signed(name),
                          (difference                ? "Difference in "
                           : criteria_.over_subjects ? "Mean "
                                                     : "") +
                              measure_);
    for (const CorrectionData& data : correction_data)
      if (file_.has(path(name, data.p)))
        map.tests.insert(data.correction == criteria_.corrections[0] ? map.tests.begin() : map.tests.end(),
                         {data.label, file_.read<float>(path(name, data.p))});
    for (const char* statistic : {"z", "t"})
      if (file_.has(path(name, statistic)))
        map.details.push_back({statistic, file_.read<float>(path(name, statistic))});
    return map;
  }

  [[nodiscard]] std::vector<BrainMap> maps() const {
    std::vector<BrainMap> all;
    for (const std::string& name : names_) all.push_back(map_of(name));
    if (!file_.has("noise_ceiling")) return all;
    const std::vector<float> lower = file_.read<float>("noise_ceiling/lower");
    all.push_back({"Noise ceiling",
                   lower,
                   scale_for(lower, false, "Lower bound"),
                   {},
                   {{"upper bound", file_.read<float>("noise_ceiling/upper")}}});
    return all;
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

  /// The clusters or, in a result that has no such table, each map's peak.
  void list_places(BrainView& view) const {
    if (file_.has("clusters")) return list_clusters(view);
    view.table = {"The peak of each map. Click a row to go there.", {"Map", measure_, "x", "y", "z"}};
    for (Index map = 0; map < std::ssize(names_); ++map) {
      const Json found = source_.summary.at("models").value(names_[map], Json::object());
      if (!found.contains("peak_mm") || !found.at("max_rho").is_number()) continue;
      const auto at = found["peak_mm"].get<drawing::Millimetres>();
      view.table.rows.push_back({names_[map], drawing::fixed(found["max_rho"], 3), drawing::fixed(at[0], 0),
                                 drawing::fixed(at[1], 0), drawing::fixed(at[2], 0)});
      view.landmarks.push_back({map, at});
    }
  }

  void list_clusters(BrainView& view) const {
    using Kind = Column::Kind;
    constexpr Index most_rows = 500;
    const auto owners = file_.read_strings("clusters/map");
    const Index rows = std::min(std::ssize(owners), most_rows);
    const bool surface = file_.has("surface");
    view.table = {fmt::format("Significant clusters, with the peak of each in millimetres.{}{}",
                              surface ? "" : " Click a row to go there.",
                              rows < std::ssize(owners) ? " clusters.tsv has further rows." : ""),
                  {},
                  std::vector<std::vector<std::string>>(rows)};
    const std::vector<Column> columns{{"map", "Map"},
                                      {"correction", "Correction"},
                                      {"cluster", "Cluster", Kind::whole},
                                      {"region", "Region"},
                                      {"spheres", surface ? "Vertices" : "Voxels", Kind::whole},
                                      {"extent", surface ? "mm²" : "mm³", Kind::whole},
                                      {"rho", measure_, Kind::decimal},
                                      {"x", "x", Kind::whole},
                                      {"y", "y", Kind::whole},
                                      {"z", "z", Kind::whole},
                                      {"p", "Corrected p", Kind::p}};
    for (const Column& column : columns) {
      if (column.name == "region" && !file_.has("atlas")) continue;
      view.table.header.push_back(column.heading);
      const std::string dataset = "clusters/" + column.name;
      const auto texts = column.kind == Kind::text ? file_.read_strings(dataset) : std::vector<std::string>();
      const auto numbers = column.kind == Kind::text ? std::vector<double>() : file_.read<double>(dataset);
      for (Index row = 0; row < rows; ++row)
        view.table.rows[row].push_back(texts.empty() ? cell_text(numbers[row], column.kind) : texts[row]);
    }
    const std::array places{file_.read<double>("clusters/x"), file_.read<double>("clusters/y"),
                            file_.read<double>("clusters/z")};
    for (Index row = 0; row < rows; ++row)
      view.landmarks.push_back({std::ranges::find(names_, owners[row]) - names_.begin(),
                                {places[0][row], places[1][row], places[2][row]}});
  }

  [[nodiscard]] Index model_count() const {
    return std::ranges::count_if(names_, [&](const std::string& name) { return is_model(name); });
  }

  void add_slices() {
    BrainView view{mask(), stored_anatomy(file_), maps(), criteria_.deciding_level(), model_count()};
    const bool anatomical = view.underlay || page_.anatomy() != nullptr;
    if (!anatomical) view.underlay = shaded_mask(view.mask);
    list_places(view);
    add_brain_view(page_, "slices", view,
                   fmt::format("Each sphere's fit, drawn at its centre over {}. The subject's left (L) is on "
                               "the left. Click or use the arrow keys to move.",
                               anatomical ? "the anatomical image"
                                          : "the mask (--anatomy gives an anatomical image instead)"));
  }

  [[nodiscard]] drawing::Svg null_of(const std::string& name, const CorrectionData& data) const {
    std::vector<double> null = file_.read<double>(path(name, data.null));
    const bool by_max = data.null_label == nullptr;
    std::vector<Mark> marks;
    if (data.correction != std::string_view("cluster")) {
      const drawing::Range seen =
          drawing::range_of(file_.read<double>(path(name, !by_max                   ? "tfce"
                                                          : criteria_.over_subjects ? "t"
                                                                                    : "rho")));
      const double largest = is_signed(name) ? seen.symmetric().high : seen.high;
      marks.push_back({largest, "Observed, " + drawing::fixed(largest, by_max ? 3 : 0)});
    }
    const double level = drawing::range_of(null, std::min(0.5, criteria_.alpha)).high;
    marks.push_back({level,
                     fmt::format("Top {:g}% of the null, from {}", 100 * criteria_.alpha,
                                 drawing::fixed(level, by_max ? 3 : 0)),
                     true});
    return null_panel(null, marks,
                      by_max ? "Largest " + (criteria_.over_subjects ? "t" : measure_) : data.null_label,
                      criteria_.over_subjects ? "Sign flips" : "Permutations", name);
  }

  void add_nulls() {
    std::vector<Figure> figures;
    for (const CorrectionData& data : correction_data) {
      if (data.null == nullptr || !file_.has(path(names_[0], data.null))) continue;
      std::vector<drawing::Svg> panels;
      for (const std::string& name : names_) panels.push_back(null_of(name, data));
      figures.push_back(
          {std::string("nulls ") + data.correction, drawing::arranged(panels, 3), data.correction});
    }
    page_.figures("Correction", figures,
                  "The largest value anywhere in each permuted map, against which the family-wise p-values "
                  "are counted.");
  }

  void add_models() {
    std::deque<Vector> pairs;
    std::vector<NamedRdm> rdms;
    for (const std::string& name : names_)
      if (file_.has(path(name, "rdm")))
        rdms.push_back(
            {name, values_of(pairs.emplace_back(rsa::condensed(file_.read_matrix(path(name, "rdm")))))});
    Matrices(file_.read_strings("conditions"))
        .add_viewer(page_, "model", rdms, std::ssize(rdms),
                    "Each model's dissimilarities. Point at a cell for its value.");
  }

  const Source& source_;
  const io::Hdf5File& file_;
  Page& page_;
  MapCriteria criteria_;
  std::string measure_;
  std::vector<std::string> names_;
};

}  // namespace

void describe_searchlight(const Source& source, Page& page) {
  add_searchlight_methods(source, page);
  page.raise("NOT found");
  if (!source.summary.contains("shard")) SearchlightSection(source, page).add();
}

}  // namespace semcortex::report
