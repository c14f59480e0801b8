"""The networks of bench/network.cpp in PyTorch. Each gives logits."""

from torch import nn


def lenet() -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv2d(1, 6, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
        *(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True), nn.Flatten()),
        *(nn.Linear(256, 120), nn.ReLU(inplace=True), nn.Linear(120, 84), nn.ReLU(inplace=True), nn.Linear(84, 10)),
    )


def colour() -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv2d(3, 32, 3, 1, 1), nn.ReLU(inplace=True)),
        *(nn.Conv2d(32, 64, 3, 2, 1), nn.ReLU(inplace=True)),
        *(nn.Conv2d(64, 64, 3, 2, 1), nn.ReLU(inplace=True)),
        *(nn.Flatten(), nn.Linear(4096, 10)),
    )


def wide() -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(784, 1024), nn.ReLU(inplace=True), nn.Linear(1024, 1024), nn.ReLU(inplace=True), nn.Linear(1024, 10)
    )
