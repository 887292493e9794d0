#include "rsa/rank_partial.hpp"

#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {

ModelTest rank_partial_test(std::span<const Vector> models, Index model, std::span<const std::uint8_t> kept) {
  const Index conditions = condition_count(models[model].size());
  const Comparer ranker(Comparison::spearman, conditions);
  std::vector<Vector> controls;
  for (Index other = 0; other < std::ssize(models); ++other)
    if (other != model)
      controls.insert(controls.end(), {models[other], ranker.centred_ranks(values_of(models[other]))});
  return {Comparer(Comparison::pearson, conditions, kept),
          values_of(ranker.centred_ranks(values_of(models[model]))), controls};
}

}  // namespace semcortex::rsa
