"""package.py MODEL [DATASET]: what library.cpp does, through the Python package."""

import sys

import deephinge


def train_and_infer(path: str, data: str | None = None) -> None:
    model = deephinge.Model.load(path, data=data)
    if data:
        print(model.fit(epochs=1).parameters_hash, end=" ")
    print(model.predict().energy)


if __name__ == "__main__":
    train_and_infer(*sys.argv[1:])
