#pragma once

#include <string>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// A UTF-8 file that people type or save, gzipped or not: without its byte-order mark, in composed form
/// (NFC), with every line ended by \n. Any other encoding is an InputError.
std::string read_text(const Path& path);

/// One label a line, trimmed and unquoted. Blank lines and lines that start with "# " are skipped.
std::vector<std::string> read_lines(const Path& path);

}  // namespace semcortex::io
