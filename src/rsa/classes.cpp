#include "semcortex/rsa/classes.hpp"

#include <algorithm>

#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {
namespace {

std::vector<double> sizes_of_classes(std::span<const Index> class_of) {
  std::vector<double> sizes(*std::max_element(class_of.begin(), class_of.end()) + 1);
  for (const Index owner : class_of)
    if (owner >= 0) ++sizes[owner];
  return sizes;
}

}  // namespace

Matrix class_means(ConstMatrixRef features, std::span<const Index> class_of) {
  const std::vector<double> sizes = sizes_of_classes(class_of);
  Matrix sums = Matrix::Zero(std::ssize(sizes), features.cols());
  for (Index condition = 0; condition < features.rows(); ++condition)
    if (class_of[condition] >= 0) sums.row(class_of[condition]) += features.row(condition);
  return sums.array().colwise() / as_vector(sizes).array();
}

MatrixF class_responses(ConstMatrixRefF responses, std::span<const Index> class_of) {
  const std::vector<double> sizes = sizes_of_classes(class_of);
  const Index conditions = std::ssize(class_of);
  const Index classes = std::ssize(sizes);
  const Index runs = responses.cols() / conditions;
  MatrixF means(responses.rows(), runs * classes);
  Vector sums(classes);
  for (Index voxel = 0; voxel < responses.rows(); ++voxel)
    for (Index run = 0; run < runs; ++run) {
      sums.setZero();
      for (Index condition = 0; condition < conditions; ++condition)
        if (class_of[condition] >= 0)
          sums[class_of[condition]] += responses(voxel, run * conditions + condition);
      means.row(voxel).segment(run * classes, classes) = sums.cwiseQuotient(as_vector(sizes)).cast<float>();
    }
  return means;
}

Vector class_rdm(std::span<const double> rdm, std::span<const Index> class_of) {
  const Matrix by_row = class_means(square_form(rdm), class_of).transpose();
  return condensed(class_means(by_row, class_of));
}

std::vector<Index> blocks_of_like_size(std::span<const Index> class_of) {
  const std::vector<double> sizes = sizes_of_classes(class_of);
  std::vector<Index> blocks = sequence(std::ssize(sizes));
  std::vector<Index> by_size = blocks;
  std::ranges::stable_sort(by_size, std::greater(), [&](Index owner) { return sizes[owner]; });
  Index largest = by_size.front();
  for (const Index owner : by_size) {
    if (1.5 * sizes[owner] <= sizes[largest]) largest = owner;
    blocks[owner] = largest;
  }
  return blocks;
}

}  // namespace semcortex::rsa
