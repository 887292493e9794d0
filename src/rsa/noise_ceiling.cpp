#include "semcortex/rsa/noise_ceiling.hpp"

namespace semcortex::rsa {

NoiseCeiling noise_ceiling(const Comparer& comparer, ConstMatrixRef rdms) {
  const Index subjects = rdms.rows();
  if (subjects < 2) return {};
  const bool ranked = uses_ranks(comparer.how());
  std::vector<Vector> shares;
  Vector pool = Vector::Zero(rdms.cols());
  for (Index subject = 0; subject < subjects; ++subject) {
    const auto rdm = row_of(rdms, subject);
    pool += shares.emplace_back(ranked ? comparer.centred_ranks(rdm) : comparer.prepare(rdm));
  }
  if (pool.hasNaN()) return {};
  const auto prepared = [&](const Vector& sum) {
    return ranked ? comparer.prepare(values_of(sum)) : sum.normalized();
  };
  const Vector everyone = prepared(pool);
  NoiseCeiling ceiling{0, 0};
  for (const Vector& share : shares) {
    const Vector own = ranked ? comparer.prepare_ranks(share) : share;
    ceiling.lower += comparer.compare(own, prepared(pool - share)) / static_cast<double>(subjects);
    ceiling.upper += comparer.compare(own, everyone) / static_cast<double>(subjects);
  }
  return ceiling;
}

}  // namespace semcortex::rsa
