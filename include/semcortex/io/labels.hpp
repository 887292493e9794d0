#pragma once

#include "semcortex/features/indicators.hpp"
#include "semcortex/io/hdf5.hpp"

namespace semcortex::io {

struct LabelFile {
  std::vector<features::TimedLabel> labels;
  double end_seconds = 0;  ///< Of the last row, labelled or not.
  Index instants = 0;      ///< Labels of no duration, which were given one second.
};

/// A table with the columns onset, duration and trial_type. A row without a trial_type labels nothing.
LabelFile read_labels(const Path& path, const features::Hierarchy& hierarchy);

/// One synset a line. Two names for one synset are an InputError.
std::vector<Index> read_categories(const Path& path, const features::Hierarchy& hierarchy);

/// As /hierarchy/names and /hierarchy/links.
void write_hierarchy(Hdf5File& file, const features::Hierarchy& hierarchy);

}  // namespace semcortex::io
