#pragma once

#include <set>

#include "semcortex/cli/options.hpp"
#include "semcortex/io/estimates.hpp"

namespace semcortex::inputs {

/// Where another program left its estimates. The paths may hold {subject}, {run} and *.
struct StudySources {
  std::optional<io::Path> spm;
  std::optional<io::Path> fsl;
  std::optional<io::Path> nilearn;
  std::optional<io::Path> glmsingle;
  std::optional<io::MatrixSource> cosmo;
  std::optional<io::Path> trials;
  std::optional<io::Path> grid;
  bool t_maps = false;
  bool native = false;

  void define(cli::Options& options);
};

struct StudyRow {
  std::string subject;
  std::string condition;
  std::string run;
  io::Path file;  ///< absolute, or relative if a Conversion makes it
  Index volume = 0;
};

/// Patterns that are to be written as NIfTI files, whose names start with `stem`.
struct Conversion {
  std::string stem;
  std::function<io::StoredPatterns()> open;

  /// `place` gives the path at which to write a file of the study.
  void write(const std::function<io::Path(const io::Path&)>& place) const;
};

struct FoundStudy {
  std::vector<StudyRow> rows;
  std::vector<Conversion> conversions;
  std::vector<io::Path> converted_files;
  Index converted_bytes = 0;
  Index memory_bytes = 0;
  std::set<std::string> left_out;
  std::vector<std::string> warnings;

  /// Each once, in natural order.
  [[nodiscard]] std::vector<std::string> distinct(std::string StudyRow::* column) const;
};

FoundStudy find_study(const StudySources& sources);

}  // namespace semcortex::inputs
