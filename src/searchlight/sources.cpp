#include "semcortex/searchlight/sources.hpp"

#include <set>

#include "semcortex/core/packing.hpp"
#include "semcortex/inputs/atlas.hpp"
#include "semcortex/inputs/derived_models.hpp"
#include "semcortex/inputs/group_mask.hpp"
#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/gifti.hpp"
#include "semcortex/io/surface.hpp"
#include "semcortex/rsa/classes.hpp"

namespace semcortex::searchlight {
namespace {

constexpr std::string_view hemisphere_mark = "{hemi}";

bool is_on_vertices(const io::Path& file) { return io::extension_of(file) == ".gii"; }

/// Pieces of bytes that one rank makes for all.
std::vector<std::string> read_once(job::Job& job, const std::function<std::vector<std::string>()>& read) {
  const std::string all = job.survey(1, [&](Index) {
    std::string pieces;
    for (const std::string& piece : read()) append_piece(pieces, piece);
    return pieces;
  })[0];
  std::vector<std::string> pieces;
  for (std::string_view rest = all; !rest.empty();) pieces.emplace_back(take_piece(rest));
  return pieces;
}

template <class Dense>
std::string bytes_in(const Dense& values) {
  return std::string(text_of(std::as_bytes(values_of(values))));
}

template <class T>
MatrixOf<T> triples_in(std::string_view bytes) {
  const std::vector<T> values = unpacked<T>(bytes);
  return ConstMapOf<T>(values.data(), std::ssize(values) / 3, 3);
}

/// The words of --hemispheres may also be joined by commas.
std::vector<std::string> hemispheres_of(const Settings& settings) {
  if (!settings.surface || !settings.surface->string().contains(hemisphere_mark)) return {""};
  std::vector<std::string> names;
  for (const std::string& word : settings.hemispheres) {
    for (const std::string_view part : split(word, ',')) {
      const std::string name(trimmed(part));
      if (name.empty() || name.contains('/') || std::ranges::contains(names, name))
        throw InputError("--hemispheres: \"{}\" is empty, repeated or holds a slash", name);
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

io::Path Sources::Part::own(const io::Path& pattern) const {
  return inputs::path_for_hemisphere(pattern, hemisphere);
}

Sources::Sources(job::Job& job, const Settings& settings)
    : settings_(&settings),
      design_{.names = {},
              .models = {},
              .inference = settings.criteria.inference,
              .comparison = settings.rdms.comparison,
              .partial = settings.partial,
              .differences = settings.differences,
              .two_sided = settings.two_sided,
              .shuffles = settings.shuffles,
              .families = !settings.independent_shuffles,
              .seed = job.seed()} {
  read_studies(job);
  if (settings.classes) read_classes(job);
  read_models(job);
  check_design();
  if (settings.between_runs) keep_pairs_between_runs();
  if (design_.inference == rsa::Inference::labels) form_blocks(job);
  for (Part& part : parts_) read_mask(job, part);
  if (settings.surface)
    read_surfaces(job);
  else
    space_.centres = parts_[0].mask;
  for (const Part& part : parts_)
    if (settings.atlas) read_atlas(job, part);
  for (const cli::Named<io::Path>& region : settings.expected) read_expected(job, region);
}

void Sources::read_studies(job::Job& job) {
  const std::string table = settings_->study.string();
  for (const std::string& name : hemispheres_of(*settings_))
    parts_.push_back({name, inputs::read_study(settings_->study, inputs::shared_by(job), name)});
  if (parts_.size() > 1 && parts_[0].study.files == parts_[1].study.files)
    throw InputError("{}: its files need {} in their names, as --surface has", table, hemisphere_mark);
  conditions_ = inputs::choose_conditions(settings_->models, parts_[0].study.conditions, table);
  for (Part& part : parts_) {
    inputs::select_conditions(part.study, conditions_.labels, rsa::needs_runs(settings_->rdms.distance));
    for (const io::Path& file : part.study.files) {
      job.input(file);
      if (is_on_vertices(file) == settings_->surface.has_value()) continue;
      throw InputError("{}: {}", file.string(),
                       settings_->surface
                           ? "is a volume, but --surface needs GIFTI files of values on its vertices"
                           : "holds values on vertices\nGive their mesh with --surface.");
    }
  }
  design_.subjects = std::ssize(subjects());
}

void Sources::read_classes(job::Job& job) {
  classes_ = inputs::read_classes(*settings_->classes, conditions_.labels);
  if (!by_class() && !settings_->within_classes)
    job.warn("--classes changes nothing without --level class or --shuffle-within-classes");
  if (by_class() && classes_.names.size() < 3)
    throw InputError("{}: has {} classes, and the class level needs 3", settings_->classes->string(),
                     classes_.names.size());
}

void Sources::read_models(job::Job& job) {
  const std::vector<std::string> pieces = read_once(job, [&] {
    std::vector<std::string> found;
    for (const inputs::Model& model : inputs::read_models(settings_->models, conditions_)) {
      found.push_back(model.name);
      found.push_back(bytes_in(
          by_class() ? inputs::class_level_rdm(model, classes_, settings_->models.distance) : model.rdm));
    }
    return found;
  });
  if (pieces.empty()) throw InputError("there is no model\nGive --model, --model-rdm or --model-similarity.");
  for (std::size_t piece = 0; piece < pieces.size(); piece += 2) {
    design_.names.push_back(pieces[piece]);
    design_.models.emplace_back(as_vector(unpacked<double>(pieces[piece + 1])));
  }
}

void Sources::check_design() const {
  if ((design_.partial || design_.differences) && design_.models.size() < 2)
    throw InputError("--{} needs two or more models", design_.partial ? "partial" : "differences");
  if (design_.subjects < 2 && (design_.inference == rsa::Inference::subjects || settings_->noise_ceiling))
    throw InputError("{}: has one subject, and {} needs two or more", settings_->study.string(),
                     settings_->noise_ceiling ? "--noise-ceiling" : "--inference subjects");
  std::set<std::string> names;
  for (const rsa::MapQuestion& map : design_.maps())
    if (!names.insert(map.name).second)
      throw InputError("two maps would be named {}\nRename that model.", map.name);
}

void Sources::read_mask(job::Job& job, Part& part) {
  if (settings_->mask) {
    inputs::GroupMask group =
        inputs::read_group_mask(part.own(*settings_->mask), part.study, inputs::shared_by(job));
    part.mask = std::move(group.mask);
    for (const io::Path& file : group.files) job.input(file);
  } else {
    const brain::Grid& grid = part.study.subjects[0].grids.begin()->second;
    part.mask = {grid, sequence(grid.voxel_count())};
  }
  job.survey(design_.subjects, [&](Index subject) {
    inputs::check_alignment(part.study.subjects[subject], part.mask);
    return std::string();
  });
}

void Sources::read_surfaces(job::Job& job) {
  std::vector<brain::Mesh> meshes;
  Index vertices = 0;
  for (const Part& part : parts_) {
    const io::Path path = part.own(*settings_->surface);
    const std::vector<std::string> pieces = read_once(job, [&] {
      const brain::Mesh mesh = io::read_surface(path);
      return std::vector{bytes_in(mesh.vertices), bytes_in(mesh.triangles),
                         io::read_gifti_header(part.study.files[0]).structure};
    });
    job.input(path);
    meshes.push_back({triples_in<float>(pieces[0]), triples_in<std::int32_t>(pieces[1])});
    const Index count = meshes.back().vertex_count();
    if (count != part.mask.grid.voxel_count())
      throw InputError("{}: has {} vertices, but {} has values for {}", path.string(), count,
                       part.study.files[0].string(), part.mask.grid.voxel_count());
    space_.hemispheres.push_back({part.hemisphere, pieces[2], count});
    for (const Index vertex : part.mask.offsets) space_.centres.offsets.push_back(vertices + vertex);
    vertices += count;
  }
  space_.mesh = brain::joined(meshes);
  space_.centres.grid.shape = {vertices, 1, 1};
}

void Sources::read_atlas(job::Job& job, const Part& part) {
  const io::Path image = part.own(*settings_->atlas);
  const io::Path labels = part.own(*settings_->atlas_labels);
  if (is_on_vertices(image) != settings_->surface.has_value())
    throw InputError("{}: the atlas must be {}, as the study's files are", image.string(),
                     settings_->surface ? "GIFTI" : "a volume");
  const std::vector<std::string> pieces = read_once(job, [&] {
    const inputs::Atlas atlas(image, labels);
    std::vector<std::string> found{packed(atlas.labels_of(part.mask)), atlas.warning()};
    found.insert(found.end(), atlas.names().begin(), atlas.names().end());
    return found;
  });
  job.input(image);
  job.input(labels);
  if (!pieces[1].empty()) job.warn(pieces[1]);
  const std::vector<Index> own = unpacked<Index>(pieces[0]);
  if (std::ranges::max(own) < 0)
    throw InputError("{}: labels nothing within the mask\nIt must be in the same space.", image.string());
  for (const Index region : own) regions.push_back(region < 0 ? region : region + std::ssize(region_names));
  for (const std::string& name : std::span(pieces).subspan(2))
    region_names.push_back(part.hemisphere.empty() ? name : part.hemisphere + " " + name);
}

void Sources::read_expected(job::Job& job, const cli::Named<io::Path>& region) {
  if (!std::ranges::contains(design_.maps(), region.name, &rsa::MapQuestion::name))
    throw InputError("--expected: there is no model named {}", region.name);
  std::vector<std::uint8_t> inside;
  for (const Part& part : parts_) {
    const io::Path path = part.own(region.value);
    const brain::Mask own = inputs::read_shared_mask(path, inputs::shared_by(job)).mask;
    job.input(path);
    const brain::Mask both = in_context(path.string(), [&] { return brain::intersection(part.mask, own); });
    for (const Index offset : part.mask.offsets)
      inside.push_back(std::ranges::binary_search(both.offsets, offset) ? 1 : 0);
  }
  expected[region.name] = std::move(inside);
}

std::vector<std::vector<Index>> Sources::runs_of_labels(const inputs::Subject& subject) const {
  std::map<std::string, Index> label_of;
  for (Index item = 0; item < std::ssize(conditions_.labels); ++item)
    label_of[conditions_.labels[item]] = by_class() ? classes_.of_condition[item] : item;
  std::vector<std::set<Index>> runs(labels().size());
  for (const inputs::Volume& volume : subject.volumes)
    if (const Index label = label_of.at(volume.condition); label >= 0) runs[label].insert(volume.run);
  std::vector<std::vector<Index>> lists;
  for (const std::set<Index>& own : runs) lists.emplace_back(own.begin(), own.end());
  return lists;
}

void Sources::keep_pairs_between_runs() {
  constexpr Index fewest_pairs = 3;
  for (const inputs::Subject& subject : subjects()) {
    const Index kept =
        std::ranges::count(design_.kept.emplace_back(rsa::pairs_between_runs(runs_of_labels(subject))), 1);
    if (kept >= fewest_pairs) continue;
    throw InputError(
        "{}: --between-runs leaves subject {} with {} pairs of conditions that share no run\n"
        "Where every run holds every condition, use --distance crossnobis, which compares only different "
        "runs.",
        settings_->study.string(), subject.name, kept);
  }
  if (settings_->noise_ceiling &&
      std::ranges::count(rsa::kept_by(design_.kept, design_.subjects), 1) < fewest_pairs)
    throw InputError("{}: --noise-ceiling needs pairs of conditions that share no run in any subject",
                     settings_->study.string());
}

/// Labels may be swapped if they are alike in every trait.
void Sources::form_blocks(job::Job& job) {
  std::vector<std::vector<std::vector<Index>>> traits(labels().size());
  if (by_class()) {
    const std::vector<Index> sizes = rsa::blocks_of_like_size(classes_.of_condition);
    for (std::size_t label = 0; label < traits.size(); ++label) traits[label].push_back({sizes[label]});
    if (std::ranges::min(sizes) != std::ranges::max(sizes))
      job.warn("some classes are much larger than others, so shuffles exchange only those of like size");
  }
  for (std::size_t item = 0; settings_->within_classes && item < traits.size(); ++item)
    traits[item].push_back({classes_.of_condition[item]});
  for (std::size_t subject = 0; settings_->within_runs && subject < subjects().size(); ++subject) {
    const std::vector<std::vector<Index>> runs = runs_of_labels(subjects()[subject]);
    for (std::size_t label = 0; label < traits.size(); ++label) traits[label].push_back(runs[label]);
  }
  for (const auto& own : traits) design_.blocks.push_back(std::ranges::find(traits, own) - traits.begin());
  if (design_.blocks == sequence(std::ssize(traits)))
    throw InputError("{}: leaves nothing to shuffle, since no two {} are alike in {}",
                     (settings_->within_runs ? settings_->study : *settings_->classes).string(),
                     by_class() ? "classes" : "conditions",
                     settings_->within_runs ? "their runs, in every subject"
                     : by_class()           ? "size"
                                            : "class");
  if (std::ranges::max(design_.blocks) == 0) design_.blocks.clear();
}

Index Sources::runs_of(Index subject) const {
  return rsa::needs_runs(settings_->rdms.distance) ? std::ssize(subjects()[subject].runs) : 1;
}

Index Sources::bytes_while_reading(Index subject) const {
  const Index averages = runs_of(subject) * std::ssize(conditions_.labels);
  const Index columns = (by_class() ? averages : 0) +
                        (settings_->zscore_volumes ? 2 * std::ssize(subjects()[subject].volumes) : averages);
  return columns * space_.size() * Index{sizeof(float)};
}

void Sources::read_patterns(Index subject, MatrixRefF out) const {
  const inputs::PatternOptions options{rsa::needs_runs(settings_->rdms.distance), settings_->zscore_volumes};
  Index first = 0;
  for (const Part& part : parts_) {
    const inputs::Subject& own = part.study.subjects[subject];
    auto patterns = out.block(first, 0, part.mask.size(), runs_of(subject) * std::ssize(labels()));
    if (by_class()) {
      patterns = rsa::class_responses(inputs::read_patterns(own, conditions_.labels, part.mask, options),
                                      classes_.of_condition);
    } else {
      inputs::read_patterns(own, conditions_.labels, part.mask, options, patterns);
    }
    first += part.mask.size();
  }
}

}  // namespace semcortex::searchlight
