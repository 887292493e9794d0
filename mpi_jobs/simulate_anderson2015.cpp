#include <fmt/ranges.h>

#include "semcortex/drawing/markup.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/io/nifti.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/text_file.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/simulation/stimuli.hpp"
#include "simulation_scale.hpp"

namespace semcortex::simulate_anderson2015_command {
namespace {

void write_volume(const io::Path& path, const brain::Mask& mask, const Vector& values) {
  std::vector<float> volume = brain::volume_of(mask, values_of(values));
  std::ranges::replace_if(volume, [](float value) { return std::isnan(value); }, 0.0F);
  io::write_nifti(path, mask.grid, volume);
}

void write_anatomy(const simulation::NounBrain& brain, job::Result& result) {
  write_volume(result.file("mask.nii.gz"), brain.mask, Vector::Ones(brain.mask.size()));
  write_volume(result.file("truth_image.nii.gz"), brain.mask, brain.image_strength.cwiseSign());
  write_volume(result.file("truth_text.nii.gz"), brain.mask, brain.text_strength.cwiseSign());
  write_volume(result.file("atlas.nii.gz"), brain.mask, brain.parcel);
  io::TableWriter labels({"index", "name"});
  for (std::size_t parcel = 0; parcel < brain.parcel_names.size(); ++parcel)
    labels.row(parcel + 1, brain.parcel_names[parcel]);
  labels.save(result.file("atlas_labels.tsv"));
  result.hdf5().write("voxels", brain::indices_of(brain.mask));
  result.hdf5().write("image_strength", brain.image_strength);
  result.hdf5().write("text_strength", brain.text_strength);
}

void write_models(const simulation::NounModels& models, job::Result& result) {
  io::write_matrix(result.file("image.tsv"), {models.image, models.words, {}}, "word");
  io::write_matrix(result.file("text.tsv"), {models.text, models.words, {}}, "word");
  io::TableWriter classes({"condition", "class"});
  for (std::size_t word = 0; word < models.words.size(); ++word)
    classes.row(models.words[word], models.classes[word]);
  classes.save(result.file("classes.tsv"));
}

void write_stimuli(const simulation::NounModels& models, std::uint64_t seed, job::Result& result) {
  io::write_file(result.file("corpus.txt"), simulation::simulate_corpus(models, seed));
  io::write_file(result.file("words.txt"), fmt::format("{}\n", fmt::join(models.words, "\n")));
  for (Index word = 0; word < std::ssize(models.words); ++word) {
    Index number = 0;
    for (const Image& picture : simulation::simulate_pictures(models, word, seed))
      io::write_file(result.file(fmt::format("images/{}/{}.png", models.words[word], ++number)),
                     drawing::png_of(picture));
  }
}

void write_settings(job::Result& result) {
  for (const char* name : {"regions.tsv", "hypotheses.tsv", "equation1.tsv", "pipeline.ini"})
    io::write_file(result.file(name), io::read_text(job::shipped_file(io::Path("anderson2015") / name)));
}

class SimulateNouns : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("scale", scale_, "About 4,000 voxels, or about 20,000 as in the paper.");
    options.analysis("subjects", subjects_, "How many subjects to simulate.").at_least(1).at_most(99);
    options.analysis("runs", runs_, "How often each subject sees each word.").at_least(1).at_most(99);
  }

  void run(job::Job& job) override {
    const simulation::NounBrain brain =
        simulation::simulate_noun_brain(scale_ == SimulationScale::paper ? 1.0 : 0.6);
    const simulation::NounModels models = simulation::simulate_noun_models(job.seed());
    job.size("subjects", subjects_);
    job.size("runs", runs_);
    job.size("conditions", std::ssize(models.words));
    job.size("voxels", brain.mask.size());
    const Index run_bytes = 4 * std::ssize(models.words) * brain.mask.size();
    if (!job.begin({.memory_per_rank = 16 * run_bytes, .disk = subjects_ * runs_ * run_bytes})) return;
    job.publish([&](job::Result& result) {
      write_anatomy(brain, result);
      write_models(models, result);
      write_stimuli(models, job.seed(), result);
      write_settings(result);
      write_study(brain, models, job.seed(), result);
      result.summary()["simulated"] = true;
      result.finding(fmt::format(
          "Simulated {} subjects, with the image model planted in {} of {} voxels and the text model in {}.",
          subjects_, brain.image_strength.count(), brain.mask.size(), brain.text_strength.count()));
    });
  }

 private:
  void write_study(const simulation::NounBrain& brain, const simulation::NounModels& models,
                   std::uint64_t seed, job::Result& result) const {
    io::TableWriter study({"subject", "condition", "run", "file", "volume"});
    for (Index number = 0; number < subjects_; ++number) {
      const simulation::NounSubject subject(brain, models, seed, number);
      const std::string name = fmt::format("s{:02}", number + 1);
      for (Index run = 0; run < runs_; ++run) {
        const std::string file = fmt::format("{}/run{}.nii.gz", name, run + 1);
        io::write_nifti(result.file(file), brain.mask.grid, values_of(subject.run(run)));
        for (std::size_t word = 0; word < models.words.size(); ++word)
          study.row(name, models.words[word], run + 1, file, word);
      }
    }
    study.save(result.file("study.tsv"));
  }

  SimulationScale scale_ = SimulationScale::demo;
  Index subjects_ = 11;
  Index runs_ = 6;
};

const job::Registration<SimulateNouns> registration(
    "simulate anderson2015", "Simulate a study of 51 nouns, with planted image-like and text-like regions.");

}  // namespace
}  // namespace semcortex::simulate_anderson2015_command
