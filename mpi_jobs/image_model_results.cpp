#include "image_model.hpp"
#include "semcortex/drawing/markup.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/io/npy.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/vision/pictures.hpp"

namespace semcortex::image_model {
namespace {

/// The number keeps apart names that differ only in characters that a file name cannot hold.
io::Path view_file(Index number, std::string name, std::string_view view) {
  constexpr std::size_t longest = 100;
  std::ranges::replace_if(
      name, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; }, '_');
  return fmt::format("views/{}_{}_{}.png", number, name.size() > longest ? "" : name, view);
}

template <class T>
void write_codebook(job::Result& result, std::span<const T> values, Index words, const char* axes) {
  const Shape shape{words, std::ssize(values) / words};
  result.hdf5().write("codebook", values, shape);
  result.hdf5().label_axes("codebook", axes);
  io::write_npy(result.file("codebook.npy"), values, shape);
}

void write_training(job::Result& result, const Settings& settings, const Vocabulary& vocabulary) {
  result.hdf5().write("training/distortion", vocabulary.distortions);
  result.summary()["training_descriptors"] = vocabulary.sample_size;
  result.summary()["distortion"] = vocabulary.distortions.back();
  if (vocabulary.mixture) result.hdf5().write("training/log_density", vocabulary.log_densities);
  if (settings.save_descriptors)
    result.hdf5().copy(io::Hdf5File::open(vocabulary.sample->file()), "descriptors", "training/descriptors");
}

io::LabelledMatrix reduce(job::Result& result, const Settings& settings, const Pooled& pooled) {
  features::Reduction reduction =
      pooled.products
          ? features::reduced_from_products(*pooled.products, settings.dimensions)
          : features::reduced(features::weighted(pooled.sums(), settings.weighting), settings.dimensions);
  result.hdf5().write("singular_values", reduction.singular_values);
  result.summary()["share_kept"] = reduction.share_kept;
  std::vector<std::string> names;
  for (Index component = 1; component <= reduction.vectors.cols(); ++component)
    names.push_back(fmt::format("dimension_{}", component));
  return {std::move(reduction.vectors), {}, names};
}

void write_typical_images(job::Result& result, const inputs::ImageList& list, const Pooled& pooled) {
  io::TableWriter table({"concept", "images", "most_typical", "least_typical"});
  std::vector<Index> most;
  std::vector<Index> least;
  for (const Block& images : list.concepts()) {
    most.push_back(pooled.extremes(images).most);
    least.push_back(pooled.extremes(images).least);
    table.row(list.images[images.first].concept_name, images.count, list.images[most.back()].name,
              list.images[least.back()].name);
  }
  table.save(result.file("concepts.tsv"));
  result.hdf5().write("most_typical", most);
  result.hdf5().write("least_typical", least);
}

void write_image_vectors(io::Hdf5File& file, Index images, const Encoded& encoded) {
  const Shape shape{images, encoded.length};
  file.allocate("images/vectors", element_type_of<float>, shape);
  file.label_axes("images/vectors", "image, feature");
  std::vector<float> vector(encoded.length);
  for (Index image = 0; image < images; ++image) {
    encoded.vector_of(image, vector);
    file.write_slab("images/vectors", io::Slab::rows(shape, image, 1), std::span(vector));
  }
}

void write_patches(io::Hdf5File& file, const Collection& collection, const Encoded& encoded) {
  const io::Hdf5File stage = io::Hdf5File::open(encoded.rows.file());
  file.copy(stage, "words", "patches/words");
  file.copy(stage, "descriptors", "patches/descriptors");
  file.write("images/first_patch", collection.first_sites);
  const Shape shape{collection.first_sites.back(), 3};
  file.allocate("patches/sites", element_type_of<std::int16_t>, shape);
  for (Index image = 0; image < collection.size(); ++image) {
    const vision::SiteGrid grid = collection.grid(image);
    std::vector<Index> sites;
    for (Index number = 0; number < grid.count(); ++number) {
      const vision::Site site = grid.at(number);
      sites.insert(sites.end(), {site.x, site.y, site.bin_size});
    }
    if (!sites.empty())
      file.write_slab("patches/sites", io::Slab::rows(shape, collection.first_sites[image], grid.count()),
                      std::span(sites));
  }
}

void write_thumbnails(job::Result& result, const std::vector<std::string>& concepts,
                      const parallel::StageRows& views, const std::string& view) {
  const auto bytes = views.matrix<std::uint8_t>(view);
  result.hdf5().write("views/" + view, values_of(bytes), {bytes.rows(), thumbnail_side, thumbnail_side, 3});
  result.hdf5().label_axes("views/" + view, "concept, y, x, colour");
  Image image({thumbnail_side, thumbnail_side});
  for (Index number = 0; number < bytes.rows(); ++number) {
    std::ranges::copy(as_records<Pixel>(row_of(bytes, number)), image.pixels.begin());
    io::write_file(result.file(view_file(number, concepts[number], view)), drawing::png_of(image));
  }
}

}  // namespace

void write_vocabulary(job::Result& result, const Settings& settings, const Vocabulary& vocabulary) {
  if (vocabulary.mixture) {
    write_codebook(result, values_of(vocabulary.mixture->table()), vocabulary.size(),
                   "component, weight then means then variances");
  } else {
    write_codebook(result, as_records<std::uint8_t>(std::as_bytes(std::span(vocabulary.nearest->codebook()))),
                   vocabulary.size(), "codeword, descriptor");
  }
  result.summary()["encoding"] = cli::name_of(settings.encoding);
  result.summary()["codewords"] = vocabulary.size();
  if (vocabulary.sample) write_training(result, settings, vocabulary);
}

void write_concepts(job::Result& result, const Settings& settings, const inputs::ImageList& list,
                    const Pooled& pooled, const std::function<std::vector<std::string>()>& feature_names) {
  io::LabelledMatrix vectors =
      settings.dimensions > 0
          ? reduce(result, settings, pooled)
          : io::LabelledMatrix{features::weighted(pooled.sums(), settings.weighting), {}, feature_names()};
  vectors.row_labels = list.concept_names();
  io::write_matrix(result.file("vectors.tsv"), vectors, "concept");
  io::Hdf5File& file = result.hdf5();
  file.write("concepts", vectors.row_labels);
  file.write("vectors", vectors.values);
  file.label_axes("vectors", "concept, dimension");
  file.label_axes("sums", "concept, feature");
  result.summary().update({{"concepts", vectors.values.rows()},
                           {"images", list.images.size()},
                           {"dimensions", vectors.values.cols()},
                           {"weighting", cli::name_of(settings.weighting)}});
  result.finding(fmt::format("vectors.tsv holds {} concepts in {} dimensions, from {} images.",
                             vectors.values.rows(), vectors.values.cols(), list.images.size()));
}

void write_images(job::Result& result, const Settings& settings, const inputs::ImageList& list,
                  const Encoded& encoded, const Pooled& pooled) {
  io::TableWriter table({"image", "concept", "typicality"});
  std::vector<std::string> names;
  std::vector<Index> concepts;
  for (const Block& images : list.concepts()) {
    for (Index image = images.first; image < images.end(); ++image) {
      names.push_back(list.images[image].name);
      concepts.push_back(images.index);
      table.row(names.back(), list.images[image].concept_name, pooled.typicality()[image]);
    }
  }
  table.save(result.file("images.tsv"));
  result.hdf5().write("images/names", names);
  result.hdf5().write("images/concept", concepts);
  result.hdf5().write("images/typicality", pooled.typicality(), {std::ssize(names)});
  write_typical_images(result, list, pooled);
  if (settings.save_image_vectors) write_image_vectors(result.hdf5(), std::ssize(names), encoded);
}

void write_collection(job::Result& result, const Settings& settings, const Collection& collection,
                      const Encoded& encoded) {
  if (settings.save_descriptors) write_patches(result.hdf5(), collection, encoded);
  result.summary()["part"] = cli::name_of(settings.loader.part);
  result.summary()["skipped_images"] = collection.skipped.size();
  if (collection.skipped.empty()) return;
  io::TableWriter table({"problem"});
  for (const std::string& problem : collection.skipped) table.row(problem);
  table.save(result.file("skipped.tsv"));
}

void write_views(job::Result& result, const Settings& settings, const Collection& collection,
                 const Encoded& encoded, const Pooled& pooled, const parallel::StageRows& views) {
  const std::vector<std::string> concepts = collection.list.concept_names();
  for (const char* view : view_names) write_thumbnails(result, concepts, views, view);
  result.hdf5().write("views/features_image", views.values<Index>("features_image"), {std::ssize(concepts)});
  result.hdf5().write("views/shown_features", pooled.shown_features);
  for (std::size_t shown = 0; shown < pooled.shown_features.size(); ++shown)
    result.summary()["shown_features"].push_back(
        {{"feature", pooled.shown_features[shown]}, {"colour", vision::feature_tints[shown].name}});
  for (const std::string& name : settings.show_images) {
    const Index image = collection.named(name);
    io::write_file(result.file(view_file(image, name, "full_size")),
                   drawing::png_of(vision::backprojection(collection.load(image).image,
                                                          encoded.words_of(image), pooled.shown_features)));
  }
}

}  // namespace semcortex::image_model
