#include "job/fingerprint.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "semcortex/core/digest.hpp"
#include "semcortex/core/packing.hpp"

namespace semcortex::job {
namespace {

constexpr Index digest_piece_bytes = Index{32} << 20;

/// File names need not be UTF-8.
std::string dumped(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string shown(const std::vector<std::string>& words) {
  return words.empty() ? "not set" : some_of(words);
}

bool has_grown(const std::vector<std::string>& before, const std::vector<std::string>& now) {
  return before.size() == 1 && now.size() == 1 && to_number(before[0]) < to_number(now[0]);
}

std::string digest_piece(const io::Path& path, Index piece) {
  const io::ReadOnlyFile file(path);
  std::vector<std::byte> buffer(std::min<Index>(file.size(), 1 << 17));
  std::uint64_t sum = 0;
  for (Index at = piece * digest_piece_bytes; at < std::min(file.size(), (piece + 1) * digest_piece_bytes);
       at += std::ssize(buffer)) {
    sum = digest(std::span(buffer).first(file.read_at(at, buffer)), sum);
  }
  return digest_text(sum);
}

}  // namespace

std::string digest_text(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

std::string Fingerprint::settings_json() const { return dumped(settings); }
std::string Fingerprint::inputs_json() const { return dumped(inputs); }
std::string Fingerprint::json() const {
  return dumped({{"command", command}, {"settings", settings}, {"inputs", inputs}});
}

std::optional<Fingerprint> Fingerprint::from_json(const std::string& text) {
  try {
    const auto value = nlohmann::json::parse(text);
    Fingerprint fingerprint;
    value.at("command").get_to(fingerprint.command);
    value.at("settings").get_to(fingerprint.settings);
    value.at("inputs").get_to(fingerprint.inputs);
    return fingerprint;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::vector<std::string> Fingerprint::changes_since(const Fingerprint& earlier,
                                                    const std::set<std::string>& may_grow) const {
  if (command != earlier.command) return {fmt::format("it is from semcortex {}", earlier.command)};
  const Fingerprint now = from_json(json()).value_or(*this);  // With names as they are once stored.
  std::vector<std::string> changes;
  for (const auto& [name, words] : now.settings) {
    if (!earlier.settings.contains(name) && left_at_default.contains(name)) continue;
    const auto before =
        earlier.settings.contains(name) ? earlier.settings.at(name) : std::vector<std::string>();
    if (before == words || (may_grow.contains(name) && has_grown(before, words))) continue;
    changes.push_back(fmt::format("--{} was {}, and is now {}", name, shown(before), shown(words)));
  }
  for (const auto& [file, sum] : now.inputs) {
    if (earlier.inputs.contains(file) && earlier.inputs.at(file) != sum)
      changes.push_back(file + " has changed");
  }
  if (!changes.empty()) return changes;
  for (const auto& [file, sum] : now.inputs) {
    if (!earlier.inputs.contains(file)) changes.push_back(file + " is new");
  }
  for (const auto& [file, sum] : earlier.inputs) {
    if (!now.inputs.contains(file)) changes.push_back(file + " is no longer an input");
  }
  return changes;
}

std::map<std::string, std::string> digest_files(const parallel::World& world,
                                                const std::set<io::Path>& files) {
  const std::vector<io::Path> paths(files.begin(), files.end());
  // An option may name a folder or a pattern, whose files the command lists itself.
  const auto piece_counts = world.survey(std::ssize(paths), [&](Index i) {
    if (!std::filesystem::is_regular_file(paths[i])) return std::string("0");
    return std::to_string(1 + std::filesystem::file_size(paths[i]) / digest_piece_bytes);
  });
  std::vector<std::pair<const io::Path*, Index>> pieces;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    for (Index piece = 0; piece < std::stol(piece_counts[i]); ++piece) pieces.emplace_back(&paths[i], piece);
  }
  const auto sums = world.survey(std::ssize(pieces),
                                 [&](Index i) { return digest_piece(*pieces[i].first, pieces[i].second); });
  std::map<std::string, std::string> digests;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    std::string& sum = digests[pieces[i].first->string()];
    sum = digest_text(digest(sum + sums[i]));
  }
  return digests;
}

}  // namespace semcortex::job
