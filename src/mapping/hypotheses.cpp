#include "mapping/hypotheses.hpp"

#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/io/wordnet.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/semantic/identification.hpp"

namespace semcortex::mapping {
namespace {

using semantic::looks_like_synset;

features::Hierarchy wordnet_for(const SpaceSettings& settings, const Group& group, job::Job& job) {
  const io::Path folder = io::wordnet_folder(settings.wordnet);
  for (const io::Path& file : io::wordnet_files(folder)) job.input(file);
  features::Hierarchy wordnet = io::read_wordnet(folder);
  in_context(settings.encodings[0].string(), [&] {
    for (const std::string& name : group.feature_names())
      if (looks_like_synset(name)) wordnet.add_alias(name, wordnet.at(name));
  });
  return wordnet;
}

semantic::Rule rule_in(const io::Table& table, Index row, const features::Hierarchy& hierarchy) {
  const std::string category = table.text(row, "category");
  const double value = table.number(row, "value");
  if (!std::isfinite(value)) throw InputError("{}: the value must be a finite number", table.place(row));
  if (!looks_like_synset(category) && !hierarchy.find(category))
    throw InputError("{}: '{}' is neither a feature of the encodings nor a synset such as wolf.n.01",
                     table.place(row), category);
  return {in_context(table.place(row), [&] { return hierarchy.at(category); }), value};
}

/// A dimension replaces an earlier table's of the same name.
void add_dimensions(const io::Path& path, Hypotheses& hypotheses, job::Job& job) {
  const io::Table table(path, {"dimension", "category", "value"});
  if (table.rows() == 0) throw InputError("{}: has no rules", path.string());
  job.input(path);
  std::vector<std::string> names;
  std::map<Index, std::vector<semantic::Rule>> rules;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string& name = names.emplace_back(table.text(row, "dimension"));
    const Index place = std::ranges::find(hypotheses.names, name) - hypotheses.names.begin();
    if (place == std::ssize(hypotheses.names)) hypotheses.names.push_back(name);
    rules[place].push_back(rule_in(table, row, hypotheses.categories.hierarchy()));
  }
  in_context(path.string(), [&] { inputs::check_spelt_alike(names, "dimensions"); });
  hypotheses.values.conservativeResize(std::ssize(hypotheses.names), Eigen::NoChange);
  for (const auto& [place, own] : rules) hypotheses.values.row(place) = hypotheses.categories.dimension(own);
}

}  // namespace

Hypotheses read_hypotheses(const SpaceSettings& settings, const Group& group, job::Job& job) {
  const bool has_synsets = std::ranges::any_of(group.feature_names(), looks_like_synset);
  Hypotheses hypotheses{
      {has_synsets ? wordnet_for(settings, group, job) : features::Hierarchy(), group.feature_names(),
       semantic::modelled_features(group.members[0].experiment.spaces).train},
      {},
      Matrix(0, group.features())};
  if (has_synsets) add_dimensions(job::shipped_file("huth2012/hypotheses.tsv"), hypotheses, job);
  if (settings.hypotheses) add_dimensions(*settings.hypotheses, hypotheses, job);
  if (!has_synsets)
    job.warn(
        "No feature is named like a synset, so the WordNet steps are skipped. encode takes --feature-names.");
  for (Index row = 0; row < hypotheses.values.rows(); ++row)
    if (hypotheses.values.row(row).minCoeff() == hypotheses.values.row(row).maxCoeff())
      job.warn(fmt::format("The dimension {} is the same for every feature, so it has no result.",
                           hypotheses.names[row]));
  return hypotheses;
}

}  // namespace semcortex::mapping
