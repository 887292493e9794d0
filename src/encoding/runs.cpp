#include "semcortex/encoding/runs.hpp"

#include "semcortex/core/error.hpp"

namespace semcortex::encoding {

Runs runs_of_lengths(std::span<const Index> lengths) {
  Runs runs;
  for (const Index length : lengths) runs.push_back({std::ssize(runs), sample_count(runs), length});
  return runs;
}

Runs runs_starting_at(std::span<const Index> first_rows, Index samples) {
  if (first_rows.empty() || first_rows.front() != 0)
    throw InputError("the first run must start at row 0\n  Give each run's first row, counted from 0.");
  std::vector<Index> lengths;
  for (std::size_t run = 0; run < first_rows.size(); ++run) {
    if (first_rows[run] >= samples)
      throw InputError("a run starts at row {}, but there are only {} rows", first_rows[run], samples);
    const Index end = run + 1 < first_rows.size() ? first_rows[run + 1] : samples;
    if (end <= first_rows[run])
      throw InputError("row {} follows row {}\n  Give each run's first row once, in rising order.", end,
                       first_rows[run]);
    lengths.push_back(end - first_rows[run]);
  }
  return runs_of_lengths(lengths);
}

std::vector<Index> first_rows_of(const Runs& runs) {
  std::vector<Index> first_rows;
  for (const Block& run : runs) first_rows.push_back(run.first);
  return first_rows;
}

Runs contiguous_folds(Index samples, Index count) {
  if (count < 2 || samples < 3 * count)
    throw InputError("{} training samples cannot make {} folds\n  Use at least 2 folds of 3 samples each.",
                     samples, count);
  std::vector<Index> lengths(count, samples / count);
  for (Index fold = 0; fold < samples % count; ++fold) ++lengths[fold];
  return runs_of_lengths(lengths);
}

Runs default_folds(const Runs& runs) {
  if (runs.size() > 1) return runs;
  return contiguous_folds(sample_count(runs), std::clamp<Index>(sample_count(runs) / 5, 2, 10));
}

}  // namespace semcortex::encoding
