#include "searchlight/cluster_table.hpp"

#include "searchlight/stored_maps.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/rsa/map_findings.hpp"

namespace semcortex::searchlight {
namespace {

constexpr std::array text_columns{"map", "correction", "region"};
constexpr std::array number_columns{"cluster", "spheres", "extent", "rho", "statistic", "x", "y", "z", "p"};

/// More bits than these do not fit a float32 image.
constexpr Index most_models_in_overlap = 24;

}  // namespace

ClusterTable::ClusterTable(const Space& space, const brain::Adjacency& adjacency, const io::Hdf5File& file)
    : space_(&space), adjacency_(&adjacency) {
  if (!file.has("atlas")) return;
  region_names_ = file.read_strings("atlas/names");
  regions_ = file.read<Index>("atlas/region");
}

void ClusterTable::add(const std::string& map, Correction correction, const rsa::SearchlightMaps& maps,
                       const Vector& p, std::span<const std::int32_t> clusters) {
  const Vector heights = (maps.z.array() < 0).select(-maps.rho, maps.rho);
  const Vector& statistic = maps.t.size() > 0 ? maps.t : maps.z;
  for (const rsa::ClusterPart& part : rsa::cluster_parts(*adjacency_, clusters, regions_, heights, p)) {
    const Eigen::Vector3d at = space_->millimetres_of(part.peak);
    const std::array texts{map, cli::name_of(correction),
                           part.region == rsa::whole_cluster ? "all" : region_names_.at(part.region)};
    const std::array numbers{static_cast<double>(part.cluster),
                             static_cast<double>(part.spheres),
                             space_->extent_of(part.weight),
                             maps.rho[part.peak],
                             statistic[part.peak],
                             at[0],
                             at[1],
                             at[2],
                             part.least_p};
    for (std::size_t column = 0; column < texts.size(); ++column) texts_[column].push_back(texts[column]);
    for (std::size_t column = 0; column < numbers.size(); ++column)
      numbers_[column].push_back(numbers[column]);
  }
}

void ClusterTable::write(job::Result& result) const {
  std::vector<std::string> header(text_columns.begin(), text_columns.end());
  header.append_range(number_columns);
  std::ranges::replace(header, std::string("extent"), std::string(space_->extent_name()));
  io::TableWriter table(header);
  for (std::size_t row = 0; row < texts_[0].size(); ++row) {
    for (const auto& column : texts_) table.cell(column[row]);
    for (const auto& column : numbers_) table.cell(column[row]);
  }
  table.save(result.file("clusters.tsv"));
  if (texts_[0].empty()) return;
  for (std::size_t i = 0; i < texts_.size(); ++i)
    result.hdf5().write(fmt::format("clusters/{}", text_columns[i]), texts_[i]);
  for (std::size_t i = 0; i < numbers_.size(); ++i)
    result.hdf5().write(fmt::format("clusters/{}", number_columns[i]), numbers_[i]);
}

void write_overlap(job::Result& result, const Space& space, const brain::Adjacency& adjacency,
                   std::span<const std::string> models, std::span<const std::vector<std::int32_t>> clusters) {
  if (models.size() < 2 || std::ssize(models) > most_models_in_overlap) return;
  Eigen::VectorXi codes = Eigen::VectorXi::Zero(space.size());
  std::map<int, std::pair<Index, double>> sizes;
  for (Index sphere = 0; sphere < space.size(); ++sphere) {
    for (std::size_t model = 0; model < models.size(); ++model)
      codes[sphere] |= clusters[model][sphere] > 0 ? 1 << model : 0;
    if (codes[sphere] == 0) continue;
    ++sizes[codes[sphere]].first;
    sizes[codes[sphere]].second += adjacency.weight(sphere);
  }
  store_labelled(result.hdf5(), "overlap", codes);
  space.write_map(result, "overlap", codes.cast<double>());
  io::TableWriter table({"value", "models", "spheres", space.extent_name()});
  for (const auto& [code, size] : sizes) {
    std::string names;
    for (std::size_t model = 0; model < models.size(); ++model)
      if ((code >> model & 1) != 0) names += (names.empty() ? "" : " + ") + models[model];
    table.row(code, names, size.first, space.extent_of(size.second));
  }
  table.save(result.file("overlap.tsv"));
}

}  // namespace semcortex::searchlight
