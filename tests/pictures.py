"""Simulated pictures, in which each concept has stripes of its own direction."""

import numpy as np
from PIL import Image

CONCEPTS = ("ant", "bee", "cow")


def striped(direction, seed, size=(90, 70)):
    random = np.random.default_rng([direction, seed])
    y, x = np.indices(size[::-1])
    angle = direction * np.pi / 3 + random.normal(0, 0.1)
    wave = np.sin((x * np.cos(angle) + y * np.sin(angle)) / random.uniform(2, 4))
    blotches = Image.fromarray(random.integers(60, 190, (8, 9, 3), np.uint8)).resize(size, Image.BICUBIC)
    values = np.asarray(blotches) + 35 * wave[..., None] + random.normal(0, 4, (*wave.shape, 3))
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def concept_folders(root, each=4, size=(90, 70)):
    for direction, concept in enumerate(CONCEPTS):
        (root / concept).mkdir(parents=True)
        for number in range(each):
            striped(direction, number, size).save(root / concept / f"{number}.png")
    return root


def annotation(size, **boxes):
    corners = ("xmin", "ymin", "xmax", "ymax")
    objects = ""
    for name, box in boxes.items():
        cells = "".join(f"<{tag}>{value}</{tag}>" for tag, value in zip(corners, box, strict=True))
        objects += f"<object><name>{name}</name><bndbox>{cells}</bndbox></object>"
    return (
        f"<annotation><size><width>{size[0]}</width><height>{size[1]}</height></size>{objects}</annotation>"
    )


def split_halves(root, table):
    """Lists alternate images of each folder of `root` as the concepts a:NAME and b:NAME."""
    rows = ["file\tconcept"]
    for folder in sorted(path for path in root.iterdir() if path.is_dir()):
        rows += [
            f"{file}\t{'ab'[n % 2]}:{folder.name}" for n, file in enumerate(sorted(folder.glob("*.jpg")))
        ]
    table.write_text("\n".join(rows) + "\n")
    return table


def split_half_ranks(result):
    """For each half of each concept, the rank by correlation of its other half among all the other halves."""
    count = len(result["concepts"]) // 2
    similarity = np.corrcoef(result["vectors"])[:count, count:]
    return np.concatenate([(side >= np.diag(side)[:, None]).sum(1) for side in (similarity, similarity.T)])
