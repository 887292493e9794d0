#pragma once

#include "semcortex/inputs/rdm_settings.hpp"
#include "semcortex/job/result.hpp"
#include "semcortex/rsa/map_inference.hpp"

namespace semcortex::searchlight {

enum class Correction { fdr, max, cluster, tfce };
enum class Connectivity { face, edge, corner };
enum class Level { item, of_class };

/// One of `count` equal shares of the shuffles.
struct Shard {
  Index index = 0;
  Index count = 1;

  [[nodiscard]] std::string text() const { return fmt::format("{}/{}", index, count); }
};

/// What turns a null into p-values and findings. A result's summary holds it, so that shards can be concluded
/// without their inputs.
struct Criteria {
  rsa::Inference inference = rsa::Inference::labels;
  std::vector<Correction> corrections{Correction::max};
  double cluster_p = 0.001;
  Connectivity connectivity = Connectivity::face;
  rsa::PValues p_values = rsa::PValues::counted;
  double fdr = 0.05;
  double alpha = 0.05;

  [[nodiscard]] bool uses(Correction correction) const {
    return std::ranges::contains(corrections, correction);
  }
  [[nodiscard]] bool needs_whole_maps() const { return uses(Correction::cluster) || uses(Correction::tfce); }

  /// `method` with what these criteria decide.
  [[nodiscard]] rsa::MapMethod applied_to(rsa::MapMethod method, bool on_surface) const;

  void store(job::Json& summary) const;
  static Criteria stored_in(const job::Json& summary);
};

struct Settings {
  io::Path study;
  std::optional<io::Path> mask;
  std::optional<io::Path> surface;
  std::vector<std::string> hemispheres{"L", "R"};
  inputs::ModelSettings models;
  inputs::RdmSettings rdms;
  double radius_mm = 9;
  bool zscore_volumes = false;
  std::optional<io::Path> classes;
  Level level = Level::item;
  bool between_runs = false;

  bool partial = false;
  bool differences = false;
  bool two_sided = false;
  Index shuffles = 10'000;
  bool independent_shuffles = false;
  bool within_classes = false;
  bool within_runs = false;
  std::optional<Shard> shard;
  Index skipped_shuffles = 0;
  Criteria criteria;

  std::optional<io::Path> atlas;
  std::optional<io::Path> atlas_labels;
  std::vector<cli::Named<io::Path>> expected;
  bool noise_ceiling = false;
  bool save_rdms = false;

  void define(cli::Options& options);

  /// Refuses options that cannot go together.
  void check() const;
};

}  // namespace semcortex::searchlight

namespace semcortex::cli {

template <>
struct Choices<rsa::Inference> {
  static constexpr std::array names{"labels", "subjects"};
};

template <>
struct Choices<rsa::PValues> {
  static constexpr std::array names{"counted", "normal"};
};

template <>
struct Choices<rsa::SphereTests::Maximum> {
  static constexpr std::array names{"rho", "z", "t"};
};

template <>
struct Choices<rsa::MapQuestion::Kind> {
  static constexpr std::array names{"model", "partial", "difference"};
};

template <>
struct Choices<searchlight::Correction> {
  static constexpr std::array names{"fdr", "max", "cluster", "tfce"};
};

template <>
struct Choices<searchlight::Connectivity> {
  static constexpr std::array names{"face", "edge", "corner"};
};

template <>
struct Choices<searchlight::Level> {
  static constexpr std::array names{"item", "class"};
};

template <>
struct Value<searchlight::Shard> {
  static std::string placeholder() { return "I/N"; }
  static searchlight::Shard parse(std::string_view word, const io::Path& folder);
  static void resolve(searchlight::Shard shard, Resolved& resolved) {
    resolved.words.push_back(shard.text());
  }
};

}  // namespace semcortex::cli
