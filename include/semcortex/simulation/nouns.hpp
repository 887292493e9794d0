#pragma once

#include <string>

#include "semcortex/brain/mask.hpp"

// A study like that of Anderson et al. (2015), with a planted truth.
namespace semcortex::simulation {

struct NounModels {
  std::vector<std::string> words;    ///< the paper's 51
  std::vector<std::string> classes;  ///< of each word
  Matrix image;                      ///< words x features
  Matrix text;
};

/// In each model the words cluster by class. The two models' RDMs are nearly uncorrelated.
NounModels simulate_noun_models(std::uint64_t seed);

/// An ellipsoid on a 3 x 3 x 6 mm grid, cut into parcels that bear the names of the paper's AAL labels.
struct NounBrain {
  brain::Mask mask;
  std::vector<std::string> parcel_names;
  Vector parcel;          ///< of each voxel of the mask, counted from 1
  Vector image_strength;  ///< the planted signal's standard deviation, where the noise's is 1
  Vector text_strength;
};

/// `scale` multiplies every length; 1 gives about 20,000 voxels. The signals lie in a ball within each parcel
/// for which the paper has a hypothesis, and are weaker on the right.
NounBrain simulate_noun_brain(double scale);

/// One subject, whose voxels are random mixtures of the planted models' features.
class NounSubject {
 public:
  NounSubject(const NounBrain& brain, const NounModels& models, std::uint64_t seed, Index subject);

  /// Words x whole volumes: the signal plus spatially smooth noise within the mask, and zero outside.
  [[nodiscard]] MatrixF run(Index run) const;

 private:
  const brain::Mask* mask_;
  std::uint64_t seed_;
  MatrixF signal_;  // Words x voxels.
};

}  // namespace semcortex::simulation
