#include "semcortex/features/text_model.hpp"

#include "semcortex/io/corpus.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/job/command.hpp"
#include "weighting_choices.hpp"

namespace semcortex::text_model {
enum class TargetPart { noun, adjective, verb, any };
}

template <>
struct semcortex::cli::Choices<semcortex::text_model::TargetPart> {
  static constexpr std::array names{"noun", "adjective", "verb", "any"};
};

template <>
struct semcortex::cli::Choices<semcortex::io::CorpusFormat> {
  static constexpr std::array names{"plain", "vertical", "conllu"};
};

namespace semcortex::text_model {
namespace {

using Words = std::vector<std::string>;

constexpr Index rare_below = 100;
constexpr Index most_unreduced_cells = 200'000'000;

class CountTally : public parallel::Tally {
 public:
  explicit CountTally(features::WordCounter empty) : empty_(std::move(empty)), counter_(empty_) {}

  features::WordCounter& counter() { return counter_; }
  void clear() override { counter_ = empty_; }
  [[nodiscard]] parallel::Bytes save() const override { return counter_.saved(); }
  void absorb(std::span<const std::byte> saved) override { counter_.absorb(saved); }

 private:
  features::WordCounter empty_;
  features::WordCounter counter_;
};

class TextModel : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("corpus", paths_, "Text files or folders of them, gzipped or not.").required();
    options.analysis("format", format_,
                     "The corpus's format, if it is not to be told from each file's start.");
    options.analysis("words", words_file_,
                     "The words to model, one a line. Without it, the whole vocabulary.");
    options
        .analysis("vocabulary", vocabulary_, "Without --words: model at most this many words, by frequency.")
        .at_least(1);
    options.analysis("min-count", min_count_, "Without --words: leave out words that are rarer than this.")
        .at_least(1);
    options.analysis("target-pos", target_part_,
                     "In a tagged corpus, count the modelled words only as this part of speech.");
    options.analysis("window", window_, "Tokens on each side of a word that count as its context.")
        .at_least(1)
        .at_most(1000);
    options
        .analysis(
            "contexts", context_counts_,
            "How many of the most frequent words are contexts. In a tagged corpus: nouns, adjectives and "
            "verbs, as three numbers, or as one that is divided 4:1:1.")
        .at_least(0);
    options.analysis("weighting", weighting_, "Raw counts, positive PMI, or count x positive PMI (lmi).");
    options.analysis("dimensions", dimensions_, "Components of the SVD to keep; 0 skips it.").at_least(0);
    options.analysis("block-size", block_size_,
                     "How much of the corpus a rank takes at a time, such as 64M.");
  }

  void run(job::Job& job) override {
    check(job);
    if (!job.begin(needs())) return;
    if (!words_file_) choose_vocabulary(count(job, "frequencies", {{}, window_}));
    const features::Targets targets(words_.spellings, target_parts());
    const features::WordCounter counts = count(job, "pairs", {targets.spellings(), window_, contexts_});
    if (words_file_) choose_contexts(counts);
    frequencies_ = targets.frequencies(counts);
    check_frequencies(job);
    job.publish([&](job::Result& result) { publish(job, result, targets.table(counts, contexts_), counts); });
  }

 private:
  void check(job::Job& job) {
    corpus_ = io::open_corpus(paths_, format_);
    check_options(job);
    if (words_file_) words_ = io::read_word_list(*words_file_, corpus_);
    for (const io::CorpusFile& file : corpus_.files) job.input(file.path);
    job.size("files", std::ssize(corpus_.files));
    job.size("bytes", corpus_.bytes());
    if (words_file_) job.size("words", std::ssize(words_.labels));
    if (!corpus_.left_out.empty())
      job.warn("left out, as plain text in a tagged corpus: " + some_of(corpus_.left_out));
  }

  void check_options(const job::Job& job) const {
    if (words_file_ && (job.given("vocabulary") || job.given("min-count")))
      throw InputError("--vocabulary and --min-count choose the words, and so cannot go with --words");
    if (!corpus_.tagged() && target_part_ != TargetPart::any)
      throw InputError("--target-pos needs a tagged corpus, and {} is plain text",
                       corpus_.files[0].path.string());
    if (context_counts_.size() != 1 && (context_counts_.size() != 3 || !corpus_.tagged()))
      throw InputError("--contexts takes one number, or three for a tagged corpus");
    if (most_contexts() == 0) throw InputError("--contexts must be at least 1");
    if (corpus_.bytes() / block_size_.bytes > 10'000'000)
      throw InputError("--block-size makes over ten million blocks");
  }

  [[nodiscard]] Index most_contexts() const {
    return std::reduce(context_counts_.begin(), context_counts_.end());
  }

  [[nodiscard]] job::Needs needs() const {
    const Index bytes = features::projected_count_bytes(corpus_.likely_tokens(), window_, !words_file_);
    return {.memory_per_rank = bytes,
            .disk = bytes / 2,
            .core_seconds = (words_file_ ? 6e-8 : 6e-7) * corpus_.likely_tokens()};
  }

  [[nodiscard]] features::Parts target_parts() const {
    const features::Parts all = features::all_parts_of_speech;
    if (!corpus_.tagged()) return {};
    return target_part_ == TargetPart::any ? all : all.subspan(static_cast<std::size_t>(target_part_), 1);
  }

  features::WordCounter count(job::Job& job, const char* stage, features::WordCounter empty) const {
    CountTally tally(std::move(empty));
    io::ShareReader reader(corpus_);
    job.run({.name = stage,
             .unit = "bytes",
             .items = corpus_.bytes(),
             .block_starts = io::share_starts(corpus_, block_size_.bytes),
             .tallies = {&tally},
             .compute = [&](Block bytes, parallel::BlockRows&) { reader.count(bytes, tally.counter()); }});
    return std::move(tally.counter());
  }

  void choose_contexts(const features::WordCounter& counts) {
    contexts_ = corpus_.tagged() ? features::tagged_contexts(counts, context_counts_)
                                 : features::plain_contexts(counts, context_counts_[0]);
    if (contexts_.empty())
      throw InputError("{}: has no {}", paths_[0].string(),
                       corpus_.tagged() ? "noun, adjective or verb tags" : "words");
  }

  void choose_vocabulary(const features::WordCounter& counts) {
    choose_contexts(counts);
    words_.labels = words_.spellings =
        features::frequent_words(counts, vocabulary_, min_count_, target_parts());
    if (words_.labels.empty())
      throw InputError("no word of the corpus occurs {} times\nLower --min-count.", min_count_);
    if (dimensions_ == 0 && std::ssize(words_.labels) * std::ssize(contexts_) > most_unreduced_cells)
      throw InputError(
          "without the SVD, {} words x {} contexts is too large a table\n"
          "Lower --vocabulary or --contexts. With the SVD, result.h5 still holds the sparse counts.",
          words_.labels.size(), contexts_.size());
  }

  void check_frequencies(job::Job& job) const {
    Words absent;
    Words rare;
    for (std::size_t i = 0; i < frequencies_.size(); ++i) {
      if (frequencies_[i] == 0) absent.push_back(words_.labels[i]);
      if (frequencies_[i] < rare_below)
        rare.push_back(fmt::format("{} ({})", words_.labels[i], frequencies_[i]));
    }
    if (!absent.empty())
      throw InputError(
          "{}: not in the corpus: {}\n{}", words_file_.value_or("").string(), some_of(absent, 100),
          corpus_.tagged() ? "A tagged corpus is counted by lemma." : "Remove them, or add more text.");
    if (!rare.empty())
      job.warn(fmt::format("rare words, whose vectors rest on fewer than {} occurrences: {}", rare_below,
                           some_of(rare, words_file_ ? 60 : 3)));
  }

  void publish(job::Job& job, job::Result& result, const features::SparseTable& table,
               const features::WordCounter& counts) const {
    const features::Marginals marginals = features::corpus_marginals(table, counts, contexts_);
    write_counts(result, table, marginals);
    result.summary()["tokens"] = counts.tokens();
    result.summary()["types"] = counts.types();
    const io::LabelledMatrix vectors = vectors_of(features::weighted(table, weighting_, marginals), result);
    io::write_matrix(result.file("vectors.tsv"), vectors, "word");
    result.hdf5().write("vectors", vectors.values);
    result.hdf5().label_axes("vectors", dimensions_ == 0 ? "word, context" : "word, dimension");
    warn_of_empty_vectors(job, vectors.values);
    result.finding(fmt::format("{} vectors of length {}, from {} tokens.", table.rows(),
                               vectors.values.cols(), counts.tokens()));
  }

  io::LabelledMatrix vectors_of(const features::SparseTable& weights, job::Result& result) const {
    result.summary()["dimensions"] = std::min({dimensions_, weights.rows(), weights.cols()});
    if (dimensions_ == 0) return {Matrix(weights), words_.labels, contexts_};
    features::Reduction reduction = features::reduced(weights, dimensions_);
    result.hdf5().write("singular_values", reduction.singular_values);
    result.summary()["share_kept"] = reduction.share_kept;
    Words names;
    for (Index i = 1; i <= reduction.vectors.cols(); ++i) names.push_back(fmt::format("d{}", i));
    return {std::move(reduction.vectors), words_.labels, names};
  }

  void write_counts(job::Result& result, const features::SparseTable& table,
                    const features::Marginals& marginals) const {
    io::TableWriter frequencies({"word", "frequency", "cooccurrences"});
    for (Index row = 0; row < table.rows(); ++row)
      frequencies.row(words_.labels[row], frequencies_[row], static_cast<Index>(marginals.rows[row]));
    frequencies.save(result.file("frequencies.tsv"));
    io::Hdf5File& file = result.hdf5();
    file.write("words", words_.labels);
    file.write("frequency", frequencies_);
    file.write("contexts", contexts_);
    file.write("context_marginal", marginals.columns);
    file.write("counts/data", std::span(table.valuePtr(), table.nonZeros()), {table.nonZeros()});
    file.write("counts/indices", std::span(table.innerIndexPtr(), table.nonZeros()), {table.nonZeros()});
    file.write("counts/indptr", std::span(table.outerIndexPtr(), table.rows() + 1), {table.rows() + 1});
    file.write("counts/shape", Shape{table.rows(), table.cols()});
    result.summary()["words"] = table.rows();
    result.summary()["contexts"] = table.cols();
  }

  void warn_of_empty_vectors(job::Job& job, const Matrix& vectors) const {
    Words empty;
    for (Index row = 0; row < vectors.rows(); ++row)
      if (vectors.row(row).isZero(0)) empty.push_back(words_.labels[row]);
    if (!empty.empty())
      job.warn("words with no informative context, whose vectors are zero: " + some_of(empty, 10));
  }

  std::vector<io::Path> paths_;
  std::optional<io::CorpusFormat> format_;
  std::optional<io::Path> words_file_;
  Index vocabulary_ = 100'000;
  Index min_count_ = 1;
  TargetPart target_part_ = TargetPart::any;
  Index window_ = 2;
  std::vector<Index> context_counts_{30'000};
  features::Weighting weighting_ = features::Weighting::lmi;
  Index dimensions_ = 50;
  cli::ByteCount block_size_{Index{8} << 20};

  io::Corpus corpus_;
  io::WordList words_;
  Words contexts_;
  std::vector<Index> frequencies_;
};

const job::Registration<TextModel> registration("text-model",
                                                "Build word vectors from co-occurrence in a corpus.");

}  // namespace
}  // namespace semcortex::text_model
