#include "semcortex/core/digest.hpp"
#include "semcortex/inputs/found_study.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/job/command.hpp"

namespace semcortex::make_study_job {
namespace {

using inputs::StudyRow;

/// The images that are only listed may change without changing the table.
std::uint64_t digest_of(const std::vector<StudyRow>& rows) {
  std::uint64_t sum = 0;
  for (const StudyRow& row : rows)
    sum = digest(fmt::format("{}\t{}\t{}\t{}", row.subject, row.condition, row.run, row.file.string()), sum);
  return sum;
}

void write_study(const inputs::FoundStudy& study, job::Result& result) {
  for (const inputs::Conversion& conversion : study.conversions)
    conversion.write([&](const io::Path& name) { return result.file(name); });
  io::TableWriter table({"subject", "condition", "run", "file", "volume"});
  for (const StudyRow& row : study.rows)
    table.row(row.subject, row.condition, row.run.empty() ? "1" : row.run, row.file.string(), row.volume);
  table.save(result.file("study.tsv"));
}

void describe(const inputs::FoundStudy& study, job::Result& result) {
  const std::vector<std::string> subjects = study.distinct(&StudyRow::subject);
  const std::vector<std::string> conditions = study.distinct(&StudyRow::condition);
  const std::vector<std::string> left_out(study.left_out.begin(), study.left_out.end());
  result.hdf5().write("subjects", subjects);
  result.hdf5().write("conditions", conditions);
  result.summary()["left_out"] = left_out;
  result.finding(fmt::format("study.tsv lists {} volumes, ready for --study. Subjects: {}. Conditions: {}.",
                             study.rows.size(), some_of(subjects), some_of(conditions, 8)));
  if (!left_out.empty())
    result.finding(fmt::format("Left out, as they are not conditions: {}.", some_of(left_out, 8)));
}

class MakeStudy final : public job::Command {
 public:
  void define(cli::Options& options) override { sources_.define(options); }

  void run(job::Job& job) override {
    const inputs::FoundStudy study = inputs::find_study(sources_);
    for (const std::string& warning : study.warnings) job.warn(warning);
    for (const io::Path& file : study.converted_files) job.input(file);
    job.input("the list of estimates", digest_of(study.rows));
    job.size("subjects", std::ssize(study.distinct(&StudyRow::subject)));
    job.size("conditions", std::ssize(study.distinct(&StudyRow::condition)));
    job.size("volumes", std::ssize(study.rows));
    if (!job.begin({.memory_per_rank = study.memory_bytes, .disk = study.converted_bytes})) return;
    job.publish([&](job::Result& result) {
      write_study(study, result);
      describe(study, result);
    });
  }

 private:
  inputs::StudySources sources_;
};

const job::Registration<MakeStudy> registration(
    "make-study", "Make a study table from what SPM, FSL, nilearn, GLMsingle or CoSMoMVPA saved.");

}  // namespace
}  // namespace semcortex::make_study_job
