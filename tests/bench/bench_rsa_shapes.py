"""rsa and decode at sizes and with options that they were not tuned to."""

import harness
import numpy as np
from scipy.spatial.distance import pdist

METHOD = """Whole processes on one core, from simulated RDMs of one region. rsa has two models and, unless the
options say otherwise, the default 10,000 shuffles and 1,000 bootstrap samples. decode has one model."""
SHAPES = {
    "rsa": [
        (6, 1, ""),
        (6, 100, ""),
        (92, 10, ""),
        (92, 100, ""),
        (300, 10, ""),
        (1000, 10, "--shuffles 1000 --bootstraps 100"),
        (92, 10, "--partial --residuals"),
        (92, 10, "--comparison pearson"),
        (92, 10, "--comparison whitened-cosine"),
        (92, 10, "--comparison tau-a"),
    ],
    "decode": [
        (6, 1, ""),
        (14, 1, ""),
        (10, 100, "--across-subjects"),
        (92, 1, "--null-searches 0"),
        (500, 1, "--null-searches 0 --starts 1"),
    ],
}


def inputs(folder, conditions, subjects, models):
    random = np.random.default_rng(conditions)
    points = random.normal(size=(conditions, 10))
    rdm = pdist(points, "correlation")
    np.save(folder / "brains.npy", rdm + random.normal(size=(subjects, len(rdm))))
    (folder / "labels.txt").write_text("".join(f"w{at}\n" for at in range(conditions)))
    words = ["--brain-rdm", f"s={folder}/brains.npy", "--conditions", folder / "labels.txt"]
    for model in range(models):
        np.save(
            folder / f"m{model}.npy", pdist(points + model * random.normal(size=points.shape), "correlation")
        )
        words += ["--model-rdm", f"m{model}={folder}/m{model}.npy"]
    return words


def row(command, conditions, subjects, options):
    models = 2 if command == "rsa" else 0 if options == "--across-subjects" else 1
    with harness.scratch() as folder:
        words = [*inputs(folder, conditions, subjects, models), *options.split(), "--out", folder / "out"]
        timing = harness.ours(command, *words)
    return [
        f"{conditions:,}",
        str(subjects),
        options and f"`{options}`",
        f"{timing.seconds:.2f}",
        f"{timing.peak_mb:.0f}",
    ]


def main():
    record = harness.Record("rsa_shapes", METHOD)
    for command, shapes in SHAPES.items():
        header = ["conditions", "subjects", "options", "seconds", "peak MB"]
        record.table(command, header, [row(command, *shape) for shape in shapes])
    record.save()


if __name__ == "__main__":
    main()
