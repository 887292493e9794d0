#pragma once

#include "semcortex/inputs/models.hpp"
#include "semcortex/rsa/hypotheses.hpp"

// What users expect of regions and models: hypotheses for `rsa`, and pairs for `decode`.
namespace semcortex::inputs {

/// The place of `name` among `names`, which are each a `kind`. The error lists them.
Index place_of(const std::string& name, const std::vector<std::string>& names, const std::string& kind);

/// From a table with the columns `region` and `prediction`: "a > b", "a < b" or "a = b". A row that names an
/// unknown region or model is an error, or with `skip_unknown` is left out.
std::vector<rsa::Hypothesis> read_hypotheses(const io::Path& table, const std::vector<std::string>& regions,
                                             const std::vector<std::string>& models, bool skip_unknown);

/// REGION:MODEL[:WEIGHT].
struct RegionModelPair {
  std::string region;
  std::string model;
  double weight = 1.0;

  static RegionModelPair parse(std::string_view text);
  [[nodiscard]] std::string describe() const { return fmt::format("{}:{}:{}", region, model, weight); }
};

/// From a table with the columns `region`, `model` and optionally `weight`.
std::vector<RegionModelPair> read_region_model_pairs(const io::Path& table);

}  // namespace semcortex::inputs

template <>
struct semcortex::cli::Value<semcortex::inputs::RegionModelPair> {
  static std::string placeholder() { return "REGION:MODEL[:WEIGHT]"; }
  static inputs::RegionModelPair parse(std::string_view word, const io::Path& /*folder*/) {
    return inputs::RegionModelPair::parse(word);
  }
  static void resolve(const inputs::RegionModelPair& pair, Resolved& resolved) {
    resolved.words.push_back(pair.describe());
  }
};
