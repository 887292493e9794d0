#pragma once

#include <fmt/ranges.h>

#include "semcortex/drawing/plot.hpp"
#include "semcortex/report/page.hpp"
#include "semcortex/report/wording.hpp"

namespace semcortex::report {

void describe_encode(const Source& source, Page& page);
void describe_semantic_space(const Source& source, Page& page);
void describe_identify(const Source& source, Page& page);
void describe_smoothness(const Source& source, Page& page);
void describe_estimate(const Source& source, Page& page);
void describe_wordnet_model(const Source& source, Page& page);
void describe_motion_model(const Source& source, Page& page);

std::string encode_methods(const Source& source);
std::string semantic_space_methods(const Source& source);

inline constexpr Pixel model_blue{0, 114, 178};
inline constexpr Pixel own_orange{230, 140, 0};

/// Empty if the result lacks it.
inline VectorF column_in(const Source& source, const std::string& name) {
  return source.hdf5.has(name) ? VectorF(source.hdf5.read_matrix<float>(name)) : VectorF();
}

/// NaN for null.
inline double number_in(const Json& value) { return value.is_number() ? value.get<double>() : not_a_number; }

/// One of the summary's sizes, with its noun.
inline std::string size_text(const Source& source, const std::string& label, std::string_view noun,
                             std::string_view plural = "") {
  return counted(static_cast<double>(source.size(label)), noun, plural);
}

/// An axis of 1, 2, ..., `count`.
drawing::Axis counting_axis(std::string label, Index count);

/// A line whose markers are hollow where `significant`, as in Huth et al.'s figures. It lies at 1, 2,
/// and so on, plus `shift`.
void draw_tested_curve(drawing::Plot& plot, const Vector& values, const Vector& significant, Pixel colour,
                       const std::string& name, double shift = 0);

}  // namespace semcortex::report
