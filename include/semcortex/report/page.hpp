#pragma once

#include <map>
#include <set>

#include "semcortex/drawing/slices.hpp"
#include "semcortex/report/source.hpp"

namespace semcortex::report {

struct Figure {
  std::string name;  ///< of its file in figures/, without the ending; it is made safe and unique
  drawing::Svg drawing;
  std::string choice = {};  ///< what a menu calls it
};

struct Table {
  std::string caption;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows = {};
};

/// A table's markup. Columns of numbers are set to the right, and a long table scrolls.
std::string html_of(const Table& table);

/// One result's part of a report. Its findings and warnings come first and its methods last, whatever the
/// order of the calls. Every text is plain text, unless it is called html.
class Page {
 public:
  /// `prefix` keeps the files of several results apart. `anatomy`, if any, lies under all the slices.
  explicit Page(std::string prefix = "", const drawing::Underlay* anatomy = nullptr)
      : prefix_(std::move(prefix)), anatomy_(anatomy) {}

  [[nodiscard]] const drawing::Underlay* anatomy() const { return anatomy_; }

  /// Those of the summary are there already.
  void finding(std::string sentence) { findings_.push_back(std::move(sentence)); }
  void attention(std::string sentence) { attention_.push_back(std::move(sentence)); }

  /// Moves the findings that contain `words` to the things that need attention.
  void raise(std::string_view words);

  /// Removes the findings that contain `words`, for a section that says the same more plainly.
  void retract(std::string_view words);

  /// Adds to the methods paragraph.
  void method(std::string_view sentences);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void table(const Table& table);

  /// Shown, and saved as figures/NAME.svg.
  void figure(const Figure& figure, std::string_view caption);

  /// All are saved, and one at a time is shown, chosen from a menu. The page holds about 8 MB of them.
  void figures(std::string_view menu_label, std::span<const Figure> figures, std::string_view caption);

  /// Saves a figure without showing it. Returns its markup with a link to download it, for a widget.
  std::string save(const Figure& figure);

  /// A figure with controls. The page gets assets/KIND.js, and KIND.css if there is one. The script calls
  /// semcortex.widget("KIND", (root, data) => ...), where `root` is the element that holds `html`.
  void widget(const std::string& kind, const Json& data, std::string_view html, std::string_view caption);

  [[nodiscard]] const std::vector<std::string>& findings() const { return findings_; }
  [[nodiscard]] const std::vector<std::string>& attention() const { return attention_; }
  [[nodiscard]] const std::string& methods() const { return methods_; }
  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] const std::set<std::string>& widgets() const { return widgets_; }
  [[nodiscard]] std::map<std::string, std::string>& files() { return files_; }

 private:
  [[nodiscard]] std::string file_name(std::string_view name) const;
  void append_saved(std::string& html, const Figure& figure);
  void end_figure(std::string_view caption);

  std::string prefix_;
  const drawing::Underlay* anatomy_;
  std::vector<std::string> findings_;
  std::vector<std::string> attention_;
  std::string methods_;
  std::string body_;
  std::set<std::string> widgets_;
  std::map<std::string, std::string> files_;  ///< the bytes of each, by its path in the report's folder
};

/// An array for a widget's data. In the script, semcortex.unpack(text, Float32Array) gives it back.
template <class Values>
std::string packed(const Values& values) {
  return drawing::base64(std::as_bytes(std::span(values)));
}

/// For a widget's data. In the script, semcortex.colour(scale, value) gives red, green and blue.
Json json_of(const drawing::ColourScale& scale);

}  // namespace semcortex::report
