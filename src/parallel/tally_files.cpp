#include "parallel/tally_files.hpp"

#include <fstream>

#include "semcortex/core/digest.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/core/text.hpp"

// A file is a series of pieces (see core/packing.hpp): the list of blocks, each tally, and a checksum of
// those.
namespace semcortex::parallel {

std::vector<Index> TallyFiles::serials_on_disk() const {
  std::filesystem::create_directories(folder_);
  std::vector<Index> serials;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (const auto serial = to_integer(entry.path().filename().string())) serials.push_back(*serial);
  }
  std::ranges::sort(serials, std::greater());
  return serials;
}

std::string TallyFiles::blocks_in(Index serial) const {
  const io::MappedFile mapped(file(serial));
  std::string_view pieces = text_of(mapped.bytes());
  std::string_view blocks;
  std::uint64_t sum = key_;
  for (std::size_t piece = 0; pieces.size() >= sizeof(std::size_t); ++piece) {
    const std::string_view content = take_piece(pieces);
    if (piece == 0) blocks = content;
    if (piece > stage_->tallies.size()) return content == packed(std::vector{sum}) ? std::string(blocks) : "";
    sum = digest(content, sum);
  }
  return "";
}

void TallyFiles::keep_only(const std::vector<Index>& serials) const {
  for (const Index serial : serials_on_disk()) {
    if (!std::ranges::contains(serials, serial)) std::filesystem::remove(file(serial));
  }
}

std::vector<bool> TallyFiles::recover(const std::vector<bool>& rows_whole) {
  if (stage_->tallies.empty()) return rows_whole;
  const auto serials = unpacked<Index>(world_->ask_master([&] { return packed(serials_on_disk()); }));
  own_serial_ = (serials.empty() ? 0 : serials.front() + 1) + world_->rank();
  const auto lists = world_->survey(std::ssize(serials), [&](Index i) { return blocks_in(serials[i]); });

  std::vector<bool> tallied(rows_whole.size(), false);
  for (std::size_t i = 0; i < serials.size(); ++i) {
    const auto blocks = unpacked<Index>(lists[i]);
    const auto usable = [&](Index block) { return rows_whole.at(block) && !tallied[block]; };
    if (blocks.empty() || !std::ranges::all_of(blocks, usable)) continue;
    inherited_.push_back(serials[i]);
    for (const Index block : blocks) tallied[block] = true;
  }
  if (world_->is_master()) keep_only(inherited_);
  return tallied;
}

void TallyFiles::save(const std::vector<Index>& blocks) const {
  if (stage_->tallies.empty() || blocks.empty()) return;
  const io::Path draft = file(own_serial_).string() + ".draft";
  std::ofstream out(draft, std::ios::binary);
  std::uint64_t sum = key_;
  // Piece by piece, since a tally may be too large to hold several times over.
  const auto write = [&](std::string_view piece) {
    out << packed(std::vector{piece.size()}) << piece;
    sum = digest(piece, sum);
  };
  write(packed(blocks));
  for (const Tally* tally : stage_->tallies) write(text_of(tally->save()));
  write(packed(std::vector{sum}));
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + draft.string());
  std::filesystem::rename(draft, file(own_serial_));
}

Index TallyFiles::saved_bytes() const {
  return std::filesystem::exists(file(own_serial_))
             ? static_cast<Index>(std::filesystem::file_size(file(own_serial_)))
             : 0;
}

void TallyFiles::absorb(Index serial) const {
  const io::MappedFile mapped(file(serial));
  std::string_view pieces = text_of(mapped.bytes());
  take_piece(pieces);
  for (Tally* tally : stage_->tallies) tally->absorb(bytes_of(take_piece(pieces)));
}

void TallyFiles::total(bool any_new) const {
  if (stage_->tallies.empty()) return;
  for (std::size_t i = world_->rank(); i < inherited_.size(); i += world_->size()) absorb(inherited_[i]);
  for (Tally* tally : stage_->tallies) world_->merge(*tally);
  if (!world_->is_master() || (!any_new && inherited_.size() == 1)) return;
  save(sequence(stage_->block_count()));
  keep_only({own_serial_});
}

}  // namespace semcortex::parallel
