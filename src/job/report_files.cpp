#include "job/report_files.hpp"

#include "semcortex/job/illustrator.hpp"

namespace semcortex::job {
namespace {

/// A page ends with the list of its figures, which tells them, and the page, from a user's own files.
constexpr std::string_view figure_list_start = "\n<!-- semcortex figures:";
constexpr std::string_view figure_list_end = " -->\n";

io::Path page_in(const io::Path& folder) { return folder / "report.html"; }
io::Path draft_page_in(const io::Path& folder) { return folder / "report.html.draft"; }

/// Nothing if there is no such page, or if it is not ours.
std::optional<std::vector<io::Path>> figures_of(const io::Path& page) {
  if (!std::filesystem::is_regular_file(page)) return std::nullopt;
  const io::MappedFile file(page);
  const std::string_view text(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  std::vector<io::Path> figures;
  if (text.empty()) return figures;  // What a power cut leaves.
  const std::size_t start = text.rfind(figure_list_start);
  if (start == std::string_view::npos) return std::nullopt;
  for (const io::Path name : split(text.substr(start), ' '))
    if (name.parent_path() == "figures") figures.push_back(page.parent_path() / name);
  return figures;
}

bool has_whole_report(const io::Path& folder) {
  const auto figures = figures_of(page_in(folder));
  return figures && std::filesystem::file_size(page_in(folder)) > 0 &&
         std::ranges::all_of(*figures,
                             [](const io::Path& figure) { return std::filesystem::exists(figure); });
}

void remove_report(const io::Path& folder) {
  for (const io::Path& page : {page_in(folder), draft_page_in(folder)}) {
    const auto figures = figures_of(page);
    if (!figures) continue;
    for (const io::Path& figure : *figures) std::filesystem::remove(figure);
    std::filesystem::remove(page);
  }
}

void refuse_to_replace(const io::Path& file) {
  if (std::filesystem::exists(file))
    throw InputError("{}: is not from semcortex, and the report would replace it\nMove it, or use --force.",
                     file.string());
}

void print_warning(std::string_view message) {
  std::fputs(fmt::format("warning: {}\n", message).c_str(), stderr);
}

}  // namespace

std::function<Report(std::span<const io::Path>)>& illustrator() {
  static std::function<Report(std::span<const io::Path>)> draw;
  return draw;
}

void install_report(Report report, const io::Path& folder, bool force) {
  remove_report(folder);
  if (!force) refuse_to_replace(page_in(folder));
  report.html += figure_list_start;
  for (const auto& [name, bytes] : report.figures) {
    if (!force) refuse_to_replace(folder / name);
    report.html += " " + name;
  }
  std::filesystem::create_directories(report.figures.empty() ? folder : folder / "figures");
  // The draft goes first, so that it lists whatever figures a killed job leaves.
  io::write_file(draft_page_in(folder), report.html += figure_list_end);
  for (const auto& [name, bytes] : report.figures) io::write_file(folder / name, bytes);
  std::filesystem::rename(draft_page_in(folder), page_in(folder));
  for (const std::string& fault : report.faults) print_warning(fault);
}

void withdraw_report(const Job::State& state) {
  try {
    remove_report(state.out);
  } catch (const std::exception& fault) {
    print_warning(fmt::format("the earlier result's report could not be removed: {}", fault.what()));
  }
}

void add_missing_report(const Job::State& state) {
  if (!illustrator() || state.common.no_report) return;
  std::fflush(stdout);
  try {
    if (!has_whole_report(state.out))
      install_report(illustrator()(std::span(&state.out, 1)), state.out, state.common.force);
  } catch (const std::exception& fault) {
    print_warning(fmt::format("the result is complete, but has no report: {}", fault.what()));
  }
}

}  // namespace semcortex::job
