"""pymoten's filters, arranged as semcortex's pyramids."""

import moten
import numpy as np
from moten.pyramids import MotionEnergyPyramid


def filters_of(count, fps):
    if count == 6555:
        return MotionEnergyPyramid((96, 96), fps, spatial_frequencies=[0, 2, 4, 8, 16, 32]).filters
    # With this spacing pymoten puts one more ring of positions at 12 cycles than the paper has.
    pyramid = MotionEnergyPyramid(
        (96, 96), fps, spatial_frequencies=[0, 1.5, 3, 6, 12, 24], filter_spacing=4 - 1e-9
    )

    def in_extra_ring(gabor):
        return (
            np.isclose(gabor.spatial_env, 0.05)
            and max(abs(gabor.centerh - 0.5), abs(gabor.centerv - 0.5)) > 0.3
        )

    return [gabor for gabor in pyramid.filters if not in_extra_ring(gabor)]


def lightness(frames):
    return moten.io.imagearray2luminance(frames, dtype=np.float32)


project = moten.core.project_stimulus_batched


def correlations(one, other):
    return np.array([np.corrcoef(a, b)[0, 1] for a, b in zip(one.T, other.T, strict=True)])
