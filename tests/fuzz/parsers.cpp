// Gives libFuzzer's bytes to the parser that SEMCORTEX_PARSER names. Anything but a result or an InputError
// is a finding. fuzz.py builds and runs it.
#include <cstdlib>
#include <map>

#include "inputs/path_pattern.hpp"
#include "io/text_matrix.hpp"
#include "semcortex/cli/parse.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/inputs/predictions.hpp"
#include "semcortex/io/corpus.hpp"
#include "semcortex/io/estimates.hpp"
#include "semcortex/io/gifti.hpp"
#include "semcortex/io/nifti.hpp"
#include "semcortex/io/npy.hpp"
#include "semcortex/io/ratings.hpp"
#include "semcortex/io/surface.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/text_file.hpp"
#include "semcortex/io/voc.hpp"
#include "semcortex/io/word_vectors.hpp"
#include "semcortex/io/wordnet.hpp"

namespace semcortex::fuzz {
namespace {

using io::Path;

/// fuzz.py links this to a file in memory and, for a parser of folders, links one of their files to it.
const Path input = "input";
const std::vector<std::string> words{"bear", "cat", "ice cream"};

void table() {
  const io::Table rows(input, {"subject", "file"});
  for (Index row = 0; row < rows.rows(); ++row)
    if (rows.filled(row, "volume") && rows.integer(row, "volume") >= 0) std::ignore = rows.file(row, "file");
}

void npy() {
  const auto array = io::open_npy(input);
  std::vector<float> values(element_count(array->shape()));
  array->read(io::Slab::whole(array->shape()), std::span(values));
}

void nifti() {
  io::NiftiReader reader(input);
  const std::vector<Index> corners{0, reader.header().grid.voxel_count() - 1};
  std::vector<float> values(corners.size());
  reader.read(reader.header().volumes - 1, corners, std::span(values));
  reader.verify();
}

std::pair<Index, Index> tokens_and_pairs(const io::Corpus& corpus, Index share_bytes) {
  features::Vocabulary targets;
  for (const char* word : {"bear", "bear-n"}) targets.add(word);
  features::WordCounter counter(targets, 2);
  std::vector<Index> cuts = io::share_starts(corpus, share_bytes);
  cuts.push_back(corpus.bytes());
  io::ShareReader reader(corpus);
  for (std::size_t i = 1; i < cuts.size(); ++i)
    reader.count({0, cuts[i - 1], cuts[i] - cuts[i - 1]}, counter);
  Index pairs = 0;
  for (const features::PairCount& pair : counter.pairs().slots()) pairs += pair.count;
  return {counter.tokens(), pairs};
}

void corpus() {
  const io::Corpus opened = io::open_corpus({&input, 1}, std::nullopt);
  ensure(tokens_and_pairs(opened, 1 << 20) == tokens_and_pairs(opened, 29), "the same counts at any cut");
}

void options(const std::vector<std::string>& typed) {
  Index count = 0;
  bool flag = false;
  cli::ByteCount size;
  std::vector<double> numbers;
  std::optional<Path> config;
  std::vector<cli::Named<io::MatrixSource>> models;
  cli::Options defined;
  defined.analysis("shuffles", count, "").at_least(0);
  defined.analysis("zscore", flag, "");
  defined.analysis("memory", size, "");
  defined.analysis("delays", numbers, "");
  defined.analysis("config", config, "");
  defined.analysis("model", models, "");
  cli::parse(defined, {"rsa", {"rsa", "decode"}}, typed);
}

void command_line() {
  const std::string text = io::read_file(input);
  const std::vector<std::string_view> typed = split(text.c_str(), '\n');
  if (text.find("config") == std::string::npos) options({typed.begin(), typed.end()});
}

/// Without slashes, so that only the working folder is searched. No option can hold a zero byte.
void path_pattern() {
  std::string pattern = io::read_file(input).substr(0, 40);
  std::erase_if(pattern, [](char letter) { return letter == '/' || letter == '\0'; });
  inputs::match_paths("./" + pattern);
}

const std::map<std::string, void (*)()> parsers{
    {"table", table},
    {"matrix", [] { io::read_text_matrix(input, words); }},
    {"list", [] { io::read_lines(input); }},
    {"ratings", [] { io::read_ratings(input); }},
    {"config", [] { options({"--config", input}); }},
    {"command-line", command_line},
    {"npy", npy},
    {"nifti", nifti},
    {"gifti-values", [] { io::read_gifti_values(input); }},
    {"gifti-surface", [] { io::read_gifti_surface(input); }},
    {"freesurfer", [] { io::read_surface(input); }},
    {"boxes", [] { io::read_voc_boxes(input, {40, 30}); }},
    {"corpus", corpus},
    {"word-vectors",
     [] {
       std::ignore = io::holds_word_vectors(input) && io::read_word_vectors(input, words).values.size() > 0;
     }},
    {"wordnet-data", [] { io::read_wordnet("."); }},
    {"wordnet-index", [] { io::read_wordnet("."); }},
    {"fsl-contrasts", [] { io::list_feat_contrasts(".", "cope"); }},
    {"hypotheses", [] { inputs::read_hypotheses(input, {"ventral"}, {"image", "text"}, false); }},
    {"pairs", [] { inputs::RegionModelPair::parse(io::read_file(input)); }},
    {"path-pattern", path_pattern},
    // fuzz.py compiles all the sources as one unit, which puts this class of spm.cpp in reach.
    {"spm-names", [] { std::ignore = io::SpmRegressor(io::read_file(input)).is_condition(); }},
};

}  // namespace
}  // namespace semcortex::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::byte* bytes, std::size_t size) {
  using namespace semcortex;
  static const auto parse = fuzz::parsers.at(std::getenv("SEMCORTEX_PARSER"));
  io::write_file(fuzz::input, std::span(bytes, size));
  try {
    parse();
  } catch (const InputError&) {
  }
  return 0;
}
