#include "inputs/answers.hpp"

#include "semcortex/cli/values.hpp"

namespace semcortex::inputs {

void append_grid(std::string& answer, const brain::Grid& grid) {
  append_piece(answer,
               packed(std::vector<Index>{grid.shape[0], grid.shape[1], grid.shape[2], grid.space_code}));
  append_piece(answer, text_of(std::as_bytes(values_of(grid.affine))));
}

brain::Grid take_grid(std::string_view& answer) {
  const std::vector<Index> sizes = unpacked<Index>(take_piece(answer));
  return {{sizes.at(0), sizes.at(1), sizes.at(2)},
          Eigen::Matrix4d(unpacked<double>(take_piece(answer)).data()),
          static_cast<int>(sizes.at(3))};
}

// As the starts and ends of its runs of voxels, which are some fifty times fewer than the voxels.
void append_mask(std::string& answer, const brain::Mask& mask) {
  std::vector<Index> edges;
  for (const Index offset : mask.offsets) {
    if (edges.empty() || edges.back() != offset) edges.insert(edges.end(), 2, offset);
    ++edges.back();
  }
  append_grid(answer, mask.grid);
  append_piece(answer, packed(edges));
}

brain::Mask take_mask(std::string_view& answer) {
  brain::Mask mask{take_grid(answer), {}};
  const std::vector<Index> edges = unpacked<Index>(take_piece(answer));
  for (std::size_t run = 0; run < edges.size(); run += 2)
    for (Index offset = edges[run]; offset < edges[run + 1]; ++offset) mask.offsets.push_back(offset);
  return mask;
}

void append_texts(std::string& answer, const std::vector<std::string>& texts) {
  std::string pieces;
  for (const std::string& text : texts) append_piece(pieces, text);
  append_piece(answer, pieces);
}

std::vector<std::string> take_texts(std::string_view& answer) {
  std::vector<std::string> texts;
  for (std::string_view pieces = take_piece(answer); !pieces.empty();) texts.emplace_back(take_piece(pieces));
  return texts;
}

void append_files(std::string& answer, const std::vector<io::Path>& files) {
  cli::Resolved resolved;
  for (const io::Path& file : files) cli::Value<io::Path>::resolve(file, resolved);
  append_texts(answer, resolved.words);
}

void take_files(std::string_view& answer, std::vector<io::Path>& files) {
  for (std::string& file : take_texts(answer)) files.emplace_back(std::move(file));
}

}  // namespace semcortex::inputs
