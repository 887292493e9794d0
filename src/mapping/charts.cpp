#include "semcortex/mapping/charts.hpp"

#include "mapping/chart_sources.hpp"
#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/wordnet.hpp"
#include "semcortex/semantic/categories.hpp"
#include "semcortex/semantic/identification.hpp"

namespace semcortex::mapping {
namespace {

constexpr std::array chart_kinds{"flat map", "surface", "slices"};

/// An encoding does not need WordNet, so it is missed only if it was asked for.
std::optional<io::Path> wordnet_if_present(const std::optional<io::Path>& named) {
  try {
    return io::wordnet_folder(named);
  } catch (const InputError&) {
    if (named) throw;
    return {};
  }
}

}  // namespace

void ChartFiles::define_surfaces(cli::Options& options) {
  options.analysis("surface", places.surfaces,
                   "For the report: folded surfaces (GIFTI or FreeSurfer), left hemisphere first.");
  options.analysis("display-surface", displays,
                   "For the report: flat or inflated surfaces, or FreeSurfer patches, to draw on instead.");
}

ChartFiles ChartFiles::of_subject(const std::string& name, job::Job& job) const {
  ChartFiles own = *this;
  const auto resolve = [&](io::Path& path) { job.input(path = inputs::path_for_subject(path, name)); };
  std::ranges::for_each(own.places.surfaces, resolve);
  std::ranges::for_each(own.displays, resolve);
  if (own.places.mask) resolve(*own.places.mask);
  return own;
}

std::optional<brain::Chart> read_chart(const ChartFiles& files, const voxelwise::Layout& layout,
                                       job::Job& job) {
  const voxelwise::Layout placed = placed_layout(files.places, layout);
  if (!files.places.surfaces.empty() || !files.displays.empty()) return chart_of_surfaces(files, placed, job);
  if (files.places.mapper) return chart_of_mapper(*files.places.mapper, placed.voxels());
  return files.places.mask ? std::optional(brain::chart_of(placed.mask)) : std::nullopt;
}

void store_chart(const brain::Chart& chart, io::Hdf5File& file, const std::string& group) {
  file.write(group + "/voxels", chart.voxels);
  file.write(group + "/shade", chart.shade);
  for (const char* name : {"/voxels", "/shade"}) file.label_axes(group + name, "row, column");
  file.set_attribute(group, "kind", chart_kinds.at(static_cast<std::size_t>(chart.kind)));
  file.set_attribute(group, "pixel_mm", chart.pixel_mm);
  for (std::size_t at = 0; at < chart.notes.size(); ++at) {
    const std::string name = fmt::format("{}/notes/{}", group, at);
    file.write(name, std::vector{chart.notes[at].column, chart.notes[at].row});
    file.set_attribute(name, "text", chart.notes[at].text);
  }
  for (std::size_t at = 0; at < chart.regions.size(); ++at) {
    const std::string name = fmt::format("{}/regions/{}", group, at);
    file.write(name, chart.regions[at].pixels);
    file.set_attribute(name, "text", chart.regions[at].name);
  }
}

std::optional<brain::Chart> stored_chart(const io::Hdf5File& file, const std::string& group) {
  if (!file.has(group)) return {};
  const auto kind = std::ranges::find(chart_kinds, file.text_attribute(group, "kind").value_or(""));
  brain::Chart chart{static_cast<brain::Chart::Kind>(kind - chart_kinds.begin()),
                     file.read_matrix<std::int32_t>(group + "/voxels"),
                     file.read_matrix<std::uint8_t>(group + "/shade"),
                     file.number_attribute(group, "pixel_mm").value_or(not_a_number)};
  const auto each = [&](const char* list, const auto& take) {
    std::string name;
    for (Index at = 0; file.has(name = fmt::format("{}/{}/{}", group, list, at)); ++at)
      take(name, file.text_attribute(name, "text").value_or(""));
  };
  each("notes", [&](const std::string& name, const std::string& text) {
    const std::vector<double> place = file.read<double>(name);
    chart.notes.push_back({text, place.at(0), place.at(1)});
  });
  each("regions", [&](const std::string& name, const std::string& text) {
    chart.regions.push_back({text, file.read<std::int32_t>(name)});
  });
  return chart;
}

std::optional<brain::Chart> chart_of_encoding(const io::Hdf5File& file) {
  if (file.has("chart")) return stored_chart(file, "chart");
  const voxelwise::Layout layout = voxelwise::Layout::stored_in(file);
  if (layout.kind != voxelwise::Layout::Kind::volume) return {};
  return brain::chart_of(layout.mask);
}

void FigureSettings::define(cli::Options& options) {
  options.analysis("mapper", chart.places.mapper,
                   "For the report: a shortclips mappers file, with its flat map and regions.");
  chart.define_surfaces(options);
  options.execution("wordnet", wordnet, "For the report: WordNet's database, if not the system's.")
      .shown_as("DIR");
}

FigureData::FigureData(const FigureSettings& settings, const voxelwise::Experiment& experiment, job::Job& job)
    : chart_(read_chart(settings.chart, experiment.layout, job)) {
  const std::vector<std::string> names = experiment.feature_names();
  if (std::ranges::none_of(names, semantic::looks_like_synset)) return;
  const std::optional<io::Path> folder = wordnet_if_present(settings.wordnet);
  if (!folder) return;
  const semantic::Categories categories(io::read_wordnet(*folder), names,
                                        semantic::modelled_features(experiment.spaces).train);
  links_ = categories.links();
  adds_ancestors_ = categories.adds_ancestors();
}

void FigureData::store(job::Result& result) const {
  if (chart_) store_chart(*chart_, result.hdf5(), "chart");
  if (links_.rows() == 0) return;
  result.hdf5().write("categories/links", links_);
  result.hdf5().label_axes("categories/links", "link, child parent");
  result.summary()["ancestors_added"] = adds_ancestors_;
}

}  // namespace semcortex::mapping
