#include "semcortex/rsa/rank_null.hpp"

#include <cmath>
#include <cstring>
#include <memory>

#include "rsa/shuffle_kernel.hpp"
#include "rsa/shuffled_models.hpp"
#include "semcortex/core/records.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {
namespace {

/// Enough brains for one pass over the shuffled models that a node's cores do not wait for its memory.
constexpr Index brains_a_pass = 192;

Index rank_product(std::span<const std::int32_t> a, std::span<const std::int32_t> b) {
  Index sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += Index{a[i]} * b[i];
  return sum;
}

/// What a packed row starts with. Then come its observed sum with each model, and its ranks.
struct RowHead {
  double length;
  double longest_member;
  double longest_stretch;
};

constexpr Index ranks_offset(Index models) { return Index{sizeof(RowHead)} + models * Index{sizeof(double)}; }

template <class T>
const T* packed_at(PackedRows rows, Index row, Index offset = 0) {
  return as_records<T>(row_of(rows, row).subspan(offset)).data();
}

/// A few brains as the kernel reads them: a panel for each member of a family.
class BrainPanels {
 public:
  BrainPanels(Index ranks_start, Index length, Index members)
      : ranks_start_(ranks_start),
        length_(length),
        members_(members),
        lines_(divide_up(members * size(), 32)) {}

  /// Columns past the last brain keep what they held; their sums are never counted.
  void fill(PackedRows brains, Index first_brain) {
    first = first_brain;
    longest = longest_stretch = 0;
    for (Index brain = first; brain < std::min(first + width, brains.rows()); ++brain) {
      longest = std::max(longest, packed_at<RowHead>(brains, brain)->longest_member);
      longest_stretch = std::max(longest_stretch, packed_at<RowHead>(brains, brain)->longest_stretch);
      spread(packed_at<std::int16_t>(brains, brain, ranks_start_), members_ * length_,
             values() + 2 * (brain - first), width);
    }
  }

  [[nodiscard]] const std::int16_t* of_member(Index member) { return values() + member * size(); }

  Index width = panel_width();
  Index first = 0;
  double longest = 0;
  double longest_stretch = 0;

 private:
  struct alignas(64) CacheLine {
    std::array<std::int16_t, 32> values;
  };

  static void spread(const std::int16_t* ranks, Index length, std::int16_t* column, Index stride) {
#pragma GCC unroll 4
    for (Index i = 0; i < length; i += 2) std::memcpy(column + i * stride, ranks + i, 4);
  }

  [[nodiscard]] Index size() const { return length_ * width; }
  [[nodiscard]] std::int16_t* values() { return reinterpret_cast<std::int16_t*>(lines_.data()); }

  Index ranks_start_;
  Index length_;
  Index members_;
  std::vector<CacheLine> lines_;
};

/// The families that hold a range of shuffles.
Block families_of(const ShuffleFamilies& families, Block range) {
  const Index first = families.member_of(range.first) / families.size();
  return {0, first, divide_up(families.member_of(range.end()), families.size()) - first};
}

template <class Work>
void for_each_part(Block whole, Index size, Work work) {
  for (Index first = whole.first; first < whole.end(); first += size)
    work(Block{0, first, std::min(size, whole.end() - first)});
}

/// The counts and maxima of one model's shuffles, with the brains padded to whole panels.
class ShuffleTally {
 public:
  ShuffleTally(PackedRows brains, const RankedRdms& models, const ShuffleFamilies& families, Block range,
               const RankNull::Sink& sink)
      : brains_(brains),
        models_(models),
        model_(sink.model),
        families_(families),
        sink_(sink),
        range_{0, families.member_of(range.first), range.count},
        observed_(round_up(brains.rows(), panel_width()), not_a_number),
        inverse_lengths_(observed_),
        at_least_(observed_.size(), 0.0),
        largest_(range.count, -std::numeric_limits<double>::infinity()) {
    for (Index brain = 0; brain < brains.rows(); ++brain) {
      inverse_lengths_[brain] = 1 / packed_at<RowHead>(brains, brain)->length;
      if (!std::isnan(inverse_lengths_[brain]))
        observed_[brain] = packed_at<double>(brains, brain, sizeof(RowHead))[model_];
    }
  }

  /// For the model at that place among `shuffled`, which holds these families.
  void run_in_16_bits(const PairOrbits& orbits, std::span<BrainPanels> group, const ShuffledModels& shuffled,
                      Index place, Block families);
  void run_in_doubles(Block families);

  void add_to_sink() const {
    for (Index brain = 0; brain < brains_.rows(); ++brain)
      sink_.at_least[brain] += static_cast<std::int64_t>(at_least_[brain]);
    for (Index i = 0; i < range_.count; ++i)
      sink_.null_max[i] = std::max(sink_.null_max[i], largest_[i] / models_.length(model_));
  }

 private:
  [[nodiscard]] Index pairs() const { return models_.ranks().cols(); }

  /// `sums` has a row for each member of the families in `batch`, of which some may lie outside the range.
  void score(const double* sums, Block batch, Index first_brain, Index count) {
    const Index first = std::max(range_.first, batch.first * families_.size());
    const Index end = std::min(range_.end(), batch.end() * families_.size());
    sums += (first - batch.first * families_.size()) * count;
    score_sums(sums, end - first,
               {&observed_[first_brain], &inverse_lengths_[first_brain], &at_least_[first_brain], count},
               &largest_[first - range_.first]);
    if (sink_.rho == nullptr) return;
    const Index brains = std::min(count, brains_.rows() - first_brain);
    const double scale = 1 / models_.length(model_);
    for (Index member = first; member < end; ++member, sums += count) {
      float* const rho = sink_.rho + (member - range_.first) * sink_.rho_stride + first_brain;
      for (Index b = 0; b < brains; ++b)
        rho[b] = static_cast<float>(sums[b] * inverse_lengths_[first_brain + b] * scale);
    }
  }

  /// How many steps may be summed in 32 bits: all or the usual number, where Cauchy-Schwarz allows, and
  /// otherwise as many as if every value were the largest possible.
  [[nodiscard]] Index safe_stretch(const PairOrbits& orbits, const BrainPanels& panels,
                                   double model_stretch) const {
    constexpr Index largest_sum = std::numeric_limits<std::int32_t>::max();
    const double model_square =
        std::pow(models_.length(model_), 2) + static_cast<double>(orbits.repeats() * pairs() * pairs());
    const Index largest_value = families_.size() * pairs();
    const bool all_fit =
        panels.longest * std::sqrt(static_cast<double>(families_.size()) * model_square) < largest_sum;
    if (all_fit) return orbits.length() / 2;
    if (panels.longest_stretch * model_stretch < largest_sum) return orbits.usual_stretch();
    return largest_sum / (2 * largest_value * largest_value);
  }

  PackedRows brains_;
  const RankedRdms& models_;
  Index model_;
  const ShuffleFamilies& families_;
  RankNull::Sink sink_;
  Block range_;  // Of members.
  std::vector<double> observed_;
  std::vector<double> inverse_lengths_;
  std::vector<double> at_least_;
  std::vector<double> largest_;
  std::vector<double> sums_;
};

void ShuffleTally::run_in_16_bits(const PairOrbits& orbits, std::span<BrainPanels> group,
                                  const ShuffledModels& shuffled, Index place, Block families) {
  constexpr Index batch_size = 4 * shuffle_tile;
  const Index members = families_.size();
  sums_.resize(batch_size * members * panel_width());
  for_each_part(families, batch_size, [&](Block batch) {
    for (BrainPanels& panels : group) {
      const Index stretch = safe_stretch(orbits, panels, shuffled.longest_stretch(place, batch));
      for (Index member = 0; member < members; ++member) {
        multiply_panel({shuffled.rows(place, member, batch.first), batch.count, panels.of_member(member),
                        orbits.length() / 2, stretch, &sums_[member * panels.width], members * panels.width});
      }
      if (members > 1) combine_families(sums_.data(), batch.count);
      score(sums_.data(), batch, panels.first, panels.width);
    }
  });
}

/// Each stretch is short enough for its sums to be exact in a double.
void ShuffleTally::run_in_doubles(Block families) {
  const Index batch_size = std::clamp<Index>((Index{48} << 20) / pairs(), 8, 96);
  const Index stretch = std::min<Index>(2048, (Index{1} << 53) / (pairs() * pairs()));
  ModelShuffler<std::int32_t> shuffler(models_, model_, families_);
  MatrixOf<std::int32_t> rows(std::min(batch_size, families.count), pairs());
  const Eigen::Map<const MatrixOf<std::int32_t>, 0, Eigen::OuterStride<>> ranks(
      packed_at<std::int32_t>(brains_, 0, ranks_offset(models_.count())), brains_.rows(), pairs(),
      Eigen::OuterStride<>(brains_.outerStride() / 4));
  for_each_part(families, batch_size, [&](Block batch) {
    for (Index row = 0; row < batch.count; ++row) shuffler.fill(batch.first + row, &rows(row, 0));
    MatrixOf<Index> exact = MatrixOf<Index>::Zero(batch.count, std::ssize(observed_));
    for (Index first = 0; first < pairs(); first += stretch) {
      const Index count = std::min(stretch, pairs() - first);
      const Matrix part = ranks.middleCols(first, count).cast<double>();
      const Matrix shuffled = rows.block(0, first, batch.count, count).cast<double>();
      exact.leftCols(part.rows()) += numeric::product(shuffled, part, {.transpose_b = true}).cast<Index>();
    }
    const Matrix sums = exact.cast<double>();
    score(sums.data(), batch, 0, sums.cols());
  });
}

/// The part of a sink for some of its brains.
RankNull::Sink sink_for(RankNull::Sink sink, Block brains) {
  sink.at_least = sink.at_least.subspan(brains.first, brains.count);
  if (sink.rho != nullptr) sink.rho += brains.first;
  return sink;
}

}  // namespace

RankNull::RankNull(RankedRdms models, ShuffleFamilies families, Index room)
    : models_(std::move(models)), families_(std::move(families)) {
  if (!fits_16_bits(models_.conditions())) return;
  orbits_ = std::make_shared<PairOrbits>(families_);
  shuffled_ = std::make_shared<ShuffledModels>(room);
}

Index RankNull::row_bytes() const {
  const Index ranks = orbits_ ? 2 * families_.size() * orbits_->length() : 4 * models_.ranks().cols();
  return ranks_offset(models_.count()) + round_up(ranks, 8);
}

void RankNull::pack(const RankedRdms& brains, Index brain, std::span<std::uint8_t> row) const {
  const std::span<const std::int32_t> ranks = row_of(brains.ranks(), brain);
  RowHead& head = as_records<RowHead>(row)[0] = {brains.length(brain), 0, 0};
  const std::span<double> sums = as_records<double>(row.subspan(sizeof(RowHead)));
  for (Index model = 0; model < models_.count(); ++model)
    sums[model] = static_cast<double>(rank_product(ranks, row_of(models_.ranks(), model)));
  row = row.subspan(ranks_offset(models_.count()));
  if (!orbits_) {
    std::ranges::copy(ranks, as_records<std::int32_t>(row).begin());
    return;
  }
  std::vector<std::int16_t> narrow(ranks.size() + 1);
  std::ranges::copy(ranks, narrow.begin());
  MapOf<std::int16_t> members(as_records<std::int16_t>(row).data(), families_.size(), orbits_->length());
  orbits_->transform(narrow.data(), true, members.data(), members.cols());
  for (Index member = 0; member < members.rows(); ++member) {
    Index square = 0;
    for (const std::int16_t value : row_of(members, member)) square += value * value;
    head.longest_member = std::max(head.longest_member, std::sqrt(static_cast<double>(square)));
    head.longest_stretch = std::max(head.longest_stretch, orbits_->longest_stretch(&members(member, 0)));
  }
}

// Scaled in the same steps as the null, so that equal sums give equal values.
double RankNull::rho(std::span<const std::uint8_t> row, Index model) const {
  const double sum = as_records<double>(row.subspan(sizeof(RowHead)))[model];
  return sum * (1 / as_records<RowHead>(row)[0].length) / models_.length(model);
}

void RankNull::tally(PackedRows brains, Block range, std::span<const Sink> all_sinks) const {
  std::vector<Sink> sinks;
  std::vector<Index> chosen;
  for (const Sink& sink : all_sinks)
    if (!std::isnan(models_.length(sink.model))) chosen.push_back(sinks.emplace_back(sink).model);
  if (range.count == 0 || sinks.empty()) return;
  const Block families = families_of(families_, range);
  if (!orbits_) {
    constexpr Index brains_at_once = 1920;
    for_each_part({0, 0, brains.rows()}, brains_at_once, [&](Block part) {
      PackedRows rows = brains.middleRows(part.first, part.count);
      for (const Sink& sink : sinks) {
        ShuffleTally tally(rows, models_, families_, range, sink_for(sink, part));
        tally.run_in_doubles(families);
        tally.add_to_sink();
      }
    });
    return;
  }
  std::vector<ShuffleTally> tallies;
  for (const Sink& sink : sinks) tallies.emplace_back(brains, models_, families_, range, sink);
  std::vector panels(divide_up(std::min(brains.rows(), brains_a_pass), panel_width()),
                     BrainPanels(ranks_offset(models_.count()), orbits_->length(), families_.size()));
  for_each_part(families, shuffled_->capacity(std::ssize(chosen), families_, *orbits_), [&](Block part) {
    shuffled_->prepare(models_, chosen, families_, part, *orbits_);
    for_each_part({0, 0, brains.rows()}, brains_a_pass, [&](Block some) {
      const std::span group = std::span(panels).first(divide_up(some.count, panel_width()));
      for (Index i = 0; i < std::ssize(group); ++i) group[i].fill(brains, some.first + i * panel_width());
      for (Index place = 0; place < std::ssize(tallies); ++place)
        tallies[place].run_in_16_bits(*orbits_, group, *shuffled_, place, part);
    });
  });
  for (const ShuffleTally& tally : tallies) tally.add_to_sink();
}

void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model,
                    const ShuffleFamilies& families, Block range, std::span<std::int64_t> at_least,
                    std::span<double> null_max) {
  const RankNull null(models, families, Index{1} << 20);
  PackedMatrix rows(brains.count(), null.row_bytes());
  for (Index brain = 0; brain < brains.count(); ++brain) null.pack(brains, brain, row_of(rows, brain));
  null.tally(rows, range, std::array{RankNull::Sink{model, at_least, null_max}});
}

void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model, const Shuffles& shuffles,
                    Block range, std::span<std::int64_t> at_least, std::span<double> null_max) {
  tally_shuffles(brains, models, model, ShuffleFamilies(shuffles, false, 0), range, at_least, null_max);
}

}  // namespace semcortex::rsa
