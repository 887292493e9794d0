#pragma once

#include "semcortex/io/matrix_file.hpp"

namespace semcortex::io {

/// Whether this is an HDF5 file of RDMs as rsatoolbox saves them.
bool is_rdm_file(const Path& file);

/// One of several RDMs in a file: a square matrix, or a column of pairs. The name may be empty.
struct StoredRdm {
  std::string name;
  LabelledMatrix matrix;
};

/// Every RDM that `source` holds: those of an rsatoolbox file (FILE:NAME picks one by name), of a MATLAB
/// struct array, of a subjects x pairs matrix or of a stack of square matrices; or else the one matrix.
std::vector<StoredRdm> read_rdms(const MatrixSource& source);

/// The one RDM that `source` names in an rsatoolbox file.
LabelledMatrix read_only_rdm(const MatrixSource& source);

struct RdmFileContent {
  Matrix rdms;  ///< RDMs x pairs
  std::string measure;
  std::vector<std::string> conditions;
  std::vector<std::pair<std::string, std::vector<std::string>>>
      descriptors;  ///< each with a text for each RDM
};

/// Writes a file for rsatoolbox.rdm.load_rdm.
void write_rdm_file(const Path& path, const RdmFileContent& content);

}  // namespace semcortex::io
