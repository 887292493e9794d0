#include "semcortex/report/report.hpp"

#include <fmt/ranges.h>

#include "report/assets.hpp"
#include "report/sections.hpp"

namespace semcortex::report {
namespace {

using drawing::escaped;

/// Nothing may be fetched, whatever a label says.
constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
)";

/// One result's share of the page.
struct ReportPart {
  std::string name;
  std::string command;
  Page page;
  std::string provenance;
};

/// The folder's name, with as many folders above it as tell it from the others.
std::string distinct_name(const io::Path& folder, std::span<const io::Path> folders) {
  io::Path name = folder.filename();
  const auto ends_alike = [&](const io::Path& other) {
    return other != folder && other.string().ends_with("/" + name.string());
  };
  for (io::Path above = folder.parent_path();
       above.has_filename() && std::ranges::any_of(folders, ends_alike); above = above.parent_path())
    name = above.filename() / name;
  return name.string();
}

std::string provenance_of(const Source& source) {
  Table settings{"", {"option", "value"}};
  for (const auto& [label, count] : source.summary.at("sizes").items())
    settings.rows.push_back({label, count.dump()});
  const std::string sizes = html_of({"", {"size", "count"}, std::exchange(settings.rows, {})});
  for (const auto& [option, words] : source.settings.items())
    if (source.is_set(option))
      settings.rows.push_back({"--" + option, fmt::format("{}", fmt::join(source.words(option), " "))});
  std::string printed;
  for (const Json& finding : source.summary.at("findings"))
    printed += escaped(finding.get<std::string>()) + "\n";
  return fmt::format(
      "<details><summary>Sizes, settings and the printed summary</summary>{}{}<pre>{}</pre></details>\n"
      "<p>This command makes the result again:</p><pre class=\"command\">{} --out DIR</pre>\n",
      sizes, html_of(settings), printed,
      escaped(source.hdf5.text_attribute("/", "command_line").value_or("")));
}

void describe_result(const Source& source, Page& page, std::vector<std::string>& faults) {
  for (const Json& finding : source.summary.at("findings")) page.finding(finding.get<std::string>());
  for (const Json& warning : source.summary.at("warnings")) page.attention(warning.get<std::string>());
  Sections sections = similarity_sections();
  sections.merge(encoding_sections());
  try {
    if (sections.contains(source.command)) sections.at(source.command)(source, page);
  } catch (const std::exception& fault) {
    faults.push_back(fmt::format("part of the report could not be drawn: {}", fault.what()));
    page.attention(faults.back());
  }
  page.method(fmt::format("The software was semcortex {}, with the random seed {}.",
                          source.summary.value("program_version", ""), source.word("seed")));
}

class Document {
 public:
  explicit Document(std::span<const ReportPart> parts) : parts_(parts) {}

  std::string html() && {
    add_head();
    add_list("findings", "Findings", &Page::findings, "This command makes files and draws no conclusion.");
    add_list("attention", "Needs attention", &Page::attention, "Nothing.");
    add_figures();
    add_methods();
    html_ += "</main><script>\n";
    add_assets(".js");
    html_ += "</script></body></html>";
    return std::move(html_);
  }

 private:
  [[nodiscard]] bool joined() const { return parts_.size() > 1; }

  static std::string title_of(const ReportPart& part) {
    return escaped(part.name == part.command ? part.name : fmt::format("{} ({})", part.name, part.command));
  }

  void add_assets(const std::string& ending) {
    std::set<std::string> widgets;
    for (const ReportPart& part : parts_)
      widgets.insert(part.page.widgets().begin(), part.page.widgets().end());
    html_ += asset("report" + ending);
    for (const std::string& widget : widgets) html_ += asset(widget + ending);
  }

  void add_head() {
    const std::string title = joined() ? fmt::format("semcortex: {} results", parts_.size())
                                       : "semcortex " + escaped(parts_[0].command);
    std::size_t bytes = 100'000;
    for (const ReportPart& part : parts_) bytes += part.page.body().size() + part.provenance.size();
    html_.reserve(bytes);
    html_ += fmt::format("{}<title>{}</title><style>\n", page_head, title);
    add_assets(".css");
    html_ += fmt::format(
        "</style></head><body><main><h1>{}</h1><nav><a href=\"#findings\">Findings</a> <a "
        "href=\"#attention\">Needs attention</a> ",
        title);
    for (std::size_t i = 0; i < parts_.size(); ++i)
      if (!parts_[i].page.body().empty())
        html_ +=
            fmt::format("<a href=\"#result-{}\">{}</a> ", i + 1, joined() ? title_of(parts_[i]) : "Figures");
    html_ += "<a href=\"#methods\">Methods</a></nav>\n";
  }

  void add_list(std::string_view id, std::string_view title,
                const std::vector<std::string>& (Page::*sentences)() const, std::string_view none) {
    std::string lists;
    for (const ReportPart& part : parts_) {
      if ((part.page.*sentences)().empty()) continue;
      lists += joined() ? "<h3>" + title_of(part) + "</h3><ul>" : "<ul>";
      for (const std::string& sentence : (part.page.*sentences)())
        lists += "<li>" + escaped(sentence) + "</li>\n";
      lists += "</ul>";
    }
    html_ += fmt::format("<section id=\"{}\"><h2>{}</h2>{}</section>\n", id, title,
                         lists.empty() ? fmt::format("<p>{}</p>", none) : lists);
  }

  void add_figures() {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i].page.body().empty()) continue;
      html_ += fmt::format("<section id=\"result-{}\"><h2>{}</h2>\n", i + 1,
                           joined() ? title_of(parts_[i]) : "Figures");
      html_.append(parts_[i].page.body()).append("</section>\n");
    }
  }

  void add_methods() {
    html_ += "<section id=\"methods\"><h2>Methods</h2>\n";
    for (const ReportPart& part : parts_) {
      if (joined()) html_ += "<h3>" + title_of(part) + "</h3>";
      html_ += "<p class=\"methods\">" + escaped(part.page.methods()) + "</p>\n" + part.provenance;
    }
    html_ += "</section>";
  }

  std::span<const ReportPart> parts_;
  std::string html_;
};

}  // namespace

job::Report draw_report(std::span<const io::Path> folders, const std::optional<drawing::Underlay>& anatomy) {
  job::Report report;
  std::vector<ReportPart> parts;
  for (const io::Path& folder : folders) {
    Source source(folder);
    source.results_on_page = std::ssize(folders);
    const std::string name = distinct_name(folder, folders);
    Page page(folders.size() > 1 ? fmt::format("{}-{}-", parts.size() + 1, name) : "",
              anatomy ? &*anatomy : nullptr);
    describe_result(source, page, report.faults);
    report.figures.merge(page.files());
    parts.push_back({name, source.command, std::move(page), provenance_of(source)});
  }
  report.html = Document(parts).html();
  return report;
}

}  // namespace semcortex::report
