#pragma once

#include "rsa/pair_orbits.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {

/// Relabels one model by the head of each family.
template <class T>
class ModelShuffler {
 public:
  ModelShuffler(const RankedRdms& models, Index model, const ShuffleFamilies& families)
      : families_(&families), order_(models.conditions()) {
    const Vector ranks = models.ranks().row(model).cast<double>();
    square_ = square_form(values_of(ranks)).cast<T>();
  }

  void fill(Index family, T* out) {
    const Index conditions = square_.rows();
    families_->fill_head(family, order_);
    const Index* const order = order_.data();
    for (Index i = 0; i < conditions; ++i) {
      const T* const source = &square_(order[i], 0);
#pragma GCC unroll 4
      for (Index j = i + 1; j < conditions; ++j) *out++ = source[order[j]];
    }
  }

 private:
  const ShuffleFamilies* families_;
  std::vector<Index> order_;
  MatrixOf<T> square_;
};

/// Some models under the heads of some families, in 16 bits, as the kernel reads them.
class ShuffledModels {
 public:
  explicit ShuffledModels(Index room) : room_(room) {}

  /// How many families to prepare at a time.
  [[nodiscard]] Index capacity(Index models, const ShuffleFamilies& families, const PairOrbits& orbits) const;

  /// Does nothing if it holds just these already.
  void prepare(const RankedRdms& models, const std::vector<Index>& chosen, const ShuffleFamilies& families,
               Block range, const PairOrbits& orbits);

  /// A member's rows from that family on, for a place among the chosen models.
  [[nodiscard]] const std::int16_t* rows(Index place, Index member, Index family) const {
    return &rows_((place * members_ + member) * height_ + family - range_.first, 0);
  }

  /// The largest PairOrbits::longest_stretch in some families of that model.
  [[nodiscard]] double longest_stretch(Index place, Block families) const {
    return stretches_.row(place).segment(families.first - range_.first, families.count).maxCoeff();
  }

 private:
  Index room_;
  std::vector<Index> chosen_;
  Block range_{};
  Index members_ = 0;
  Index height_ = 0;
  MatrixOf<std::int16_t> rows_;
  Matrix stretches_;  // Models x families.
};

}  // namespace semcortex::rsa
