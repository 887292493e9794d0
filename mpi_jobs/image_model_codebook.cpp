#include <utility>

#include "image_model.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/vision/kmeans.hpp"

namespace semcortex::image_model {
namespace {

using parallel::BlockRows;
using parallel::row_per_item;

void check_sample_size(Index descriptors, Index words, std::string_view bound) {
  if (descriptors < words)
    throw InputError(
        "{} codewords need as many descriptors to train on, and there are {} {}\n"
        "  Lower --codebook-size, add images, or raise --training-descriptors.",
        words, bound, descriptors);
}

parallel::StageRows draw_sample(job::Job& job, const vision::SamplePlan& plan, const Collection& collection) {
  const auto draw = [&](Block block, BlockRows& rows) {
    const auto slots = as_records<vision::Descriptor>(rows.values<std::uint8_t>("descriptors"));
    for (Index first = 0; first < block.count; first += plan.slots_each) {
      const Index turn = (block.first + first) / plan.slots_each;
      const inputs::LoadedImage loaded = collection.load(plan.image(turn));
      const Index drawn = vision::draw_descriptors(loaded.image, loaded.part, turn,
                                                   Random(job.seed(), "training sample", turn),
                                                   slots.subspan(first, plan.slots_each));
      std::ranges::fill(rows.values<std::uint8_t>("filled").subspan(first, drawn), 1);
    }
  };
  return job.run({.name = "sample",
                  .unit = "descriptors",
                  .items = plan.slots(),
                  .block_size = 4 * plan.slots_each,
                  .outputs = {row_per_item<std::uint8_t>("descriptors", {vision::descriptor_length}),
                              row_per_item<std::uint8_t>("filled")},
                  .compute = draw});
}

/// Small enough to occupy a thousand ranks with a large codebook, and worth dealing with a small one.
Index descriptors_per_block(Index words) {
  return std::clamp<Index>(round_up(6'000'000 / words, 256), 256, 8192);
}

void move_codewords(job::Job& job, vision::KMeans& means, const vision::Matches& matches, Index iteration,
                    bool last) {
  const auto move = [&](Block part, BlockRows& rows) {
    means.move(part.index, matches, last,
               as_records<vision::Descriptor>(rows.values<std::uint8_t>("codewords")),
               rows.values<std::uint8_t>("prepared"));
  };
  const auto rows = job.run(
      {.name = fmt::format("codewords-{}", iteration),
       .unit = "codewords",
       .items = std::ssize(means.nearest().codebook()),
       .block_size = vision::NearestWords::most_words_in_part,
       .outputs = {row_per_item<std::uint8_t>("codewords", {vision::descriptor_length}),
                   parallel::row_per_block<std::uint8_t>("prepared", {vision::NearestWords::bytes_of_part})},
       .compute = move});
  means.adopt(matches, as_records<vision::Descriptor>(rows.values<std::uint8_t>("codewords")),
              rows.values<std::uint8_t>("prepared"));
}

void fit_codewords(job::Job& job, const Settings& settings, const vision::Sample& sample,
                   Vocabulary& vocabulary) {
  vision::KMeans means(sample, codebook_size(settings), Random(job.seed(), "first codewords"));
  const auto match = [&](Block block, BlockRows& rows) {
    means.match(block, rows.values<vision::Word>("words"), rows.values<std::int32_t>("distances"));
  };
  for (Index iteration = 1; iteration <= settings.iterations; ++iteration) {
    const auto rows =
        job.run({.name = fmt::format("k-means-{}", iteration),
                 .unit = "descriptors",
                 .items = sample.size(),
                 .block_size = descriptors_per_block(codebook_size(settings)),
                 .outputs = {row_per_item<vision::Word>("words"), row_per_item<std::int32_t>("distances")},
                 .compute = match});
    const vision::Matches matches{rows.values<vision::Word>("words"), rows.values<std::int32_t>("distances")};
    vocabulary.distortions.push_back(matches.mean_squared_distance());
    move_codewords(job, means, matches, iteration, iteration == settings.iterations);
  }
  vocabulary.nearest.emplace(means.nearest().codebook());  // Grouped afresh, as the codewords have moved.
}

void fit_mixture(job::Job& job, const Settings& settings, const vision::Sample& sample,
                 Vocabulary& vocabulary) {
  auto mixture = vision::Mixture::around(vocabulary.nearest->codebook(), vocabulary.distortions.back());
  const auto share_out = [&](Block block, BlockRows& rows) {
    rows.values<double>("log_density")[0] = mixture.share_out(
        sample.gather(block), as_records<vision::Shares>(rows.values<std::uint8_t>("shares")));
  };
  for (Index iteration = 1; iteration <= settings.iterations; ++iteration) {
    const auto rows = job.run({.name = fmt::format("mixture-{}", iteration),
                               .unit = "descriptors",
                               .items = sample.size(),
                               .block_size = descriptors_per_block(mixture.size()),
                               .outputs = {row_per_item<std::uint8_t>("shares", {sizeof(vision::Shares)}),
                                           parallel::row_per_block<double>("log_density")},
                               .compute = share_out});
    vocabulary.log_densities.push_back(rows.matrix<double>("log_density").sum() /
                                       static_cast<double>(sample.size()));
    mixture = mixture.refitted(sample, as_records<vision::Shares>(rows.values<std::uint8_t>("shares")));
  }
  vocabulary.mixture = std::move(mixture);
}

}  // namespace

Index codebook_size(const Settings& settings) {
  constexpr std::array<Index, 3> by_encoding{25'000, 256, 32};
  return settings.codebook_size.value_or(by_encoding[std::to_underlying(settings.encoding)]);
}

vision::SamplePlan sample_plan(const Settings& settings, const Collection& collection) {
  const Index words = codebook_size(settings);
  const Index wanted = settings.training_descriptors.value_or(
      std::clamp<Index>(40 * words, 50'000, vision::largest_sample / 2));
  const vision::SamplePlan plan(wanted, collection.size(), collection.most_sites());
  check_sample_size(std::min(plan.slots(), collection.first_sites.back()), words, "at most");
  return plan;
}

Vocabulary read_vocabulary(job::Job& job, const Settings& settings) {
  const Matrix table = io::read_matrix(*settings.codebook).values;
  const bool counts = settings.encoding == vision::Encoding::counts;
  Vocabulary vocabulary;
  in_context(settings.codebook->describe(), [&] {
    if (table.cols() != (counts ? vision::descriptor_length : vision::Mixture::table_columns))
      throw InputError(
          "is {} x {}, which does not suit --encoding {}\n  Counts need codewords x 384; soft and fisher "
          "need a mixture, components x 769.",
          table.rows(), table.cols(), cli::name_of(settings.encoding));
    if (counts) vocabulary.nearest.emplace(vision::codebook_from(table));
    if (!counts) vocabulary.mixture.emplace(table.cast<float>());
  });
  const auto has_fraction = [](double value) { return value != static_cast<int>(value); };
  if (counts && std::ranges::any_of(values_of(table), has_fraction))
    job.warn(settings.codebook->describe() +
             ": the codewords were rounded to whole numbers, as descriptors are");
  return vocabulary;
}

Vocabulary train_vocabulary(job::Job& job, const Settings& settings, const Collection& collection) {
  Vocabulary vocabulary;
  vocabulary.sample = draw_sample(job, sample_plan(settings, collection), collection);
  const vision::Sample sample(
      as_records<vision::Descriptor>(vocabulary.sample->values<std::uint8_t>("descriptors")),
      vocabulary.sample->values<std::uint8_t>("filled"));
  vocabulary.sample_size = sample.size();
  check_sample_size(sample.size(), codebook_size(settings), "only");
  fit_codewords(job, settings, sample, vocabulary);
  if (settings.encoding != vision::Encoding::counts) fit_mixture(job, settings, sample, vocabulary);
  return vocabulary;
}

}  // namespace semcortex::image_model
