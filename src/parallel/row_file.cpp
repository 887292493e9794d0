#include "parallel/row_file.hpp"

#include "parallel/shared_hdf5.hpp"
#include "semcortex/core/digest.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/parallel/runner.hpp"

namespace semcortex::parallel {

Shape RowFile::shape_of(const Output& output) const {
  Shape shape = output.row_shape;
  shape.insert(shape.begin(), output.per_block ? stage_->block_count() : stage_->items);
  return shape;
}

io::Slab RowFile::slab_of(const Output& output, Block block) const {
  return output.per_block ? io::Slab::rows(shape_of(output), block.index, 1)
                          : io::Slab::rows(shape_of(output), block.first, block.count);
}

std::uint64_t RowFile::checksum(Block block, BlockRows& rows) const {
  std::uint64_t sum = key_ + block.index;
  for (std::size_t i = 0; i < stage_->outputs.size(); ++i) sum = digest(rows.bytes(i), sum);
  return sum | 1;  // Zero means not written.
}

std::vector<Index> RowFile::whole_blocks(Index first, Index step) const {
  std::vector<Index> whole;
  try {
    const io::Hdf5File file = io::Hdf5File::open(path_);
    const std::vector<Output>& outputs = stage_->outputs;
    const auto as_laid_out = [&](const Output& output) {
      return file.shape(output.name) == shape_of(output);
    };
    if (!std::ranges::all_of(outputs, as_laid_out) ||
        file.shape(block_checksums) != Shape{stage_->block_count()})
      return {};
    const auto stored = file.read<std::uint64_t>(block_checksums);
    BlockRows rows(outputs);
    for (Index index = first; index < stage_->block_count(); index += step) {
      if (stored[index] == 0) continue;
      const Block block = stage_->block(index);
      rows.reset(block);
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        file.read_bytes(outputs[i].name, slab_of(outputs[i], block), outputs[i].type, rows.bytes(i));
      }
      if (checksum(block, rows) == stored[index]) whole.push_back(index);
    }
  } catch (const InputError&) {
    return {};  // A damaged checkpoint only means that the work is done again.
  }
  return whole;
}

void RowFile::create() const {
  std::filesystem::remove(path_);  // A dying rank of a killed job may still write to the old one.
  io::Hdf5File file = io::Hdf5File::create(path_);
  for (const Output& output : stage_->outputs) file.allocate(output.name, output.type, shape_of(output));
  file.write(block_checksums, std::vector<std::uint64_t>(stage_->block_count()));
  file.close();
  io::reserve_disk_space(path_);
}

std::vector<bool> RowFile::recover() {
  std::vector<bool> whole(stage_->block_count(), stage_->outputs.empty());
  if (stage_->outputs.empty()) return whole;
  if (world_->ask_master([&] { return std::filesystem::exists(path_) ? "exists" : ""; }) == "exists") {
    const auto verify = [&](Index rank) { return packed(whole_blocks(rank, world_->size())); };
    for (const std::string& share : world_->survey(world_->size(), verify)) {
      for (const Index index : unpacked<Index>(share)) whole[index] = true;
    }
  }
  if (world_->is_master() && std::find(whole.begin(), whole.end(), true) == whole.end()) create();
  world_->vote();
  return whole;
}

void RowFile::open() {
  world_->vote();
  if (!stage_->outputs.empty()) shared_.emplace(open_shared_hdf5(path_));
  world_->vote();
}

void RowFile::close() {
  if (shared_) shared_->close();
}

void RowFile::write(Block block, BlockRows& rows) {
  if (!shared_) return;
  for (std::size_t i = 0; i < stage_->outputs.size(); ++i) {
    const Output& output = stage_->outputs[i];
    shared_->write_bytes(output.name, slab_of(output, block), output.type, rows.bytes(i));
  }
  const std::uint64_t sum = checksum(block, rows);
  shared_->write_slab(block_checksums, {{block.index}, {1}}, std::span(&sum, 1));
}

}  // namespace semcortex::parallel
