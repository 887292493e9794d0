#include <fmt/ranges.h>

#include "report/common_parts.hpp"
#include "report/matrices.hpp"
#include "report/sections.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/drawing/fits.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {
namespace {

/// The arrays of one level, whose rows are cells: the regions, each at every number of voxels.
struct RsaLevel {
  RsaLevel(const io::Hdf5File& file, std::string level)
      : name(std::move(level)),
        rho(read(file, "rho")),
        p(read(file, "p")),
        q(read(file, "q")),
        interval(read(file, "interval")),
        subject_rho(read(file, "subject_rho")),
        ceiling(read(file, "noise_ceiling")),
        pairs(file.shape(name + "/model_rdms").back()) {}

  [[nodiscard]] Matrix read(const io::Hdf5File& file, const std::string& array) const {
    const Shape shape = file.shape(name + "/" + array);
    Matrix values(shape.at(0) * shape.at(1), element_count(shape) / shape[0] / shape[1]);
    file.read(name + "/" + array, io::Slab::whole(shape), values_of(values));
    return values;
  }

  /// Where a model fits best.
  [[nodiscard]] Index best_cell(Index model) const {
    return std::ranges::max(sequence(rho.rows()), {},
                            [&](Index cell) { return std::fmax(rho(cell, model), -2); });
  }

  std::string name;
  Matrix rho, p, q, interval, subject_rho, ceiling;
  Index pairs;
};

class RsaSection {
 public:
  RsaSection(const Source& source, Page& page)
      : source_(source),
        file_(source.hdf5),
        page_(page),
        models_(file_.read_strings("models")),
        regions_(file_.read_strings("regions")),
        voxels_(file_.read_strings("voxels")),
        measure_(comparison_name(source.word("comparison"))) {
    for (const char* level : {"item", "class"})
      if (file_.has(level)) levels_.emplace_back(file_, level);
  }

  void add() {
    page_.retract(" level: best in ");
    page_.retract("were constant or had missing values");
    for (const RsaLevel& level : levels_)
      for (Index model = 0; model < model_count(); ++model) add_finding(level, model);
    if (const auto table = stored_table(source_, "differences.tsv")) {
      add_difference_findings(*table, "q", "difference",
                              source_.word("difference-test") == "t2"
                                  ? "By Steiger's T2"
                                  : "Allowing for the choice of conditions (bootstrap)");
      add_difference_findings(*table, "q_t", "t", "Over subjects, in these conditions (t-test)");
    }
    add_cautions();
    page_.heading("Models in each region");
    read_verdicts();
    add_fits();
    add_tables();
    add_nulls();
    page_.heading("Dissimilarity matrices");
    add_galleries();
    for (const RsaLevel& level : levels_) add_viewer(level);
    if (model_count() > 1) add_model_table();
  }

 private:
  using Kind = Column::Kind;

  [[nodiscard]] Index counts() const { return std::ssize(voxels_); }
  [[nodiscard]] Index model_count() const { return std::ssize(models_); }
  [[nodiscard]] const std::string& region_of(Index cell) const { return regions_[cell / counts()]; }
  [[nodiscard]] std::string shown_region(Index cell) const {
    return regions_.size() == 1 && regions_[0] == "all" ? "Brain" : region_of(cell);
  }
  [[nodiscard]] std::string name_of(Index cell) const {
    return shown_region(cell) +
           (voxels_[cell % counts()] == "all" ? "" : ", " + voxels_[cell % counts()] + " voxels");
  }
  [[nodiscard]] std::string name_of(const RsaLevel& level, Index count) const {
    return fmt::format("{} level, {} voxels", level.name, voxels_[count]);
  }

  void add_finding(const RsaLevel& level, Index model) {
    std::vector<std::string> fitted;
    for (Index cell = 0; cell < level.q.rows(); ++cell)
      if (level.q(cell, model) <= source_.number("alpha") &&
          (fitted.empty() || fitted.back() != region_of(cell)))
        fitted.push_back(region_of(cell));
    std::string verdict = fitted.empty() ? "does not significantly fit" : "fits";
    if (regions_.size() == 1) {
      verdict += regions_[0] == "all" ? " the brain" : " " + regions_[0];
    } else {
      verdict += fitted.empty() ? " any region"
                                : fmt::format(" {} of {} regions ({})", fitted.size(), regions_.size(),
                                              some_of(fitted, 12));
    }
    const Index best = level.best_cell(model);
    const std::string subject =
        (level.name == "item" ? "The model " : "Between classes, the model ") + models_[model];
    if (std::isnan(level.rho(best, model)))
      return page_.finding(subject + " could not be tested on the group.");
    page_.finding(fmt::format("{} {}{} {} = {}, q = {}.", subject, verdict,
                              level.q.rows() == 1 ? ":" : ". Its best fit is to " + name_of(best) + ":",
                              measure_, drawing::fixed(level.rho(best, model), 3),
                              p_text(level.q(best, model))));
  }

  /// Those of the item level that pass a test, whose FDR-corrected p-values are in `column`, and sign in
  /// `effect`.
  void add_difference_findings(const io::Table& table, const char* column, const char* effect,
                               std::string_view by_test) {
    std::map<std::string, std::map<std::string, std::vector<std::string>>>
        wins;  // Regions, by winner and loser.
    bool tested = false;
    for (Index row = 0; row < table.rows(); ++row) {
      if (table.text(row, "level") != "item" || std::isnan(table.number(row, column))) continue;
      tested = true;
      if (table.number(row, column) > source_.number("alpha")) continue;
      const bool first = table.number(row, effect) > 0;
      auto& regions = wins[table.text(row, first ? "model_a" : "model_b")]
                          [table.text(row, first ? "model_b" : "model_a")];
      if (!std::ranges::contains(regions, table.text(row, "region")))
        regions.push_back(table.text(row, "region"));
    }
    std::vector<std::string> clauses;
    for (const auto& [winner, losers] : wins) {
      std::vector<std::string> parts;
      for (const auto& [loser, regions] : losers)
        parts.push_back(regions_.size() == 1 ? loser : fmt::format("{} in {}", loser, some_of(regions, 12)));
      clauses.push_back(fmt::format("{} fits better than {}", winner, listed(parts)));
    }
    if (wins.empty()) clauses.emplace_back("no model fits significantly better than another");
    if (tested) page_.finding(fmt::format("{}: {}.", by_test, fmt::join(clauses, "; ")));
  }

  void add_cautions() {
    const Index left_out = source_.summary.value("voxels_left_out", Index{0});
    if (left_out > 0)
      page_.attention(fmt::format(
          "{} left out for being constant or having missing values, counted over all subjects and regions.",
          counted(left_out, "voxel was", "voxels were")));
    if (!source_.is_set("stable-voxels")) return;
    const Matrix sizes = file_.read_matrix("region_voxels");
    double most = 0;
    for (const std::string& count : voxels_) most = std::max(most, std::stod(count));
    std::vector<std::string> small;
    for (Index region = 0; region < sizes.cols(); ++region)
      if (sizes.col(region).minCoeff() < most) small.push_back(regions_[region]);
    if (!small.empty())
      page_.attention(fmt::format(
          "Some regions have fewer than {} voxels in at least one subject, and were then used whole: {}.",
          most, some_of(small, 8)));
  }

  /// The outcome of each hypothesis on the group or, with none, each difference between models that passes.
  void read_verdicts() {
    const auto hypotheses = stored_table(source_, "hypotheses.tsv");
    const auto differences = stored_table(source_, "differences.tsv");
    const auto add = [&](const io::Table& table, Index row, const std::string& verdict) {
      std::string& all =
          verdicts_[{table.text(row, "level"), table.text(row, "region"), table.text(row, "voxels")}];
      all += (all.empty() ? "" : "; ") + verdict;
    };
    for (Index row = 0; hypotheses && row < hypotheses->rows(); ++row) {
      const std::string prediction = hypotheses->text(row, "prediction");
      if (hypotheses->text(row, "evidence") == "group" && !prediction.contains(" beyond "))
        add(*hypotheses, row, prediction + ": " + hypotheses->text(row, "outcome"));
    }
    if (hypotheses || model_count() > 3) return;
    for (Index row = 0; differences && row < differences->rows(); ++row) {
      const bool first = differences->number(row, "difference") > 0;
      if (differences->number(row, "q") <= source_.number("alpha"))
        add(*differences, row,
            differences->text(row, first ? "model_a" : "model_b") + " > " +
                differences->text(row, first ? "model_b" : "model_a"));
    }
  }

  [[nodiscard]] drawing::RegionFits fits_of(const RsaLevel& level, Index cell) const {
    drawing::RegionFits region{shown_region(cell), {}, {level.ceiling(cell, 0), level.ceiling(cell, 1)}};
    const Index subjects = level.subject_rho.cols() / model_count();
    for (Index model = 0; model < model_count(); ++model)
      region.fits.push_back(
          {level.rho(cell, model),
           {level.interval(cell, 2 * model), level.interval(cell, 2 * model + 1)},
           level.q(cell, model) <= source_.number("alpha"),
           row_of(level.subject_rho, cell).subspan(model * subjects, subjects),
           fmt::format("{}, {}: {}, q = {}", region.name, models_[model],
                       drawing::fixed(level.rho(cell, model), 3), p_text(level.q(cell, model)))});
    const auto verdict = verdicts_.find({level.name, region_of(cell), voxels_[cell % counts()]});
    if (verdict != verdicts_.end()) region.verdict = verdict->second;
    if (region.verdict.ends_with(": supported")) region.verdict_colour = {0, 110, 80};
    if (region.verdict.ends_with(": contradicted")) region.verdict_colour = {180, 60, 0};
    return region;
  }

  void add_fits() {
    constexpr Index regions_per_figure = 40;
    const Index regions = std::ssize(regions_);
    const Index parts = divide_up(regions, regions_per_figure);
    drawing::FitChart chart{models_,
                            {},
                            measure_,
                            "q ≤ " + source_.word("alpha"),
                            source_.is_set("hypotheses") ? "Hypothesis" : "Differences"};
    std::vector<Figure> figures;
    for (const RsaLevel& level : levels_)
      for (Index count = counts() - 1; count >= 0; --count)
        for (Index part = 0; part < parts; ++part) {
          const Block some = block_at(part, divide_up(regions, parts), regions);
          chart.regions.clear();
          for (Index region = some.first; region < some.end(); ++region)
            chart.regions.push_back(fits_of(level, region * counts() + count));
          const std::string choice =
              name_of(level, count) +
              (parts > 1 ? fmt::format(", regions {} to {}", some.first + 1, some.end()) : "");
          figures.push_back({"fits " + choice, drawing::fit_chart(chart), choice});
        }
    page_.figures("Analysis", figures,
                  fmt::format("The group's mean dissimilarity matrix against each model{}. An asterisk marks "
                              "a fit that passes the permutation test after FDR correction.{}",
                              source_.number("bootstraps") > 0 ? ", with 95% bootstrap intervals" : "",
                              source_.size("subjects") > 1 ? " On the right, each dot is a subject, and the "
                                                             "grey band is the noise ceiling of their mean."
                                                           : ""));
  }

  void add_tables() {
    const auto add = [&](const char* file, const std::string& caption, std::vector<Column> columns,
                         const char* analysis = nullptr) {
      const auto stored = stored_table(source_, file);
      if (!stored) return;
      if (stored->has("level"))
        columns.insert(columns.begin(), {{"level", "Level"}, {"region", "Region"}, {"voxels", "Voxels"}});
      const Table table = table_of(*stored, caption, columns, [&](Index row) {
        return analysis == nullptr || stored->text(row, "analysis") == analysis;
      });
      if (!table.rows.empty()) page_.table(table);
    };
    const Column rho{"rho", measure_, Kind::decimal}, low{"low", "95% low", Kind::decimal},
        high{"high", "95% high", Kind::decimal};
    const Column p{"p", "p", Kind::p}, q{"q", "q", Kind::p}, over_subjects{"q_t", "q, t-test", Kind::p};
    add("group.tsv",
        "Each model's fit to the group. The last two columns are the subjects' mean, and its test over "
        "subjects.",
        {{"model", "Model"},
         rho,
         low,
         high,
         p,
         q,
         {"mean_rho", "Subjects' mean", Kind::decimal},
         over_subjects},
        "plain");
    if (source_.flag("partial"))
      add("group.tsv", "Each model's fit with the others held constant.",
          {{"model", "Model"}, rho, p, q, over_subjects}, "partial");
    add("differences.tsv", "Differences between models. A positive one favours the first.",
        {{"model_a", "First"},
         {"model_b", "Second"},
         {"difference", "Difference", Kind::decimal},
         low,
         high,
         p,
         q,
         over_subjects});
    if (const auto sides = stored_table(source_, "hemispheres.tsv");
        sides && sides->has("p") && sides->rows() > 0)
      page_.table(table_of(
          *sides, "The mean fit in each hemisphere's paired regions, and a sign-flip test of the difference.",
          {{"level", "Level"},
           {"voxels", "Voxels"},
           {"mean_left", "Left", Kind::decimal},
           {"mean_right", "Right", Kind::decimal},
           p}));
    add("hypothesis_counts.tsv",
        "Verdicts on the hypotheses, counted over levels and voxel counts. A test is void if neither model "
        "fits.",
        {{"analysis", "Analysis"},
         {"evidence", "Evidence"},
         {"region", "Region"},
         {"prediction", "Prediction"},
         {"supported", "Supported"},
         {"contradicted", "Contradicted"},
         {"undecided", "Undecided"},
         {"void", "Void"}});
  }

  [[nodiscard]] drawing::Svg null_of(const RsaLevel& level, Index model) const {
    const Index cell = level.best_cell(model);
    std::vector<double> null(file_.shape(level.name + "/null").at(3));
    file_.read(level.name + "/null",
               {{cell / counts(), cell % counts(), model, 0}, {1, 1, 1, std::ssize(null)}}, std::span(null));
    const NullMark observed{level.rho(cell, model),
                            fmt::format("Observed, {} (p = {})", drawing::fixed(level.rho(cell, model), 3),
                                        p_text(level.p(cell, model)))};
    return null_panel(null, std::span(&observed, 1), measure_, "Permutations",
                      models_[model] + (level.rho.rows() > 1 ? " in " + name_of(cell) : ""));
  }

  void add_nulls() {
    if (!file_.has("item/null")) return;
    std::vector<Figure> figures;
    for (const RsaLevel& level : levels_) {
      std::vector<drawing::Svg> panels;
      for (Index model = 0; model < model_count(); ++model) panels.push_back(null_of(level, model));
      figures.push_back({"nulls " + level.name, drawing::arranged(panels, 3), level.name});
    }
    page_.heading("Null distributions");
    page_.figures("Level", figures,
                  fmt::format("Each model's fit to the group under {} of the permutations, where it fits "
                              "best. Each p comes from all the permutations, and is not corrected.",
                              grouped(file_.shape("item/null").at(3))));
  }

  [[nodiscard]] Matrices matrices_of(const RsaLevel& level) const {
    const auto conditions = file_.read_strings(level.name + "/conditions");
    if (level.name != "item" || !file_.has("item/class") || !file_.has("class")) return Matrices(conditions);
    return Matrices(conditions, file_.read<Index>("item/class"), file_.read_strings("class/conditions"));
  }

  /// Reads along the last axis.
  [[nodiscard]] std::function<Vector()> stored_rdm(const RsaLevel& level, const char* array,
                                                   const Shape& start) const {
    return [this, &level, array, start] {
      Shape count(start.size(), 1);
      count.back() = level.pairs;
      Vector pairs(level.pairs);
      file_.read(level.name + "/" + array, {start, count}, values_of(pairs));
      return pairs;
    };
  }

  [[nodiscard]] std::function<Vector()> group_rdm(const RsaLevel& level, Index cell) const {
    return stored_rdm(level, "group_rdms", {cell / counts(), cell % counts(), 0});
  }

  [[nodiscard]] std::vector<NamedRdm> model_rdms(const RsaLevel& level) const {
    std::vector<NamedRdm> rdms;
    for (Index model = 0; model < model_count(); ++model)
      rdms.push_back({"Model: " + models_[model], stored_rdm(level, "model_rdms", {model, 0})});
    return rdms;
  }

  void add_galleries() {
    std::vector<Figure> figures;
    for (const RsaLevel& level : levels_) {
      const Matrices matrices = matrices_of(level);
      std::vector<NamedRdm> rdms = model_rdms(level);
      for (Index cell = counts() - 1; cell < level.rho.rows(); cell += counts())
        rdms.push_back({shown_region(cell), group_rdm(level, cell)});
      rdms.resize(std::min({std::ssize(rdms), matrices.most(), Index{60}}));
      const std::string choice = name_of(level, counts() - 1);
      figures.push_back({"matrices " + choice, matrices.gallery(rdms), choice});
    }
    page_.figures(
        "Analysis", figures,
        fmt::format(
            "The matrices of the models and of the group's {}regions, with the conditions in the order of "
            "the labelled figure below. Each is coloured by the percentiles of its own values.",
            std::ssize(regions_) + model_count() > std::min<Index>(60, matrices_of(levels_[0]).most())
                ? "first "
                : ""));
  }

  /// The region that the first model fits best leads, and is saved along with the models.
  void add_viewer(const RsaLevel& level) {
    std::vector<NamedRdm> rdms = model_rdms(level);
    const Index best = level.best_cell(0);
    for (Index cell = 0; cell < level.rho.rows(); ++cell)
      rdms.insert(cell == best ? rdms.begin() : rdms.end(), {name_of(cell), group_rdm(level, cell)});
    matrices_of(level).add_viewer(
        page_, "matrix " + level.name, rdms, 1 + model_count(),
        fmt::format("Any one matrix of the {} level. Point at a cell for its dissimilarity.", level.name));
  }

  void add_model_table() {
    const Matrix between = file_.read_matrix("item/between_models");
    Table table{
        fmt::format("The models against each other, by {}. Models that are alike are hard to tell apart.",
                    measure_),
        models_};
    table.header.insert(table.header.begin(), "Model");
    for (Index model = 0; model < model_count(); ++model) {
      table.rows.push_back({models_[model]});
      for (const double value : between.row(model)) table.rows.back().push_back(drawing::fixed(value, 3));
    }
    page_.table(table);
  }

  const Source& source_;
  const io::Hdf5File& file_;
  Page& page_;
  std::vector<std::string> models_;
  std::vector<std::string> regions_;
  std::vector<std::string> voxels_;
  std::string measure_;
  std::vector<RsaLevel> levels_;
  std::map<std::array<std::string, 3>, std::string> verdicts_;  ///< by level, region and voxels
};

}  // namespace

void describe_rsa(const Source& source, Page& page) {
  add_rsa_methods(source, page);
  RsaSection(source, page).add();
}

}  // namespace semcortex::report
