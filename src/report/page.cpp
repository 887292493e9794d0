#include "semcortex/report/page.hpp"

#include <fmt/core.h>

#include "semcortex/core/text.hpp"

namespace semcortex::report {
namespace {

using drawing::escaped;

/// Lower case, as some file systems do not tell cases apart.
std::string safe_stem(std::string_view name) {
  constexpr std::size_t longest = 120;
  std::string stem;
  for (const char letter : lower_case(name)) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_') {
      stem += letter;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  return stem.empty() ? "figure" : stem.substr(0, longest);
}

bool is_numeric_column(const Table& table, std::size_t column) {
  return std::ranges::all_of(table.rows, [&](const std::vector<std::string>& row) {
    return row.at(column) == "n/a" || row[column].find_first_not_of("0123456789.,e-−% ") == std::string::npos;
  });
}

}  // namespace

std::string html_of(const Table& table) {
  std::vector<std::string> classes;
  for (std::size_t column = 0; column < table.header.size(); ++column)
    classes.emplace_back(is_numeric_column(table, column) ? " class=\"n\">" : ">");
  std::string html =
      "<p class=\"table-caption\">" + escaped(table.caption) + "</p><div class=\"scroll\"><table>";
  const auto add_row = [&](const std::vector<std::string>& cells, std::string_view start) {
    html += "<tr>";
    for (std::size_t i = 0; i < classes.size(); ++i)
      html.append(start).append(classes[i]).append(escaped(cells[i]));
  };
  html += "<thead>";
  add_row(table.header, "<th");
  html += "<tbody>";
  for (const auto& row : table.rows) add_row(row, "<td");
  return html + "</table></div>\n";
}

Json json_of(const drawing::ColourScale& scale) {
  return {{"stops", std::vector(scale.map.begin(), scale.map.end())},
          {"low", scale.range.low},
          {"high", scale.range.high},
          {"label", scale.label},
          {"missing", scale.missing}};
}

void Page::raise(std::string_view words) {
  for (const std::string& sentence : findings_)
    if (sentence.find(words) != std::string::npos) attention_.push_back(sentence);
  retract(words);
}

void Page::retract(std::string_view words) {
  std::erase_if(findings_,
                [&](const std::string& sentence) { return sentence.find(words) != std::string::npos; });
}

void Page::method(std::string_view sentences) {
  if (!sentences.empty()) methods_.append(methods_.empty() ? "" : " ").append(sentences);
}

void Page::heading(std::string_view text) { body_ += "<h3>" + escaped(text) + "</h3>\n"; }

void Page::paragraph(std::string_view text) { body_ += "<p>" + escaped(text) + "</p>\n"; }

void Page::table(const Table& table) { body_ += html_of(table); }

std::string Page::file_name(std::string_view name, std::string_view ending) const {
  const std::string stem = "figures/" + safe_stem(prefix_ + std::string(name));
  std::string file = stem + std::string(ending);
  for (Index copy = 2; files_.contains(file); ++copy) file = fmt::format("{}-{}{}", stem, copy, ending);
  return file;
}

std::string Page::save(const Figure& figure) {
  const std::string file = file_name(figure.name, ".svg");
  const std::string& svg = files_[file] = figure.drawing.document();
  return fmt::format(R"(<div class="drawing" data-file="{}">{}</div>)", file, svg);
}

void Page::save_png(const std::string& name, const Image& image) {
  files_[file_name(name, ".png")] = drawing::png_of(image);
}

void Page::end_figure(std::string_view caption) {
  body_ += "<figcaption>" + escaped(caption) + "</figcaption></figure>\n";
}

void Page::figure(const Figure& figure, std::string_view caption) {
  body_.append("<figure>").append(save(figure));
  end_figure(caption);
}

void Page::figures(std::string_view menu_label, std::span<const Figure> figures, std::string_view caption) {
  if (figures.size() == 1) figure(figures[0], caption);
  if (figures.size() <= 1) return;
  constexpr std::size_t most_bytes = 8'000'000;
  std::string options;
  std::string choices;
  Index left_out = 0;
  for (const Figure& figure : figures) {
    const std::string drawing = save(figure);
    if (choices.size() > most_bytes) {
      ++left_out;
      continue;
    }
    options += "<option>" + escaped(figure.choice) + "</option>";
    choices.append(choices.empty() ? "<div class=\"choice\">" : "<div class=\"choice\" hidden>")
        .append(drawing) += "</div>";
  }
  body_ += fmt::format(
      R"(<figure class="choices"><div class="controls"><label>{} <select>{}</select></label></div>)",
      escaped(menu_label), options);
  body_ += choices;
  end_figure(left_out == 0 ? std::string(caption)
                           : fmt::format("{} The folder figures/ has {} more.", caption, left_out));
}

void Page::widget(const std::string& kind, const Json& data, std::string_view html,
                  std::string_view caption) {
  const std::string json = data.dump(-1, ' ', false, Json::error_handler_t::replace);
  widgets_.insert(kind);
  body_ +=
      fmt::format(R"(<figure><div data-widget="{}">{}</div><script type="application/json">)", kind, html);
  // No text may close the script.
  std::string_view separator;
  for (const std::string_view piece : split(json, '<'))
    body_.append(std::exchange(separator, "\\u003c")).append(piece);
  body_ += "</script>";
  end_figure(caption);
}

}  // namespace semcortex::report
