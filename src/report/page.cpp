#include "semcortex/report/page.hpp"

#include <fmt/format.h>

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

bool needs_no_escape(const std::string& text) {
  std::uint8_t special = 0;
  for (const std::uint8_t byte : text)
    special |= static_cast<std::uint8_t>((byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\') |
                                         (byte == '<'));
  return special == 0;
}

/// As Json::dump, which is slow on packed arrays, and with no "<" that could close the script.
void append_json(std::string& out, const Json& value) {
  if (value.is_string() && needs_no_escape(value.get_ref<const std::string&>())) {
    out.append("\"").append(value.get_ref<const std::string&>()) += '"';
  } else if (value.is_structured() && !value.empty() && (value.is_object() || !value.front().is_number())) {
    char separator = value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      out += std::exchange(separator, ',');
      if (value.is_object()) {
        append_json(out, item.key());
        out += ':';
      }
      append_json(out, *item);
    }
    out += value.is_object() ? '}' : ']';
  } else {
    const std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
    std::string_view separator;
    for (const std::string_view piece : split(text, '<'))
      out.append(std::exchange(separator, "\\u003c")).append(piece);
  }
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
    if (sentence.contains(words)) attention_.push_back(sentence);
  retract(words);
}

void Page::retract(std::string_view words) {
  std::erase_if(findings_, [&](const std::string& sentence) { return sentence.contains(words); });
}

void Page::method(std::string_view sentences) {
  if (!sentences.empty()) methods_.append(methods_.empty() ? "" : " ").append(sentences);
}

void Page::heading(std::string_view text) { body_ += "<h3>" + escaped(text) + "</h3>\n"; }

void Page::paragraph(std::string_view text) { body_ += "<p>" + escaped(text) + "</p>\n"; }

void Page::table(const Table& table) { body_ += html_of(table); }

std::string Page::file_name(std::string_view name) const {
  const std::string stem = "figures/" + safe_stem(prefix_ + std::string(name));
  std::string file = stem + ".svg";
  for (Index copy = 2; files_.contains(file); ++copy) file = fmt::format("{}-{}.svg", stem, copy);
  return file;
}

void Page::append_saved(std::string& html, const Figure& figure) {
  const std::string file = file_name(figure.name);
  html += fmt::format(R"(<div class="drawing" data-file="{}">)", file);
  html.append(files_[file] = figure.drawing.document()) += "</div>";
}

std::string Page::save(const Figure& figure) {
  std::string html;
  append_saved(html, figure);
  return html;
}

void Page::end_figure(std::string_view caption) {
  body_ += "<figcaption>" + escaped(caption) + "</figcaption></figure>\n";
}

void Page::figure(const Figure& figure, std::string_view caption) {
  append_saved(body_ += "<figure>", figure);
  end_figure(caption);
}

void Page::figures(std::string_view menu_label, std::span<const Figure> figures, std::string_view caption) {
  if (figures.size() == 1) figure(figures[0], caption);
  if (figures.size() <= 1) return;
  constexpr std::size_t most_bytes = 8'000'000;
  body_ += R"(<figure class="choices"><div class="controls"><label>)" + escaped(menu_label) + " <select>";
  const std::size_t menu = body_.size();
  body_ += "</select></label></div>";
  std::string options;
  for (; !figures.empty() && body_.size() - menu < most_bytes; figures = figures.subspan(1)) {
    append_saved(body_ += options.empty() ? "<div class=\"choice\">" : "<div class=\"choice\" hidden>",
                 figures[0]);
    body_ += "</div>";
    options += "<option>" + escaped(figures[0].choice) + "</option>";
  }
  body_.insert(menu, options);
  for (const Figure& left_out : figures) save(left_out);
  end_figure(figures.empty() ? std::string(caption)
                             : fmt::format("{} The folder figures/ has {} more.", caption, figures.size()));
}

void Page::widget(const std::string& kind, const Json& data, std::string_view html,
                  std::string_view caption) {
  widgets_.insert(kind);
  body_ += fmt::format(R"(<figure><div data-widget="{}">)", kind);
  append_json(body_.append(html).append(R"(</div><script type="application/json">)"), data);
  body_ += "</script>";
  end_figure(caption);
}

}  // namespace semcortex::report
