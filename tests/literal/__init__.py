"""The papers' algorithms, line for line and slow, sharing no code with askless."""

import numpy as np


def unit_cube(X):
    X = np.asarray(X, "f4").astype(float)
    return (X - X.min(0)) / (X.max(0) - X.min(0)) / np.sqrt(X.shape[1])
