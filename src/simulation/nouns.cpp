#include "semcortex/simulation/nouns.hpp"

#include <array>
#include <cmath>

#include "semcortex/core/random.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/rsa/distances.hpp"
#include "semcortex/stats/correlation.hpp"

namespace semcortex::simulation {
namespace {

constexpr Index noun_features = 50;

constexpr std::array<std::pair<std::string_view, std::string_view>, 11> noun_classes{{
    {"animals", "bear cat cow dog horse"},
    {"buildings", "apartment barn church house"},
    {"building parts", "arch chimney closet door window"},
    {"clothing", "coat dress pants shirt skirt"},
    {"furniture", "bed chair desk dresser table"},
    {"insects", "ant bee beetle butterfly fly"},
    {"kitchen utensils", "bottle cup glass knife spoon"},
    {"man-made objects", "bell key refrigerator telephone watch"},
    {"tools", "chisel hammer screwdriver"},
    {"vegetables", "celery corn lettuce tomato"},
    {"vehicles", "airplane bicycle car train truck"},
}};

struct Parcel {
  std::string_view name;
  std::array<double, 3> centre;  // On the right, as a share of the ellipsoid's half axes.
  double image = 0;
  double text = 0;
};

constexpr std::array<Parcel, 17> noun_parcels{{
    {"Occipital_Mid", {0.35, -0.75, 0.0}, 1, 0},
    {"Fusiform", {0.35, -0.35, -0.6}, 1, 0},
    {"ParaHippocampal", {0.2, 0.05, -0.65}},
    {"Temporal_Mid", {0.75, -0.3, -0.05}, 0, 1},
    {"Angular", {0.55, -0.5, 0.45}, 0, 1},
    {"Parietal_Inf", {0.55, -0.15, 0.65}},
    {"Frontal_Inf_Tri", {0.55, 0.6, 0.0}, 0, 1},
    {"Frontal_Inf_Oper", {0.7, 0.3, 0.25}},
    {"Precuneus", {0.2, -0.4, 0.7}, 0, 1},
    {"Cingulum_Post", {0.12, -0.25, 0.15}},
    {"Temporal_Inf", {0.65, 0.1, -0.5}, 1, 1},
    {"Precentral", {0.4, 0.15, 0.65}},
    {"SupraMarginal", {0.85, -0.05, 0.35}},
    {"Heschl", {0.45, 0.05, 0.05}},
    {"Temporal_Sup", {0.85, 0.12, -0.05}},
    {"Frontal_Sup_Medial", {0.12, 0.75, 0.2}},
    {"Frontal_Sup", {0.25, 0.5, 0.6}},
}};

Matrix gaussian_matrix(Index rows, Index columns, Random& random) {
  Matrix values(rows, columns);
  for (double& value : values_of(values)) value = random.normal();
  return values;
}

/// Classes lie in few dimensions, so that their distances differ enough to tell each class from the rest.
Matrix clustered_features(const std::vector<Index>& class_of, Random random) {
  constexpr Index dimensions = 5;
  const Matrix places = gaussian_matrix(std::ssize(noun_classes), dimensions, random).rowwise().normalized();
  const Matrix centres = numeric::product(places, gaussian_matrix(dimensions, noun_features, random));
  Matrix features =
      centres(class_of, Eigen::all) + gaussian_matrix(std::ssize(class_of), noun_features, random);
  features.colwise() -= Vector(features.rowwise().mean());
  return features.rowwise().normalized();
}

brain::Mask ellipsoid_mask(const Eigen::Vector3d& half_axes) {
  const Eigen::Vector3d voxel_mm(3, 3, 6);
  brain::Mask mask;
  for (Index axis = 0; axis < 3; ++axis) {
    const Index reach = std::lround(half_axes[axis] / voxel_mm[axis]) + 1;
    mask.grid.shape[axis] = 2 * reach + 1;
    mask.grid.affine(axis, axis) = voxel_mm[axis];
    mask.grid.affine(axis, 3) = -voxel_mm[axis] * static_cast<double>(reach);
  }
  for (Index offset = 0; offset < mask.grid.voxel_count(); ++offset)
    if (mask.grid.millimetres_of(mask.grid.ijk_of(offset)).cwiseQuotient(half_axes).norm() <= 1)
      mask.offsets.push_back(offset);
  return mask;
}

/// White noise of variance 1 smoothed by (1, 2, 1) within slices and by (1, 6, 1) across them. The outermost
/// voxels, which are never in the mask, come out wrong.
VectorF smooth_noun_noise(const brain::Grid& grid, Random& random) {
  VectorF noise(grid.voxel_count());
  for (float& value : noise) value = static_cast<float>(random.normal());
  using Pass = std::pair<Index, float>;
  for (const auto& [step, middle] :
       {Pass{1, 2}, Pass{grid.shape[0], 2}, Pass{grid.shape[0] * grid.shape[1], 6}}) {
    const Index inner = noise.size() - 2 * step;
    noise.segment(step, inner) =
        VectorF((noise.head(inner) + middle * noise.segment(step, inner) + noise.tail(inner)) /
                std::sqrt(2 + middle * middle));
  }
  return noise;
}

}  // namespace

NounModels simulate_noun_models(std::uint64_t seed) {
  NounModels models;
  std::vector<Index> class_of;
  for (Index number = 0; number < std::ssize(noun_classes); ++number)
    for (const std::string_view word : split(noun_classes[number].second, ' ')) {
      models.words.emplace_back(word);
      models.classes.emplace_back(noun_classes[number].first);
      class_of.push_back(number);
    }
  models.image = clustered_features(class_of, Random(seed, "image model"));
  const Vector image_rdm = rsa::rdm_of(models.image, rsa::Distance::correlation);
  // Shared classes make two models correlate, which would plant each in the other's regions too.
  double least = 2;
  for (Index draw = 0; draw < 50; ++draw) {
    const Matrix text = clustered_features(class_of, Random(seed, "text model", draw));
    const double overlap = std::abs(
        stats::spearman(values_of(image_rdm), values_of(rsa::rdm_of(text, rsa::Distance::correlation))));
    if (overlap < least) models.text = text;
    least = std::min(least, overlap);
  }
  return models;
}

NounBrain simulate_noun_brain(double scale) {
  const Eigen::Vector3d half_axes = scale * Eigen::Vector3d(66, 82, 48);
  const double planted_radius_mm = 12 * std::sqrt(scale);
  const brain::Mask mask = ellipsoid_mask(half_axes);
  NounBrain made{mask, {}, Vector(mask.size()), Vector::Zero(mask.size()), Vector::Zero(mask.size())};
  Matrix centres(2 * noun_parcels.size(), 3);
  for (const Parcel& parcel : noun_parcels)
    for (const double side : {-1, 1}) {
      centres.row(std::ssize(made.parcel_names)) = half_axes.cwiseProduct(
          Eigen::Vector3d(side * parcel.centre[0], parcel.centre[1], parcel.centre[2]));
      made.parcel_names.push_back(std::string(parcel.name) + (side < 0 ? "_L" : "_R"));
    }
  for (Index voxel = 0; voxel < mask.size(); ++voxel) {
    const Eigen::RowVector3d at = mask.grid.millimetres_of(mask.grid.ijk_of(mask.offsets[voxel]));
    Eigen::Index nearest = 0;
    const double distance = (centres.rowwise() - at).rowwise().norm().minCoeff(&nearest);
    made.parcel[voxel] = static_cast<double>(nearest + 1);
    if (distance > planted_radius_mm) continue;
    const double strength = nearest % 2 == 0 ? 0.24 : 0.2;
    made.image_strength[voxel] = strength * noun_parcels[nearest / 2].image;
    made.text_strength[voxel] = strength * noun_parcels[nearest / 2].text;
  }
  return made;
}

NounSubject::NounSubject(const NounBrain& brain, const NounModels& models, std::uint64_t seed, Index subject)
    : mask_(&brain.mask), seed_(Random(seed, "subject", subject).bits()) {
  Random random(seed_, "tuning");
  const auto planted = [&](const Matrix& features, const Vector& strength) {
    return numeric::product(
        features, Matrix(gaussian_matrix(noun_features, strength.size(), random) * strength.asDiagonal()));
  };
  const Matrix image = planted(models.image, brain.image_strength);
  signal_ = (image + planted(models.text, brain.text_strength)).cast<float>();
}

MatrixF NounSubject::run(Index run) const {
  Random random(seed_, "noise", run);
  MatrixF volumes = MatrixF::Zero(signal_.rows(), mask_->grid.voxel_count());
  for (Index word = 0; word < volumes.rows(); ++word) {
    const VectorF noise = smooth_noun_noise(mask_->grid, random);
    for (Index voxel = 0; voxel < mask_->size(); ++voxel)
      volumes(word, mask_->offsets[voxel]) = signal_(word, voxel) + noise[mask_->offsets[voxel]];
  }
  return volumes;
}

}  // namespace semcortex::simulation
