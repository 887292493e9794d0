#pragma once

#include "semcortex/brain/chart.hpp"
#include "semcortex/mapping/geometry.hpp"
#include "semcortex/voxelwise/experiment.hpp"

namespace semcortex::mapping {

/// The files that say how to draw one subject's maps.
struct ChartFiles {
  GeometrySettings places;
  std::vector<io::Path> displays;

  /// Defines --surface and --display-surface. The mapper and the mask differ between commands.
  void define_surfaces(cli::Options& options);

  /// With {subject} replaced. The files become inputs of `job`.
  [[nodiscard]] ChartFiles of_subject(const std::string& name, job::Job& job) const;
};

/// None if no file is given. Throws InputError if the files do not fit the layout.
std::optional<brain::Chart> read_chart(const ChartFiles& files, const voxelwise::Layout& layout,
                                       job::Job& job);

void store_chart(const brain::Chart& chart, io::Hdf5File& file, const std::string& group);
std::optional<brain::Chart> stored_chart(const io::Hdf5File& file, const std::string& group);

/// The chart in a result of `encode`, or else slices if its voxels lie in a volume.
std::optional<brain::Chart> chart_of_encoding(const io::Hdf5File& file);

/// The options of `encode` that serve its report alone.
struct FigureSettings {
  ChartFiles chart;
  std::optional<io::Path> wordnet;

  void define(cli::Options& options);
};

/// What the report of `encode` needs beyond the fit. It is read before the fit, so that a fault shows early.
class FigureData {
 public:
  FigureData(const FigureSettings& settings, const voxelwise::Experiment& experiment, job::Job& job);
  void store(job::Result& result) const;

 private:
  std::optional<brain::Chart> chart_;
  MatrixOf<Index> links_;
  bool adds_ancestors_ = false;
};

}  // namespace semcortex::mapping
