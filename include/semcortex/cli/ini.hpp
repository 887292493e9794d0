#pragma once

#include <string>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::cli {

/// One `key = value` line. The section is empty above the first one, and under [DEFAULT].
struct IniEntry {
  std::string section;
  std::string key;
  std::string value;
};

/// In the file's order. Sections and keys are spelt as commands and options are, even if typed as Radius_mm
/// or
/// --radius-mm, and values lose their quotes. Throws InputError, naming the file.
std::vector<IniEntry> read_ini(const io::Path& path);

}  // namespace semcortex::cli
