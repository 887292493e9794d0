#pragma once

#include "semcortex/searchlight/space.hpp"

namespace semcortex::searchlight {

/// clusters.tsv, and the same columns in /clusters.
class ClusterTable {
 public:
  /// Takes the atlas, if any, from the file.
  ClusterTable(const Space& space, const brain::Adjacency& adjacency, const io::Hdf5File& file);

  void add(const std::string& map, Correction correction, const rsa::SearchlightMaps& maps, const Vector& p,
           std::span<const std::int32_t> clusters);
  void write(job::Result& result) const;

 private:
  const Space* space_;
  const brain::Adjacency* adjacency_;
  std::vector<std::string> region_names_;
  std::vector<Index> regions_;
  std::array<std::vector<std::string>, 3> texts_;
  std::array<std::vector<double>, 9> numbers_;
};

/// Maps which of the models are significant in each sphere, given each one's clusters, and lists the extent
/// of each combination.
void write_overlap(job::Result& result, const Space& space, const brain::Adjacency& adjacency,
                   std::span<const std::string> models, std::span<const std::vector<std::int32_t>> clusters);

}  // namespace semcortex::searchlight
