#pragma once

#include "semcortex/inputs/models.hpp"
#include "semcortex/parallel/stage.hpp"
#include "semcortex/rsa/searchlight.hpp"
#include "semcortex/rsa/shuffle_families.hpp"

namespace semcortex::searchlight_command {

/// The null of every model over a range of the shuffles.
struct NullTally {
  NullTally(Index models, Index spheres, Block shuffles)
      : range(shuffles), at_least(models * spheres), maxima(models * shuffles.count) {}

  Block range;
  parallel::Sums<std::int64_t> at_least;  // Models x spheres.
  parallel::Maxima<double> maxima;        // Models x shuffles.
};

/// The search itself, once the voxels are known.
class Search {
 public:
  Search(rsa::SphereRdms spheres, const std::vector<inputs::Model>& models,
         const rsa::ShuffleFamilies& shuffles, Index shuffles_done)
      : spheres_(std::move(spheres)),
        models_(std::ssize(models), shuffles.heads().conditions()),
        shuffles_(shuffles),
        plan_(rsa::plan_search(count(), shuffles.heads().conditions())),
        first_(
            models_.count(), count(),
            {0, shuffles_done, std::min(plan_.shuffles_at_once, shuffles.heads().count() - shuffles_done)}),
        rest_(models_.count(), count(),
              {0, first_.range.end(), shuffles.heads().count() - first_.range.end()}) {
    for (Index model = 0; model < models_.count(); ++model) models_.set(model, values_of(models[model].rdm));
  }

  [[nodiscard]] const brain::Mask& centres() const { return spheres_.centres(); }

  parallel::Stage sphere_stage() {
    return {.name = "spheres",
            .unit = "spheres",
            .items = count(),
            .block_starts = plan_.sphere_starts,
            .outputs = {parallel::row_per_item<std::int32_t>("size"),
                        parallel::row_per_item<double>("rho", {models_.count()}),
                        parallel::row_per_item<double>("z", {models_.count()})},
            .tallies = {&first_.at_least, &first_.maxima},
            .compute = [this](Block block, parallel::BlockRows& rows) { observe(block, rows); }};
  }

  /// The shuffles that the first stage left, so that a long null is shared out finely.
  parallel::Stage shuffle_stage(const parallel::Stage& spheres) {
    const Index blocks = spheres.block_count();
    return {.name = "shuffles",
            .unit = "batches",
            .items = blocks * divide_up(rest_.range.count, plan_.shuffles_at_once),
            .tallies = {&rest_.at_least, &rest_.maxima},
            .compute = [this, &spheres, blocks](Block batch, parallel::BlockRows&) {
              const Block block = spheres.block(batch.index % blocks);
              std::vector<std::int32_t> sizes(block.count);
              shuffle(spheres_.ranked(block, sizes), block, rest_,
                      block_at(batch.index / blocks, plan_.shuffles_at_once, rest_.range.count));
            }};
  }

  /// Adds this run's shuffles to those of an earlier result.
  void collect(Index model, std::vector<std::int64_t>& at_least, std::vector<double>& null_max) const {
    null_max.reserve(shuffles_.heads().count());
    for (const NullTally* tally : {&first_, &rest_}) {
      for (Index sphere = 0; sphere < count(); ++sphere)
        at_least[sphere] += tally->at_least.values()[model * count() + sphere];
      const auto maxima = tally->maxima.values().subspan(model * tally->range.count, tally->range.count);
      null_max.insert(null_max.end(), maxima.begin(), maxima.end());
    }
  }

 private:
  [[nodiscard]] Index count() const { return centres().size(); }

  void observe(Block block, parallel::BlockRows& rows) {
    const rsa::RankedRdms brains = spheres_.ranked(block, rows.values<std::int32_t>("size"));
    for (Index model = 0; model < models_.count(); ++model) {
      const Vector rho = rsa::observed_rho(brains, models_, model);
      rows.matrix<double>("rho").col(model) = rho;
      rows.matrix<double>("z").col(model) = rho.cwiseQuotient(rsa::null_deviation(brains, models_, model));
    }
    shuffle(brains, block, first_, {0, 0, first_.range.count});
  }

  void shuffle(const rsa::RankedRdms& brains, Block block, NullTally& tally, Block part) const {
    for (Index model = 0; model < models_.count(); ++model) {
      rsa::tally_shuffles(brains, models_, model, shuffles_, {0, tally.range.first + part.first, part.count},
                          tally.at_least.values().subspan(model * count() + block.first, block.count),
                          tally.maxima.values().subspan(model * tally.range.count + part.first, part.count));
    }
  }

  rsa::SphereRdms spheres_;
  rsa::RankedRdms models_;
  rsa::ShuffleFamilies shuffles_;
  rsa::SearchPlan plan_;
  NullTally first_;
  NullTally rest_;
};

}  // namespace semcortex::searchlight_command
