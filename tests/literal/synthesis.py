"""Wang, Hu, Yuan and Lu's algorithms 1 to 3."""

import numpy as np


def nn_search(x_s, X, U):
    return min(U, key=lambda i: np.linalg.norm(X[i] - x_s))


def perp_query(x_plus, x_minus, magnitude, x_r):
    x_o = x_plus - x_minus
    x_r = x_r - (x_r @ x_o) / (x_o @ x_o) * x_o
    x_r = magnitude / np.linalg.norm(x_r) * x_r
    return x_r + (x_plus + x_minus) / 2


def questions(X, y, L, U, n, b, reach, random_vector):
    U, asked = [i for i in U if i not in L], []
    x_plus = np.mean([X[i] for i in L if y[i] == 1], axis=0)
    x_minus = np.mean([X[i] for i in L if y[i] == 0], axis=0)
    for i in range(n):
        if i < b:
            x_s = (x_plus + x_minus) / 2
        else:
            magnitude = reach * np.linalg.norm(x_plus - x_minus)
            x_s = perp_query(x_plus, x_minus, magnitude, random_vector(len(L) + i))
        q = nn_search(x_s, X, U)
        U.remove(q)
        asked.append(q)
        if y[q] == 1:
            x_plus = X[q]
        else:
            x_minus = X[q]
    return asked


def kernel_questions(X, y, L, n, b, reach, k, random_row):
    """Section 3.2, started from one labelled row of each class."""
    U, asked = [i for i in range(len(X)) if i not in L], []
    (x_plus,), (x_minus,) = ([X[i] for i in L if y[i] == side] for side in (1, 0))
    for i in range(n):
        x_r, m1, m2, m3 = X[random_row(len(L) + i)], 0, -1, -1
        if i >= b:
            alpha = k(x_r, x_plus) - k(x_r, x_minus)
            beta = k(x_plus, x_plus) + k(x_minus, x_minus) - 2 * k(x_plus, x_minus)
            magnitude = reach * beta**0.5
            m1 = -2 * magnitude / (k(x_r, x_r) - alpha**2 / beta) ** 0.5
            m2 = -1 + 2 * magnitude * alpha / (beta**2 * k(x_r, x_r) - alpha**2 * beta) ** 0.5
            m3 = -1 - 2 * magnitude * alpha / (beta**2 * k(x_r, x_r) - alpha**2 * beta) ** 0.5
        costs = [k(x, x) + m1 * k(x, x_r) + m2 * k(x, x_plus) + m3 * k(x, x_minus) for x in X[U]]
        q = U.pop(np.argmin(costs))
        asked.append(q)
        if y[q] == 1:
            x_plus = X[q]
        else:
            x_minus = X[q]
    return asked
