// What a search measured, before any p-value.
#include "searchlight/stored_maps.hpp"
#include "semcortex/rsa/map_findings.hpp"
#include "semcortex/searchlight/search.hpp"

namespace semcortex::searchlight {
namespace {

template <class T>
std::vector<T> of_usable(const std::vector<T>& values, const brain::Members& usable) {
  std::vector<T> kept;
  for (const std::int32_t voxel : usable) kept.push_back(values[voxel]);
  return kept;
}

void append_column(std::vector<double>& to, ConstMapOf<double> rows, Index column) {
  to.insert(to.end(), rows.col(column).begin(), rows.col(column).end());
}

}  // namespace

rsa::MapNull Search::null_of(Index map) const {
  rsa::MapNull null;
  if (earlier_) null = stored_null(io::Hdf5File::open(*earlier_), plan_->maps[map].question.name);
  for (const std::optional<Tally>* tally : {&first_, &rest_}) {
    if (!*tally) continue;
    const auto counts = (*tally)->at_least.values().subspan(map * space_.size(), space_.size());
    const Index shuffles = std::ssize((*tally)->maxima.values()) / map_count();
    const auto maxima = (*tally)->maxima.values().subspan(map * shuffles, shuffles);
    null.append({{counts.begin(), counts.end()}, {maxima.begin(), maxima.end()}, {}, {}, {}});
  }
  if (!plan_->shuffles_whole_maps()) return null;
  append_column(null.max, largest_.matrix<double>("max"), map);
  if (settings_->criteria.uses(Correction::cluster)) {
    append_column(null.cluster_size, largest_.matrix<double>("extents"), 3 * map);
    append_column(null.cluster_mass, largest_.matrix<double>("extents"), 3 * map + 1);
  }
  if (settings_->criteria.uses(Correction::tfce))
    append_column(null.tfce, largest_.matrix<double>("extents"), 3 * map + 2);
  return null;
}

void Search::record_summary(job::Json& summary) const {
  settings_->criteria.store(summary);
  const auto sizes = observed_.matrix<std::int32_t>("size");
  summary.update(
      {{"comparison", cli::name_of(settings_->rdms.comparison)},
       {"level", cli::name_of(settings_->level)},
       {"shuffles", plan_->outline().shuffles},
       {"exhaustive", plan_->outline().exhaustive},
       {"shuffle_family_size", plan_->outline().family_size},
       {"shuffles_within_blocks", !sources_->design().blocks.empty()},
       {"dropped_voxels", sources_->space().size() - space_.size()},
       {"undefined_spheres", undefined_spheres_},
       {"spheres", space_.size()},
       {"sphere_size",
        {{"min", sizes.minCoeff()}, {"mean", sizes.cast<double>().mean()}, {"max", sizes.maxCoeff()}}}});
  if (!settings_->shard) return;
  summary["shard"] = settings_->shard->text();
  summary["first_shuffle"] = plan_->shuffles.first;
}

void Search::record_map(io::Hdf5File& file, Index map) const {
  const auto& [question, group, place] = plan_->maps[map];
  const rsa::SphereTests& tests = *plan_->tests[group];
  const bool by_subjects = settings_->criteria.inference == rsa::Inference::subjects;
  const auto path = [&name = question.name](const char* dataset) { return map_path(name, dataset); };
  store_labelled(file, path("rho"), Vector(observed_.matrix<double>("rho").col(map)));
  store_labelled(file, path(by_subjects ? "t" : "z"), Vector(observed_.matrix<double>("statistic").col(map)));
  if (by_subjects)
    store_labelled(file, path("subject_rho"),
                   tests.subject_rho(stored_rows({0, 0, space_.size()})[group], place), "sphere, subject");
  store_null(file, question.name, null_of(map));
  if (question.kind == rsa::MapQuestion::Kind::model)
    store_labelled(file, path("rdm"), rsa::square_form(values_of(sources_->design().models[question.model])),
                   "condition, condition");
  if (const auto region = sources_->expected.find(question.name); region != sources_->expected.end())
    store_labelled(file, path("expected"), rsa::nearness(of_usable(region->second, usable_), around_));
  file.set_attribute(path(""), "kind", cli::name_of(question.kind));
  file.set_attribute(path(""), "two_sided", question.two_sided ? 1 : 0);
  file.set_attribute(path(""), "maximum_of", cli::name_of(tests.outline().maximum_of));
}

void Search::record_extras(io::Hdf5File& file) const {
  if (settings_->atlas) {
    file.write("atlas/names", sources_->region_names);
    store_labelled(file, "atlas/region", of_usable(sources_->regions, usable_));
  }
  if (settings_->noise_ceiling) {
    store_labelled(file, "noise_ceiling/lower", Vector(observed_.matrix<double>("ceiling").col(0)));
    store_labelled(file, "noise_ceiling/upper", Vector(observed_.matrix<double>("ceiling").col(1)));
  }
  // Every shard has the same, so one keeps them for the merge.
  if (!settings_->save_rdms || (settings_->shard && settings_->shard->index > 0)) return;
  const auto rdms = observed_.matrix<float>("rdms");
  file.write("rdms", values_of(rdms), {rdms.rows(), rdms.cols()});
  file.label_axes("rdms", "sphere, pair");
}

void Search::record(job::Result& result) const {
  record_summary(result.summary());
  io::Hdf5File& file = result.hdf5();
  std::vector<std::string> subjects;
  for (const inputs::Subject& subject : sources_->subjects()) subjects.push_back(subject.name);
  file.write("subjects", subjects);
  file.write("conditions", sources_->labels());
  space_.store(file);
  file.write("sphere_size", observed_.values<std::int32_t>("size"), {space_.size()});
  file.label_axes("sphere_size", "sphere");
  std::vector<std::string> names;
  for (Index map = 0; map < map_count(); ++map) {
    record_map(file, map);
    names.push_back(plan_->maps[map].question.name);
  }
  file.write("maps", names);
  record_extras(file);
  if (settings_->shard)
    result.finding(
        fmt::format("This is shard {}, with shuffles {} to {} of {}. Join the shards with semcortex merge.",
                    settings_->shard->text(), plan_->shuffles.first + 1, plan_->shuffles.end(),
                    plan_->outline().shuffles));
}

}  // namespace semcortex::searchlight
