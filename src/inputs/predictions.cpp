#include "semcortex/inputs/predictions.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/table.hpp"

namespace semcortex::inputs {
namespace {

struct WrittenPrediction {
  std::string first;
  std::string second;
  bool equal;
};

WrittenPrediction parse_prediction(std::string_view text) {
  const std::size_t sign = text.find_first_of("<>=");
  if (sign == std::string_view::npos || sign != text.find_last_of("<>="))
    throw InputError("'{}' is not a prediction\nWrite it as MODEL > MODEL or MODEL = MODEL.", text);
  WrittenPrediction prediction{std::string(trimmed(text.substr(0, sign))),
                               std::string(trimmed(text.substr(sign + 1))), text[sign] == '='};
  if (text[sign] == '<') std::swap(prediction.first, prediction.second);
  if (prediction.first == prediction.second) throw InputError("'{}' compares a model with itself", text);
  return prediction;
}

double checked_weight(double weight) {
  if (weight > 0 && std::isfinite(weight)) return weight;
  throw InputError("a weight must be a number above 0");
}

}  // namespace

Index place_of(const std::string& name, const std::vector<std::string>& names, const std::string& kind) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError("there is no {} named {}\nthere is: {}", kind, name, some_of(names, 24));
  return found - names.begin();
}

std::vector<rsa::Hypothesis> read_hypotheses(const io::Path& table, const std::vector<std::string>& regions,
                                             const std::vector<std::string>& models, bool skip_unknown) {
  const io::Table rows(table, {"region", "prediction"});
  if (rows.rows() == 0) throw InputError("{}: lists no hypotheses", table.string());
  std::vector<rsa::Hypothesis> hypotheses;
  for (Index row = 0; row < rows.rows(); ++row) {
    const std::string region = rows.text(row, "region");
    const std::string text = rows.text(row, "prediction");
    in_context(rows.place(row), [&] {
      const auto [first, second, equal] = parse_prediction(text);
      if (skip_unknown && !(std::ranges::contains(regions, region) && std::ranges::contains(models, first) &&
                            std::ranges::contains(models, second)))
        return;
      hypotheses.push_back({place_of(region, regions, "region"), place_of(first, models, "model"),
                            place_of(second, models, "model"), equal});
    });
  }
  return hypotheses;
}

RegionModelPair RegionModelPair::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() < 2 || parts.size() > 3)
    throw InputError("'{}' is not REGION:MODEL or REGION:MODEL:WEIGHT", text);
  return {std::string(trimmed(parts[0])), std::string(trimmed(parts[1])),
          parts.size() == 2 ? 1.0 : checked_weight(to_number(trimmed(parts[2])).value_or(0))};
}

std::vector<RegionModelPair> read_region_model_pairs(const io::Path& table) {
  const io::Table rows(table, {"region", "model"});
  std::vector<RegionModelPair> pairs;
  for (Index row = 0; row < rows.rows(); ++row) {
    const double weight = rows.has("weight") ? rows.number(row, "weight") : 1.0;
    pairs.push_back({rows.text(row, "region"), rows.text(row, "model"),
                     in_context(rows.place(row), [&] { return checked_weight(weight); })});
  }
  if (pairs.empty()) throw InputError("{}: lists no pairs", table.string());
  return pairs;
}

}  // namespace semcortex::inputs
