// What `semcortex decode` writes.
#include "decode_results.hpp"

#include "semcortex/io/table.hpp"

namespace semcortex::decode_command {
namespace {

job::Json summary_of(const Rdms& rdms, const Case& solved, std::uint64_t seed) {
  const decoding::Accuracy accuracy = solved.accuracy();
  job::Json summary{{"score", solved.best().score},
                    {"true_score", solved.decoder.true_score()},
                    {"correct", accuracy.correct},
                    {"total", rdms.labels.size()},
                    {"p", accuracy.p},
                    {"proven_optimal", solved.proof.has_value()},
                    {"tied_optima", solved.tied_optima()},
                    {"starts_at_best", solved.searches.front().times_found},
                    {"p_score", solved.p_score()}};
  if (rdms.class_of.empty()) return summary;
  const decoding::Accuracy of_classes =
      decoding::class_accuracy_of(solved.best().labelling, rdms.class_of, Random(seed, "class names"));
  summary["class_correct"] = of_classes.correct;
  summary["class_p"] = of_classes.p;
  return summary;
}

void write_case_table(const std::vector<Case>& cases, const std::string& heading, const io::Path& path) {
  io::TableWriter table({heading, "score", "true_score", "correct", "p", "p_score"});
  for (const Case& solved : cases) {
    const decoding::Accuracy accuracy = solved.accuracy();
    table.row(solved.name, solved.best().score, solved.decoder.true_score(), accuracy.correct, accuracy.p,
              solved.p_score());
  }
  table.save(path);
}

void write_labellings(const Rdms& rdms, std::span<const Case> cases, job::Result& result) {
  io::Hdf5File& file = result.hdf5();
  MatrixOf<Index> decoded(cases.size(), rdms.labels.size());
  Matrix scores(cases.size(), cases.front().nulls());
  std::vector<std::string> names;
  for (const Case& solved : cases) {
    std::ranges::copy(solved.best().labelling, decoded.row(std::ssize(names)).begin());
    scores.row(std::ssize(names)) = solved.null_scores();
    names.push_back(solved.name);
  }
  file.write("conditions", rdms.labels);
  if (!rdms.class_of.empty()) file.write("class", rdms.class_of);
  file.write("cases", names);
  file.write("decoded", decoded);
  file.label_axes("decoded", "case, condition");
  file.write("null_scores", scores);
  file.label_axes("null_scores", "case, null");
  result.summary()["voxels"] = rdms.voxels;
}

void add_cautions(const Case& solved, job::Result& result) {
  if (solved.tied_optima() > 1)
    result.finding(fmt::format("At least {:g} labellings tie for that score, and one was taken blindly.",
                               solved.tied_optima()));
  if (solved.missed_optimum())
    result.finding("The true labelling scores higher, so the search missed the optimum. Raise --starts.");
  if (solved.p_score() > std::max(0.05, 1.0 / static_cast<double>(solved.nulls() + 1)))
    result.finding(fmt::format(
        "The score is no better than the search reaches on nulls of the same structure (p = {:.2g}).",
        solved.p_score()));
}

}  // namespace

void write_decoding(const Rdms& rdms, const std::vector<Case>& cases, std::uint64_t seed,
                    job::Result& result) {
  const Case& solved = cases.front();
  const job::Json summary = summary_of(rdms, solved, seed);
  result.summary().update(summary);
  io::TableWriter assignment({"brain", "decoded"});
  for (std::size_t item = 0; item < rdms.labels.size(); ++item)
    assignment.row(rdms.labels[item], rdms.labels[solved.best().labelling[item]]);
  assignment.save(result.file("assignment.tsv"));
  write_labellings(rdms, std::span(cases).first(1), result);
  result.finding(fmt::format(
      "{} of {} decoded correctly (p = {:.2g}). The score is {:.4f} ({}), and the true labelling's {:.4f}.",
      summary["correct"].get<Index>(), rdms.labels.size(), summary["p"].get<double>(), solved.best().score,
      solved.proof ? "proven optimal" : "the best found", solved.decoder.true_score()));
  if (summary.contains("class_correct"))
    result.finding(
        fmt::format("{} were given a label of their own class.", summary["class_correct"].get<Index>()));
  add_cautions(solved, result);
  if (cases.size() == 1) return;
  write_case_table(cases, "pairs", result.file("controls.tsv"));
  for (const Case& control : std::span(cases).subspan(1))
    result.summary()["controls"][control.name] = summary_of(rdms, control, seed);
}

void write_across_subjects(const Rdms& rdms, const std::vector<Case>& cases, std::uint64_t seed,
                           job::Result& result) {
  io::TableWriter assignment({"brain", "decoded", "subject"});
  job::Json subjects;
  for (const Case& solved : cases) {
    for (std::size_t item = 0; item < rdms.labels.size(); ++item)
      assignment.row(rdms.labels[item], rdms.labels[solved.best().labelling[item]], solved.name);
    subjects[solved.name] = summary_of(rdms, solved, seed);
  }
  const decoding::GroupFindings group = decoding::findings_of_group(cases);
  const std::size_t total = cases.size() * rdms.labels.size();
  result.summary().update({{"score", group.mean_score},
                           {"true_score", group.mean_true_score},
                           {"correct", group.total.correct},
                           {"total", total},
                           {"p", group.total.p},
                           {"proven_optimal", cases.front().proof.has_value()},
                           {"subjects", subjects}});
  assignment.save(result.file("assignment.tsv"));
  write_case_table(cases, "subject", result.file("subjects.tsv"));
  write_labellings(rdms, cases, result);
  result.finding(fmt::format(
      "{} of {} decoded correctly over {} subjects (p = {:.2g} for the best, corrected for their number).",
      group.total.correct, total, cases.size(), group.total.p));
}

}  // namespace semcortex::decode_command
