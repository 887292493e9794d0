#pragma once

namespace semcortex::stats {

/// P(Z > z) for a standard normal Z.
double normal_upper_tail(double z);

/// The z with that upper tail.
double normal_upper_quantile(double tail);

/// P(T > t) for Student's T. NaN for a NaN t.
double student_upper_tail(double t, double degrees_of_freedom);

/// The t with that upper tail.
double student_upper_quantile(double tail, double degrees_of_freedom);

}  // namespace semcortex::stats
