#include <fmt/format.h>
#include <fmt/ranges.h>

#include "semcortex/io/labels.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/io/wordnet.hpp"
#include "semcortex/job/command.hpp"

namespace semcortex::wordnet_model {
namespace {

constexpr Index most_samples_in_a_run = 1'000'000;

struct Run {
  io::Path file;
  std::vector<features::TimedLabel> labels;
  Index samples = 0;
};

class WordnetModel : public job::Command {
 public:
  void define(cli::Options& options) override {
    options
        .analysis("labels", label_files_,
                  "One table for each run: onset, duration and a synset as trial_type.")
        .required();
    options.analysis("test-labels", test_files_, "The same for test runs, which get the same columns.");
    options.analysis("tr", tr_seconds_, "Seconds from one volume to the next.")
        .required()
        .above(0)
        .shown_as("SECONDS");
    options
        .analysis("samples", samples_,
                  "Volumes in each run, test runs last; one number serves for all. "
                  "By default a run ends with its last row.")
        .at_least(1);
    options.analysis("no-ancestors", no_ancestors_, "Keep only the categories that were labelled.");
    options.analysis("categories", categories_file_,
                     "The columns, one synset a line. By default, all that any run uses.");
    options.analysis("wordnet", wordnet_, "WordNet 3.0's folder. By default $WNSEARCHDIR, or Debian's.")
        .shown_as("DIR");
  }

  void run(job::Job& job) override {
    const features::Hierarchy wordnet = load_wordnet(job);
    read_runs(job, wordnet);
    choose_categories(job, wordnet);
    const Index bytes = samples_in(runs_) * std::ssize(categories_) * 24;
    job.size("runs", std::ssize(runs_));
    job.size("samples", samples_in(runs_));
    job.size("categories", std::ssize(categories_));
    if (!job.begin({.memory_per_rank = bytes, .disk = bytes / 2})) return;
    job.publish([&](job::Result& result) { publish(result, wordnet.subset(categories_)); });
  }

 private:
  static Index samples_in(std::span<const Run> runs) {
    return std::transform_reduce(runs.begin(), runs.end(), Index{0}, std::plus(),
                                 [](const Run& run) { return run.samples; });
  }

  features::Hierarchy load_wordnet(job::Job& job) const {
    const io::Path folder = io::wordnet_folder(wordnet_);
    for (const io::Path& file : io::wordnet_files(folder)) job.input(file);
    if (io::wordnet_version(folder) != "3.0")
      job.warn(folder.string() + " is not WordNet 3.0, so a sense's number may mean something else");
    return io::read_wordnet(folder);
  }

  void read_runs(job::Job& job, const features::Hierarchy& wordnet) {
    for (const auto* files : {&label_files_, &test_files_})
      for (const io::Path& file : *files) runs_.push_back({file, {}, 0});
    if (samples_.size() > 1 && samples_.size() != runs_.size())
      throw InputError("--samples has {} numbers for {} label files", samples_.size(), runs_.size());
    if (samples_.size() == 1) samples_.resize(runs_.size(), Index{samples_[0]});
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      const io::LabelFile read = io::read_labels(runs_[i].file, wordnet);
      runs_[i].labels = no_ancestors_ ? read.labels : features::with_ancestors(read.labels, wordnet);
      runs_[i].samples =
          samples_.empty() ? features::samples_spanned(read.end_seconds, tr_seconds_) : samples_[i];
      check_run(job, runs_[i], read);
    }
  }

  void check_run(job::Job& job, const Run& run, const io::LabelFile& read) const {
    const std::string name = run.file.string();
    if (run.samples == 0)
      throw InputError("{}: has no labels, so its length must be given with --samples", name);
    if (run.samples > most_samples_in_a_run)
      throw InputError("{}: makes {} samples, over the limit of {}\nTimes are in seconds.", name, run.samples,
                       most_samples_in_a_run);
    if (features::samples_spanned(read.end_seconds, tr_seconds_) > run.samples)
      job.warn(fmt::format("{}: its labels go on to {:g} s, and are cut off after {} samples", name,
                           read.end_seconds, run.samples));
    if (read.instants > 0)
      job.warn(fmt::format("{}: {} labels of no duration were given one second", name, read.instants));
  }

  void choose_categories(job::Job& job, const features::Hierarchy& wordnet) {
    std::vector<features::TimedLabel> labels;
    for (const Run& run : runs_) labels.append_range(run.labels);
    const std::vector<Index> used = features::categories_used(labels, wordnet);
    categories_ = categories_file_ ? io::read_categories(*categories_file_, wordnet) : used;
    if (categories_.empty())
      throw InputError("{}: names no synset", categories_file_.value_or(label_files_[0]).string());
    if (used.empty()) job.warn("no row of the labels has a trial_type, so every feature is zero");
    std::vector<std::string> dropped;
    for (const Index category : used)
      if (!std::ranges::contains(categories_, category)) dropped.emplace_back(wordnet.name(category));
    if (!dropped.empty())
      job.warn("in the labels but not in --categories, and so left out: " + some_of(dropped));
  }

  void publish(job::Result& result, const features::Hierarchy& columns) const {
    const std::vector<std::string> names = columns.names();
    write_runs(result, "", std::span(runs_).first(label_files_.size()), names);
    if (!test_files_.empty()) write_runs(result, "test_", std::span(runs_).last(test_files_.size()), names);
    io::write_hierarchy(result.hdf5(), columns);
    result.hdf5().write("synsets", names);
    io::write_file(result.file("synsets.txt"), fmt::format("{}\n", fmt::join(names, "\n")));
    result.summary()["categories"] = names.size();
    for (const Run& run : runs_) result.summary()["samples"].push_back(run.samples);
    result.finding(fmt::format("{} categories over {} samples.", names.size(), samples_in(runs_)));
  }

  /// One table for each run, and all of them one after another in result.h5.
  void write_runs(job::Result& result, const std::string& prefix, std::span<const Run> runs,
                  const std::vector<std::string>& names) const {
    MatrixF all(samples_in(runs), std::ssize(names));
    std::vector<Index> onsets;
    for (const Run& run : runs) {
      onsets.push_back(samples_in(runs.first(onsets.size())));
      const Matrix table = features::indicators(run.labels, categories_, run.samples, tr_seconds_);
      all.middleRows(onsets.back(), run.samples) = table.cast<float>();
      const std::string number = fmt::format("_{:0{}}", onsets.size(), std::to_string(runs.size()).size());
      io::write_matrix(result.file(prefix + "features" + (runs.size() > 1 ? number : "") + ".tsv"),
                       {table, {}, names});
    }
    result.hdf5().write(prefix + "features", all);
    result.hdf5().label_axes(prefix + "features", "sample, synset");
    result.hdf5().write(prefix + "run_onsets", onsets);
  }

  std::vector<io::Path> label_files_;
  std::vector<io::Path> test_files_;
  double tr_seconds_ = 0;
  std::vector<Index> samples_;
  bool no_ancestors_ = false;
  std::optional<io::Path> categories_file_;
  std::optional<io::Path> wordnet_;

  std::vector<Run> runs_;
  std::vector<Index> categories_;
};

const job::Registration<WordnetModel> registration("wordnet-model",
                                                   "Build category indicators from timed WordNet labels.");

}  // namespace
}  // namespace semcortex::wordnet_model
