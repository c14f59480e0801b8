"""Our whole training step, solves included, beside PyTorch's supervised step for the same network and images."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import torch
from measure import ADDITION, Row, Run, Setup
from mnist import read_mnist
from torch import Tensor
from torch_networks import Work, arrange, fastest_way, import_optimisers, side_by_side, use_one_core_well

BATCH = 32  # Additions, of two images each.
NOISY = ADDITION.with_name("noisy-addition.yaml")
PLAIN = ("gumbel=0", "dropout=false", "warp.degrees=0", "warp.scale=0", "warp.shear=0", "warp.shift=0")


def _supervised_step(network: str, images: Tensor, digits: Tensor, way: str) -> Work:
    module, images = arrange(network, way, images)
    optimiser = torch.optim.Adam(module.parameters(), fused=True)
    batches = cycle(zip(images.split(2 * BATCH), digits.split(2 * BATCH), strict=True))

    def step() -> None:
        inputs, labels = next(batches)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(inputs), labels).backward()
        optimiser.step()

    return step


def _our_step(setup: Setup, model: Path, data: Path, loss: str) -> Run:
    """The difference between three epochs and none, so with everything in the training loop and without loading."""
    words = ["train", model, "--data", data, "--threads", 1, "--loss", loss, "--batch", BATCH]
    idle, busy = (setup.into("run", *words, *(f"-D{off}" for off in PLAIN), "--epochs", epochs) for epochs in (0, 3))
    return Run((busy.seconds - idle.seconds) / busy.answer["training"]["steps"], busy.megabytes)


def _noisy_with_lenet(path: Path) -> Path:
    networks = re.compile(r"(?ms)^networks:.*(?=^training:)")
    text = networks.sub(networks.findall(ADDITION.read_text())[0], NOISY.read_text())
    path.write_text(text.replace("network: reader", "network: lenet"))
    return path


def steps(setup: Setup) -> Iterator[Row]:
    use_one_core_well()
    import_optimisers()
    count = BATCH * setup.size(300, 100)
    plain, noisy = setup.additions("plain.h5", count), setup.additions("noisy.h5", count, "--noise", 0.25)
    pixels, digits = (torch.from_numpy(part[: 200 * BATCH]) for part in read_mnist(setup.mnist, "t10k"))
    images = pixels.view(-1, 1, 28, 28) / 255
    for loss, network, model, data in (
        ("energy", "lenet", ADDITION, plain),
        ("structured-perceptron", "lenet", _noisy_with_lenet(setup.scratch / "noisy.yaml"), noisy),
        ("structured-perceptron", "reader", NOISY, noisy),
    ):
        step = partial(_supervised_step, network, images, digits.long())
        way, contender = fastest_way(network, step, setup.size(0.6, 0.15))
        ours, theirs = setup.in_turns(partial(_our_step, setup, model, data, loss), contender)
        yield {
            "Step": f"{loss}{' with `Local`' * (data == noisy)}, {network}",
            **side_by_side(ours, theirs, way),
        }
