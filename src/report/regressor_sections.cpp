#include "report/encoding_sections.hpp"
#include "report/explorer.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::report {
namespace {

std::string estimate_methods(const Source& source) {
  std::string text = fmt::format(
      "Each of {} had its own linear model, fitted by ordinary least squares. Its regressors were the "
      "conditions' events, convolved with SPM's canonical "
      "response, and a constant",
      size_text(source, "runs", "run"));
  if (source.number("high-pass-seconds") > 0)
    text +=
        fmt::format(" and the cosines with a period of at least {:g} s", source.number("high-pass-seconds"));
  text +=
      fmt::format("; where the runs table names confounds, their columns {} were added. The TR was {}",
                  listed(source.words("confound-columns")),
                  source.is_set("tr") ? fmt::format("{:g} s", source.number("tr")) : "read from each file");
  if (source.number("slice-time") != 0)
    text += fmt::format(", and each volume counted as taken {:g} of the way through it",
                        source.number("slice-time"));
  return text + (source.word("statistic") == "t"
                     ? ". The patterns are t values, which ignore autocorrelation."
                     : ". The patterns are the regression coefficients.");
}

/// The two conditions of a run whose regressors are most alike.
struct Collinearity {
  double r = 0;
  std::string description;

  void consider(const io::Hdf5File& file, const std::string& run) {
    Matrix units = file.read_matrix("runs/" + run + "/regressors").transpose();
    const std::vector<std::string> names = file.read_strings("runs/" + run + "/conditions");
    for (auto unit : units.rowwise()) unit = (unit.array() - unit.mean()).matrix().normalized();
    const Matrix correlations = numeric::gram_of_rows(units);
    for (Index one = 0; one < units.rows(); ++one)
      for (Index other = 0; other < one; ++other)
        if (const double own = correlations(one, other); own > r)
          *this = {own, fmt::format("In {}, the regressors of {} and {} correlate at {:.2f}, so their "
                                    "estimates are noisy and pull against each other.",
                                    run, names[other], names[one], own)};
  }
};

drawing::Svg regressors_figure(const io::Hdf5File& file, const std::string& run) {
  const Matrix regressors = file.read_matrix("runs/" + run + "/regressors").transpose();
  std::vector<std::string> names = file.read_strings("runs/" + run + "/conditions");
  names.resize(std::min<std::size_t>(names.size(), 40));
  const auto volumes = static_cast<double>(regressors.cols());
  drawing::Plot plot({"Volume", {0, volumes}}, drawing::y_categories(names), 640,
                     std::max(60.0, 20 * static_cast<double>(names.size())), run);
  const Vector times = Vector::LinSpaced(regressors.cols(), 0, volumes - 1);
  for (Index row = 0; row < std::ssize(names); ++row) {
    const Vector trace = static_cast<double>(row) + 0.25 -
                         0.7 / regressors.cwiseAbs().maxCoeff() * regressors.row(row).array();
    plot.line(values_of(times), values_of(trace), {.stroke = model_blue});
  }
  return plot.svg();
}

std::string wordnet_methods(const Source& source) {
  return fmt::format(
      "Timed labels in {} were turned into {} of WordNet over {} of {:g} s (after Huth et al. 2012). {} A "
      "feature is the share of a sample during which its category is present.{}",
      size_text(source, "runs", "run"), size_text(source, "categories", "category", "categories"),
      size_text(source, "samples", "sample"), source.number("tr"),
      source.flag("no-ancestors")
          ? "Ancestors were not added."
          : "Every ancestor of a label was added, through hypernyms and instance hypernyms.",
      source.is_set("categories") ? " The categories were fixed by a list." : "");
}

std::string motion_methods(const Source& source) {
  return fmt::format(
      "The CIE L* of {} in {} was {} 96 × 96 pixels and passed through {} (after Nishimoto et al. 2011), at "
      "{} cycles per image and at 0, 2 and 4 Hz. "
      "The logarithm of each pair's amplitude was averaged within {} of {:g} s. Total motion energy is the "
      "mean over the filters.",
      size_text(source, "frames", "frame"),
      counted(static_cast<double>(source.words("video").size()), "film"),
      source.word("fit") == "crop" ? "cut to its central square, resampled to" : "resampled to",
      size_text(source, "filters", "quadrature pair of space-time Gabor filters",
                "quadrature pairs of space-time Gabor filters"),
      source.word("filters") == "6555" ? "2, 4, 8, 16 and 32" : "1.5, 3, 6, 12 and 24",
      size_text(source, "samples", "sample"), source.number("tr"));
}

}  // namespace

void describe_estimate(const Source& source, Page& page) {
  page.method(estimate_methods(source));
  const std::vector<std::string> runs = source.hdf5.children("runs");
  Collinearity worst;
  for (const std::string& run : runs) worst.consider(source.hdf5, run);
  if (worst.r > 0.7) page.attention(worst.description);
  page.figure({"regressors", regressors_figure(source.hdf5, runs.at(0))},
              "The expected response to each condition in one run, to check the timing by. Up to 40 "
              "conditions are shown.");
}

void describe_wordnet_model(const Source& source, Page& page) {
  page.method(wordnet_methods(source));
  const std::vector<std::string> names = source.hdf5.read_strings("synsets");
  const MatrixF features = source.hdf5.read_matrix<float>("features");
  VectorF percent = VectorF::Zero(features.cols());
  for (const auto& sample : features.rowwise()) percent += sample;
  percent = 100 * percent / static_cast<float>(features.rows());
  if (const Index constant = (percent.array() == 0 || percent.array() == 100).count(); constant > 0)
    page.attention(fmt::format("The training runs give no way to weigh {} that they show never or always.",
                               counted(static_cast<double>(constant), "category", "categories")));
  const CategoryGraph graph(names,
                            source.hdf5.has("hierarchy/links")
                                ? source.hdf5.read_matrix<Index>("hierarchy/links")
                                : MatrixOf<Index>(),
                            false);
  if (!graph.linked()) return;
  add_searchable(
      page, graph,
      std::array{Figure{"categories",
                        graph.signed_figure(percent, "How often each category is present", "% of the time")}},
      percent, {"% of the time"},
      "The categories on the WordNet graph. A link means “is a”, and a marker's area is the share of the "
      "training runs during which the category is present.");
}

void describe_motion_model(const Source& source, Page& page) {
  page.method(motion_methods(source));
  const Vector total = source.hdf5.read_matrix("total");
  const auto samples = static_cast<double>(total.size());
  drawing::Plot plot({"Sample", {0, std::max(samples, 5.0)}},
                     {"Mean log amplitude", drawing::range_of(values_of(total)).padded(0.05)}, 760, 170);
  for (const double onset : source.hdf5.read<double>("run_onsets"))
    if (onset > 0) plot.x_rule(onset, {.stroke = drawing::grey, .dashed = true});
  std::vector<drawing::Point> steps;
  for (double sample = 0; const double value : total) {
    steps.push_back(plot.at(sample, value));
    steps.push_back(plot.at(++sample, value));
  }
  plot.svg().path(steps, {.stroke = model_blue});
  page.figure({"total-motion", plot.svg()},
              "Total motion energy in each sample. A dashed line starts each later run.");
}

}  // namespace semcortex::report
