"""Data for the federated demo: scikit-learn's handwritten digits, dealt out by class.

They are the test set of UCI's Optical Recognition of Handwritten Digits, by Alpaydin and Kaynak.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits

Rows = NDArray[np.int64]
"""64 pixels from 0 to 16, then the digit."""


def split() -> tuple[Rows, Rows]:
    """Return the rows to train on, and the quarter that is held out."""
    digits = load_digits()
    rows = np.column_stack([digits.data, digits.target]).astype(np.int64)
    return np.delete(rows, np.s_[::4], axis=0), rows[::4]


def deal(folder: Path, classes: Mapping[str, Sequence[int]]) -> None:
    """Give each device a folder with its digits. A digit's holders get a share of its rows each."""
    for file, rows in zip(("train.csv", "test.csv"), split(), strict=True):
        for device, own in classes.items():
            shares = []
            for digit in own:
                holders = [name for name in classes if digit in classes[name]]
                shares.append(rows[rows[:, -1] == digit][holders.index(device) :: len(holders)])
            (folder / device).mkdir(parents=True, exist_ok=True)
            np.savetxt(folder / device / file, np.concatenate(shares), fmt="%d", delimiter=",")


def held_out_accuracy(model: Mapping[str, NDArray[Any]]) -> float:
    _, rows = split()
    scores = rows[:, :-1] / 16 @ model["w"].T + model["b"]
    return float(np.mean(scores.argmax(axis=1) == rows[:, -1]))
