#include "mapping/regions.hpp"

#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/mapper.hpp"
#include "semcortex/io/matrix_file.hpp"
#include "semcortex/io/table.hpp"

namespace semcortex::mapping {
namespace {

constexpr double predicted_level = 0.01;
constexpr double good_corrected_r = 0.44;

std::vector<Index> voxels_in_mask(const io::Path& path, const voxelwise::Layout& layout) {
  const std::unique_ptr<io::Array> mask = layout.kind == voxelwise::Layout::Kind::matrix
                                              ? io::open_array({path, {}, {}})
                                              : voxelwise::open_recording(path, layout).series;
  if (element_count(mask->shape()) != layout.voxels())
    throw InputError("{}: is {}, but a mask has one value for each of {} voxels", path.string(),
                     describe_shape(mask->shape()), layout.voxels());
  std::vector<float> values(layout.voxels());
  mask->read(io::Slab::whole(mask->shape()), std::span(values));
  std::vector<Index> voxels = brain::mask_of({.shape = {layout.voxels(), 1, 1}}, values).offsets;
  if (voxels.empty()) throw InputError("{}: covers none of the encoding's voxels", path.string());
  return voxels;
}

double share_of(const Eigen::ArrayX<bool>& flags) {
  return static_cast<double>(flags.count()) / static_cast<double>(flags.size());
}

double finite_mean(const Eigen::ArrayXd& values) {
  return values.isFinite().select(values, 0.0).sum() / static_cast<double>(values.isFinite().count());
}

MatrixF mean_weights_of(const Subject& subject, std::span<const Index> voxels) {
  constexpr Index stretch = 256;
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(std::ssize(subject.features()));
  for (Index first = 0; first < std::ssize(voxels); first += stretch) {
    const MatrixF weights =
        subject.weights(voxels.subspan(first, std::min(stretch, std::ssize(voxels) - first)));
    for (const auto& row : weights.rowwise()) sum += row.cast<double>();
  }
  return (sum / static_cast<double>(voxels.size())).cast<float>();
}

}  // namespace

Regions::Regions(const SpaceSettings& settings, const Group& group, job::Job& job) : group_(&group) {
  if (!settings.mappers.empty() && std::ssize(settings.mappers) != group.size())
    throw InputError("there are {} encodings but {} mappers\nGive one --mapper for each, in the same order.",
                     group.size(), settings.mappers.size());
  for (const Member& member : group.members) {
    add(member, "all", sequence(member.subject.voxels()));
    if (!settings.mappers.empty())
      for (const auto& [name, voxels] :
           io::Mapper(settings.mappers[member.pooled.index], member.subject.voxels()).regions())
        add(member, name, voxels);
    for (const auto& [name, pattern] : settings.region_masks) {
      const io::Path path = inputs::path_for_subject(pattern, member.name);
      add(member, name, voxels_in_mask(path, member.experiment.layout));
      regions_.back().is_mask = true;
      job.input(path);
    }
  }
  for (const cli::Named<Index>& voxel : settings.voxels) add_single_voxel(voxel);
  for (const io::Path& folder : settings.baselines) add_baseline(folder, job);
}

void Regions::add(const Member& member, const std::string& name, std::vector<Index> voxels) {
  if (std::ranges::any_of(regions_,
                          [&](const Region& other) { return other.member == &member && other.name == name; }))
    throw InputError("{} has two regions named {}", member.name, name);
  std::erase_if(voxels, [&](Index voxel) { return std::isnan(member.subject.penalties()[voxel]); });
  regions_.push_back({&member, name, std::move(voxels)});
}

void Regions::add_single_voxel(const cli::Named<Index>& voxel) {
  const auto member = std::ranges::find(group_->members, voxel.name, &Member::name);
  if (member == group_->members.end())
    throw InputError("--voxel names {}, but the subjects are {}", voxel.name, some_of(group_->names(), 8));
  if (voxel.value < 0 || voxel.value >= member->subject.voxels())
    throw InputError("--voxel {}={}: the voxels count from 0 to {}", voxel.name, voxel.value,
                     member->subject.voxels() - 1);
  add(*member, fmt::format("voxel_{}", voxel.value), {voxel.value});
}

void Regions::add_baseline(const io::Path& folder, job::Job& job) {
  Subject baseline(folder, job);
  const auto member = std::ranges::find_if(group_->members, [&](const Member& other) {
    return other.subject.identity() == baseline.identity() && other.subject.voxels() == baseline.voxels();
  });
  if (member == group_->members.end())
    throw InputError("{}: is not a fit to the same responses and voxels as any --encoding", folder.string());
  baseline.require_test_data();
  member->subject.require_test_data();
  baselines_.emplace_back(&*member, std::move(baseline));
}

void Regions::add_mean_weights(Tasks& tasks) {
  for (Region& region : regions_)
    if (region.name != "all")
      region.mean_weights = tasks.add(1, group_->features(), [&region] {
        return mean_weights_of(region.member->subject, region.voxels);
      });
}

void Regions::publish(job::Result& result, const semantic::Categories& categories) const {
  publish_prediction(result);
  if (std::ssize(regions_) > group_->size()) publish_responses(result, categories);
  if (!baselines_.empty()) publish_comparison(result);
}

void Regions::outline(const Member& member, brain::Chart& chart) const {
  for (const Region& region : regions_)
    if (region.member == &member && region.is_mask) chart.add_region(region.name, region.voxels);
}

void Regions::publish_prediction(job::Result& result) const {
  io::TableWriter table(
      {"subject", "region", "voxels", "mean_r", "mean_r_corrected", "share_significant", "share_above_044"});
  for (const Region& region : regions_) {
    const Subject& subject = region.member->subject;
    if (!subject.result().hdf5.has("p")) continue;
    const Eigen::ArrayXd corrected = subject.column("r_corrected")(region.voxels);
    const double mean_r = finite_mean(subject.column("r")(region.voxels));
    const double significant = share_of(subject.column("p")(region.voxels) < predicted_level);
    const double good =
        subject.column("r_ceiling").isNaN().all() ? not_a_number : share_of(corrected > good_corrected_r);
    table.row(region.member->name, region.name, corrected.size(), mean_r, finite_mean(corrected), significant,
              good);
    result.summary()["prediction"][region.member->name][region.name] = {
        {"voxels", corrected.size()},
        {"mean_r", mean_r},
        {"mean_r_corrected", finite_mean(corrected)},
        {"share_significant", significant},
        {"share_above_044", good}};
  }
  table.save(result.file("prediction.tsv"));
}

void Regions::publish_responses(job::Result& result, const semantic::Categories& categories) const {
  std::vector<std::string> names;
  MatrixF weights(std::ssize(regions_) - group_->size(), group_->features());
  for (const Region& region : regions_) {
    if (region.name == "all") continue;
    weights.row(std::ssize(names)) = *region.mean_weights;
    names.push_back(region.member->name + ":" + region.name);
  }
  const MatrixF responses = categories.responses(weights);
  result.hdf5().write("responses/regions", names);
  result.hdf5().write("responses/values", responses);
  result.hdf5().label_axes("responses/values", "region, feature");
  io::write_matrix(result.file("responses.tsv"),
                   {responses.transpose().cast<double>(), group_->feature_names(), names}, "category");
}

void Regions::publish_comparison(job::Result& result) const {
  io::TableWriter table(
      {"subject", "baseline", "significant", "significant_baseline", "ratio", "mean_r_gain"});
  for (const auto& [member, baseline] : baselines_) {
    const Eigen::ArrayX<bool> own = member->subject.column("p") < predicted_level;
    const Eigen::ArrayX<bool> other = baseline.column("p") < predicted_level;
    const double ratio = share_of(own) / share_of(other);
    const double gain =
        finite_mean((own || other).select(member->subject.column("r") - baseline.column("r"), not_a_number));
    table.row(member->name, baseline.folder().string(), own.count(), other.count(), ratio, gain);
    result.summary()["comparison"].push_back({{"subject", member->name},
                                              {"significant", own.count()},
                                              {"significant_baseline", other.count()},
                                              {"ratio", ratio},
                                              {"mean_r_gain", gain}});
  }
  table.save(result.file("comparison.tsv"));
}

}  // namespace semcortex::mapping
