#include "semcortex/simulation/movies.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/core/random.hpp"

namespace semcortex::simulation {
namespace {

constexpr std::array movie_themes{"person.n.01",      "animal.n.01",       "structure.n.01",
                                  "travel.v.01",      "vehicle.n.01",      "plant.n.02",
                                  "communicate.v.02", "device.n.01",       "geological_formation.n.01",
                                  "move.v.02",        "clothing.n.01",     "furniture.n.01",
                                  "body_part.n.01",   "touch.v.01",        "communication.n.02",
                                  "food.n.01",        "social_group.n.01", "atmospheric_phenomenon.n.01"};

/// Small numbers are the likeliest, as a few categories fill most of a real film.
Index skewed_below(Random& random, Index bound) {
  return static_cast<Index>(std::pow(static_cast<double>(bound + 1), random.uniform())) - 1;
}

/// For each theme, the categories that may be labelled.
using ThemeLabels = std::vector<std::vector<Index>>;

std::vector<std::vector<Index>> children_in(const features::Hierarchy& wordnet) {
  std::vector<std::vector<Index>> children(wordnet.size());
  for (Index category = 0; category < wordnet.size(); ++category)
    for (const Index parent : wordnet.parents(category)) children[parent].push_back(category);
  return children;
}

/// Walks down from the themes in turn until the labels and their ancestors number `count`.
ThemeLabels choose_labels(const features::Hierarchy& wordnet, Index count, Random random) {
  const auto children = children_in(wordnet);
  ThemeLabels labels(movie_themes.size());
  std::set<Index> used;
  for (Index attempt = 0; std::ssize(used) < count; ++attempt) {
    if (attempt > 1000 * count) throw InputError("this WordNet is too small for {} categories", count);
    const Index theme = attempt % std::ssize(labels);
    Index label = wordnet.at(movie_themes.at(theme));
    for (Index steps = 1 + random.below(5); steps > 0 && !children[label].empty(); --steps)
      label = children[label][random.below(std::ssize(children[label]))];
    std::vector<Index> added = wordnet.ancestors(label);
    std::erase_if(added, [&](Index category) { return used.contains(category); });
    if (used.contains(label) || std::ssize(used) + std::ssize(added) >= count) continue;
    used.insert(added.begin(), added.end());
    used.insert(label);
    labels[theme].push_back(label);
  }
  return labels;
}

/// A label for a few seconds of the clip.
features::TimedLabel spell_in(Random& random, Index start, Index end, Index category) {
  const Index onset = start + random.below(end - start - 2);
  return {static_cast<double>(onset), static_cast<double>(std::min(end, onset + 3 + random.below(8))),
          category};
}

std::vector<features::TimedLabel> label_clips(const ThemeLabels& labels, Index seconds, Random& random) {
  std::vector<features::TimedLabel> shown;
  for (Index start = 0, end = 0; start < seconds; start = end) {
    end = start + 10 + random.below(11);
    const Index setting = random.below(std::ssize(labels));
    for (Index spell = 0; spell < 10; ++spell) {
      const auto& theme = labels[spell < 3 ? setting : skewed_below(random, std::ssize(labels))];
      shown.push_back(spell_in(random, start, end, theme[skewed_below(random, std::ssize(theme))]));
    }
  }
  return shown;
}

Matrix motion_with(const Vector& travelling, Random& random) {
  Matrix motion = 0.6 * travelling;
  double level = 0;
  for (double& value : values_of(motion)) {
    level = 0.6 * level + 0.4 * random.normal();
    value += 3 + level;
  }
  return motion_unit * motion;
}

}  // namespace

std::vector<features::TimedLabel> labels_in(const MovieFeatures& movie, const Block& run) {
  const double start = movie_tr_seconds * static_cast<double>(run.first);
  const double length = movie_tr_seconds * static_cast<double>(run.count);
  std::vector<features::TimedLabel> within;
  for (const auto& [onset, end, category] : movie.labels)
    if (end > start && onset < start + length)
      within.push_back({std::max(onset - start, 0.0), std::min(end - start, length), category});
  std::ranges::stable_sort(within, {}, &features::TimedLabel::onset);
  return within;
}

Movies simulate_movies(const features::Hierarchy& wordnet, const MovieSizes& sizes, std::uint64_t seed) {
  const ThemeLabels labels = choose_labels(wordnet, sizes.categories, Random(seed, "movie categories"));
  Random random(seed, "movie clips");
  const auto seconds = [](Index samples) { return samples * static_cast<Index>(movie_tr_seconds); };
  const Index train_seconds = seconds(sizes.runs * sizes.run_samples);
  std::vector<features::TimedLabel> train = label_clips(labels, train_seconds, random);
  for (const std::vector<Index>& theme : labels)
    for (const Index label : theme) train.push_back(spell_in(random, 0, train_seconds, label));
  const std::vector<Index> columns =
      features::categories_used(features::with_ancestors(train, wordnet), wordnet);

  Movies movies{wordnet.subset(columns), {}, {}};
  const auto describe = [&](const std::vector<features::TimedLabel>& shown,
                            const std::vector<Index>& lengths) {
    const encoding::Runs runs = encoding::runs_of_lengths(lengths);
    const Index samples = encoding::sample_count(runs);
    const Matrix all =
        features::indicators(features::with_ancestors(shown, wordnet), columns, samples, movie_tr_seconds);
    return MovieFeatures{runs, shown, features::indicators(shown, columns, samples, movie_tr_seconds), all,
                         motion_with(all.col(movies.categories.at("travel.v.01")), random)};
  };
  movies.train = describe(train, std::vector(sizes.runs, sizes.run_samples));
  movies.test = describe(label_clips(labels, seconds(sizes.test_samples), random), {sizes.test_samples});
  return movies;
}

}  // namespace semcortex::simulation
