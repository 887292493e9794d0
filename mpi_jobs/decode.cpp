#include <algorithm>

#include "decode_results.hpp"
#include "semcortex/decoding/tabu.hpp"
#include "semcortex/inputs/predictions.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::decode_command {
namespace {

using Pairs = std::vector<inputs::RegionModelPair>;

constexpr Index most_items = 500;

struct Settings {
  InputSettings inputs;
  Pairs pairs;
  std::optional<io::Path> pairs_table;
  std::vector<std::string> regions;
  bool controls = false;
  Index exact_up_to = 16;
  std::optional<Index> starts;
  std::optional<Index> steps;
  Index nulls = 19;
};

/// Some starts of tabu search on one case, or on one of its nulls.
struct SearchTask {
  Case* owner;
  Index null;
  Block starts;
};

/// A stage whose every item gives a Solution.
parallel::Stage solution_stage(std::string name, std::string unit, Index items, Index size,
                               std::function<decoding::Solution(Index)> solve) {
  return {.name = std::move(name),
          .unit = std::move(unit),
          .items = items,
          .outputs = {parallel::row_per_item<Index>("labelling", {size}),
                      parallel::row_per_item<double>("score"), parallel::row_per_item<Index>("found")},
          .compute = [solve = std::move(solve)](Block block, parallel::BlockRows& rows) {
            for (Index row = 0; row < block.count; ++row) {
              const decoding::Solution solution = solve(block.first + row);
              std::ranges::copy(solution.labelling, rows.matrix<Index>("labelling").row(row).begin());
              rows.values<double>("score")[row] = solution.score;
              rows.values<Index>("found")[row] = solution.times_found;
            }
          }};
}

decoding::Solution solution_at(const parallel::StageRows& rows, Index item) {
  const auto labels = row_of(rows.matrix<Index>("labelling"), item);
  return {
      {labels.begin(), labels.end()}, rows.values<double>("score")[item], rows.values<Index>("found")[item]};
}

class DecodeCommand : public job::Command {
 public:
  void define(cli::Options& options) override {
    settings_.inputs.define(options);
    options.analysis(
        "pair", settings_.pairs,
        "A region and the model to match it with. The score is the weighted mean r of the pairs.");
    options.analysis("pairs", settings_.pairs_table, "The pairs as a table (region, model, weight).");
    options.analysis("controls", settings_.controls,
                     "Also decode with each model alone and, if there are two, with them swapped.");
    options.analysis("region", settings_.regions,
                     "With --across-subjects, the regions of --rsa to use; by default all.");
    options.analysis("exact-up-to", settings_.exact_up_to, "Prove the optimum for up to this many labels.")
        .at_least(0)
        .at_most(decoding::most_exact_items);
    options
        .analysis("starts", settings_.starts,
                  "Random starts of tabu search; by default 100, or fewer for up to 16 labels.")
        .at_least(1)
        .at_most(1e6);
    options
        .analysis("steps", settings_.steps,
                  "Swaps in each start; by default 200 for 10 labels, 12,750 for 51.")
        .at_least(1)
        .at_most(decoding::most_tabu_steps);
    options
        .analysis("null-searches", settings_.nulls,
                  "How often to repeat the search on a null of the same structure.")
        .at_least(0)
        .at_most(1e5);
    options.preset("anderson2015", {{"pairs", job::shipped_file("anderson2015/equation1.tsv").string()},
                                    {"level", "class"},
                                    {"controls", "true"}});
  }

  void run(job::Job& job) override {
    rdms_ = read_inputs(settings_.inputs, job);
    if (size() > most_items)
      throw InputError("there are {} labels to decode, and the limit is {}", size(), most_items);
    if (settings_.inputs.across_subjects)
      add_subject_cases(job);
    else
      add_model_cases(job);
    job.size("labels", size());
    job.size("decodings", std::ssize(cases_));
    job.size("starts", starts());
    job.size("steps", steps());
    const Index searches = std::ssize(cases_) * (1 + settings_.nulls) * starts();
    if (!job.begin({.memory_per_rank = std::ssize(cases_) * (Index{16} << 20),
                    .core_seconds = 2e-10 * searches * steps() * (size() + 20) * (size() + 20)}))
      return;
    search(job);
    if (size() <= settings_.exact_up_to) prove(job);
    job.publish([&](job::Result& result) {
      (settings_.inputs.across_subjects ? write_across_subjects : write_decoding)(rdms_, cases_, job.seed(),
                                                                                  result);
      for (const inputs::RegionModelPair& pair : pairs_)
        result.summary()["pairs"].push_back(
            {{"region", pair.region}, {"model", pair.model}, {"weight", pair.weight}});
    });
  }

 private:
  [[nodiscard]] Index size() const { return std::ssize(rdms_.labels); }
  [[nodiscard]] Index starts() const {
    return settings_.starts.value_or(decoding::default_tabu_starts(size()));
  }
  [[nodiscard]] Index steps() const { return settings_.steps.value_or(decoding::default_tabu_steps(size())); }

  static Matrix checked_square(const Vector& rdm, const std::string& region) {
    if (rdm.hasNaN() || !rsa::varies(values_of(rdm), rsa::Distance::euclidean))
      throw InputError("region {} cannot be decoded: its RDM is undefined or constant", region);
    return rsa::square_form(values_of(rdm));
  }

  void add_case(const job::Job& job, std::string name, const std::vector<decoding::Pairing>& pairings,
                Index nulls) {
    cases_.push_back({std::move(name), decoding::Decoder(pairings, job.seed(), std::ssize(cases_)),
                      std::vector<decoding::Solution>(nulls + 1)});
  }

  void add_subject_cases(const job::Job& job) {
    if (!rdms_.models.empty() || job.given("pair") || job.given("pairs") || job.given("controls"))
      throw InputError(
          "--across-subjects takes no models, pairs or controls: the other subjects are the model");
    if (rdms_.subjects.size() < 2) throw InputError("--across-subjects needs two or more subjects");
    for (Index subject = 0; subject < std::ssize(rdms_.subjects); ++subject) {
      std::vector<decoding::Pairing> pairings;
      for (const std::string& region : settings_.regions.empty() ? rdms_.regions : settings_.regions) {
        const Matrix& rows = rdms_.brains[inputs::place_of(region, rdms_.regions, "region")];
        pairings.push_back({checked_square(rows.row(subject), region),
                            checked_square(rows.colwise().sum() - rows.row(subject), region)});
      }
      add_case(job, rdms_.subjects[subject], pairings, settings_.nulls);
    }
  }

  [[nodiscard]] Pairs chosen_pairs(const job::Job& job) const {
    if (job.given("region"))
      throw InputError("--region needs --across-subjects\nWith models, use --pair REGION:MODEL.");
    if (job.given("pair") && job.given("pairs")) throw InputError("give --pair or --pairs, not both");
    if (rdms_.models.empty())
      throw InputError(
          "give a model with --model, --model-rdm or --model-similarity, or use --across-subjects");
    if (!settings_.pairs.empty()) return settings_.pairs;
    if (settings_.pairs_table) return inputs::read_region_model_pairs(*settings_.pairs_table);
    if (rdms_.regions.size() * rdms_.models.size() == 1) return {{rdms_.regions[0], rdms_.model_names[0]}};
    throw InputError("say which model goes with which region, as in --pair {}:{}", rdms_.regions[0],
                     rdms_.model_names[0]);
  }

  /// `model_for` may put another model in a pair's place.
  template <class ModelFor>
  std::vector<decoding::Pairing> pairings_of(const Pairs& pairs, ModelFor model_for) const {
    std::vector<decoding::Pairing> pairings;
    for (const inputs::RegionModelPair& pair : pairs)
      in_context("pair " + pair.describe(), [&] {
        const Matrix& rows = rdms_.brains[inputs::place_of(pair.region, rdms_.regions, "region")];
        const Vector& model =
            rdms_.models[inputs::place_of(model_for(pair.model), rdms_.model_names, "model")];
        pairings.push_back({checked_square(rows.colwise().mean(), pair.region),
                            rsa::square_form(values_of(model)), pair.weight});
      });
    return pairings;
  }

  void add_model_cases(const job::Job& job) {
    const Pairs& pairs = pairs_ = chosen_pairs(job);
    add_case(job, "as given", pairings_of(pairs, std::identity()), settings_.nulls);
    if (!settings_.controls) return;
    std::vector<std::string> used;
    for (const inputs::RegionModelPair& pair : pairs)
      if (!std::ranges::contains(used, pair.model)) used.push_back(pair.model);
    if (used.size() < 2 && job.given("controls"))
      throw InputError("--controls needs pairs with two or more models");
    if (used.size() < 2) return;
    if (used.size() == 2)
      add_case(job, "swapped",
               pairings_of(pairs, [&](const std::string& model) { return used[model == used[0] ? 1 : 0]; }),
               0);
    for (const std::string& only : used)
      add_case(job, only + " only", pairings_of(pairs, [&](const std::string&) { return only; }), 0);
  }

  void search(job::Job& job) {
    // A step costs about (size + 20)^2 / 5 ns, so a block takes about a tenth of a second.
    const Index starts_in_block = std::max<Index>(1, 500'000'000 / (steps() * (size() + 20) * (size() + 20)));
    std::vector<SearchTask> tasks;
    for (Case& owner : cases_) {
      for (Index null = 0; null <= owner.nulls(); ++null)
        for (Index part = 0; part < divide_up(starts(), starts_in_block); ++part)
          tasks.push_back({&owner, null, block_at(part, starts_in_block, starts())});
    }
    parallel::Stage stage = solution_stage("search", "searches", std::ssize(tasks), size(), [&](Index item) {
      return tasks[item].owner->decoder.search(tasks[item].null, tasks[item].starts, steps());
    });
    stage.block_size = std::max<Index>(1, starts_in_block / starts() / 8);
    const parallel::StageRows rows = job.run(stage);
    for (Index item = 0; item < stage.items; ++item)
      tasks[item].owner->searches[tasks[item].null].merge(solution_at(rows, item));
  }

  void prove(job::Job& job) {
    const Index branches = decoding::ExactSearch::branch_count(size());
    parallel::Stage stage =
        solution_stage("proof", "branches", branches * std::ssize(cases_), size(), [&](Index item) {
          Case& owner = cases_[item / branches];
          return owner.decoder.prove(item % branches, owner.searches[0].score);
        });
    stage.block_size = size() <= 12 ? branches : (size() <= 14 ? size() - 1 : 1);
    const parallel::StageRows rows = job.run(stage);
    for (Index item = 0; item < stage.items; ++item) {
      std::optional<decoding::Solution>& proof = cases_[item / branches].proof;
      (proof ? *proof : proof.emplace()).merge(solution_at(rows, item));
    }
  }

  Settings settings_;
  Rdms rdms_;
  Pairs pairs_;
  std::vector<Case> cases_;
};

const job::Registration<DecodeCommand> registration(
    "decode", "Recover the labels of brain patterns from their similarity structure alone.");

}  // namespace
}  // namespace semcortex::decode_command
