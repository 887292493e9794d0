#pragma once

#include <string>
#include <vector>

#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// A UTF-8 file that people type or save, gzipped or not: without its byte-order mark and other invisible
/// characters, in composed form (NFC), with every line ended by \n. Any other encoding is an InputError.
std::string read_text(const Path& path);

/// A name from outside a text file, such as a folder's, in the same form. One that is not UTF-8 is kept.
std::string composed(std::string_view name);

/// For comparing names whatever their letter case or width (NFKC_Casefold).
std::string case_folded(std::string_view name);

/// The same for "Trial type" and "trial_type", which name one column.
std::string column_key(std::string_view name);

/// One label a line, trimmed and unquoted. Blank lines and lines that start with "# " are skipped.
std::vector<std::string> read_lines(const Path& path);

}  // namespace semcortex::io
