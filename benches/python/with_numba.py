"""The loops of kernels.loop, for Numba to compile. Constants have the arrays' type, so that nothing is widened."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def distances(a: Array, b: Array, out: Array) -> None:
    for i in range(a.shape[0]):
        for j in range(b.shape[0]):
            total = 0.0
            for k in range(a.shape[1]):
                gap = a[i, k] - b[j, k]
                total += gap * gap
            out[i, j] = np.sqrt(total)


def life(board: Array, out: Array) -> None:
    n, m = board.shape
    for i in range(1, n - 1):
        for j in range(1, m - 1):
            above = board[i - 1, j - 1] + board[i - 1, j] + board[i - 1, j + 1]
            below = board[i + 1, j - 1] + board[i + 1, j] + board[i + 1, j + 1]
            around = np.uint8(above + board[i, j - 1] + board[i, j + 1] + below)
            out[i, j] = 1 if around == 3 or (around == 2 and board[i, j] == 1) else 0


def softmax(x: Array, out: Array) -> None:
    n, m = x.shape
    for i in range(n):
        top = x[i, 0]
        for j in range(1, m):
            top = max(top, x[i, j])
        total = np.float32(0)
        for j in range(m):
            out[i, j] = np.exp(x[i, j] - top)
            total += out[i, j]
        for j in range(m):
            out[i, j] /= total


def layer_norm(x: Array, gain: Array, bias: Array, out: Array) -> None:
    n, m = x.shape
    for i in range(n):
        total = np.float32(0)
        for j in range(m):
            total += x[i, j]
        mean = total / np.float32(m)
        squares = np.float32(0)
        for j in range(m):
            squares += (x[i, j] - mean) * (x[i, j] - mean)
        scale = np.float32(1) / np.sqrt(squares / np.float32(m) + np.float32(1e-5))
        for j in range(m):
            out[i, j] = (x[i, j] - mean) * scale * gain[j] + bias[j]


def edges(photo: Array, out: Array) -> None:
    n, m = out.shape
    red, green, blue, two = np.float32(0.299), np.float32(0.587), np.float32(0.114), np.float32(2)
    grey = np.empty((n, m), np.float32)
    for i in range(n):
        for j in range(m):
            grey[i, j] = red * photo[i, j, 0] + green * photo[i, j, 1] + blue * photo[i, j, 2]
    for i in range(1, n - 1):
        for j in range(1, m - 1):
            right = grey[i - 1, j + 1] + two * grey[i, j + 1] + grey[i + 1, j + 1]
            across = right - grey[i - 1, j - 1] - two * grey[i, j - 1] - grey[i + 1, j - 1]
            below = grey[i + 1, j - 1] + two * grey[i + 1, j] + grey[i + 1, j + 1]
            down = below - grey[i - 1, j - 1] - two * grey[i - 1, j] - grey[i - 1, j + 1]
            out[i, j] = np.sqrt(across * across + down * down)


def gravity(place: Array, mass: Array, out: Array) -> None:
    for i in range(len(mass)):
        ax = ay = az = 0.0
        for j in range(len(mass)):
            dx = place[j, 0] - place[i, 0]
            dy = place[j, 1] - place[i, 1]
            dz = place[j, 2] - place[i, 2]
            square = dx * dx + dy * dy + dz * dz + 0.01
            pull = mass[j] / (square * np.sqrt(square))
            ax += pull * dx
            ay += pull * dy
            az += pull * dz
        out[i, 0] = ax
        out[i, 1] = ay
        out[i, 2] = az


def edit_distances(a: Array, b: Array, out: Array) -> None:
    for j in range(len(b) + 1):
        out[j] = j
    for i in range(len(a)):
        diagonal = out[0]
        out[0] = i + 1
        for j in range(len(b)):
            replace = diagonal + (a[i] != b[j])
            diagonal = out[j + 1]
            out[j + 1] = min(replace, min(out[j], diagonal) + 1)


def group_means(labels: Array, values: Array, out: Array) -> None:
    counts = np.zeros(len(out), np.int64)
    out[:] = 0
    for i in range(len(labels)):
        out[labels[i]] += values[i]
        counts[labels[i]] += 1
    for g in range(len(out)):
        out[g] /= counts[g]


def rolling_deviation(x: Array, width: int, out: Array) -> None:
    for i in range(len(x) - width + 1):
        total = 0.0
        for k in range(width):
            total += x[i + k]
        mean = total / width
        squares = 0.0
        for k in range(width):
            squares += (x[i + k] - mean) * (x[i + k] - mean)
        out[i] = np.sqrt(squares / width)


def tridiagonal(lower: Array, middle: Array, upper: Array, right: Array, out: Array) -> None:
    n, m = out.shape
    factor = np.empty(m)
    for i in range(n):
        factor[0] = upper[i, 0] / middle[i, 0]
        out[i, 0] = right[i, 0] / middle[i, 0]
        for j in range(1, m):
            pivot = middle[i, j] - lower[i, j] * factor[j - 1]
            factor[j] = upper[i, j] / pivot
            out[i, j] = (right[i, j] - lower[i, j] * out[i, j - 1]) / pivot
        for j in range(m - 2, -1, -1):
            out[i, j] -= factor[j] * out[i, j + 1]


def add(a: Array, b: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = a[i] + b[i]
