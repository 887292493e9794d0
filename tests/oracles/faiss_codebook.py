"""The peers of the image model. Each saves its answer and the seconds it took, start-up aside.

faiss_codebook.py assign OUT CODEBOOK IMAGE...
faiss_codebook.py Kmeans|SuperKmeans OUT SAMPLE CODEWORDS
"""

import sys
import time

import faiss
import numpy as np
import vlfeat_phow
from PIL import Image


def assign(codebook, *files):
    index = faiss.IndexFlatL2(384)
    index.add(np.load(codebook).astype(np.float32))
    begun = time.perf_counter()
    described = [vlfeat_phow.phow(np.asarray(Image.open(file).convert("RGB"))) for file in files]
    descriptors = np.vstack([values for _, values, _ in described])
    words = index.search(descriptors.astype(np.float32), 1)[1][:, 0]
    return {"seconds": time.perf_counter() - begun, "words": words, "descriptors": descriptors}


def train(method, sample, codewords):
    descriptors = np.load(sample).astype(np.float32)
    begun = time.perf_counter()
    means = getattr(faiss, method)(384, int(codewords), niter=25)
    means.train(descriptors)
    return {"seconds": time.perf_counter() - begun, "codebook": means.centroids}


if __name__ == "__main__":
    task, out, *words = sys.argv[1:]
    np.savez(out, **(assign(*words) if task == "assign" else train(task, *words)))
