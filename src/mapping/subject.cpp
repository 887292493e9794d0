#include "semcortex/mapping/subject.hpp"

#include <cmath>

#include "semcortex/core/digest.hpp"

namespace semcortex::mapping {
namespace {

Vector stored_penalties(const io::Hdf5File& file) {
  if (!file.has("space_penalty")) return file.read_matrix("penalty");
  const std::vector<std::string> spaces = file.read_strings("spaces");
  std::vector<Index> modelled;
  for (const std::string& space : file.read_strings("feature_spaces"))
    if (const Index place = std::ranges::find(spaces, space) - spaces.begin();
        !std::ranges::contains(modelled, place))
      modelled.push_back(place);
  return file.read_matrix("space_penalty")(Eigen::all, modelled).rowwise().minCoeff();
}

}  // namespace

MatrixF mean_weights(const io::Hdf5File& file, std::span<const Index> voxels) {
  constexpr Index longest_read = 32;
  const Shape shape = file.shape("weights");
  const Index delays = shape.size() == 3 ? shape[1] : 1;
  MatrixF means = MatrixF::Zero(std::ssize(voxels), shape.back());
  MatrixF stored(longest_read * delays, shape.back());
  for (Index first = 0, count = 0; first < means.rows(); first += count) {
    count = 1;
    while (count < std::min(longest_read, means.rows() - first) &&
           voxels[first + count] == voxels[first] + count)
      ++count;
    file.read("weights", io::Slab::rows(shape, voxels[first], count),
              values_of(stored.topRows(count * delays)));
    for (Index row = 0; row < count * delays; ++row)
      means.row(first + row / delays) += stored.row(row) * (1 / static_cast<float>(delays));
  }
  return means;
}

Subject::Subject(const io::Path& folder, job::Job& job)
    : folder_(folder),
      result_(folder, "encode"),
      features_(result_.hdf5.read_strings("feature_names")),
      penalties_(stored_penalties(result_.hdf5)) {
  job.input(result_.hdf5.path());
}

std::vector<Index> Subject::predicted_voxels(double level) const {
  if (level < 1) require_test_data();
  const Eigen::ArrayXd p = level < 1 ? column("p") : Eigen::ArrayXd(Eigen::ArrayXd::Zero(voxels()));
  std::vector<Index> chosen = sequence(voxels());
  std::erase_if(chosen, [&](Index voxel) { return !(std::isfinite(penalties_[voxel]) && p[voxel] < level); });
  return chosen;
}

std::string Subject::identity() const {
  std::string text;
  for (const char* option : {"responses", "runs-table"})
    for (const job::Json& word : result_.settings.value(option, job::Json::array())) {
      const io::MatrixSource source = io::MatrixSource::parse(word.get<std::string>());
      // Subjects' runs tables can be the same, letter for letter, in different folders.
      text += std::string_view(option) == "responses"
                  ? result_.inputs.value(source.file.string(), source.file.string()) + source.name +
                        std::to_string(source.element.value_or(0))
                  : source.file.string();
    }
  return fmt::format("{:016x}", digest(text));
}

void Subject::require_weights() const {
  if (!result_.hdf5.has("weights"))
    throw InputError("{}: has no weights\nRun encode again without --no-weights.", folder_.string());
}

void Subject::require_test_data() const {
  if (!result_.hdf5.has("p"))
    throw InputError(
        "{}: was encoded without test data\nRun encode again with --test-responses, or with test runs.",
        folder_.string());
}

void Subject::require_features(std::span<const std::string> expected, const io::Path& other) const {
  const auto [own, theirs] = std::ranges::mismatch(features_, expected);
  if (own == features_.end() && theirs == expected.end()) return;
  const std::string difference = features_.size() == expected.size()
                                     ? fmt::format("feature {} is {} in one and {} in the other",
                                                   own - features_.begin() + 1, *own, *theirs)
                                     : fmt::format("{} against {}", features_.size(), expected.size());
  throw InputError(
      "{} and {} have different features: {}\nEncode every subject with the same features, in the same "
      "order.",
      folder_.string(), other.string(), difference);
}

StoredSpace::StoredSpace(const io::Path& folder, const Subject& subject, bool pooled, job::Job& job)
    : result_(folder, "semantic-space"), voxel_counts_(result_.hdf5.read<Index>("subject_voxels")) {
  job.input(result_.hdf5.path());
  subject.require_features(result_.hdf5.read_strings("feature_names"), folder);
  const std::vector<std::string> identities = result_.hdf5.read_strings("subject_identities");
  const auto found = std::ranges::find(identities, subject.identity());
  if (pooled || found == identities.end()) return;
  if (identities.size() > 1)
    left_out_ = found - identities.begin();
  else
    job.warn("The space was made from this subject alone, so it is not independent of these data.");
}

Index StoredSpace::voxels() const {
  return std::reduce(voxel_counts_.begin(), voxel_counts_.end()) -
         (left_out_ ? voxel_counts_[*left_out_] : 0);
}

Index StoredSpace::most_components() const {
  return std::min(result_.hdf5.shape("components")[1], voxels() / 2);
}

MatrixF StoredSpace::components(Index count) const {
  const std::string name = left_out_ ? fmt::format("subjects/{}/group_components",
                                                   result_.hdf5.read_strings("subject_names")[*left_out_])
                                     : "components";
  const MatrixF all = result_.hdf5.read_matrix<float>(name);
  if (all.rows() < count)
    throw InputError("{}: /{} has {} components, but {} are needed", result_.hdf5.path().string(), name,
                     all.rows(), count);
  return all.topRows(count);
}

MatrixF StoredSpace::weights() const {
  const Shape shape = result_.hdf5.shape("weights");
  const Index before = left_out_ ? std::reduce(voxel_counts_.begin(), voxel_counts_.begin() + *left_out_) : 0;
  const Index after = voxels() - before;
  MatrixF weights(voxels(), shape[1]);
  for (const auto& [from, to, count] :
       {std::array<Index, 3>{0, 0, before}, {shape[0] - after, before, after}})
    if (count > 0)
      result_.hdf5.read("weights", io::Slab::rows(shape, from, count),
                        values_of(weights.middleRows(to, count)));
  return weights;
}

}  // namespace semcortex::mapping
