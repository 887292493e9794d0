#pragma once

#include "semcortex/cli/values.hpp"
#include "semcortex/rsa/comparer.hpp"

template <>
struct semcortex::cli::Choices<semcortex::rsa::Comparison> {
  static constexpr std::array names{"spearman", "pearson",          "rho-a",          "tau-a", "tau-b",
                                    "cosine",   "whitened-pearson", "whitened-cosine"};
};
