#include "semcortex/searchlight/plan.hpp"

#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::searchlight {
namespace {

constexpr Index widest_panel = 96;  // Of the shuffle kernel, on any CPU.
constexpr Index longest_pass = 32'768;

// A tile of stored rows relabels the models and lays out its spheres. At this size each takes a few percent.
constexpr Index spheres_in_tile = 50 * widest_panel;
constexpr Index shuffles_in_tile = 1024;

}  // namespace

Plan::Plan(const Settings& settings, const Sources& sources)
    : tests(rsa::tests_for(sources.design())),
      shuffles{0, 0, outline().shuffles},
      settings_(&settings),
      sources_(&sources),
      sphere_size_(sources.space().whole_size(settings.radius_mm)) {
  const std::vector<rsa::MapQuestion> questions = sources.design().maps();
  for (Index group = 0; group < std::ssize(tests); ++group)
    for (const Index place : sequence(tests[group]->outline().maps))
      maps.push_back({questions.at(maps.size()), group, place});
  for (Index subject = 0; subject < sources.design().subjects; ++subject)
    pattern_row = std::max(pattern_row, sources.runs_of(subject) * std::ssize(sources.labels()));
  if (settings.shard) take_share(*settings.shard);
  if (sphere_size_ >= rsa::fewest_voxels(settings.rdms.distance)) return;
  if (settings.surface)
    throw InputError("{}: a radius of {} mm holds {} vertex, too few for a pattern",
                     settings.surface->string(), settings.radius_mm, sphere_size_);
  throw InputError(
      "{}: a radius of {} mm holds {} voxel, too few for a pattern\nthe mask is {}\n--radius-mm is in "
      "millimetres, not voxels.",
      settings.mask->string(), settings.radius_mm, sphere_size_, sources.space().centres.grid.describe());
}

void Plan::take_share(Shard shard) {
  const Index skipped = settings_->skipped_shuffles;
  if (skipped > 0 && outline().exhaustive)
    throw InputError("--skip-shuffles: all {} shuffles are listed, so none of an earlier result can be used",
                     shuffles.count);
  const Index shared = shuffles.count - skipped;
  if (shared < shard.count)
    throw InputError("--shard: {} shuffles cannot make {} shares", std::max<Index>(shared, 0), shard.count);
  const Index first = shared * shard.index / shard.count;
  shuffles = {0, skipped + first, shared * (shard.index + 1) / shard.count - first};
}

rsa::MapMethod Plan::method_of(const Map& map) const {
  return settings_->criteria.applied_to({.maximum_of = tests[map.group]->outline().maximum_of,
                                         .subjects = sources_->design().subjects,
                                         .two_sided = map.question.two_sided,
                                         .exhaustive = outline().exhaustive},
                                        sources_->space().on_surface());
}

// Only exact tests may plan by the number of shuffles, since the plan changes how floats round.
bool Plan::is_exact() const {
  return tests.size() == 1 && outline().maximum_of == rsa::SphereTests::Maximum::rho;
}

bool Plan::shuffles_whole_maps() const {
  return settings_->criteria.needs_whole_maps() || settings_->criteria.inference == rsa::Inference::subjects;
}

bool Plan::stores_rows() const {
  const bool long_exact_null = is_exact() && rsa::RankNull::fits_16_bits(sources_->design().conditions()) &&
                               shuffles.count > longest_pass;
  return shuffles_whole_maps() || long_exact_null;
}

Index Plan::row_bytes() const {
  Index bytes = 0;
  for (const auto& group : tests) bytes += group->row_bytes();
  return bytes;
}

// Unless the shuffled models are kept, each block of spheres relabels them anew, which large blocks repay.
Index Plan::largest_block() const {
  constexpr double most_seconds = 4;
  if (settings_->criteria.inference == rsa::Inference::subjects)
    return std::clamp<Index>(std::llround(0.02 / seconds_to_observe()), 1, widest_panel);
  if (is_exact() && stores_rows()) return widest_panel;
  if (is_exact() && shuffles.count <= outline().shuffles_kept) return 2 * widest_panel;
  const double shuffling =
      settings_->criteria.needs_whole_maps() ? 0 : static_cast<double>(shuffles_at_once());
  const Index in_time =
      std::llround(most_seconds / (seconds_to_observe() + shuffling * seconds_to_shuffle()));
  if (!rsa::is_dot_product(settings_->rdms.comparison)) return std::clamp<Index>(in_time, 8, widest_panel);
  return std::clamp<Index>(std::min(in_time, (Index{32} << 20) / row_bytes()) / widest_panel, 1, 20) *
         widest_panel;
}

// Blocks shrink towards the end, so that ranks finish together.
std::vector<Index> Plan::sphere_starts(Index spheres) const {
  const Index largest = largest_block();
  std::vector<Index> starts;
  for (Index first = 0; first < spheres;
       first += std::min(largest, round_up(divide_up(spheres - first, 6), widest_panel)))
    starts.push_back(first);
  return starts;
}

Index Plan::stored_tile_width(Index spheres) {
  return round_up(divide_up(spheres, divide_up(spheres, spheres_in_tile)), widest_panel);
}

Index Plan::shuffles_at_once() const {
  if (stores_rows() && !shuffles_whole_maps())
    return shuffles_in_tile * std::clamp<Index>(spheres_in_tile / sources_->space().size(), 1, 16);
  // Each pass makes the spheres' rows again, so it has to be long enough to repay that.
  const Index products = rsa::is_dot_product(settings_->rdms.comparison) ? Index{1} << 27 : Index{1} << 18;
  const Index repaying = std::llround(8 * seconds_to_observe() / seconds_to_shuffle());
  return round_up(std::min(std::max(products / pairs(), repaying), longest_pass), outline().step);
}

std::vector<Index> Plan::shuffle_starts(Index spheres) const {
  constexpr double least_seconds = 0.02;
  const double step_seconds = static_cast<double>(spheres * outline().step) * seconds_to_shuffle();
  // A block reads every sphere's row, which takes more shuffles to repay the less is done with each.
  const Criteria& criteria = settings_->criteria;
  const Index least_steps = criteria.uses(Correction::tfce) ? 1 : criteria.uses(Correction::cluster) ? 2 : 4;
  const Index size =
      outline().step * std::clamp<Index>(std::llround(least_seconds / step_seconds), least_steps, 256);
  std::vector<Index> starts{0};
  for (Index start = size - shuffles.first % size; start < shuffles.count; start += size)
    starts.push_back(start);
  return starts;
}

/// For one sphere.
double Plan::seconds_to_observe() const {
  const auto size = static_cast<double>(sphere_size_);
  const auto subjects = static_cast<double>(sources_->design().subjects);
  const auto runs = static_cast<double>(sources_->runs_of(0));
  const double products = settings_->rdms.distance == rsa::Distance::crossnobis ? runs + 1 : 1;
  const auto columns = static_cast<double>(pattern_row);
  double seconds =
      subjects * (static_cast<double>(pairs()) * (6e-10 + 3e-11 * size * products) + 6e-10 * size * columns);
  if (settings_->rdms.chosen_noise() == rsa::Noise::shrunk)
    seconds += subjects * size * size * (size + columns) * 2e-10;
  if (settings_->noise_ceiling) seconds += subjects * static_cast<double>(pairs()) * 2e-8;
  for (const auto& group : tests) seconds += group->outline().seconds_to_observe;
  return seconds;
}

/// For one sphere and one shuffle.
double Plan::seconds_to_shuffle() const {
  const Criteria& criteria = settings_->criteria;
  double seconds = static_cast<double>(maps.size()) * ((criteria.uses(Correction::cluster) ? 3e-9 : 0) +
                                                       (criteria.uses(Correction::tfce) ? 2e-8 : 0));
  for (const auto& group : tests) seconds += group->outline().seconds_to_shuffle;
  return seconds;
}

/// Of the models, a batch of their shuffles, and one sphere's RDMs.
Index Plan::bytes_for_each_pair() const {
  const rsa::SearchDesign& design = sources_->design();
  const bool by_subjects = design.inference == rsa::Inference::subjects;
  const Index rows = design.partial ? std::ssize(design.models) : 1;
  const Index fits = by_subjects && !design.kept.empty() ? design.subjects : 1;
  const Index own_rdms = settings_->noise_ceiling ? 2 : by_subjects || !design.kept.empty() ? 1 : 0;
  return (by_subjects ? 0 : 512 * rows) + fits * std::ssize(maps) * (64 + 20 * rows) +
         8 * own_rdms * design.subjects;
}

job::Needs Plan::needs() const {
  const Space& space = sources_->space();
  const Index subjects = sources_->design().subjects;
  const Index map_count = std::ssize(maps);
  Index reading = 0;
  double volumes = 0;
  for (const Index subject : sequence(subjects)) {
    reading = std::max(reading, sources_->bytes_while_reading(subject));
    volumes += static_cast<double>(sources_->subjects()[subject].volumes.size());
  }
  const Index patterns = 4 * space.size() * pattern_row;
  const Index rdms = settings_->save_rdms ? 4 * pairs() : 0;
  const Index block = largest_block() * (3 * row_bytes() + rdms + 8192) + bytes_for_each_pair() * pairs() +
                      rsa::room_for_shuffled_models;
  const Index whole_maps = shuffles_whole_maps() ? (1280 + 32 * map_count) * space.size() : 0;
  const Index results = 8 * map_count * (12 * space.size() + 4 * outline().shuffles) + space.size() * rdms;
  const Index stored = subjects * patterns + space.size() * ((stores_rows() ? row_bytes() : 0) + rdms);
  const double each_sphere =
      seconds_to_observe() + static_cast<double>(shuffles.count) * seconds_to_shuffle();
  return {.memory_per_rank = std::max(reading + patterns, block + whole_maps) +
                             2 * (results - space.size() * rdms) + 16 * space.centres.grid.voxel_count(),
          .memory_per_node = stored,
          .disk = stored + 2 * results,
          .core_seconds = 1.2e-8 * volumes * static_cast<double>(space.size()) +
                          static_cast<double>(space.size()) * each_sphere};
}

// A two-sided test of all the flips finds each map twice, once with every sign turned.
void Plan::warn_of_low_power(job::Job& job) const {
  const bool flips = settings_->criteria.inference == rsa::Inference::subjects;
  const auto least_p = [&](const Map& map) {
    const double ties = map.question.two_sided ? 2 : 1;
    return stats::permutation_p(outline().exhaustive ? ties : 0, outline().shuffles, outline().exhaustive);
  };
  const auto weak =
      std::ranges::find_if(maps, [&](const Map& map) { return least_p(map) > settings_->criteria.alpha; });
  if (weak == maps.end()) return;
  const std::string draws = !flips ? fmt::format("{} shuffles give", outline().shuffles)
                            : outline().exhaustive
                                ? fmt::format("{} subjects have {} sign flips, which give",
                                              sources_->design().subjects, outline().shuffles)
                                : fmt::format("{} sign flips give", outline().shuffles);
  job.warn(fmt::format("{} no p-value under {:.3g}, so {} can be significant at {}", draws, least_p(*weak),
                       weak == maps.begin() ? "nothing" : "no difference", settings_->criteria.alpha));
}

job::Needs Plan::announce(job::Job& job) const {
  const bool surface = sources_->space().on_surface();
  job.size("subjects", sources_->design().subjects);
  job.size(settings_->level == Level::item ? "conditions" : "classes", std::ssize(sources_->labels()));
  job.size(surface ? "mask vertices" : "mask voxels", sources_->space().size());
  job.size(surface ? "vertices in a large disc" : "voxels in a whole sphere", sphere_size_);
  job.size("models", std::ssize(sources_->design().models));
  job.size("shuffles", outline().shuffles);
  warn_of_low_power(job);
  return needs();
}

}  // namespace semcortex::searchlight
