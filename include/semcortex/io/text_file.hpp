#pragma once

#include <string>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// A UTF-8 file that people type or save, gzipped or not: without its byte-order mark, in composed form
/// (NFC), with every line ended by \n. Any other encoding is an InputError.
std::string read_text(const Path& path);

/// A name from outside a text file, such as a folder's, in the same form. One that is not UTF-8 is kept.
std::string composed(std::string_view name);

/// One label a line, trimmed and unquoted. Blank lines and lines that start with "# " are skipped.
std::vector<std::string> read_lines(const Path& path);

}  // namespace semcortex::io
