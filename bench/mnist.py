"""MNIST's files, for the peers."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read_mnist(folder: Path, part: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The images, as rows, and the digits of the part "train" or "t10k"."""

    def read(kind: str, header: int) -> NDArray[np.uint8]:
        path = next(folder.glob(f"{part}-{kind}*"))
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return np.frombuffer(data, np.uint8, offset=header).copy()

    return read("images", 16).reshape(-1, 784), read("labels", 8)
