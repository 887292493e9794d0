"""Decoding by trying every order in NumPy: MATRICES.npz OUT.npy."""

import sys

import numpy as np


def all_orders(size):
    orders = np.zeros((1, 0), np.uint8)
    for label in range(size):
        orders = np.concatenate([np.insert(orders, place, label, axis=1) for place in range(label + 1)])
    return orders


def standardised(rdms):
    return (rdms - rdms.mean(1, keepdims=True)) / rdms.std(1, keepdims=True)


def main(matrices, out):
    given = np.load(matrices)
    size = int(given["size"])
    brains = standardised(given["brains"]) * given["weights"][:, None]
    models = standardised(given["models"])
    i, j = np.triu_indices(size, 1)
    # What each pair of brain items scores with each pair of labels, over all regions at once.
    gains = np.zeros((len(i), size, size), np.float32)
    gains[:, i, j] = gains[:, j, i] = brains.T @ models
    orders = np.ascontiguousarray(all_orders(size).T)
    scores = np.zeros(orders.shape[1], np.float32)
    for pair, gain in enumerate(gains):
        scores += gain.take(orders[i[pair]] * size + orders[j[pair]])
    np.save(out, orders[:, scores.argmax()])


if __name__ == "__main__":
    main(*sys.argv[1:])
