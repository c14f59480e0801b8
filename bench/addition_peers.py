"""Other ways to learn digits from their sums, each on a PyTorch network."""

import contextlib
import io
import warnings
from collections.abc import Callable, Mapping

import ltn
import torch
from deepproblog.engines import ExactEngine
from deepproblog.model import Model
from deepproblog.network import Network
from deepproblog.query import Query
from problog.logic import Constant, Term
from torch import Tensor, nn

# From a network, the function that takes a batch's images, two for each sum, and leaves the gradient of its loss.
Backward = Callable[[Tensor, Tensor], None]
Method = Callable[[nn.Module], Backward]


def digits_of(network: nn.Module, images: Tensor) -> Tensor:
    logits: Tensor = network(images.flatten(0, 1).contiguous(memory_format=torch.channels_last))
    return logits.softmax(1).view(-1, 2, 10)


def exact_likelihood(network: nn.Module) -> Backward:
    table = torch.arange(10)[:, None] + torch.arange(10)

    def backward(images: Tensor, sums: Tensor) -> None:
        digits = digits_of(network, images)
        chances = (digits[:, 0, :, None] * digits[:, 1, None, :] * (table == sums[:, None, None])).sum((1, 2))
        torch.autograd.backward(-chances.clamp(min=1e-12).log().mean())

    return backward


def logic_tensor_network(network: nn.Module) -> Backward:
    """For all pairs, there are two digits that add up to the sum and that the images show."""
    shows = ltn.Predicate(func=lambda reading, digit: reading.gather(1, digit))
    both = ltn.Connective(ltn.fuzzy_ops.AndProd())
    exists = ltn.Quantifier(ltn.fuzzy_ops.AggregPMean(p=1), quantifier="e")
    for_all = ltn.Quantifier(ltn.fuzzy_ops.AggregPMeanError(p=2), quantifier="f")
    first, second = ltn.Variable("first", torch.arange(10)), ltn.Variable("second", torch.arange(10))

    def backward(images: Tensor, sums: Tensor) -> None:
        digits = digits_of(network, images)
        left, right = ltn.Variable("left", digits[:, 0]), ltn.Variable("right", digits[:, 1])
        total = ltn.Variable("total", sums)
        pairs = ltn.diag(left, right, total)
        some = exists(
            [first, second],
            both(shows(left, first), shows(right, second)),
            cond_vars=[first, second, total],
            cond_fn=lambda one, other, given: one.value + other.value == given.value,
        )
        (1 - for_all(pairs, some).value).backward()

    return backward


def deep_problog(network: nn.Module) -> Backward:
    program = (
        "nn(net, [I], D, [0,1,2,3,4,5,6,7,8,9]) :: digit(I, D). total(A, B, S) :- digit(A, X), digit(B, Y), S is X + Y."
    )
    warnings.filterwarnings("ignore", module="deepproblog")
    model = Model(program, [Network(nn.Sequential(network, nn.Softmax(1)), "net", batching=True)], load=False)
    with contextlib.redirect_stdout(io.StringIO()):
        model.set_engine(ExactEngine(model), cache=True)
    left, right = Term("left"), Term("right")

    def backward(images: Tensor, sums: Tensor) -> None:
        model.add_tensor_source("batch", {(Constant(i),): image for i, image in enumerate(images.flatten(0, 1))})
        image = [Term("tensor", Term("batch", Constant(i))) for i in range(2 * len(sums))]
        queries = [
            Query(Term("total", left, right, Constant(total)), {left: image[2 * i], right: image[2 * i + 1]})
            for i, total in enumerate(sums.tolist())
        ]
        chances = [
            result.result[query.substitute().query] for result, query in zip(model.solve(queries), queries, strict=True)
        ]
        torch.autograd.backward(-torch.stack(chances).clamp(min=1e-12).log().mean())

    return backward


METHODS: Mapping[str, Method] = {
    "PyTorch, exact likelihood": exact_likelihood,
    "LTNtorch": logic_tensor_network,
    "DeepProbLog": deep_problog,
}
