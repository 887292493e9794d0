#include "semcortex/numeric/lanczos.hpp"

#include <arpack/arpack.h>

#include <array>

#include "semcortex/core/error.hpp"
#include "semcortex/core/random.hpp"

namespace semcortex::numeric {

Matrix leading_eigenvectors(const SymmetricProduct& multiply, Index size, Index count) {
  constexpr double tolerance = 1e-9;
  constexpr int most_restarts = 1000;
  constexpr int finished = 99;
  const auto n = static_cast<int>(size);
  const auto wanted = static_cast<int>(count);
  const int basis_size = std::min(2 * wanted + 20, n);
  const int small_size = basis_size * (basis_size + 8);
  Matrix basis(basis_size, n);
  std::vector<double> residual(n), work(3 * size), small_work(small_size), values(wanted);
  std::array<int, 11> settings{1, 0, most_restarts, 1, 0, 0, 1};  // Exact shifts; the ordinary problem.
  std::array<int, 14> places{};
  Random random(0, "Lanczos start");
  for (double& value : residual) value = random.uniform() - 0.5;

  int info = 1;  // Start from `residual`.
  for (int request = 0;;) {
    dsaupd_c(&request, "I", n, "LA", wanted, tolerance, residual.data(), basis_size, basis.data(), n,
             settings.data(), places.data(), work.data(), small_work.data(), small_size, &info);
    if (request == finished) break;
    multiply(std::span(work).subspan(places[0] - 1, n), std::span(work).subspan(places[1] - 1, n));
  }
  ensure(info == 0, "the Lanczos iteration to converge");
  Matrix vectors(wanted, n);
  std::vector<int> selected(basis_size);
  dseupd_c(1, "A", selected.data(), values.data(), vectors.data(), n, 0, "I", n, "LA", wanted, tolerance,
           residual.data(), basis_size, basis.data(), n, settings.data(), places.data(), work.data(),
           small_work.data(), small_size, &info);
  ensure(info == 0, "ARPACK to give its eigenvectors");
  return vectors.colwise().reverse();
}

}  // namespace semcortex::numeric
