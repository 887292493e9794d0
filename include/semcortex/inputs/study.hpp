#pragma once

#include <map>
#include <string>
#include <vector>

#include "semcortex/brain/mask.hpp"
#include "semcortex/inputs/survey.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::inputs {

/// One row of a study table.
struct Volume {
  io::Path file;
  Index index = 0;  ///< within the file
  std::string condition;
  Index run = 0;  ///< a place in Subject::runs
};

struct Subject {
  std::string name;
  std::vector<std::string> runs;          ///< one, unnamed, if the table has no such column
  std::vector<Volume> volumes;            ///< by file and index
  std::map<io::Path, brain::Grid> grids;  ///< of each file
};

/// Subjects, conditions and runs are in natural order, so the order of the table's rows changes nothing.
struct Study {
  io::Path table;
  std::vector<Subject> subjects;
  std::vector<std::string> conditions;
  std::vector<io::Path> files;  ///< every file that holds voxels or a header, for Job::input
};

/// Reads the table and every image's header. A `hemisphere` takes the place of {hemi} in the files' names.
Study read_study(const io::Path& table, const Survey& survey = on_this_rank,
                 const std::string& hemisphere = "");

/// Drops the other conditions, and puts these in the given order. Refuses a subject who lacks one of them;
/// with `every_run`, also one who lacks it in any run or has a single run.
void select_conditions(Study& study, const std::vector<std::string>& conditions, bool every_run);

struct PatternOptions {
  bool keep_runs = false;       ///< otherwise each condition is averaged over its runs
  bool zscore_volumes = false;  ///< over the mask's voxels, before averaging
  bool keep_constant = false;   ///< constant voxels stay usable
};

/// Refuses, from the headers alone, an image that is not on the mask's lattice.
void check_alignment(const Subject& subject, const brain::Mask& mask);

/// Voxels x (runs x conditions), as rsa::Responses takes them. A voxel that is NaN or infinite in any volume,
/// or constant over all of them, is NaN throughout. Refuses a volume that is all zero or all NaN.
MatrixF read_patterns(const Subject& subject, const std::vector<std::string>& conditions,
                      const brain::Mask& mask, PatternOptions options);
void read_patterns(const Subject& subject, const std::vector<std::string>& conditions,
                   const brain::Mask& mask, PatternOptions options, MatrixRefF out);

}  // namespace semcortex::inputs
