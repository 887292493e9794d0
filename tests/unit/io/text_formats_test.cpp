#include <gmock/gmock.h>
#include <unistd.h>

#include <map>

#include "semcortex/core/error.hpp"
#include "semcortex/io/corpus.hpp"
#include "semcortex/io/ratings.hpp"
#include "semcortex/io/word_vectors.hpp"

namespace semcortex::io {
namespace {

class TextFormats : public testing::Test {
 protected:
  using Counts = std::map<std::string, Index>;

  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  Path saved(const std::string& text, const char* name = "file.txt") {
    write_file(folder_ / name, text);
    return folder_ / name;
  }

  /// Each word's frequency, and under "target word" each pair of neighbours with the target.
  Counts counts_of(const std::string& text, const char* target, Index share_bytes,
                   const char* name = "file.txt", std::size_t ranks = 1) {
    const Corpus corpus = open_corpus(std::vector{saved(text, name)}, std::nullopt);
    features::Vocabulary targets;
    targets.add(target);
    features::WordCounter counter(targets, 1);
    std::vector<Index> cuts = share_starts(corpus, share_bytes);
    cuts.push_back(corpus.bytes());
    ShareReader reader(corpus);  // For several ranks, it skips shares and then goes back for them.
    for (std::size_t rank = 0; rank < ranks; ++rank)
      for (std::size_t i = rank + 1; i < cuts.size(); i += ranks)
        reader.count({0, cuts[i - 1], cuts[i] - cuts[i - 1]}, counter);
    Counts counts;
    for (Index id = 0; id < counter.words().size(); ++id)
      counts[std::string(counter.words().word(id))] = counter.frequencies()[id];
    for (const features::PairCount& pair : counter.pairs().slots())
      if (pair.count > 0)
        counts[fmt::format("{} {}", target, counter.words().word(pair.second))] = pair.count;
    return counts;
  }

  void expect_at_any_cut(const std::string& text, const char* target, const Counts& expected) {
    for (const Index share_bytes : {1, 2, 7, 20, 1000})
      for (const char* name : {"file.txt", "file.txt.gz"})
        for (const std::size_t ranks : {1, 3})
          EXPECT_EQ(counts_of(text, target, share_bytes, name, ranks), expected)
              << name << ' ' << share_bytes;
  }

  static auto refused_with(const char* words) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
  }

  Path folder_ = Path(testing::TempDir()) / fmt::format("semcortex-text-{}", getpid());
};

TEST_F(TextFormats, PlainTextIsLowerCasedRunsOfLettersWithinALine) {
  const std::string long_word(200, 'z');
  expect_at_any_cut("\uFEFFCAFÉ—Ⱥb, 42 cafe\u0301\r\n\nКот’s \u0301 café_" + long_word + "\rcafé", "café",
                    {{"café", 4},
                     {"ⱥb", 1},
                     {"кот", 1},
                     {"s", 1},
                     {long_word, 1},
                     {"café ⱥb", 2},
                     {"café s", 1},
                     {"café " + long_word, 1}});
}

TEST_F(TextFormats, VerticalTextIsCountedByLemmaWithinASentenceInEitherColumnOrder) {
  const Counts expected{{"old-j", 1},        {"bear-n", 2},     {"<-x", 1},         {"été-v", 1},
                        {"bear-n old-j", 1}, {"bear-n <-x", 1}, {"bear-n été-v", 1}};
  expect_at_any_cut(
      "<text id=\"a\">\r\n<s>\r\nOlder\tJJR\told\r\n<sic>\r\nbears\tNNS\tbear\r\n<\tSYM\t<\r\n</s>\r\n"
      "<s n=2>\r\nBear\tNP\tBear\r\nÉTÉ\tVVD\t<unknown>",
      "bear-n", expected);
  expect_at_any_cut(
      "Older\told\tJJR\t1\t2\tNMOD\nbears\tbear\tNNS\t2\t0\tROOT\n<\t<\tSYM\t3\t2\tP\n\n"
      "Bear\tbear\tNP\t1\t2\tSBJ\nété\tété\tVVD\t2\t0\tROOT\n",
      "bear-n", expected);
}

TEST_F(TextFormats, ConlluRangesAndEmptyNodesAreNotTokens) {
  const auto line = [](const char* start) { return std::string(start) + "\t_\t_\t_\t_\t_\t_\n"; };
  expect_at_any_cut("# text = Dogs don't\n" + line("1\tDogs\tdog\tNOUN") + line("1.1\tgo\tgo\tVERB") +
                        line("2-3\tdon't\t_\t_") + line("2\tdo\tdo\tAUX") + line("3\tn't\tnot\tPART") + "\n" +
                        line("1\tdog\t_\tPROPN"),
                    "dog-n", {{"dog-n", 2}, {"do-x", 1}, {"not-x", 1}, {"dog-n do-x", 1}});
}

TEST_F(TextFormats, AFaultIsPlacedByLineAndByte) {
  EXPECT_THAT([&] { counts_of("one\ntwo caf\xe9 x", "one", 5); },
              refused_with("file.txt, line 2, byte 11: invalid UTF-8"));
  EXPECT_THAT([&] { counts_of("a\tDT\ta\n\xff\tDT\ta\n", "a-x", 99); },
              refused_with("line 2, byte 7: invalid UTF-8"));
  EXPECT_THAT([&] { counts_of("a\tDT\ta\na\tDT\ta\nstray\n", "a-x", 99); },
              refused_with("line 3, byte 14: neither markup"));
}

TEST_F(TextFormats, PublishedVectorsAreFoundAsWrittenOrElseInLowerCase) {
  const Path file = saved("4 2\n, 9 9 \nbear 1 2 \nBear 3 4 \nice_cream 5 6e-1 \n", "words.vec.gz");
  const LabelledMatrix found =
      read_model_rows({file, "", {}}, std::vector<std::string>{"Ice cream", "absent", "Bear"});
  EXPECT_THAT(found.row_labels, testing::ElementsAre("Ice cream", "Bear"));
  EXPECT_EQ(found.values, (Matrix{{5, 0.6}, {3, 4}}));
}

TEST_F(TextFormats, GloveIsToldFromATableAndItsPhrasesAreSkipped) {
  const std::string numbers = " 7 1 1 1 1 1 1 1 1 1\n";
  const Path glove =
      saved("," + numbers + "\"" + numbers + "at home" + numbers + "at 2 1 1 1 1 1 1 1 1 1\nshort 1\n");
  EXPECT_EQ(read_word_vectors(glove, std::vector<std::string>{"at"}).values(0, 0), 2);
  EXPECT_THAT([&] { read_word_vectors(glove, std::vector<std::string>{"short"}); }, refused_with("line 5"));
  EXPECT_FALSE(holds_word_vectors(saved("word 0 1 2 3 4 5 6 7 8 9\nbear" + numbers)));
  EXPECT_FALSE(holds_word_vectors(saved("word\td1\td2\nbear\t1\t2\n")));
}

TEST_F(TextFormats, RatingsMayHaveAHeaderAndOtherColumns) {
  const Ratings ratings = read_ratings(
      saved("Word 1,Word 2,POS,Mean,1\nold-j,new-j,A,1.5,0\nsun-n,old-j,N,9,0\ncat-n,sun-n,N,4,0\n"));
  EXPECT_THAT(ratings.words, testing::ElementsAre("old", "new", "sun", "cat"));
  EXPECT_THAT(ratings.pairs.at(1), testing::FieldsAre(2, 0, 9.0));
  EXPECT_THAT([&] { read_ratings(saved("a\tb\t1\nc\td\tlow\ne\tf\t3\ng\th\t4\n")); }, refused_with("line 2"));
  EXPECT_THAT([&] { read_ratings(saved("w1,w2,r\na,b,?\nc,d,2\ne,f,3\ng,h,4\n")); }, refused_with("line 2"));
}

}  // namespace
}  // namespace semcortex::io
