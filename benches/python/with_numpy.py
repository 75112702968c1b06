"""The kernels of kernels.loop as operations on whole arrays."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]


def distances(a: Array, b: Array, out: Array) -> None:
    np.matmul(-2 * a, b.T, out=out)
    out += (a * a).sum(axis=1)[:, None]
    out += (b * b).sum(axis=1)
    np.sqrt(np.maximum(out, 0, out=out), out=out)


def life(board: Array, out: Array) -> None:
    columns = board[:-2] + board[1:-1] + board[2:]
    own = board[1:-1, 1:-1]
    around = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - own
    out[1:-1, 1:-1] = (around == 3) | ((around == 2) & (own == 1))


def softmax(x: Array, out: Array) -> None:
    np.subtract(x, x.max(axis=1, keepdims=True), out=out)
    np.exp(out, out=out)
    out /= out.sum(axis=1, keepdims=True)


def layer_norm(x: Array, gain: Array, bias: Array, out: Array) -> None:
    np.subtract(x, x.mean(axis=1, keepdims=True), out=out)
    out *= 1 / np.sqrt((out * out).mean(axis=1, keepdims=True) + 1e-5)
    out *= gain
    out += bias


def edges(photo: Array, out: Array) -> None:
    grey = photo.astype(np.float32) @ np.array([0.299, 0.587, 0.114], np.float32)
    columns = grey[:-2] + 2 * grey[1:-1] + grey[2:]
    rows = grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]
    across, down = columns[:, 2:] - columns[:, :-2], rows[2:] - rows[:-2]
    np.sqrt(across * across + down * down, out=out[1:-1, 1:-1])


def gravity(place: Array, mass: Array, out: Array) -> None:
    gaps = [axis - axis[:, None] for axis in place.T]
    square = gaps[0] ** 2 + gaps[1] ** 2 + gaps[2] ** 2 + 0.01
    pull = mass / (square * np.sqrt(square))
    for axis, gap in enumerate(gaps):
        out[:, axis] = np.einsum("ij,ij->i", pull, gap)


def edit_distances(a: Array, b: Array, out: Array) -> None:
    steps = np.arange(len(out), dtype=np.int32)
    out[:] = steps
    for i, letter in enumerate(a):
        out[1:] = np.minimum(out[:-1] + (b != letter), out[1:] + 1)
        out[0] = i + 1
        np.add(np.minimum.accumulate(out - steps), steps, out=out)


def group_means(labels: Array, values: Array, out: Array) -> None:
    np.divide(np.bincount(labels, values, len(out)), np.bincount(labels, minlength=len(out)), out=out)


def rolling_deviation(x: Array, width: int, out: Array) -> None:
    sliding_window_view(x, width).std(axis=1, out=out)


def tridiagonal(lower: Array, middle: Array, upper: Array, right: Array, out: Array) -> None:
    factor = np.empty_like(out)
    factor[:, 0] = upper[:, 0] / middle[:, 0]
    out[:, 0] = right[:, 0] / middle[:, 0]
    for j in range(1, out.shape[1]):
        pivot = middle[:, j] - lower[:, j] * factor[:, j - 1]
        factor[:, j] = upper[:, j] / pivot
        out[:, j] = (right[:, j] - lower[:, j] * out[:, j - 1]) / pivot
    for j in reversed(range(out.shape[1] - 1)):
        out[:, j] -= factor[:, j] * out[:, j + 1]
