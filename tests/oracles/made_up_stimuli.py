"""Simulated corpora and films."""

import numpy as np


def zipf_text(tokens, seed=0, vocabulary=2_000_000):
    """Prose-like bytes, the spelling of each word by rank, and how often each was drawn.

    Frequencies fall as 1 / rank, and faster beyond rank 8,000, as in English. Rare words are longer.
    """
    rng = np.random.default_rng(seed)
    rank = np.arange(vocabulary)
    lengths = np.clip(
        np.log10(rank + 1) * 1.3 + 1.5 + rng.normal(0, 1.2, vocabulary) * (rank > 99), 2, 18
    ).astype(int)
    # A word starts with its rank in base 25 and a z, so that no two are alike.
    digits = 1 + (rank[:, None] >= 25 ** np.arange(1, 6)).sum(axis=1)
    lengths = np.maximum(lengths, digits + 1)
    letters = rng.integers(97, 123, (vocabulary, 24), dtype=np.uint8)
    for place in range(5):
        letters[:, place] = np.where(place < digits, 97 + rank // 25**place % 25, letters[:, place])
    letters[rank, digits] = ord("z")
    letters[np.arange(24) >= lengths[:, None]] = 0

    endings = np.array([b" ", b", ", b". ", "” ".encode(), b".\n"], "S4").view(np.uint8).reshape(-1, 4)
    shares = np.cumsum(1 / (rank + 2.7) / (1 + rank / 8000) ** 0.8)
    pieces, counts = [], np.zeros(vocabulary, int)
    for first in range(0, tokens, 1_000_000):
        drawn = np.searchsorted(shares, rng.random(min(1_000_000, tokens - first)) * shares[-1])
        counts += np.bincount(drawn, minlength=vocabulary)
        rows = letters[drawn]
        rows[::11, 0] -= 32
        rows[:, 20:] = endings[rng.choice(5, len(drawn), p=[0.85, 0.07, 0.04, 0.025, 0.015])]
        pieces.append(rows[rows != 0].tobytes())
    return b"".join(pieces), letters.view("S24")[:, 0], counts


def wandering_film(frames, height=96, width=96, seed=0):
    """RGB frames from a camera that wanders over a smooth random scene."""
    rng = np.random.default_rng(seed)
    side = 2 * max(height, width)
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side)))[..., None]
    scene = np.fft.ifft2(
        np.fft.fft2(rng.normal(size=(side, side, 3)), axes=(0, 1)) / (frequency + 0.02), axes=(0, 1)
    ).real
    scene = np.tile(np.clip(128 + 50 * scene / scene.std(), 0, 255).astype(np.uint8), (2, 2, 1))
    path = np.cumsum(rng.integers(-3, 4, (frames, 2)), axis=0) % side
    return np.stack([scene[y : y + height, x : x + width] for y, x in path])
