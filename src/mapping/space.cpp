#include "mapping/regions.hpp"
#include "mapping/space_stages.hpp"

namespace semcortex::mapping {

void find_semantic_space(const SpaceSettings& settings, job::Job& job) {
  const Group group(settings, job);
  const Hypotheses hypotheses = read_hypotheses(settings, group, job);
  Regions regions(settings, group, job);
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
      },
      &found.weights);
}

}  // namespace semcortex::mapping
