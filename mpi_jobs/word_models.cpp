#include "semcortex/features/similarity.hpp"
#include "semcortex/features/vocabulary.hpp"
#include "semcortex/io/ratings.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/text_file.hpp"
#include "semcortex/io/word_vectors.hpp"
#include "semcortex/job/command.hpp"

template <>
struct semcortex::cli::Choices<semcortex::features::Similarity> {
  static constexpr std::array names{"correlation", "cosine"};
};

// The commands that work on finished models.
namespace semcortex::word_models {
namespace {

using Words = std::vector<std::string>;
using NamedModel = cli::Named<io::MatrixSource>;

void check_names_differ(const std::vector<NamedModel>& models) {
  for (const NamedModel& model : models)
    if (std::ranges::count(models, model.name, &NamedModel::name) > 1)
      throw InputError("--model {} is given twice", model.name);
}

Words rows_with_nan(const Matrix& vectors, const Words& labels) {
  Words found;
  for (Index row = 0; row < vectors.rows(); ++row)
    if (vectors.row(row).hasNaN()) found.push_back(labels[row]);
  return found;
}

class CombineModels : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("model", models_, "Two or more tables of labelled vectors, or published word vectors.")
        .required();
    options.analysis("weights", weights_, "Each model's share of the similarity. By default they are equal.")
        .above(0);
    options.analysis("similarity", similarity_,
                     "The similarity that is to be the weighted mean of the models'.");
    options.analysis("conditions", conditions_, "The items, one a line. By default, the rows of the tables.");
  }

  void run(job::Job& job) override {
    check_names_differ(models_);
    if (models_.size() < 2) throw InputError("combining needs at least two of --model");
    if (weights_.empty()) weights_.assign(models_.size(), 1.0);
    if (weights_.size() != models_.size())
      throw InputError("--weights has {} numbers for {} models", weights_.size(), models_.size());
    io::LabelledMatrix joined{{}, conditions_ ? io::read_lines(*conditions_) : rows_of_tables(), {}};
    std::vector<Matrix> units;
    for (const NamedModel& model : models_) {
      units.push_back(complete_unit_rows(model, joined.row_labels));
      for (Index i = 1; i <= units.back().cols(); ++i)
        joined.column_labels.push_back(fmt::format("{}_{}", model.name, i));
    }
    joined.values = features::combined(units, weights_);
    job.size("items", joined.values.rows());
    job.size("features", joined.values.cols());
    if (job.begin({})) job.publish([&](job::Result& result) { publish(result, joined); });
  }

 private:
  /// Every label of any table, so that a row which another table lacks is refused and not dropped.
  [[nodiscard]] Words rows_of_tables() const {
    Words labels;
    features::Vocabulary seen;
    for (const NamedModel& model : models_) {
      if (io::holds_word_vectors(model.value.file)) continue;
      for (const std::string& label : io::read_matrix(model.value).row_labels)
        if (seen.add(label) == labels.size()) labels.push_back(label);
    }
    if (labels.empty())
      throw InputError("no model is a table with labelled rows\nList the items with --conditions.");
    return labels;
  }

  [[nodiscard]] Matrix complete_unit_rows(const NamedModel& model, const Words& labels) const {
    Matrix units = features::unit_rows(io::vectors_for(model.value, labels), similarity_);
    const Words lacking = rows_with_nan(units, labels);
    if (lacking.empty()) return units;
    throw InputError(
        "{}: the vector is missing, constant or not finite for {}\nUse --conditions to choose the items.",
        model.value.describe(), some_of(lacking, 10));
  }

  static void publish(job::Result& result, const io::LabelledMatrix& joined) {
    io::write_matrix(result.file("vectors.tsv"), joined);
    result.hdf5().write("vectors", joined.values);
    result.hdf5().label_axes("vectors", "item, feature");
    result.hdf5().write("items", joined.row_labels);
    result.hdf5().write("features", joined.column_labels);
    result.finding(fmt::format("{} vectors of length {}.", joined.values.rows(), joined.values.cols()));
  }

  std::vector<NamedModel> models_;
  std::vector<double> weights_;
  features::Similarity similarity_ = features::Similarity::correlation;
  std::optional<io::Path> conditions_;
};

class ScoreModels : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("model", models_, "Tables of labelled vectors, or published word vectors.").required();
    options
        .analysis("ratings", ratings_file_, "Two words and people's rating of their likeness on each line.")
        .required();
    options.analysis("similarity", similarity_, "How alike two vectors are.");
  }

  void run(job::Job& job) override {
    check_names_differ(models_);
    ratings_ = io::read_ratings(ratings_file_);
    for (const NamedModel& model : models_) similarities_.push_back(similarities_in(job, model));
    job.size("pairs", std::ssize(ratings_.pairs));
    if (!job.begin({})) return;
    job.publish([&](job::Result& result) {
      write_scores(result);
      write_pairs(result);
    });
  }

 private:
  [[nodiscard]] Vector similarities_in(job::Job& job, const NamedModel& model) const {
    const Matrix units = features::unit_rows(io::vectors_for(model.value, ratings_.words), similarity_);
    Vector similarities = features::similarities_of(units, ratings_.pairs);
    if (const Index known = similarities.array().isFinite().count(); known < 3)
      throw InputError("{}: has both words of only {} pairs of {}", model.value.describe(), known,
                       ratings_file_.string());
    if (const Words lacking = rows_with_nan(units, ratings_.words); !lacking.empty())
      job.warn(fmt::format("{} has no vector for {}", model.name, some_of(lacking, 10)));
    return similarities;
  }

  void write_scores(job::Result& result) const {
    io::TableWriter table({"model", "pairs", "spearman", "pearson", "shared_pairs", "shared_spearman"});
    const std::vector<Vector> in_common = features::on_shared_pairs(similarities_);
    for (std::size_t i = 0; i < models_.size(); ++i) {
      const features::Agreement own = features::agreement_with(ratings_.pairs, similarities_[i]);
      const features::Agreement shared = features::agreement_with(ratings_.pairs, in_common[i]);
      table.row(models_[i].name, own.pairs, own.spearman, own.pearson, shared.pairs, shared.spearman);
      result.summary()["models"][models_[i].name] = {{"pairs", own.pairs},
                                                     {"spearman", own.spearman},
                                                     {"pearson", own.pearson},
                                                     {"shared_pairs", shared.pairs},
                                                     {"shared_spearman", shared.spearman}};
      result.finding(fmt::format("{}: Spearman {:.3f} on {} of {} pairs.", models_[i].name, own.spearman,
                                 own.pairs, ratings_.pairs.size()));
    }
    table.save(result.file("scores.tsv"));
  }

  void write_pairs(job::Result& result) const {
    Words first;
    Words second;
    std::vector<double> rating;
    for (const features::RatedPair& pair : ratings_.pairs) {
      first.push_back(ratings_.words[pair.first]);
      second.push_back(ratings_.words[pair.second]);
      rating.push_back(pair.rating);
    }
    result.hdf5().write("first_word", first);
    result.hdf5().write("second_word", second);
    result.hdf5().write("rating", rating);
    for (std::size_t i = 0; i < models_.size(); ++i)
      result.hdf5().write("models/" + models_[i].name + "/similarity", similarities_[i]);
  }

  std::vector<NamedModel> models_;
  io::Path ratings_file_;
  features::Similarity similarity_ = features::Similarity::cosine;

  io::Ratings ratings_;
  std::vector<Vector> similarities_;
};

const job::Registration<CombineModels> combine("combine-models", "Join models into a multimodal one.");
const job::Registration<ScoreModels> score("score-models",
                                           "Compare models with people's ratings of word pairs.");

}  // namespace
}  // namespace semcortex::word_models
