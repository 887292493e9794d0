#include "semcortex/parallel/stage.hpp"

namespace semcortex::parallel {

void BlockRows::reset(Block block) {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const Output& output = (*outputs_)[i];
    rows_[i].assign(
        (output.per_block ? 1 : block.count) * element_count(output.row_shape) * output.type.bytes,
        std::byte{0});
  }
}

std::size_t BlockRows::index_of(std::string_view name, ElementType type) const {
  const auto found = std::ranges::find(*outputs_, name, &Output::name);
  ensure(found != outputs_->end() && found->type == type, "an output of that name and type");
  return found - outputs_->begin();
}

Index Stage::block_count() const {
  return block_starts.empty() ? divide_up(items, block_size) : std::ssize(block_starts);
}

Block Stage::block(Index index) const {
  if (block_starts.empty()) return block_at(index, block_size, items);
  const Index end = index + 1 < block_count() ? block_starts[index + 1] : items;
  return {index, block_starts[index], end - block_starts[index]};
}

}  // namespace semcortex::parallel
