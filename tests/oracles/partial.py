"""The test of a partial rank correlation, by least squares."""

import numpy as np
from scipy.spatial.distance import squareform
from scipy.stats import rankdata


def shuffled_partial(brain, model, control, orders):
    """The tested value, and its null over `orders`."""
    design = np.column_stack([np.ones(len(control)), control, rankdata(control)])

    def unit_residual(values):
        left = values - design @ np.linalg.lstsq(design, values)[0]
        return left / np.linalg.norm(left, axis=0)

    brain, model = unit_residual(rankdata(brain)), unit_residual(rankdata(model))
    square = squareform(brain)
    orders = np.array(list(orders))
    first, second = (orders[:, side] for side in np.triu_indices(len(square), 1))
    widening = np.sqrt(max(1, len(brain) * np.sum(brain**2 * model**2)))
    return brain @ model, widening * model @ unit_residual(square[first, second].T)
