"""Permutation tests of whole maps the plain way: every null map is held, and SciPy finds the clusters."""

import itertools

import numpy as np
from scipy import ndimage


def all_flips(effects):
    """Flips x spheres of Student's t, the observed one first, from spheres x subjects."""
    flipped = np.array(list(itertools.product([1, -1], repeat=effects.shape[1])))[:, None] * effects
    return flipped.mean(2) / flipped.std(2, ddof=1) * np.sqrt(effects.shape[1])


def counted(null, two_sided=False):
    """p and family-wise p, from all the relabellings x spheres, the observed one first."""
    null = np.abs(null) if two_sided else null
    to_reach = null[0] - 1e-6 * np.abs(null[0]) - 1e-9
    return np.mean(null >= to_reach, 0), np.mean(null.max(1)[:, None] >= to_reach, 0)


def on_lattice(voxels, rank=1):
    """A function that numbers the connected parts of the marked voxels from 1, and gives the rest 0."""
    structure, places = ndimage.generate_binary_structure(3, rank), tuple(voxels.T)

    def label(marked):
        volume = np.zeros(voxels.max(0) + 1, bool)
        volume[places] = marked
        return ndimage.label(volume, structure)[0][places]

    return label


def extents(values, threshold, label, two_sided=False, weights=1.0):
    """The size and the mass of each node's cluster."""
    found = np.zeros((2, len(values)))
    for signed in (values, -values)[: 1 + two_sided]:
        above = signed > threshold
        labels = label(above)
        for total, amounts in zip(found, (above * weights, (signed - threshold) * weights)):
            total += above * np.bincount(labels, amounts)[labels]
    return found


def tfce(values, label, two_sided=False, weights=1.0, power=0.5):
    """The magnitude of the integral, taken piece by piece between the values themselves."""
    heights = np.unique(np.append(np.abs(values) if two_sided else values.clip(0), 0))
    return sum(
        extents(values, low, label, two_sided, weights)[0] ** power * (high**3 - low**3) / 3
        for low, high in itertools.pairwise(heights)
    ) + np.zeros(len(values))
