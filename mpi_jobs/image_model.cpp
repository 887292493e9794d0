#include "image_model.hpp"

#include "semcortex/inputs/image_vectors.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/vision/kmeans.hpp"
#include "semcortex/vision/pictures.hpp"

namespace semcortex::image_model {
namespace {

using vision::Encoding;

void refuse_with(const job::Job& job, std::string_view option, std::initializer_list<const char*> others) {
  for (const char* other : others)
    if (job.given(other)) throw InputError("--{} has no meaning with --{}", other, option);
}

void check_options(const job::Job& job, const Settings& settings) {
  if (!settings.images && !settings.image_vectors) throw InputError("give --images, or --image-vectors");
  if (settings.image_vectors)
    refuse_with(job, "image-vectors",
                {"boxes", "part", "any-box", "max-side", "encoding", "codebook", "codebook-size",
                 "training-descriptors", "iterations", "codebook-only", "show-features", "show-images",
                 "save-descriptors"});
  if (settings.codebook)
    refuse_with(job, "codebook", {"codebook-size", "training-descriptors", "iterations", "codebook-only"});
  if (settings.encoding == Encoding::fisher && job.given("weighting") &&
      settings.weighting != features::Weighting::none)
    throw InputError("PMI needs counts, and Fisher vectors are signed\n  Use --weighting none.");
  if (settings.save_descriptors && settings.encoding != Encoding::counts && !settings.codebook_only)
    throw InputError("--save-descriptors needs --encoding counts");
  if (settings.show_features.size() > vision::feature_tints.size())
    throw InputError("--show-features takes at most {} features", vision::feature_tints.size());
}

void check_views(const Settings& settings, const Collection& collection, Index words) {
  for (const Index feature : settings.show_features)
    if (feature >= words)
      throw InputError("--show-features {}: the features are numbered from 0 to {}", feature, words - 1);
  for (const std::string& name : settings.show_images) (void)collection.named(name);
}

/// PMI is the default only where it means something. Asked for by name, it is refused there.
void drop_weighting(job::Job& job, Settings& settings, const std::string& reason) {
  if (settings.weighting == features::Weighting::none) return;
  if (job.given("weighting"))
    throw InputError("PMI is undefined, because {}\n  Use --weighting none.", reason);
  job.warn("the vectors are not weighted by PMI, because " + reason);
  settings.weighting = features::Weighting::none;
}

void describe_list(job::Job& job, Settings& settings, const inputs::ImageList& list, Index length) {
  for (const std::string& warning : list.warnings) job.warn(warning);
  job.size("images", std::ssize(list.images));
  job.size("concepts", std::ssize(list.concepts()));
  job.size("features", length);
  if (list.concepts().size() == 1 && !settings.codebook_only)
    drop_weighting(job, settings, "there is only one concept");
}

job::Needs pooling_needs(const Settings& settings, const inputs::ImageList& list, Index length) {
  const Index concepts = std::ssize(list.concepts());
  const Index sums = concepts * length * 8;
  const Index products =
      8 * concepts * (std::min(length, features_per_block(concepts)) + 3 * std::min(length, concepts));
  const Index saved = settings.save_image_vectors ? std::ssize(list.images) * length * 4 : 0;
  return {.memory_per_rank = 32 * length + products, .memory_per_node = 2 * sums, .disk = 2 * sums + saved};
}

job::Needs needs_of(const Settings& settings, const Collection& collection, Index words) {
  const Index length = vision::vector_length(settings.encoding, words);
  const Index sample = settings.codebook ? 0 : sample_plan(settings, collection).slots();
  const bool counts = settings.encoding == Encoding::counts;
  Index pixels = 0;
  for (const auto& image : collection.list.images)
    pixels = std::max(pixels, image.size.width * image.size.height);
  job::Needs needs = settings.codebook_only ? job::Needs{} : pooling_needs(settings, collection.list, length);
  needs.memory_per_rank += (64 << 20) + 10 * pixels + words * (counts ? 5'000 : 20'000) + 16 * sample;
  needs.memory_per_node += sample * vision::descriptor_length;
  needs.disk += sample * (vision::descriptor_length + settings.iterations * (counts ? 8 : 72));
  if (sample > 0) needs.disk += 720 * words * settings.iterations;
  const double seconds_a_match = 3e-6 + words * (counts ? 1e-9 : 1e-7);
  needs.core_seconds = sample * settings.iterations * seconds_a_match;
  if (settings.codebook_only) return needs;
  needs.core_seconds += collection.first_sites.back() * seconds_a_match;
  needs.disk += counts ? collection.first_sites.back() * (settings.save_descriptors ? 800 : 4)
                       : collection.size() * length * 4;
  return needs;
}

/// Refuses a concept with nothing to sum, and warns of single images that add nothing.
void check_blank_images(job::Job& job, const inputs::ImageList& list, const Pooled& pooled,
                        std::string_view blank) {
  std::vector<std::string> names;
  for (const Block& images : list.concepts()) {
    const Index before = std::ssize(names);
    for (Index image = images.first; image < images.end(); ++image)
      if (pooled.least_values()[image] == 0 && pooled.greatest_values()[image] == 0)
        names.push_back(list.images[image].name);
    if (std::ssize(names) - before == images.count)
      throw InputError("every image of the concept {} {}", list.images[images.first].concept_name, blank);
  }
  if (!names.empty()) job.warn(fmt::format("each of these {}, and adds nothing: {}", blank, some_of(names)));
}

void model_vectors(job::Job& job, Settings settings) {
  const inputs::ImageVectors vectors =
      inputs::open_image_vectors(*settings.image_vectors, settings.images, inputs::shared_by(job));
  const Encoded encoded{std::ssize(vectors.feature_names), vectors.vector_of};
  job.input("images", inputs::digest_of(vectors.list));
  describe_list(job, settings, vectors.list, encoded.length);
  if (!job.begin(pooling_needs(settings, vectors.list, encoded.length))) return;

  Pooled pooled = pool_concepts(job, settings, vectors.list, encoded, nullptr);
  check_blank_images(job, vectors.list, pooled, "has a vector of zeros");
  if (std::ranges::min(pooled.least_values()) < 0)
    drop_weighting(job, settings, settings.image_vectors->describe() + " holds negative values");
  multiply_concepts(job, settings, vectors.list, pooled);
  job.publish(
      [&](job::Result& result) {
        write_concepts(result, settings, vectors.list, pooled, [&] { return vectors.feature_names; });
        write_images(result, settings, vectors.list, encoded, pooled);
      },
      &pooled.concepts);
}

void model_pictures(job::Job& job, Settings settings) {
  if (settings.loader.box_folder && !job.given("part")) settings.loader.part = inputs::ImagePart::object;
  if (settings.encoding == Encoding::fisher) settings.weighting = features::Weighting::none;
  Vocabulary vocabulary = settings.codebook ? read_vocabulary(job, settings) : Vocabulary{};
  const Index words = settings.codebook ? vocabulary.size() : codebook_size(settings);
  const Collection collection = survey_images(job, settings);
  check_views(settings, collection, words);
  describe_list(job, settings, collection.list, vision::vector_length(settings.encoding, words));
  job.size("patches", collection.first_sites.back());
  job.size("codewords", words);
  if (!job.begin(needs_of(settings, collection, words))) return;

  if (!settings.codebook) vocabulary = train_vocabulary(job, settings, collection);
  if (settings.codebook_only) {
    job.publish([&](job::Result& result) { write_vocabulary(result, settings, vocabulary); });
    return;
  }
  const Encoded encoded = encode_images(job, settings, collection, vocabulary);
  Pooled pooled = pool_concepts(job, settings, collection.list, encoded, &vocabulary);
  check_blank_images(job, collection.list, pooled, "is too small or too plain to give a descriptor");
  multiply_concepts(job, settings, collection.list, pooled);
  const parallel::StageRows views = draw_views(job, settings, collection, encoded, pooled);
  job.publish(
      [&](job::Result& result) {
        write_concepts(result, settings, collection.list, pooled,
                       [&] { return vision::feature_names(settings.encoding, words); });
        write_images(result, settings, collection.list, encoded, pooled);
        write_collection(result, settings, collection, encoded);
        write_vocabulary(result, settings, vocabulary);
        write_views(result, settings, collection, encoded, pooled, views);
      },
      &pooled.concepts);
}

class ImageModel : public job::Command {
 public:
  void define(cli::Options& options) override {
    define_inputs(options);
    define_codebook(options);
    define_results(options);
    options.preset("anderson2015", {});
  }

  void run(job::Job& job) override {
    check_options(job, settings_);
    (settings_.image_vectors ? model_vectors : model_pictures)(job, settings_);
  }

 private:
  void define_inputs(cli::Options& options) {
    options.analysis("images", settings_.images,
                     "A folder with one subfolder of JPEG or PNG files per concept, or a table with the "
                     "columns file and concept.");
    options.analysis("image-vectors", settings_.image_vectors,
                     "Pool these vectors, one row per image, instead of describing the images.");
    options.analysis("boxes", settings_.loader.box_folder,
                     "A folder of PASCAL VOC or ImageNet annotations, named like the images.");
    options.analysis("part", settings_.loader.part,
                     "The part of each image to describe. With --boxes the default is object.");
    options.analysis("any-box", settings_.loader.any_box,
                     "Take every box for the object, whatever it is called.");
    options
        .analysis("max-side", settings_.loader.longest_side,
                  "Shrink larger images until their longer side has this many pixels.")
        .at_least(32);
    options.execution("skip-bad-images", settings_.skip_bad_images,
                      "Leave out images whose file or boxes cannot be read, and list them in skipped.tsv.");
  }

  void define_codebook(cli::Options& options) {
    options.analysis("encoding", settings_.encoding,
                     "Counts of k-means codewords, or a Gaussian mixture's soft counts or Fisher vectors.");
    options.analysis(
        "codebook", settings_.codebook,
        "Use this codebook or mixture, such as an earlier codebook.npy, instead of training one.");
    options
        .analysis(
            "codebook-size", settings_.codebook_size,
            "Codewords or components to train: by default 25000 for counts, 256 for soft and 32 for fisher.")
        .at_least(1)
        .at_most(1'000'000);
    options
        .analysis("training-descriptors", settings_.training_descriptors,
                  "Descriptors to draw for training: by default 40 per codeword, and at least 50000.")
        .at_least(1)
        .at_most(vision::largest_sample / 2.0);
    options
        .analysis("iterations", settings_.iterations,
                  "Iterations of k-means, and then as many of a mixture's fit.")
        .at_least(1)
        .at_most(1000);
    options.analysis("codebook-only", settings_.codebook_only, "Stop once the codebook is trained.");
  }

  void define_results(cli::Options& options) {
    options.analysis("weighting", settings_.weighting,
                     "Weighting of the concept sums. Signed vectors are not weighted.");
    options.analysis("dimensions", settings_.dimensions, "Components of the SVD to keep; 0 skips it.")
        .at_least(0);
    options
        .analysis("show-features", settings_.show_features,
                  "Visual features whose pixels the views colour: by default the two most frequent.")
        .at_least(0);
    options
        .analysis("show-images", settings_.show_images,
                  "Images, by their names in images.tsv, in which to colour those features at full size.")
        .shown_as("NAME ...");
    options.analysis("save-image-vectors", settings_.save_image_vectors,
                     "Store each image's vector in result.h5.");
    options.analysis("save-descriptors", settings_.save_descriptors,
                     "Store every descriptor and its codeword, and the training sample, in result.h5.");
  }

  Settings settings_;
};

const job::Registration<ImageModel> registration("image-model", "Build concept vectors from photographs.");

}  // namespace
}  // namespace semcortex::image_model
