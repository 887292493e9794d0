// The commands that build and score vectors of concepts.
#include <fmt/format.h>

#include "report/common_parts.hpp"
#include "report/matrices.hpp"
#include "report/sections.hpp"
#include "semcortex/report/wording.hpp"
#include "semcortex/rsa/distances.hpp"
#include "semcortex/vision/pictures.hpp"

namespace semcortex::report {
namespace {

std::string weighting_method(const std::string& weighting) {
  if (weighting == "none") return "";
  return fmt::format("The counts were weighted by positive {} mutual information.",
                     weighting == "lmi" ? "local" : "pointwise");
}

std::string reduction_method(const Source& source) {
  if (!source.summary.contains("share_kept") || source.summary["share_kept"].is_null()) return "";
  return fmt::format(
      "An uncentred singular value decomposition reduced the vectors to {}, which kept {:.0f}% of their sum "
      "of squares.",
      counted(source.summary.value("dimensions", 0), "dimension"),
      100 * source.summary.value("share_kept", 0.0));
}

drawing::Svg series_panel(const std::vector<double>& values, std::string x_label, std::string y_label,
                          drawing::Range range) {
  std::vector<double> places = sequence<double>(std::ssize(values));
  for (double& place : places) ++place;
  drawing::Plot plot({std::move(x_label), {0, std::max(7.0, places.back() + 1)}}, {std::move(y_label), range},
                     280, 150);
  plot.line(places, values, {.stroke = drawing::category_colour(0), .width = 1.5});
  if (values.size() <= 60) plot.points(places, values, 2, {.fill = drawing::category_colour(0)});
  return plot.svg();
}

/// The dissimilarities of the vectors, if they are few enough to name, and their singular values.
void add_vector_figures(const Source& source, Page& page, const std::string& labels) {
  const Shape shape = source.hdf5.shape("vectors");
  if (shape[0] >= 3 && shape[0] <= 300 && shape[1] >= 3 && element_count(shape) <= 1'000'000) {
    const NamedRdm named{"Correlation distance", [&] {
                           return rsa::rdm_of(source.hdf5.read_matrix("vectors"), rsa::Distance::correlation);
                         }};
    Matrices(source.hdf5.read_strings(labels))
        .add_viewer(page, "vectors", std::span(&named, 1), 1,
                    "The dissimilarities of the vectors, as rsa and searchlight take them by default. Point "
                    "at a cell for its value.");
  }
  if (!source.hdf5.has("singular_values")) return;
  const std::vector<double> values = source.hdf5.read<double>("singular_values");
  if (values.size() > 1)
    page.figure({"singular values", series_panel(values, "Component", "Singular value",
                                                 {0, 1.05 * drawing::range_of(values).high})},
                "The singular values of the components that were kept.");
}

void add_description_methods(const Source& source, Page& page) {
  const std::string part = source.summary.value("part", "whole");
  const std::string encoding = source.word("encoding");
  if (source.is_set("max-side"))
    page.method(fmt::format("Images were shrunk to at most {} pixels a side.", source.word("max-side")));
  page.method(
      fmt::format("Dense SIFT descriptors (Lowe, 2004) of hue, saturation and value were taken every 5 "
                  "pixels, with bins of 4, 6, 8 and 10 pixels, from {}.",
                  part == "whole"    ? "each whole image"
                  : part == "object" ? "within the object's boxes"
                                     : "outside the object's boxes"));
  const std::string codebook =
      counted(source.summary.value("codewords", 0), encoding == "counts" ? "codeword" : "Gaussian");
  page.method(
      source.is_set("codebook")
          ? fmt::format("A given codebook of {} was used.", codebook)
          : fmt::format("A codebook of {} was trained on {} by k-means{}, for up to {}.", codebook,
                        counted(source.summary.value("training_descriptors", 0), "sampled descriptor"),
                        encoding == "counts" ? "" : " and then expectation-maximisation",
                        counted(source.number("iterations"), "iteration")));
  if (source.flag("codebook-only")) return;
  page.method(
      fmt::format("Each image was described by {} in four quadrants, three horizontal bands and the whole "
                  "image (Anderson et al., 2015).",
                  encoding == "counts" ? "its counts of nearest codewords"
                  : encoding == "soft" ? "its sums of posterior probabilities"
                                       : "its improved Fisher vectors"));
}

/// Sheets of the thumbnails that a result holds.
class Thumbnails {
 public:
  explicit Thumbnails(const Source& source) : file_(source.hdf5), concepts_(file_.read_strings("concepts")) {}

  [[nodiscard]] std::string note() const {
    return shown() == std::ssize(concepts_)
               ? ""
               : fmt::format(" These are the first {} of {} concepts; views/ has them all.", shown(),
                             grouped(std::ssize(concepts_)));
  }

  /// Each concept's `views` side by side, under its name and above their `notes`.
  [[nodiscard]] std::vector<Figure> sheets(const std::string& name, const std::vector<std::string>& views,
                                           const std::vector<std::string>& notes,
                                           const drawing::Svg& key) const {
    const Index columns = 6 / std::ssize(views);
    std::vector<Figure> figures;
    for (Index number = 0; number < divide_up(shown(), 4 * columns); ++number) {
      const Block sheet = block_at(number, 4 * columns, shown());
      std::vector<drawing::Svg> panels;
      for (Index item = sheet.first; item < sheet.end(); ++item) panels.push_back(panel(item, views, notes));
      figures.push_back({fmt::format("{} {}", name, number + 1), drawing::arranged(panels, columns, 14),
                         concepts_[sheet.first] + " to " + concepts_[sheet.end() - 1]});
      figures.back().drawing.place_below(key);
    }
    return figures;
  }

 private:
  static constexpr double side = 128;

  [[nodiscard]] Index shown() const { return std::min<Index>(std::ssize(concepts_), 72); }

  [[nodiscard]] Image picture(const std::string& view, Index item) const {
    const Shape shape = file_.shape("views/" + view);
    Image image({shape.at(2), shape.at(1)});
    file_.read_bytes("views/" + view, io::Slab::rows(shape, item, 1), element_type_of<std::uint8_t>,
                     std::as_writable_bytes(std::span(image.pixels)));
    return vision::shrunk(std::move(image), static_cast<Index>(side));
  }

  [[nodiscard]] drawing::Svg panel(Index item, const std::vector<std::string>& views,
                                   const std::vector<std::string>& notes) const {
    drawing::Svg svg;
    for (std::size_t i = 0; i < views.size(); ++i) {
      const drawing::Rect box{static_cast<double>(i) * (side + 3), 0, side, side};
      svg.image(box, picture(views[i], item), true);
      svg.rect(box, {.stroke = drawing::pale_grey});
      svg.text({box.x + side / 2, side + 9}, notes[i], {.size = 10, .anchor = drawing::Anchor::middle});
    }
    svg.text({0, -10}, drawing::shortened(concepts_[item], 13, svg.bounds().width),
             {.size = 12, .bold = true});
    return svg;
  }

  const io::Hdf5File& file_;
  std::vector<std::string> concepts_;
};

void add_image_views(const Source& source, Page& page) {
  const Thumbnails thumbnails(source);
  const std::vector<Index> features = source.hdf5.read<Index>("views/shown_features");
  std::vector<drawing::LegendEntry> tints;
  for (std::size_t i = 0; i < features.size(); ++i)
    tints.push_back({fmt::format("Feature {}", features[i]), {.fill = vision::feature_tints.at(i).colour}});
  if (!features.empty())
    page.figures("Concepts", thumbnails.sheets("features", {"features"}, {""}, drawing::legend(tints, 800)),
                 "Visual features projected back onto the pictures. Each concept is shown by its image in "
                 "which they are commonest." +
                     thumbnails.note());
  page.figures(
      "Concepts",
      thumbnails.sheets("typical images", {"most_typical", "least_typical"},
                        {"Most typical", "Least typical"}, {}),
      "The images whose vectors are nearest to and farthest from the sum of their concept's other images." +
          thumbnails.note());
}

}  // namespace

void describe_image_model(const Source& source, Page& page) {
  if (source.is_set("image-vectors")) {
    page.method("Each image's vector was used as given.");
  } else {
    add_description_methods(source, page);
  }
  if (source.hdf5.has("vectors")) {
    page.method(fmt::format("The vectors of {} were scaled to a sum of one, and summed within each of {}.",
                            counted(source.summary.value("images", 0), "image"),
                            counted(source.summary.value("concepts", 0), "concept")));
    page.method(weighting_method(source.summary.value("weighting", "none")));
    page.method(reduction_method(source));
    if (source.hdf5.has("views")) add_image_views(source, page);
    add_vector_figures(source, page, "concepts");
  }
  if (!source.hdf5.has("training/distortion")) return;
  const std::vector<double> distortion = source.hdf5.read<double>("training/distortion");
  page.figure({"training", series_panel(distortion, "Iteration", "Mean squared distance",
                                        drawing::range_of(distortion).padded(0.08))},
              "The distance from the sampled descriptors to their nearest codewords, before each update of "
              "the codebook.");
}

void describe_text_model(const Source& source, Page& page) {
  page.method(
      fmt::format("Vectors for {} were built from a corpus of {}, by counting {} within {} on either side "
                  "(Anderson et al., 2015).",
                  counted(source.summary.value("words", 0.0), "word"),
                  counted(source.summary.value("tokens", 0.0), "token"),
                  counted(source.summary.value("contexts", 0.0), "frequent context word"),
                  counted(source.number("window"), "token")));
  if (source.word("target-pos") != "any")
    page.method(fmt::format("The words were counted only as {}s.", source.word("target-pos")));
  page.method(weighting_method(source.word("weighting")));
  page.method(reduction_method(source));
  add_vector_figures(source, page, "words");
}

void describe_combined_models(const Source& source, Page& page) {
  page.method(fmt::format(
      "The models {} were joined for {}, so that the {} of two items is the {} of those in the models.",
      listed(names_in(source, "model")), counted(source.size("items"), "item"), source.word("similarity"),
      source.is_set("weights") ? "mean, weighted " + listed(source.words("weights")) + "," : "mean"));
  add_vector_figures(source, page, "items");
}

void describe_model_scores(const Source& source, Page& page) {
  using Kind = Column::Kind;
  page.method(
      fmt::format("People's ratings of {} were correlated with the {} of the two words' vectors in {}, "
                  "leaving out the pairs that a model lacked.",
                  counted(source.size("pairs"), "word pair"), source.word("similarity"),
                  listed(names_in(source, "model"))));
  if (const auto scores = stored_table(source, "scores.tsv"))
    page.table(table_of(*scores, "Agreement with the ratings. Compare models on the pairs that they share.",
                        {{"model", "Model"},
                         {"pairs", "Pairs"},
                         {"spearman", "Spearman's ρ", Kind::decimal},
                         {"pearson", "Pearson's r", Kind::decimal},
                         {"shared_pairs", "Shared pairs"},
                         {"shared_spearman", "ρ on those", Kind::decimal}}));
}

}  // namespace semcortex::report
