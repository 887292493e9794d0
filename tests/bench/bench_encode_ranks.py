"""encode at the paper's size, on two ranks against one."""

import projection
from encode_studies import PAPER_VOXELS, paper_sized, scaled
from harness import Record, is_full, ours, scratch

voxels = (PAPER_VOXELS,) if is_full() else (1536, 18432)
record = Record(
    "encode_ranks",
    "The simulated workload of the encode benchmark."
    + ("" if is_full() else " Times are scaled, on the line through runs of 1,536 and 18,432 voxels."),
)
timings = {1: [], 2: []}
with scratch() as folder:
    for count in voxels:
        options = paper_sized(folder / "study.hdf", count)
        for ranks, times in timings.items():
            times.append(ours(*options, "--out", folder / f"out-{count}-{ranks}", ranks=ranks))
seconds = ([timing.seconds for timing in times] for times in timings.values())
one, two = (times[0] if is_full() else scaled(times, voxels) for times in seconds)
steps = None if is_full() else projection.on_the_line(timings[1], voxels, PAPER_VOXELS)
projection.record("encode", "3,600 x 5,115, 84,000 voxels", timings[1][-1], timings[2][-1], steps)
record.ratio("84,000 voxels on 2 ranks" + ("" if is_full() else ", scaled"), two, "1 rank", one, goal=1.8)
record.save()
