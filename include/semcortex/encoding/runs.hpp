#pragma once

#include <span>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::encoding {

/// Stretches of rows that cover a time series in order: scanner runs, or cross-validation folds.
using Runs = std::vector<Block>;

Runs runs_of_lengths(std::span<const Index> lengths);

/// From each run's first row. Throws InputError unless these start at 0, rise and stay below `samples`.
Runs runs_starting_at(std::span<const Index> first_rows, Index samples);

std::vector<Index> first_rows_of(const Runs& runs);

inline Index sample_count(const Runs& runs) { return runs.empty() ? 0 : runs.back().end(); }

/// `count` folds of nearly equal length, the longer ones first.
Runs contiguous_folds(Index samples, Index count);

/// One fold a run, or up to ten contiguous folds of a single run.
Runs default_folds(const Runs& runs);

template <class Series>
auto rows_in(Series&& series, const Block& run) {
  return series.middleRows(run.first, run.count);
}

}  // namespace semcortex::encoding
