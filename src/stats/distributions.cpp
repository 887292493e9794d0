#include "semcortex/stats/distributions.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>

namespace semcortex::stats {
namespace {

namespace policies = boost::math::policies;
using InDouble = policies::policy<policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, InDouble>;

}  // namespace

// erfc keeps its precision in the far tail, where the FDR threshold is decided.
double normal_upper_tail(double z) { return 0.5 * std::erfc(z / std::numbers::sqrt2); }

double normal_upper_quantile(double tail) {
  return quantile(complement(boost::math::normal_distribution<double, InDouble>(), tail));
}

double student_upper_tail(double t, double degrees_of_freedom) {
  return std::isnan(t) ? t : cdf(complement(Student(degrees_of_freedom), t));
}

double student_upper_quantile(double tail, double degrees_of_freedom) {
  return quantile(complement(Student(degrees_of_freedom), tail));
}

}  // namespace semcortex::stats
