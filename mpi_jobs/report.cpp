#include "semcortex/report/report.hpp"

#include "semcortex/job/command.hpp"
#include "semcortex/report/anatomy.hpp"
#include "semcortex/report/source.hpp"

namespace semcortex::report_command {
namespace {

/// Unlike the analyses it makes no result of its own, so --out may be a result's folder, or hold several.
class DrawReport final : public job::Command {
 public:
  void define(cli::Options& options) override {
    options_ = &options;
    options.analysis("results", folders_, "The --out folders of finished commands, in the page's order.")
        .required()
        .positional()
        .shown_as("DIR ...");
    options.analysis("anatomy", anatomy_,
                     "A NIfTI image in the space of the maps, to draw their slices over.");
  }

  void run(job::Job& job) override {
    job.survey(1, [&](Index) {
      const std::vector<io::Path> folders = results();
      const auto anatomy = anatomy_ ? std::optional(report::read_anatomy(*anatomy_)) : std::nullopt;
      if (common("check") == "true") {
        for (const io::Path& folder : folders)
          fmt::print("{}: {}\n", folder.string(), report::Source(folder).command);
      } else {
        const io::Path out = common("out");
        job::install_report(report::draw_report(folders, anatomy), out, common("force") == "true");
        fmt::print("The report is {}\n", (out / "report.html").string());
      }
      return std::string();
    });
  }

 private:
  [[nodiscard]] std::string common(std::string_view option) const {
    return std::ranges::find(options_->all(), option, &cli::Option::name)->resolve().words.at(0);
  }

  /// A shell pattern such as study/* also matches the files of an earlier report, which are passed over.
  [[nodiscard]] std::vector<io::Path> results() const {
    std::vector<io::Path> folders;
    std::ranges::copy_if(folders_, std::back_inserter(folders), [](const io::Path& folder) {
      return exists(folder / "result.h5") ||
             (folder.filename() != "report.html" && folder.filename() != "figures");
    });
    return folders.empty() ? folders_ : folders;
  }

  const cli::Options* options_ = nullptr;
  std::vector<io::Path> folders_;
  std::optional<io::Path> anatomy_;
};

const job::Registration<DrawReport> registration("report",
                                                 "Draw one page with the figures of several results.");

[[maybe_unused]] const auto& every_result_gets_a_report =
    job::illustrator() = [](std::span<const io::Path> folders) { return report::draw_report(folders); };

}  // namespace
}  // namespace semcortex::report_command
