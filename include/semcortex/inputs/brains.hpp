#pragma once

#include <memory>

#include "semcortex/inputs/brain_rdms.hpp"
#include "semcortex/inputs/regions.hpp"
#include "semcortex/rsa/region_rdms.hpp"

namespace semcortex::inputs {

/// Where a region analysis gets its brains: a study, tables of patterns, or ready-made RDMs.
struct BrainSettings {
  std::optional<io::Path> study;
  RegionSettings regions;
  std::vector<cli::Named<io::MatrixSource>> patterns;
  BrainRdmSettings matrices;
  bool zscore_volumes = false;
  bool zscore_voxels = false;
  bool keep_constant = false;

  void define(cli::Options& options);
};

/// Opened on every rank; each subject's data are read by the rank that asks for them.
class Brains {
 public:
  struct Layout {
    std::vector<std::string> subjects;
    std::vector<std::string> regions{"all"};
    Conditions conditions;
    std::vector<io::Path> files;  ///< those that no option names, for Job::input
    std::vector<std::string> warnings;
    Index bytes_per_subject = 0;
  };

  /// Checks what it can from headers, for the runs that `method` needs.
  static std::unique_ptr<Brains> open(const BrainSettings& settings, const ModelSettings& models,
                                      const rsa::RegionMethod& method, const Survey& survey = on_this_rank);
  virtual ~Brains() = default;

  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// For each region.
  [[nodiscard]] virtual std::vector<rsa::RegionRdms> rdms_of(Index subject,
                                                             const rsa::RegionMethod& method) const = 0;

 protected:
  Layout layout_;
};

}  // namespace semcortex::inputs
