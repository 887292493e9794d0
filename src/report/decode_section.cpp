#include <fmt/format.h>

#include "report/common_parts.hpp"
#include "report/matrices.hpp"
#include "report/sections.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

/// "LVTC with image (weight 0.5)", and so on. An older result knows only those of --pair.
std::vector<std::string> decoded_pairs(const Source& source) {
  if (!source.summary.contains("pairs")) return source.words("pair");
  std::vector<std::string> pairs;
  for (const Json& pair : source.summary["pairs"])
    pairs.push_back(
        fmt::format("{} with {}", pair.value("region", ""), pair.value("model", "")) +
        (source.summary["pairs"].size() > 1 ? fmt::format(" (weight {:g})", pair.value("weight", 1.0)) : ""));
  return pairs;
}

void add_decode_methods(const Source& source, Page& page) {
  const bool classes = source.word("level") == "class";
  page.method(
      fmt::format("The labels of {} were hidden, and recovered without training by finding the labelling "
                  "under which {} (Raizada & Connolly, 2012; Anderson et al., 2015).",
                  classes ? counted(source.size("labels"), "class", "classes")
                          : counted(source.size("labels"), "condition"),
                  source.flag("across-subjects")
                      ? "each subject's dissimilarities correlated best with the mean of the other subjects'"
                      : "the brain's dissimilarities correlated best with the model's"));
  if (source.is_set("subject"))
    page.method(fmt::format("The brain was that of subject {}.", source.word("subject")));
  if (source.summary.value("voxels", "all") != "all")
    page.method(
        fmt::format("Each region's {} most stable voxels were used.", source.summary.value("voxels", "")));
  if (const auto pairs = decoded_pairs(source); !pairs.empty())
    page.method(
        fmt::format("The score was {} of {}.",
                    pairs.size() > 1 ? "the weighted mean Pearson correlation" : "the Pearson correlation",
                    listed(pairs)));
  page.method(models_method(source));
  page.method(source.summary.value("proven_optimal", false)
                  ? "The best labelling was proven optimal by branch and bound."
                  : fmt::format("The labelling was the best of {} of robust tabu search, each of {}.",
                                counted(source.size("starts"), "random start"),
                                counted(source.size("steps"), "swap")));
  page.method(
      "The number of correct labels was tested against its exact distribution under random labellings.");
  if (source.number("null-searches") > 0)
    page.method(fmt::format("The score was compared with the search's scores on {} of the brain's matrix{}.",
                            counted(source.number("null-searches"), "random rotation"),
                            is_first_release(source)
                                ? ""
                                : ", in which each item kept the mean and spread of its dissimilarities"));
}

class DecodeSection {
 public:
  DecodeSection(const Source& source, Page& page)
      : source_(source),
        page_(page),
        labels_(source.hdf5.read_strings("conditions")),
        decoded_(source.hdf5.read_matrix<Index>("decoded")),
        class_of_(source.hdf5.has("class") ? source.hdf5.read<Index>("class") : std::vector<Index>()),
        order_(grouped_by_class(size(), class_of_)) {}

  void add() {
    const bool across = source_.flag("across-subjects");
    page_.figure(
        {"assignment", across ? assignment_counts() : assignment()},
        fmt::format("The label that each brain pattern was given{}. Correct labels lie on the diagonal{}.",
                    across ? ", counted over the subjects" : "",
                    across || class_of_.empty() ? "" : ", and each class is a grey square"));
    if (!across) add_assignment_table();
    if (across)
      add_cases(source_.summary["subjects"], "Subject",
                "Each subject, decoded against the mean of the others.");
    if (source_.summary.contains("controls")) {
      Json cases{{"as given", source_.summary}};
      cases.update(source_.summary["controls"]);
      add_cases(cases, "Models", "Decoding with the models as given, and the controls.");
    }
    if (!across) add_null();
  }

 private:
  [[nodiscard]] Index size() const { return std::ssize(labels_); }
  [[nodiscard]] double cell() const { return std::clamp(10.0 * size(), 260.0, 720.0) / size(); }

  /// 0 if right, 1 if of the right class, and otherwise 2.
  [[nodiscard]] int error_of(Index label) const {
    const Index given = decoded_(0, label);
    if (given == label) return 0;
    return !class_of_.empty() && class_of_[label] >= 0 && class_of_[given] == class_of_[label] ? 1 : 2;
  }

  /// `value` takes a true label and a decoded one.
  template <class Value>
  [[nodiscard]] drawing::Svg label_grid(Value value, const drawing::ColourScale& scale) const {
    std::vector<double> values;
    std::vector<std::string> names;
    for (const Index truth : order_) {
      names.push_back(labels_[truth]);
      for (const Index given : order_) values.push_back(value(truth, given));
    }
    drawing::Svg svg = drawing::heat_map({values, size(), names, names, cell()}, scale);
    const double middle = cell() * size() / 2;
    const drawing::Rect box = svg.bounds();
    svg.text({middle, box.bottom() + 13}, "Decoded label", {.size = 12, .anchor = drawing::Anchor::middle});
    svg.text({box.x - 13, middle}, "True label",
             {.size = 12, .anchor = drawing::Anchor::middle, .angle = -90});
    return svg;
  }

  [[nodiscard]] drawing::Svg assignment() const {
    const std::array<Pixel, 5> colours{drawing::category_colour(0),
                                       drawing::category_colour(4),
                                       drawing::category_colour(5),
                                       drawing::pale_grey,
                                       {242, 242, 242}};
    const auto kind = [&](Index truth, Index given) -> double {
      if (decoded_(0, truth) == given) return error_of(truth);
      if (truth == given) return 3;
      return !class_of_.empty() && class_of_[truth] >= 0 && class_of_[truth] == class_of_[given]
                 ? 4
                 : not_a_number;
    };
    drawing::Svg svg = label_grid(kind, {colours, {0, 4}, "", drawing::white});
    std::vector<drawing::LegendEntry> entries;
    for (int error = 0; error < 3; ++error) {
      const Index count = std::ranges::count(order_, error, [&](Index label) { return error_of(label); });
      if (error != 1 || !class_of_.empty())
        entries.push_back(
            {fmt::format("{} ({})", std::array{"Correct", "Right class", "Wrong"}[error], count),
             {.fill = colours[error]}});
    }
    svg.place_right(drawing::legend(entries));
    return svg;
  }

  [[nodiscard]] drawing::Svg assignment_counts() const {
    const auto subjects = static_cast<double>(decoded_.rows());
    const drawing::ColourScale scale{drawing::viridis(), {0, 100}, "Subjects (%)"};
    drawing::Svg svg = label_grid(
        [&](Index truth, Index given) {
          return 100 * static_cast<double>((decoded_.col(truth).array() == given).count()) / subjects;
        },
        scale);
    svg.place_right(drawing::colour_bar(scale));
    return svg;
  }

  void add_assignment_table() {
    Table table{"The assignment.", {"True label", "Decoded", "Outcome"}};
    for (const Index label : order_)
      table.rows.push_back({labels_[label], labels_[decoded_(0, label)],
                            std::array{"correct", "right class", "wrong"}[error_of(label)]});
    page_.table(table);
  }

  void add_cases(const Json& cases, const std::string& heading, const std::string& caption) {
    Table table{caption,
                {heading, fmt::format("Correct, of {}", size()), "p", "Score", "True labelling's score"}};
    std::vector<std::string> names;
    for (const auto& [name, found] : cases.items()) names.push_back(name);
    drawing::Plot plot({fmt::format("Correct labels, of {}", size()), {0, static_cast<double>(size())}},
                       drawing::y_categories(names), 300, 24.0 * std::ssize(names));
    for (const auto& [name, found] : cases.items()) {
      const auto row = static_cast<double>(table.rows.size());
      const double correct = found.at("correct");
      plot.box({0, correct}, {row - 0.32, row + 0.32}, {.fill = drawing::category_colour(0)});
      plot.svg().text({310, plot.at(0, row).y}, fmt::format("{} (p = {})", correct, p_text(found.at("p"))));
      table.rows.push_back({name, grouped(correct), p_text(found.at("p")),
                            drawing::fixed(found.at("score"), 3), drawing::fixed(found.at("true_score"), 3)});
    }
    plot.x_rule(1, {.stroke = drawing::ink, .dashed = true});
    plot.svg().text({plot.at(1, 0).x, -8}, "Chance", {.anchor = drawing::Anchor::middle});
    page_.figure({"accuracy", plot.svg()}, caption + " A random labelling gets one right on average.");
    page_.table(table);
  }

  void add_null() {
    const std::vector<double> scores = source_.hdf5.read<double>("null_scores");
    if (scores.empty()) return;
    const double score = source_.summary.at("score");
    const double truth = source_.summary.at("true_score");
    const std::array<NullMark, 2> marks{
        {{score, fmt::format("Best labelling, {} (p = {})", drawing::fixed(score, 3),
                             p_text(source_.summary.at("p_score")))},
         {truth, "True labelling, " + drawing::fixed(truth, 3), true}}};
    page_.figure({"null", null_panel(scores, marks, "Score (Pearson's r)", "Null matrices", "")},
                 "The best scores that the search reaches on random rotations of the brain's matrix. A score "
                 "beyond them shows that brain and model have a like shape, not that the labels are right.");
  }

  const Source& source_;
  Page& page_;
  std::vector<std::string> labels_;
  MatrixOf<Index> decoded_;
  std::vector<Index> class_of_;
  std::vector<Index> order_;
};

}  // namespace

void describe_decode(const Source& source, Page& page) {
  add_decode_methods(source, page);
  for (const char* caution : {"labellings tie", "missed the optimum", "no better than the search"})
    page.raise(caution);
  if (!source.summary.value("proven_optimal", false) && source.summary.value("starts_at_best", 0) == 1)
    page.attention(
        "Only one start of the search reached the best score, so a better labelling may exist. Raise "
        "--starts.");
  DecodeSection(source, page).add();
}

}  // namespace semcortex::report
