#include "semcortex/semantic/smoothness.hpp"

#include "semcortex/io/table.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/mapping/geometry.hpp"

namespace semcortex::smoothness_job {
namespace {

constexpr Index voxels_per_block = 512;
constexpr std::array measures{"correlation", "cosine"};

struct Settings {
  io::Path encoding;
  io::Path space;
  mapping::GeometrySettings geometry;
  Index dimensions = 4;
  Index distances = 10;
  Index spaces = 1000;
  double voxel_p = 1;
  bool keep_mean = false;
  bool unmatched_spaces = false;
  bool pooled_space = false;
};

class Autocorrelation {
 public:
  Autocorrelation(const Settings& settings, job::Job& job)
      : settings_(settings),
        job_(job),
        subject_(settings.encoding, job),
        space_(settings.space, subject_, settings.pooled_space, job),
        components_(space_.components(settings.dimensions)),
        geometry_(mapping::read_geometry(settings.geometry, subject_, job)),
        counted_(subject_.voxels()) {
    subject_.require_weights();
    if (components_.cols() == settings.dimensions)
      throw InputError("{}: has only {} features, so every random space would be the same space",
                       settings.encoding.string(), components_.cols());
    for (const Index voxel : subject_.predicted_voxels(settings.voxel_p))
      counted_[voxel] = geometry_.graph.neighbours(voxel).empty() ? 0 : 1;
    if (counted_voxels() < 10)
      throw InputError("{}: too few voxels are predicted and have a neighbour: {}, where 10 are needed",
                       settings.encoding.string(), counted_voxels());
  }

  void run() {
    job_.size("voxels", counted_voxels());
    job_.size("random spaces", settings_.spaces);
    if (!job_.begin(needs())) return;
    const parallel::StageRows voxels = read_voxels();
    const parallel::StageRows pairs = list_pairs(voxels.values<Index>("pair_list_size"));
    semantic::PairLikeness likeness(
        voxels.matrix<std::int16_t>("weights"), voxels.matrix<float>("coordinates"), counted_voxels(),
        pairs.values<std::int32_t>("pairs"), settings_.distances, !settings_.unmatched_spaces);
    const parallel::StageRows means = measure(likeness);
    job_.publish(
        [&](job::Result& result) { publish(result, means.matrix<double>("means"), likeness.pair_counts()); });
  }

 private:
  [[nodiscard]] Index counted_voxels() const { return std::ranges::count(counted_, 1); }

  [[nodiscard]] std::vector<std::int32_t> pairs_of(Block block) const {
    return geometry_.graph.pairs(block, settings_.distances, counted_);
  }

  [[nodiscard]] job::Needs needs() const {
    const Index voxels = subject_.voxels();
    const Index reach = settings_.distances;
    const Index partners =
        std::min(voxels / 2, geometry_.kind == "voxel grid" ? reach * reach * reach : 3 * reach * reach);
    const Index shared = 4 * voxels * (components_.cols() / 2 + settings_.dimensions + reach + partners);
    return {.memory_per_rank = 12 * voxels * settings_.dimensions * semantic::spaces_at_once,
            .memory_per_node = shared,
            .disk = shared,
            .core_seconds = 3e-10 * voxels * (partners + components_.cols()) * settings_.spaces};
  }

  parallel::StageRows read_voxels() {
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      std::vector<Index> voxels;
      for (Index voxel = block.first; voxel < block.end(); ++voxel)
        if (counted_[voxel] != 0) voxels.push_back(voxel);
      const semantic::Tuning tuning = semantic::tuning_of(subject_.weights(voxels), components_);
      for (Index row = 0; row < std::ssize(voxels); ++row) {
        rows.matrix<std::int16_t>("weights").row(voxels[row] - block.first) = tuning.weights.row(row);
        rows.matrix<float>("coordinates").row(voxels[row] - block.first) = tuning.coordinates.row(row);
      }
      rows.values<Index>("pair_list_size")[0] = std::ssize(pairs_of(block));
    };
    return job_.run({.name = "weights",
                     .unit = "voxels",
                     .items = subject_.voxels(),
                     .block_size = voxels_per_block,
                     .outputs = {parallel::row_per_item<std::int16_t>("weights", {components_.cols()}),
                                 parallel::row_per_item<float>("coordinates", {settings_.dimensions}),
                                 parallel::row_per_block<Index>("pair_list_size")},
                     .compute = compute});
  }

  parallel::StageRows list_pairs(std::span<const Index> sizes) {
    std::vector<Index> starts(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), Index{0});
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      std::ranges::copy(pairs_of(block_at(block.index, voxels_per_block, subject_.voxels())),
                        rows.values<std::int32_t>("pairs").begin());
    };
    return job_.run({.name = "pairs",
                     .unit = "pairs",
                     .items = starts.back() + sizes.back(),
                     .block_starts = starts,
                     .outputs = {parallel::row_per_item<std::int32_t>("pairs")},
                     .compute = compute});
  }

  /// The semantic space comes first.
  parallel::StageRows measure(semantic::PairLikeness& likeness) {
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      const semantic::RandomSpaces spaces(components_.cols(), settings_.dimensions,
                                          Random(job_.seed(), "random spaces", block.index));
      rows.matrix<double>("means") = likeness.means(spaces, block.index == 0).topRows(block.count);
    };
    return job_.run({.name = "spaces",
                     .unit = "spaces",
                     .items = settings_.spaces + semantic::tested_spaces,
                     .block_size = semantic::spaces_at_once,
                     .outputs = {parallel::row_per_item<double>("means", {2, settings_.distances + 1})},
                     .compute = compute});
  }

  void publish(job::Result& result, const Matrix& means, const Vector& pair_counts) const {
    const Index distances = settings_.distances;
    result.summary().update({{"adjacency", geometry_.kind},
                             {"voxels", counted_voxels()},
                             {"mean_subtracted", !settings_.keep_mean},
                             {"subject_left_out", space_.leaves_subject_out()}});
    result.hdf5().write("pairs", Vector(pair_counts.head(distances)));
    result.hdf5().label_axes("pairs", "distance");
    const std::array tests{publish_measure(result, measures[0], means.leftCols(distances + 1)),
                           publish_measure(result, measures[1], means.rightCols(distances + 1))};
    io::TableWriter table({"distance", "pairs", "correlation", "random_mean", "random_low", "random_high",
                           "p", "significant", "cosine", "cosine_random_mean", "cosine_random_low",
                           "cosine_random_high", "cosine_p", "cosine_significant"});
    for (Index at = 0; at < distances; ++at) {
      table.row(at + 1, static_cast<Index>(pair_counts[at]));
      for (const auto& own : tests)
        table.row(own[at].observed, own[at].random_mean, own[at].random_low, own[at].random_high, own[at].p,
                  static_cast<int>(own[at].significant));
    }
    table.save(result.file("smoothness.tsv"));
    result.finding(
        fmt::format("On the {}, the map is smoother than in {} random spaces at {} of {} distances.",
                    geometry_.kind, settings_.spaces,
                    std::ranges::count(tests[0], true, &semantic::SmoothnessTest::significant), distances));
  }

  std::vector<semantic::SmoothnessTest> publish_measure(job::Result& result, const std::string& name,
                                                        const Matrix& means) const {
    const Matrix likeness = semantic::by_distance(means, !settings_.keep_mean);
    std::vector<semantic::SmoothnessTest> tests;
    job::Json summary{{"observed", job::Json::array()}, {"significant_distances", job::Json::array()}};
    for (Index at = 0; at < likeness.cols(); ++at) {
      const semantic::SmoothnessTest& test = tests.emplace_back(semantic::test_smoothness(likeness.col(at)));
      for (const auto& [key, value] : {std::pair{"observed", test.observed},
                                       {"random_mean", test.random_mean},
                                       {"random_low", test.random_low},
                                       {"random_high", test.random_high},
                                       {"p", test.p}})
        summary[key].push_back(value);
      if (test.significant) summary["significant_distances"].push_back(at + 1);
    }
    result.summary()[name] = summary;
    io::Hdf5File& file = result.hdf5();
    file.write(name + "/observed", Vector(likeness.row(0)));
    file.label_axes(name + "/observed", "distance");
    file.write(name + "/random", Matrix(likeness.bottomRows(settings_.spaces)));
    file.label_axes(name + "/random", "random space, distance");
    return tests;
  }

  const Settings& settings_;
  job::Job& job_;
  mapping::Subject subject_;
  mapping::StoredSpace space_;
  MatrixF components_;
  mapping::Geometry geometry_;
  std::vector<std::uint8_t> counted_;
};

class Smoothness final : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("encoding", settings_.encoding, "A result of encode.").required().shown_as("DIR");
    options.analysis("space", settings_.space, "A result of semantic-space.").required().shown_as("DIR");
    settings_.geometry.define(options);
    options.analysis("dimensions", settings_.dimensions, "How many components make the space.")
        .at_least(3)
        .at_most(32);
    options.analysis("distances", settings_.distances, "The longest path between paired voxels.")
        .at_least(1)
        .at_most(50);
    options.analysis("spaces", settings_.spaces, "How many random spaces.").at_least(99).at_most(1e6);
    options
        .analysis("voxel-p", settings_.voxel_p, "Pair only the voxels predicted below this p; 1 takes all.")
        .above(0)
        .at_most(1);
    options.analysis("keep-mean", settings_.keep_mean, "Do not subtract each space's mean over all pairs.");
    options.analysis("unmatched-spaces", settings_.unmatched_spaces,
                     "Leave random spaces their own mean and covariance, which smooth noise can pass.");
    options.analysis("pooled-space", settings_.pooled_space, "Keep this subject's own voxels in the space.");
    options.preset("huth2012",
                   {{"keep-mean", "true"}, {"unmatched-spaces", "true"}, {"pooled-space", "true"}});
  }

  void run(job::Job& job) override { Autocorrelation(settings_, job).run(); }

 private:
  Settings settings_;
};

const job::Registration<Smoothness> registration(
    "smoothness", "Test whether a semantic map is smoother than random spaces' maps.");

}  // namespace
}  // namespace semcortex::smoothness_job
