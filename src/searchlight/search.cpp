#include "semcortex/searchlight/search.hpp"

#include "searchlight/stored_maps.hpp"
#include "semcortex/rsa/noise_ceiling.hpp"

namespace semcortex::searchlight {
namespace {

std::string rows_output(Index group) { return fmt::format("rows{}", group); }

}  // namespace

// A shard's share moves when the total does, and a list of all the shuffles starts afresh.
void Search::skip_earlier_shuffles() {
  if (settings_->shard || plan_->outline().exhaustive) return;
  earlier_ = job_->extended_result();
  if (!earlier_) return;
  const Index done = std::stol(job_->survey(1, [&](Index) {
    return std::to_string(
        io::Hdf5File::open(*earlier_).shape(map_path(plan_->maps[0].question.name, "null_max")).at(0));
  })[0]);
  plan_->shuffles = {0, done, plan_->shuffles.count - done};
}

void Search::load_patterns() {
  const Index voxels = sources_->space().size();
  patterns_ =
      job_->run({.name = "patterns",
                 .unit = "subjects",
                 .items = sources_->design().subjects,
                 .outputs = {parallel::row_per_item<float>("patterns", {voxels, plan_->pattern_row}),
                             parallel::row_per_item<std::uint8_t>("unusable", {voxels})},
                 .compute = [&](Block subject, parallel::BlockRows& out) {
                   MapOf<float> patterns(out.values<float>("patterns").data(), voxels, plan_->pattern_row);
                   sources_->read_patterns(subject.first, patterns);
                   out.matrix<std::uint8_t>("unusable") =
                       patterns.col(0).array().isNaN().cast<std::uint8_t>().transpose();
                 }});
  choose_usable_voxels();
  make_sphere_rdms();
}

void Search::choose_usable_voxels() {
  const auto marks = patterns_.matrix<std::uint8_t>("unusable");
  usable_ = sequence<std::int32_t>(marks.cols());
  for (const auto& own : marks.rowwise())
    std::erase_if(usable_, [&](Index voxel) { return own[voxel] != 0; });
  const char* const kind = sources_->space().on_surface() ? "vertices" : "voxels";
  if (usable_.empty())
    throw InputError("{}: each of its {} is NaN or constant in some subject of {}",
                     (settings_->mask ? *settings_->mask : *settings_->surface).string(), kind,
                     settings_->study.string());
  if (const Index dropped = marks.cols() - std::ssize(usable_); dropped > 0)
    job_->warn(fmt::format("{} of the mask's {} {} are NaN or constant in some subject, and are left out",
                           dropped, marks.cols(), kind));
  space_ = sources_->space().part(usable_);
}

void Search::make_sphere_rdms() {
  const rsa::SearchDesign& design = sources_->design();
  std::vector<rsa::Responses<float>> subjects;
  for (const Index subject : sequence(design.subjects))
    subjects.push_back({row_of(patterns_.matrix<float>("patterns"), subject).data(),
                        sources_->runs_of(subject), design.conditions(), plan_->pattern_row});
  around_ = space_.neighbourhoods(settings_->radius_mm);
  const auto voxels_around = [this](Index centre) {
    brain::Members members = around_(centre);
    for (std::int32_t& member : members) member = usable_[member];
    return members;
  };
  const bool each_subject = design.inference == rsa::Inference::subjects || settings_->noise_ceiling;
  rdms_.emplace(voxels_around, std::move(subjects),
                rsa::SphereRdms::Method{settings_->rdms.distance, settings_->rdms.chosen_noise(),
                                        each_subject, design.kept});
  if (settings_->noise_ceiling)
    ceiling_comparer_.emplace(design.comparison, design.conditions(),
                              rsa::kept_by(design.kept, design.subjects));
}

std::vector<parallel::Output> Search::sphere_outputs() const {
  std::vector outputs{parallel::row_per_item<std::int32_t>("size"),
                      parallel::row_per_item<double>("rho", {map_count()}),
                      parallel::row_per_item<double>("statistic", {map_count()})};
  if (settings_->noise_ceiling) outputs.push_back(parallel::row_per_item<double>("ceiling", {2}));
  if (settings_->save_rdms)
    outputs.push_back(parallel::row_per_item<float>("rdms", {sources_->design().models[0].size()}));
  for (Index group = 0; plan_->stores_rows() && group < std::ssize(plan_->tests); ++group)
    outputs.push_back(
        parallel::row_per_item<std::uint8_t>(rows_output(group), {plan_->tests[group]->row_bytes()}));
  return outputs;
}

Search::RowViews Search::view_of(const Rows& rows) {
  RowViews views;
  for (const rsa::PackedMatrix& group : rows) views.emplace_back(group.data(), group.rows(), group.cols());
  return views;
}

Search::RowViews Search::stored_rows(Block spheres) const {
  RowViews views;
  for (Index group = 0; group < std::ssize(plan_->tests); ++group) {
    const ConstMapOf<std::uint8_t> all = observed_.matrix<std::uint8_t>(rows_output(group));
    views.emplace_back(all.row(spheres.first).data(), spheres.count, all.cols());
  }
  return views;
}

Search::Rows Search::rows_of(Block spheres, const std::function<void(const rsa::Sphere&)>& also) {
  Rows rows;
  for (const auto& group : plan_->tests)
    rows.emplace_back(rsa::PackedMatrix::Zero(spheres.count, group->row_bytes()));
  rdms_->visit(spheres, [&](const rsa::Sphere& sphere) {
    for (std::size_t group = 0; group < rows.size(); ++group)
      plan_->tests[group]->observe(sphere, row_of(rows[group], sphere.number - spheres.first));
    if (also) also(sphere);
  });
  for (std::size_t group = 0; group < rows.size(); ++group)
    plan_->tests[group]->standardise({rows[group].data(), spheres.count, rows[group].cols()});
  return rows;
}

void Search::describe_sphere(const rsa::Sphere& sphere, Index row, parallel::BlockRows& out) const {
  out.values<std::int32_t>("size")[row] = static_cast<std::int32_t>(sphere.size);
  if (settings_->save_rdms) out.matrix<float>("rdms").row(row) = as_vector(sphere.group).cast<float>();
  if (!ceiling_comparer_) return;
  const rsa::NoiseCeiling ceiling = rsa::noise_ceiling(*ceiling_comparer_, sphere.subjects);
  out.matrix<double>("ceiling").row(row) << ceiling.lower, ceiling.upper;
}

void Search::observe_block(Block spheres, parallel::BlockRows& out) {
  const Rows rows = rows_of(spheres, [&](const rsa::Sphere& sphere) {
    describe_sphere(sphere, sphere.number - spheres.first, out);
  });
  MapOf<double> rho = out.matrix<double>("rho");
  MapOf<double> statistic = out.matrix<double>("statistic");
  for (Index map = 0; map < map_count(); ++map) {
    for (Index row = 0; row < spheres.count; ++row) {
      const rsa::Score score =
          rsa::SphereTests::score(rows[plan_->maps[map].group], row, plan_->maps[map].place);
      rho(row, map) = score.rho;
      statistic(row, map) = score.statistic;
    }
  }
  if (first_) return shuffle_tile(view_of(rows), spheres, *first_, {0, 0, first_->range.count});
  for (Index group = 0; group < std::ssize(rows); ++group)
    out.matrix<std::uint8_t>(rows_output(group)) = rows[group];
}

void Search::observe_spheres() {
  sphere_stage_ = {.name = "spheres",
                   .unit = "spheres",
                   .items = space_.size(),
                   .block_starts = plan_->sphere_starts(space_.size()),
                   .outputs = sphere_outputs(),
                   .compute = [this](Block block, parallel::BlockRows& out) { observe_block(block, out); }};
  if (!plan_->stores_rows()) {
    const Block range{0, plan_->shuffles.first, std::min(plan_->shuffles_at_once(), plan_->shuffles.count)};
    first_.emplace(map_count(), space_.size(), range, true);
    sphere_stage_.tallies = {&first_->at_least, &first_->maxima};
  }
  observed_ = job_->run(sphere_stage_);
  check_defined();
}

void Search::check_defined() {
  constexpr const char* causes = "too few voxels, a constant pattern, or a constant dissimilarity matrix";
  const auto rho = observed_.matrix<double>("rho");
  undefined_spheres_ = rho.col(0).array().isNaN().count();
  if (undefined_spheres_ == rho.rows())
    throw InputError("{}: every sphere has {}", settings_->study.string(), causes);
  for (Index map = 1; map < map_count(); ++map)
    if (rho.col(map).array().isNaN().all())
      throw InputError("{}: the other models explain all of every sphere, which leaves nothing for {}",
                       settings_->study.string(), plan_->maps[map].question.name);
  if (undefined_spheres_ > 0)
    job_->warn(fmt::format("{} spheres have {}; they are NaN and count in no correction", undefined_spheres_,
                           causes));
}

void Search::shuffle_groups(std::span<const rsa::NullSink> sinks, Block range, const RowViews& rows) const {
  for (Index group = 0; group < std::ssize(plan_->tests); ++group) {
    const rsa::SphereTests& tests = *plan_->tests[group];
    tests.shuffle(rows[group], range, sinks.first(tests.outline().maps));
    sinks = sinks.subspan(tests.outline().maps);
  }
}

void Search::shuffle_tile(const RowViews& rows, Block spheres, Tally& tally, Block part) const {
  std::vector<rsa::NullSink> sinks;
  for (Index map = 0; map < map_count(); ++map)
    sinks.push_back({tally.at_least.values().subspan(map * space_.size() + spheres.first, spheres.count),
                     tally.maxima.values().subspan(map * tally.range.count + part.first, part.count)});
  shuffle_groups(sinks, {0, tally.range.first + part.first, part.count}, rows);
}

void Search::run_shuffles() { plan_->shuffles_whole_maps() ? shuffle_whole_maps() : shuffle_in_tiles(); }

/// The shuffles that the stage of spheres left. Unless the rows are stored, each tile makes its own again.
void Search::shuffle_in_tiles() {
  const Index first = first_ ? first_->range.end() : plan_->shuffles.first;
  const Block range{0, first, plan_->shuffles.end() - first};
  if (range.count == 0) return;
  Tally& tally = rest_.emplace(map_count(), space_.size(), range, true);
  const Index width = Plan::stored_tile_width(space_.size());
  const Index columns = first_ ? sphere_stage_.block_count() : divide_up(space_.size(), width);
  const Index at_once = plan_->shuffles_at_once();
  const auto compute = [&](Block tile, parallel::BlockRows&) {
    const Index column = tile.index % columns;
    const Block spheres = first_ ? sphere_stage_.block(column) : block_at(column, width, space_.size());
    const Rows made = first_ ? rows_of(spheres) : Rows();
    shuffle_tile(first_ ? view_of(made) : stored_rows(spheres), spheres, tally,
                 block_at(tile.index / columns, at_once, range.count));
  };
  job_->run({.name = "shuffles",
             .unit = "batches",
             .items = columns * divide_up(range.count, at_once),
             .tallies = {&tally.at_least, &tally.maxima},
             .compute = compute});
}

void Search::shuffle_whole_maps() {
  Tally& tally = rest_.emplace(map_count(), space_.size(), plan_->shuffles, false);
  const bool spatial = settings_->criteria.needs_whole_maps();
  std::optional<brain::Adjacency> adjacency;
  std::map<bool, rsa::MapExtents> extents;  // By whether the test is two-sided.
  if (spatial) adjacency.emplace(space_.adjacency(settings_->criteria.connectivity));
  for (const Plan::Map& map : plan_->maps)
    if (spatial) extents.try_emplace(map.question.two_sided, *adjacency, plan_->method_of(map));

  const auto compute = [&](Block block, parallel::BlockRows& out) {
    Matrix maxima = Matrix::Constant(map_count(), block.count, std::numeric_limits<double>::lowest());
    std::vector<rsa::NullSink> sinks;
    for (Index map = 0; map < map_count(); ++map) {
      sinks.push_back(
          {tally.at_least.values().subspan(map * space_.size(), space_.size()), row_of(maxima, map)});
      if (!spatial) continue;
      sinks.back().whole_map = [&, map](Index shuffle, std::span<const float> values) {
        const std::array<double, 3> largest = extents.at(plan_->maps[map].question.two_sided).largest(values);
        std::ranges::copy(largest, &out.matrix<double>("extents")(shuffle, 3 * map));
      };
    }
    shuffle_groups(sinks, {0, tally.range.first + block.first, block.count},
                   stored_rows({0, 0, space_.size()}));
    out.matrix<double>("max") = maxima.transpose();
  };
  parallel::Stage stage{.name = "shuffles",
                        .unit = "shuffles",
                        .items = tally.range.count,
                        .block_starts = plan_->shuffle_starts(space_.size()),
                        .outputs = {parallel::row_per_item<double>("max", {map_count()})},
                        .tallies = {&tally.at_least},
                        .compute = compute};
  if (spatial) stage.outputs.push_back(parallel::row_per_item<double>("extents", {map_count(), 3}));
  largest_ = job_->run(stage);
}

}  // namespace semcortex::searchlight
