#include "mapping/regions.hpp"
#include "mapping/space_stages.hpp"

namespace semcortex::mapping {
namespace {

/// From this command's files, or else the encoding's own.
std::optional<brain::Chart> chart_of_member(const SpaceSettings& settings, const Member& member,
                                            job::Job& job) {
  ChartFiles files = settings.chart.of_subject(member.name, job);
  if (!settings.mappers.empty()) files.places.mapper = settings.mappers[member.pooled.index];
  std::optional<brain::Chart> chart = read_chart(files, member.experiment.layout, job);
  return chart ? std::move(chart) : chart_of_encoding(member.subject.result().hdf5);
}

}  // namespace

void find_semantic_space(const SpaceSettings& settings, job::Job& job) {
  const Group group(settings, job);
  const Hypotheses hypotheses = read_hypotheses(settings, group, job);
  Regions regions(settings, group, job);
  std::vector<std::optional<brain::Chart>> charts;
  for (const Member& member : group.members) charts.push_back(chart_of_member(settings, member, job));
  job.size("subjects", group.size());
  job.size("pooled voxels", group.pooled_voxels());
  job.size("features", group.features());
  job.size("components", group.components);
  if (!job.begin(needs_of_space(group))) return;

  const SpaceFindings found = run_space_stages(settings, group, hypotheses, job);
  Tasks means;
  regions.add_mean_weights(means);
  means.run(job, "regions");
  job.publish(
      [&](job::Result& result) {
        publish_space(result, settings, group, hypotheses, found);
        regions.publish(result, hypotheses.categories);
        for (const Member& member : group.members)
          if (std::optional<brain::Chart>& chart = charts[member.pooled.index]) {
            regions.outline(member, *chart);
            store_chart(*chart, result.hdf5(), "subjects/" + member.name + "/chart");
          }
      },
      &found.weights);
}

}  // namespace semcortex::mapping
