#include <fmt/format.h>
#include <fmt/ranges.h>

#include "image_model.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/vision/pictures.hpp"

namespace semcortex::image_model {
namespace {

using parallel::BlockRows;
using parallel::row_per_item;
using vision::Word;

constexpr Index sites_per_block = 8192;

void refuse_bad_images(const Collection& collection, bool skip) {
  constexpr std::size_t most_named = 10;
  const std::vector<std::string>& errors = collection.skipped;
  if (errors.empty() || (skip && collection.size() > 0)) return;
  const auto named = std::span(errors).first(std::min(most_named, errors.size()));
  throw InputError("{}\n  {} of {} images cannot be used. Repair or remove them{}.", fmt::join(named, "\n  "),
                   errors.size(), errors.size() + collection.size(),
                   collection.size() > 0 ? ", or add --skip-bad-images" : "");
}

/// Rows of a stage's output, read from its file, so that memory does not grow with the images that are seen.
template <class T>
auto row_reader(const parallel::StageRows& rows, const std::string& name) {
  return [file = std::make_shared<io::Hdf5File>(io::Hdf5File::open(rows.file())), name](
             Index first, Index count, std::span<T> out) {
    if (count > 0) file->read(name, io::Slab::rows(file->shape(name), first, count), out);
  };
}

/// A block is a run of sites, whichever images they are in, so that one huge image cannot hold up a job.
class WordFinder {
 public:
  WordFinder(const Collection& collection, const vision::NearestWords& nearest, bool save_descriptors)
      : collection_(&collection), nearest_(&nearest), save_descriptors_(save_descriptors) {}

  void operator()(Block block, BlockRows& rows) {
    const std::vector<Index>& firsts = collection_->first_sites;
    for (Index site = block.first; site < block.end();) {
      const Index image = std::ranges::upper_bound(firsts, site) - firsts.begin() - 1;
      const Index end = std::min(block.end(), firsts[image + 1]);
      find_words(image, {0, site - firsts[image], end - site}, site - block.first, rows);
      site = end;
    }
  }

 private:
  void find_words(Index image, Block sites, Index first_row, BlockRows& rows) {
    if (image != held_) loaded_ = collection_->load(image);
    held_ = image;
    const vision::Patches patches = vision::dense_sift(loaded_.image, loaded_.part, sites.first, sites.end());
    vision::assign_words(patches, *nearest_, sites.first,
                         rows.values<Word>("words").subspan(first_row, sites.count));
    if (!save_descriptors_) return;
    const auto saved = as_records<vision::Descriptor>(rows.values<std::uint8_t>("descriptors"));
    for (std::size_t at = 0; at < patches.sites.size(); ++at)
      saved[first_row + patches.sites[at] - sites.first] = patches.descriptors[at];
  }

  const Collection* collection_;
  const vision::NearestWords* nearest_;
  bool save_descriptors_;
  Index held_ = -1;
  inputs::LoadedImage loaded_{Image(), {}};
};

Encoded count_codewords(job::Job& job, const Settings& settings, const Collection& collection,
                        const Vocabulary& vocabulary) {
  parallel::Stage stage{.name = "words",
                        .unit = "patches",
                        .items = collection.first_sites.back(),
                        .block_size = sites_per_block,
                        .outputs = {row_per_item<Word>("words")},
                        .compute = WordFinder(collection, *vocabulary.nearest, settings.save_descriptors)};
  if (settings.save_descriptors)
    stage.outputs.push_back(row_per_item<std::uint8_t>("descriptors", {vision::descriptor_length}));
  const parallel::StageRows rows = job.run(stage);
  const auto words_of = [&collection, read = row_reader<Word>(rows, "words")](Index image) {
    std::vector<Word> words(collection.grid(image).count());
    read(collection.first_sites[image], std::ssize(words), words);
    return words;
  };
  const auto vector_of = [&collection, words_of](Index image, std::span<float> out) {
    vision::count_words(collection.grid(image), words_of(image), out);
  };
  return {vision::vector_length(settings.encoding, vocabulary.size()), vector_of, words_of, rows};
}

Encoded apply_mixture(job::Job& job, vision::Encoding encoding, const Collection& collection,
                      const vision::Mixture& mixture) {
  const Index length = vision::vector_length(encoding, mixture.size());
  const auto encode = [&](Block block, BlockRows& rows) {
    const inputs::LoadedImage loaded = collection.load(block.first);
    vision::encode(loaded.image, loaded.part, mixture, encoding, rows.values<float>("vectors"));
  };
  const parallel::StageRows rows = job.run({.name = "vectors",
                                            .unit = "images",
                                            .items = collection.size(),
                                            .outputs = {row_per_item<float>("vectors", {length})},
                                            .compute = encode});
  const auto words_of = [&collection, &mixture](Index image) {
    const inputs::LoadedImage loaded = collection.load(image);
    return vision::likeliest_words(loaded.image, loaded.part, mixture);
  };
  return {
      length,
      [read = row_reader<float>(rows, "vectors")](Index image, std::span<float> out) { read(image, 1, out); },
      words_of, rows};
}

std::vector<Index> features_to_show(const Settings& settings, const Vocabulary& vocabulary,
                                    const Pooled& pooled) {
  if (!settings.show_features.empty()) return settings.show_features;
  if (vocabulary.mixture) return vision::most_frequent(vocabulary.mixture->table().col(0).cast<double>(), 2);
  Vector frequencies = Vector::Zero(vocabulary.size());
  for (Index row = 0; row < pooled.sums().rows(); ++row)
    frequencies += pooled.sums().row(row).tail(vocabulary.size());
  return vision::most_frequent(frequencies, 2);
}

/// The image in which the features are commonest. Fisher vectors do not tell, so the most typical stands in.
Index image_to_colour(const Settings& settings, const Pooled& pooled, Block images) {
  if (settings.encoding == vision::Encoding::fisher) return pooled.extremes(images).most;
  const auto shares = pooled.images.values<double>("shown_share").subspan(images.first, images.count);
  return images.first + vision::extremes_of(shares).most;
}

parallel::StageRows sum_concepts(job::Job& job, const std::vector<Block>& concepts, const Encoded& encoded) {
  const auto pool = [&](Block block, BlockRows& rows) {
    vision::pool_concept(encoded.vector_of, concepts[block.first], rows.values<double>("sums"));
  };
  return job.run({.name = "concepts",
                  .unit = "concepts",
                  .items = std::ssize(concepts),
                  .outputs = {row_per_item<double>("sums", {encoded.length})},
                  .may_become_result = true,
                  .compute = pool});
}

parallel::StageRows compare_images(job::Job& job, const std::vector<Block>& concepts, const Encoded& encoded,
                                   const Pooled& pooled) {
  const auto compare = [&](Block images, BlockRows& rows) {
    VectorF vector(encoded.length);
    const ConstMapOf<double> sums = pooled.sums();
    for (Index at = 0; at < images.count; ++at) {
      encoded.vector_of(images.first + at, values_of(vector));
      const Index own =
          std::ranges::upper_bound(concepts, images.first + at, {}, &Block::first) - concepts.begin() - 1;
      rows.values<double>("typicality")[at] = vision::typicality_of(vector, row_of(sums, own));
      rows.values<double>("shown_share")[at] = vision::share_of_words(vector, pooled.shown_features);
      rows.values<float>("least")[at] = vector.minCoeff();
      rows.values<float>("greatest")[at] = vector.maxCoeff();
    }
  };
  return job.run({.name = "typicality",
                  .unit = "images",
                  .items = concepts.back().end(),
                  .block_size = 16,
                  .outputs = {row_per_item<double>("typicality"), row_per_item<double>("shown_share"),
                              row_per_item<float>("least"), row_per_item<float>("greatest")},
                  .compute = compare});
}

}  // namespace

Index Collection::most_sites() const {
  Index most = 0;
  for (Index image = 0; image < size(); ++image)
    most = std::max(most, first_sites[image + 1] - first_sites[image]);
  return most;
}

Index Collection::named(const std::string& name) const {
  const auto found = std::ranges::find(list.images, name, &inputs::ListedImage::name);
  if (found == list.images.end())
    throw InputError("--show-images: no image is called {}\n  Their names are like {}.", name,
                     list.images[0].name);
  return found - list.images.begin();
}

vision::Extremes Pooled::extremes(Block pictures) const {
  const auto [most, least] = vision::extremes_of(typicality().subspan(pictures.first, pictures.count));
  return {pictures.first + most, pictures.first + least};
}

Collection survey_images(job::Job& job, const Settings& settings) {
  Collection collection{
      inputs::list_images(*settings.images, inputs::shared_by(job)), settings.loader, {0}, {}};
  settings.loader.check_boxes_given(collection.list);
  const auto answers = job.survey(collection.size(), [&](Index image) {
    return collection.loader.look_at(collection.list.images[image]);
  });
  collection.skipped = inputs::accept_images(collection.list, answers);
  refuse_bad_images(collection, settings.skip_bad_images);
  if (!collection.skipped.empty())
    job.warn(fmt::format("skipped {} of {} images, such as {}", collection.skipped.size(), answers.size(),
                         collection.skipped[0]));
  for (Index image = 0; image < collection.size(); ++image)
    collection.first_sites.push_back(collection.first_sites.back() + collection.grid(image).count());
  for (const Block& images : collection.list.concepts())
    if (collection.first_sites[images.first] == collection.first_sites[images.end()])
      throw InputError(
          "every image of the concept {} is too small to give a descriptor\n  That takes 22 x 22 pixels.",
          collection.list.images[images.first].concept_name);
  job.input("images", inputs::digest_of(collection.list));
  return collection;
}

Encoded encode_images(job::Job& job, const Settings& settings, const Collection& collection,
                      const Vocabulary& vocabulary) {
  if (vocabulary.mixture) return apply_mixture(job, settings.encoding, collection, *vocabulary.mixture);
  return count_codewords(job, settings, collection, vocabulary);
}

Pooled pool_concepts(job::Job& job, const Settings& settings, const inputs::ImageList& list,
                     const Encoded& encoded, const Vocabulary* vocabulary) {
  Pooled pooled{sum_concepts(job, list.concepts(), encoded), {}, {}};
  if (vocabulary != nullptr) pooled.shown_features = features_to_show(settings, *vocabulary, pooled);
  pooled.images = compare_images(job, list.concepts(), encoded, pooled);
  return pooled;
}

void multiply_concepts(job::Job& job, const Settings& settings, const inputs::ImageList& list,
                       Pooled& pooled) {
  const ConstMapOf<double> sums = pooled.sums();
  const Index concepts = sums.rows();
  if (settings.dimensions == 0 || concepts >= sums.cols()) return;
  // Where PMI applies, each image that is not blank has added 1 to its concept's row.
  Vector masses(concepts);
  for (const Block& images : list.concepts())
    masses[images.index] = static_cast<double>(std::ranges::count_if(
        pooled.greatest_values().subspan(images.first, images.count), [](float value) { return value > 0; }));
  const auto multiply = [&](Block block, BlockRows& rows) {
    const Matrix part =
        features::weighted(sums.middleCols(block.first, block.count), settings.weighting, masses);
    MapOf<double>(rows.values<double>("products").data(), concepts, concepts) = numeric::gram_of_rows(part);
  };
  const parallel::StageRows rows =
      job.run({.name = "products",
               .unit = "features",
               .items = sums.cols(),
               .block_size = features_per_block(concepts),
               .outputs = {parallel::row_per_block<double>("products", {concepts, concepts})},
               .compute = multiply});
  Matrix& total = pooled.products.emplace(Matrix::Zero(concepts, concepts));
  const ConstMapOf<double> parts = rows.matrix<double>("products");
  for (Index block = 0; block < parts.rows(); ++block)
    total += ConstMapOf<double>(parts.row(block).data(), concepts, concepts);
}

parallel::StageRows draw_views(job::Job& job, const Settings& settings, const Collection& collection,
                               const Encoded& encoded, const Pooled& pooled) {
  const std::vector<Block> concepts = collection.list.concepts();
  const auto draw = [&](Block block, BlockRows& rows) {
    const auto put = [&](const char* view, Image image) {
      std::ranges::copy(vision::thumbnail(std::move(image), thumbnail_side).pixels,
                        as_records<Pixel>(rows.values<std::uint8_t>(view)).begin());
    };
    const Block images = concepts[block.first];
    const Index coloured = rows.values<Index>("features_image")[0] =
        image_to_colour(settings, pooled, images);
    put("most_typical", collection.load(pooled.extremes(images).most).image);
    put("least_typical", collection.load(pooled.extremes(images).least).image);
    put("features", vision::backprojection(collection.load(coloured).image, encoded.words_of(coloured),
                                           pooled.shown_features));
  };
  parallel::Stage stage{.name = "views",
                        .unit = "concepts",
                        .items = std::ssize(concepts),
                        .outputs = {row_per_item<Index>("features_image")},
                        .compute = draw};
  for (const char* view : view_names)
    stage.outputs.push_back(row_per_item<std::uint8_t>(view, {thumbnail_side, thumbnail_side, 3}));
  return job.run(stage);
}

}  // namespace semcortex::image_model
