"""PyTorch modules as the networks of deep predicates, and the losses as a differentiable PyTorch function."""

from deephinge._torch_loss import Batch, Loss
from deephinge._torch_network import Network

__all__ = ["Batch", "Loss", "Network"]
