// What `semcortex decode` reads: a result of `semcortex rsa`, or matrices.
#include "decode_inputs.hpp"

#include <algorithm>

#include "semcortex/inputs/derived_models.hpp"
#include "semcortex/inputs/predictions.hpp"
#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/pairs.hpp"

template <>
struct semcortex::cli::Choices<semcortex::decode_command::Level> {
  static constexpr std::array names{"item", "class"};
};

namespace semcortex::decode_command {
namespace {

void add_given_models(const InputSettings& settings, const inputs::Conditions& items,
                      const inputs::Classes& classes, Rdms& rdms) {
  for (const inputs::Model& model : inputs::read_models(settings.models, items)) {
    rdms.model_names.push_back(model.name);
    rdms.models.push_back(settings.level == Level::item
                              ? model.rdm
                              : inputs::class_level_rdm(model, classes, settings.models.distance));
  }
}

Rdms from_matrices(const InputSettings& settings, const job::Job& job) {
  for (const char* option : {"stable-voxels", "subject"})
    if (job.given(option))
      throw InputError("--{} chooses among the results of --rsa, which was not given", option);
  if (settings.level == Level::of_classes && !settings.classes)
    throw InputError("--level class needs --rsa or --classes");
  const inputs::BrainRdms given = inputs::read_brain_rdms(settings.brains, settings.models);
  const inputs::Classes classes =
      settings.classes ? inputs::read_classes(*settings.classes, given.conditions.labels) : inputs::Classes();
  Rdms rdms;
  rdms.labels = settings.level == Level::item ? given.conditions.labels : classes.names;
  if (rdms.labels.size() < 3)
    throw InputError("--classes: there are {} classes, and decoding needs 3", rdms.labels.size());
  Matrix rows(given.rdms.rows(), rsa::pair_count(std::ssize(rdms.labels)));
  if (settings.level == Level::item) {
    rows = given.rdms;
    rdms.class_of = classes.of_condition;
  } else {
    for (Index row = 0; row < rows.rows(); ++row)
      rows.row(row) = rsa::class_rdm(row_of(given.rdms, row), classes.of_condition);
  }
  rdms.subjects = settings.across_subjects ? given.names : std::vector<std::string>{"group"};
  rdms.regions = settings.across_subjects ? std::vector<std::string>{"all"} : given.names;
  const Index height = std::ssize(rdms.subjects);
  for (Index first = 0; first < rows.rows(); first += height)
    rdms.brains.emplace_back(rows.middleRows(first, height));
  add_given_models(settings, given.conditions, classes, rdms);
  return rdms;
}

void read_stored_brains(const InputSettings& settings, const io::Hdf5File& file, const std::string& level,
                        bool count_given, Rdms& rdms) {
  const std::vector<std::string> counts = file.read_strings("voxels");
  const bool chosen = settings.stable_voxels &&
                      (count_given || std::ranges::contains(counts, std::to_string(*settings.stable_voxels)));
  rdms.voxels = chosen ? std::to_string(*settings.stable_voxels) : counts.back();
  const Index count =
      in_context("--stable-voxels", [&] { return inputs::place_of(rdms.voxels, counts, "voxel count"); });
  rdms.subjects = file.read_strings("subjects");
  rdms.regions = file.read_strings("regions");
  Index first_subject = 0;
  if (settings.subject) {
    first_subject = in_context("--subject",
                               [&] { return inputs::place_of(*settings.subject, rdms.subjects, "subject"); });
    rdms.subjects = {*settings.subject};
  }
  for (Index region = 0; region < std::ssize(rdms.regions); ++region) {
    Matrix& rows =
        rdms.brains.emplace_back(std::ssize(rdms.subjects), rsa::pair_count(std::ssize(rdms.labels)));
    file.read(level + "/rdms", {{first_subject, region, count, 0}, {rows.rows(), 1, 1, rows.cols()}},
              values_of(rows));
  }
}

/// Given models are read as `rsa` read its own, so the conditions cannot be chosen afresh.
inputs::Conditions stored_items(const InputSettings& settings, const job::StoredResult& stored) {
  inputs::Conditions items{stored.hdf5.read_strings("item/conditions"),
                           !stored.settings.value("conditions", job::Json::array()).empty(),
                           stored.hdf5.path().string()};
  if (!settings.models.conditions) return items;
  inputs::Conditions listed = inputs::choose_conditions(settings.models, items.labels, items.origin);
  if (listed.labels != items.labels)
    throw InputError(
        "{}: differs from the conditions of {}, or from their order\nGive the same --conditions to rsa.",
        listed.origin, items.origin);
  return listed;
}

Rdms from_rsa_result(const InputSettings& settings, const io::Path& folder, job::Job& job) {
  const job::StoredResult stored(folder, "rsa");
  const io::Hdf5File& file = stored.hdf5;
  job.input(file.path());
  const std::string level = cli::name_of(settings.level);
  if (!file.has(level)) throw InputError("{}: has no class level\nRun rsa with --classes.", folder.string());
  const inputs::Conditions items = stored_items(settings, stored);
  inputs::Classes classes;
  if (file.has("item/class")) classes.of_condition = file.read<Index>("item/class");
  if (settings.classes && settings.level == Level::of_classes)
    throw InputError("--classes cannot change the class level of {}", folder.string());
  if (settings.classes) classes = inputs::read_classes(*settings.classes, items.labels);
  Rdms rdms;
  rdms.labels = file.read_strings(level + "/conditions");
  if (settings.level == Level::item) rdms.class_of = classes.of_condition;
  read_stored_brains(settings, file, level, job.given("stable-voxels"), rdms);
  add_given_models(settings, items, classes, rdms);
  if (!rdms.models.empty() || settings.across_subjects) return rdms;
  rdms.model_names = file.read_strings("models");
  const Matrix models = file.read_matrix(level + "/model_rdms");
  for (const auto& model : models.rowwise()) rdms.models.emplace_back(model);
  return rdms;
}

}  // namespace

void InputSettings::define(cli::Options& options) {
  options.analysis("rsa", rsa, "A result of `semcortex rsa`. Its models are used unless others are given.")
      .shown_as("DIR");
  options.analysis("level", level, "Decode the items or their classes.");
  options.analysis("stable-voxels", stable_voxels,
                   "Which of the voxel counts of --rsa to decode; by default the largest.");
  options.analysis("subject", subject, "Decode this subject of --rsa, rather than the group's mean.");
  brains.define(options, "a region (with --across-subjects, a subject)");
  models.define(options);
  options.analysis("classes", classes,
                   "A table (condition, class), for class-level accuracy. By default that of --rsa.");
  options.analysis("across-subjects", across_subjects,
                   "Decode each subject against the mean of the others, with no model.");
}

Rdms read_inputs(const InputSettings& settings, job::Job& job) {
  if (settings.rsa.has_value() == settings.brains.any())
    throw InputError("give the brains in one way: --rsa, or --brain-rdm and --brain-similarity");
  return settings.rsa ? from_rsa_result(settings, *settings.rsa, job) : from_matrices(settings, job);
}

}  // namespace semcortex::decode_command
