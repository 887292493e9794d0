#include "semcortex/io/gifti.hpp"
#include "semcortex/io/labels.hpp"
#include "semcortex/io/npy.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/text_file.hpp"
#include "semcortex/io/wordnet.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/simulation/cortex.hpp"
#include "semcortex/simulation/stimuli.hpp"
#include "simulation_scale.hpp"

namespace semcortex::simulate_huth2012_job {
namespace {

constexpr Index subjects = 5;
constexpr Index voxels_per_block = 512;

struct Sizes {
  simulation::MovieSizes movies;
  Index side;
  Index test_repeats;

  [[nodiscard]] Index voxels() const { return side * side; }
  [[nodiscard]] Index samples() const { return movies.runs * movies.run_samples; }
};

constexpr Sizes demo_sizes{{200, 8, 150, 270}, 40, 5};
constexpr Sizes paper_sizes{{1705, 12, 300, 270}, 174, 10};

std::string subject_name(Index subject) { return fmt::format("S{:02}", subject + 1); }

void write_features(const io::Path& path, const simulation::Movies& movies,
                    Matrix simulation::MovieFeatures::* kind) {
  io::Hdf5File file = io::Hdf5File::create(path);
  file.write("X_train", MatrixF((movies.train.*kind).cast<float>()));
  file.write("X_test", MatrixF((movies.test.*kind).cast<float>()));
  file.write("run_onsets", encoding::first_rows_of(movies.train.runs));
  file.close();
}

void write_stimuli(job::Result& result, const simulation::Movies& movies) {
  write_features(result.file("features/wordnet.hdf"), movies, &simulation::MovieFeatures::categories);
  write_features(result.file("features/wordnet_labelled.hdf"), movies, &simulation::MovieFeatures::labelled);
  write_features(result.file("features/motion_energy.hdf"), movies, &simulation::MovieFeatures::motion);
  std::string names;
  for (const std::string& name : movies.categories.names()) names += name + "\n";
  io::write_file(result.file("utils/wordnet_categories.txt"), names);
  io::write_hierarchy(result.hdf5(), movies.categories);
  result.hdf5().write("synsets", movies.categories.names());
}

/// A last row without a synset gives the run's length.
void write_labels(const io::Path& path, const simulation::MovieFeatures& movie, const Block& run,
                  const features::Hierarchy& wordnet) {
  io::TableWriter table({"onset", "duration", "trial_type"});
  for (const features::TimedLabel& label : simulation::labels_in(movie, run))
    table.row(label.onset, label.end - label.onset, wordnet.name(label.category));
  table.row(simulation::movie_tr_seconds * static_cast<double>(run.count) - 1, 1, "n/a");
  table.save(path);
}

void write_film(const io::Path& path, std::span<const double> motion, Random random) {
  constexpr Index side = simulation::film_side;
  const std::vector<std::uint8_t> film = simulation::simulate_film(motion, random);
  io::write_npy(path, std::span(film), {std::ssize(film) / (side * side), side, side});
}

/// Each run's labels and film, and a pipeline's config that starts from them.
void write_raw_inputs(job::Result& result, const simulation::Movies& movies,
                      const features::Hierarchy& wordnet, std::uint64_t seed) {
  std::string labels = "\n[wordnet-model]\n";
  std::string films = fmt::format("\n[motion-model]\nfps = {}\n", simulation::film_frames_per_second);
  for (const auto& [prefix, movie] : {std::pair{"", &movies.train}, {"test-", &movies.test}}) {
    Index number = 0;
    for (const Block& run : movie->runs) {
      const std::string name = fmt::format("{}run{:02}", prefix, ++number);
      write_labels(result.file("labels/" + name + ".tsv"), *movie, run, wordnet);
      write_film(result.file("video/" + name + ".npy"),
                 values_of(movie->motion).subspan(run.first, run.count), Random(seed, "film"));
      labels += fmt::format("{}labels = labels/{}.tsv\n", prefix, name);
      films += fmt::format("{}video = video/{}.npy\n", prefix, name);
    }
  }
  io::write_file(result.file("pipeline.ini"),
                 io::read_text(job::shipped_file("huth2012/pipeline.ini")) + labels + films);
}

void write_responses(const io::Path& path, const io::Path& stage_file, const Sizes& sizes,
                     const encoding::Runs& runs) {
  const io::Hdf5File by_voxel = io::Hdf5File::open(stage_file);
  const Shape stored = by_voxel.shape("responses");
  io::Hdf5File file = io::Hdf5File::create(path);
  file.write("run_onsets", encoding::first_rows_of(runs));
  file.allocate("Y_train", element_type_of<float>, {sizes.samples(), sizes.voxels()});
  file.allocate("Y_test", element_type_of<float>,
                {sizes.test_repeats, sizes.movies.test_samples, sizes.voxels()});
  for (Index index = 0; index < divide_up(sizes.voxels(), 4 * voxels_per_block); ++index) {
    const auto [unused, first, count] = block_at(index, 4 * voxels_per_block, sizes.voxels());
    MatrixF series(count, stored[1]);
    by_voxel.read("responses", io::Slab::rows(stored, first, count), values_of(series));
    series.transposeInPlace();
    file.write_slab("Y_train", {{0, first}, {sizes.samples(), count}},
                    values_of(series.topRows(sizes.samples())));
    file.write_slab("Y_test", {{0, 0, first}, {sizes.test_repeats, sizes.movies.test_samples, count}},
                    values_of(series.bottomRows(stored[1] - sizes.samples())));
  }
  file.close();
}

/// The flat map has one pixel for each voxel.
void write_mapper(const io::Path& path, const simulation::PlantedMaps& maps, Index side) {
  io::Hdf5File file = io::Hdf5File::create(path);
  const Index voxels = side * side;
  file.write("voxel_to_flatmap_data", std::vector(voxels, 1.0));
  file.write("voxel_to_flatmap_indices", sequence<std::int32_t>(voxels));
  file.write("voxel_to_flatmap_indptr", sequence<std::int32_t>(voxels + 1));
  file.write("voxel_to_flatmap_shape", std::vector{voxels, voxels});
  file.write("flatmap_curvature", MatrixF(MatrixF::Zero(side, side)));
  const auto write_mask = [&](const std::string& name, const Eigen::ArrayX<bool>& inside) {
    const std::vector<std::uint8_t> cells(inside.begin(), inside.end());
    file.write(name, std::span(cells), {side, side});
  };
  write_mask("flatmap_mask", Eigen::ArrayX<bool>::Ones(voxels));
  write_mask("roi_mask_motion", maps.motion_gain.array() > 0.5);
  write_mask("roi_mask_semantic", maps.semantic_gain.array() > 0.5);
  write_mask("roi_mask_silent", maps.motion_gain.array() + maps.semantic_gain.array() == 0);
  file.close();
}

std::string encode_config(const std::string& subject) {
  return fmt::format(R"(# Simulated data, for: semcortex encode --config {0}.ini --out DIR
responses = responses/{0}_responses.hdf:Y_train
test-responses = responses/{0}_responses.hdf:Y_test
runs = responses/{0}_responses.hdf:run_onsets
features = wordnet=features/wordnet.hdf:X_train
features = motion=features/motion_energy.hdf:X_train
test-features = wordnet=features/wordnet.hdf:X_test
test-features = motion=features/motion_energy.hdf:X_test
feature-names = wordnet=utils/wordnet_categories.txt
nuisance = motion
tr = {1}
)",
                     subject, simulation::movie_tr_seconds);
}

void write_truth(io::Hdf5File& file, const std::string& subject, const simulation::PlantedMaps& maps) {
  file.write("truth/" + subject + "/coordinates", maps.coordinates);
  file.label_axes("truth/" + subject + "/coordinates", "voxel, dimension");
  file.write("truth/" + subject + "/semantic_gain", maps.semantic_gain);
  file.write("truth/" + subject + "/motion_gain", maps.motion_gain);
}

class SimulateHuth2012 final : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("scale", scale_, "A small study, or one of the paper's size.");
    options.execution("wordnet", wordnet_, "The folder of WordNet's database.").shown_as("DIR");
  }

  void run(job::Job& job) override {
    const Sizes sizes = scale_ == SimulationScale::demo ? demo_sizes : paper_sizes;
    const io::Path wordnet = io::wordnet_folder(wordnet_);
    for (const io::Path& file : io::wordnet_files(wordnet)) job.input(file);
    job.size("subjects", subjects);
    job.size("voxels", sizes.voxels());
    job.size("samples", sizes.samples());
    job.size("categories", sizes.movies.categories);
    const Index rows = sizes.samples() + sizes.test_repeats * sizes.movies.test_samples;
    if (!job.begin({.memory_per_rank = 64 * rows * sizes.movies.categories,
                    .disk = 8 * subjects * sizes.voxels() * rows}))
      return;

    const features::Hierarchy synsets = io::read_wordnet(wordnet);
    const simulation::Movies movies = simulation::simulate_movies(synsets, sizes.movies, job.seed());
    const simulation::Cortex cortex(movies, sizes.side, sizes.test_repeats, job.seed());
    std::vector<io::Path> scans;
    for (Index subject = 0; subject < subjects; ++subject) scans.push_back(scan(job, cortex, subject));
    job.publish([&](job::Result& result) {
      write_study(result, movies, cortex);
      write_raw_inputs(result, movies, synsets, job.seed());
      for (Index subject = 0; subject < subjects; ++subject) {
        const std::string name = subject_name(subject);
        write_responses(result.file("responses/" + name + "_responses.hdf"), scans[subject], sizes,
                        movies.train.runs);
        write_mapper(result.file("mappers/" + name + "_mappers.hdf"), cortex.maps(subject), sizes.side);
        write_truth(result.hdf5(), name, cortex.maps(subject));
        io::write_file(result.file(name + ".ini"), encode_config(name));
      }
    });
  }

 private:
  static io::Path scan(job::Job& job, const simulation::Cortex& cortex, Index subject) {
    return job
        .run({.name = subject_name(subject),
              .unit = "voxels",
              .items = cortex.mesh().vertex_count(),
              .block_size = voxels_per_block,
              .outputs = {parallel::row_per_item<float>("responses", {cortex.stored_rows()})},
              .compute =
                  [&](Block voxels, parallel::BlockRows& rows) {
                    rows.matrix<float>("responses") = cortex.responses(subject, voxels);
                  }})
        .file();
  }

  static void write_study(job::Result& result, const simulation::Movies& movies,
                          const simulation::Cortex& cortex) {
    write_stimuli(result, movies);
    io::write_gifti_surface(result.file("surface.surf.gii"), cortex.mesh());
    result.hdf5().write("truth/dimensions", cortex.dimensions());
    result.hdf5().label_axes("truth/dimensions", "dimension, category");
    result.summary().update({{"simulated", true}, {"planted_dimensions", simulation::planted_dimensions}});
    result.finding("These data are simulated. S01.ini to S05.ini are ready for encode --config.");
  }

  SimulationScale scale_ = SimulationScale::demo;
  std::optional<io::Path> wordnet_;
};

const job::Registration<SimulateHuth2012> registration(
    "simulate huth2012", "Simulate five subjects who watch movies, with a planted semantic space.");

}  // namespace
}  // namespace semcortex::simulate_huth2012_job
