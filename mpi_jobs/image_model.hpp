#pragma once

#include <optional>

#include "semcortex/core/records.hpp"
#include "semcortex/inputs/image_loader.hpp"
#include "semcortex/job/job.hpp"
#include "semcortex/vision/encoding.hpp"
#include "semcortex/vision/pooling.hpp"
#include "weighting_choices.hpp"

template <>
struct semcortex::cli::Choices<semcortex::vision::Encoding> {
  static constexpr std::array names{"counts", "soft", "fisher"};
};

template <>
struct semcortex::cli::Choices<semcortex::inputs::ImagePart> {
  static constexpr std::array names{"whole", "object", "context"};
};

namespace semcortex::image_model {

struct Settings {
  std::optional<io::Path> images;
  std::optional<io::MatrixSource> image_vectors;
  inputs::ImageLoader loader;
  bool skip_bad_images = false;

  vision::Encoding encoding = vision::Encoding::counts;
  std::optional<io::MatrixSource> codebook;
  std::optional<Index> codebook_size;
  std::optional<Index> training_descriptors;
  Index iterations = 10;
  bool codebook_only = false;

  features::Weighting weighting = features::Weighting::ppmi;
  Index dimensions = 50;

  std::vector<Index> show_features;
  std::vector<std::string> show_images;
  bool save_image_vectors = false;
  bool save_descriptors = false;
};

/// The images that can be read, with their sites numbered through from the first image to the last.
struct Collection {
  inputs::ImageList list;
  inputs::ImageLoader loader;
  std::vector<Index> first_sites;  ///< and then the total
  std::vector<std::string> skipped;

  [[nodiscard]] Index size() const { return std::ssize(list.images); }
  [[nodiscard]] inputs::LoadedImage load(Index image) const { return loader.load(list.images[image]); }
  [[nodiscard]] vision::SiteGrid grid(Index image) const { return loader.grid(list.images[image]); }
  [[nodiscard]] Index most_sites() const;
  [[nodiscard]] Index named(const std::string& name) const;
};

/// Codewords for counts, and otherwise a mixture.
struct Vocabulary {
  std::optional<vision::NearestWords> nearest;
  std::optional<vision::Mixture> mixture;

  // Only if it was trained here.
  std::optional<parallel::StageRows> sample;
  Index sample_size = 0;
  std::vector<double> distortions;
  std::vector<double> log_densities;

  [[nodiscard]] Index size() const { return mixture ? mixture->size() : std::ssize(nearest->codebook()); }
};

/// Every image's vector, which stays on the disk until it is asked for.
struct Encoded {
  Index length = 0;
  vision::VectorSource vector_of;
  std::function<std::vector<vision::Word>(Index)> words_of = {};  ///< for each site of an image
  parallel::StageRows rows = {};
};

struct Pooled {
  parallel::StageRows concepts;
  parallel::StageRows images;
  std::vector<Index> shown_features;
  std::optional<Matrix> products = {};  ///< of the weighted sums, concept by concept, if the SVD needs them

  [[nodiscard]] ConstMapOf<double> sums() const { return concepts.matrix<double>("sums"); }
  [[nodiscard]] std::span<const double> typicality() const { return images.values<double>("typicality"); }
  [[nodiscard]] std::span<const float> least_values() const { return images.values<float>("least"); }
  [[nodiscard]] std::span<const float> greatest_values() const { return images.values<float>("greatest"); }

  /// As numbers of images.
  [[nodiscard]] vision::Extremes extremes(Block pictures) const;
};

/// So many that a block's products are far smaller than its sums.
inline Index features_per_block(Index concepts) { return std::max<Index>(2048, 16 * concepts); }

inline constexpr Index thumbnail_side = 256;
inline constexpr std::array view_names{"most_typical", "least_typical", "features"};

// image_model_codebook.cpp
Index codebook_size(const Settings& settings);
vision::SamplePlan sample_plan(const Settings& settings, const Collection& collection);
Vocabulary read_vocabulary(job::Job& job, const Settings& settings);
Vocabulary train_vocabulary(job::Job& job, const Settings& settings, const Collection& collection);

// image_model_stages.cpp
Collection survey_images(job::Job& job, const Settings& settings);
Encoded encode_images(job::Job& job, const Settings& settings, const Collection& collection,
                      const Vocabulary& vocabulary);
/// Without a vocabulary, no features are shown.
Pooled pool_concepts(job::Job& job, const Settings& settings, const inputs::ImageList& list,
                     const Encoded& encoded, const Vocabulary* vocabulary);
void multiply_concepts(job::Job& job, const Settings& settings, const inputs::ImageList& list,
                       Pooled& pooled);
parallel::StageRows draw_views(job::Job& job, const Settings& settings, const Collection& collection,
                               const Encoded& encoded, const Pooled& pooled);

// image_model_results.cpp
void write_vocabulary(job::Result& result, const Settings& settings, const Vocabulary& vocabulary);
void write_concepts(job::Result& result, const Settings& settings, const inputs::ImageList& list,
                    const Pooled& pooled, const std::function<std::vector<std::string>()>& feature_names);
void write_images(job::Result& result, const Settings& settings, const inputs::ImageList& list,
                  const Encoded& encoded, const Pooled& pooled);
void write_collection(job::Result& result, const Settings& settings, const Collection& collection,
                      const Encoded& encoded);
void write_views(job::Result& result, const Settings& settings, const Collection& collection,
                 const Encoded& encoded, const Pooled& pooled, const parallel::StageRows& views);

}  // namespace semcortex::image_model
