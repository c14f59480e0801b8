import copy
import gc
import re
import signal

import numpy as np
import pytest
from deephinge import Data, DeepHingeWarning, Features, InputError, Model, SolveError
from tasks import CLASSES, PREDICATES, RULES, WIDTH, classifier, labelled, outputs_of, points, run_script

torch = pytest.importorskip("torch")
nn = torch.nn
from deephinge.pytorch import Loss, Network  # noqa: E402

torch.set_num_threads(1)
PLAIN_SGD = {"optimiser": "sgd", "schedule": "constant", "batch": 0, "learning_rate": 0.1}


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def device(request):
    return request.param


def module_with_state(device="cpu"):
    torch.manual_seed(0)
    frozen = nn.Linear(WIDTH, 6).requires_grad_(False)
    module = nn.Sequential(frozen, nn.BatchNorm1d(6), nn.Tanh(), nn.Linear(6, CLASSES))
    module.register_buffer("wide", torch.tensor(2**40 + 1))
    return module.to(device)


def descend(module, optimiser, steps, loss):
    for _ in range(steps):
        optimiser.zero_grad()
        loss(module).backward()
        optimiser.step()


def squared_distance(module, finish=lambda logits: logits.softmax(1)):
    features, truth = (torch.tensor(part).to(next(module.parameters())) for part in points())
    return (finish(module(features)) - truth).square().sum(1).mean()


def assert_same_state(found, expected):
    torch.testing.assert_close(found.state_dict(), expected.state_dict(), atol=2e-5, rtol=0)


# Doubles are copied to and from the trainer, as a GPU's tensors are.
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_module_ends_as_under_pytorchs_own_optimiser(dtype, device):
    ours, theirs = module_with_state(device).to(dtype), module_with_state(device).to(dtype)
    classifier(Network(ours, outputs="logits"), epochs=5, momentum=0.9, weight_decay=0.1, **PLAIN_SGD).fit(labelled())
    descend(theirs, torch.optim.SGD(theirs.parameters(), 0.1, momentum=0.9, weight_decay=0.1), 5, squared_distance)
    assert_same_state(ours, theirs)
    assert ours[1].num_batches_tracked == 5
    assert ours.wide == 2**40 + 1
    assert torch.equal(ours[0].weight, theirs[0].weight)


@pytest.mark.parametrize(
    ("outputs", "last", "finish"),
    [("binary-logits", nn.Identity(), torch.sigmoid), ("probabilities", nn.Softmax(1), lambda atoms: atoms)],
)
def test_outputs_say_what_the_module_gives(outputs, last, finish):
    ours = nn.Sequential(nn.Linear(WIDTH, CLASSES), last)
    theirs = copy.deepcopy(ours)
    classifier(Network(ours, outputs=outputs), epochs=2, **PLAIN_SGD).fit(labelled())
    descend(theirs, torch.optim.SGD(theirs.parameters(), 0.1), 2, lambda module: squared_distance(module, finish))
    assert_same_state(ours, theirs)


def test_predicates_that_share_a_module_add_their_gradients(device):
    ours, theirs = module_with_state(device), module_with_state(device)
    rules = [RULES[0].replace("1:", "0.5:"), "0.5: Twin(I, C) = Label(I, C) ^2", RULES[1]]
    predicates = {**PREDICATES, "Twin/2": PREDICATES["Neural/2"]}
    data = labelled()
    data.features["Twin"] = data.features["Neural"]
    Model(rules, predicates, {"reader": Network(ours, outputs="logits")}, epochs=3, **PLAIN_SGD).fit(data)
    twice = lambda module: (squared_distance(module) + squared_distance(module)) / 2  # noqa: E731
    descend(theirs, torch.optim.SGD(theirs.parameters(), 0.1), 3, twice)
    assert_same_state(ours, theirs)
    with pytest.raises(InputError, match="share parameters"):
        Model(rules, predicates, {name: Network(ours, outputs="logits") for name in ("reader", "other")})


def test_predictions_use_the_module_as_it_is_now_in_eval_mode():
    module = nn.Sequential(module_with_state(), nn.Dropout(0.5))
    model = classifier(Network(module, outputs="logits"), epochs=1)
    for change in (lambda: None, lambda: model.fit(labelled()), module[0][3].reset_parameters):
        change()
        module.train()
        found = outputs_of(model.predict(labelled()))
        assert found == pytest.approx(module.eval()(torch.tensor(points()[0])).softmax(1).detach().numpy(), abs=1e-6)


def test_saving_and_loading_fill_a_new_module(tmp_path, device):
    trained, fresh = module_with_state(device), module_with_state(device)
    model = classifier(Network(trained, outputs="logits"), epochs=3)
    model.fit(labelled())
    trained.requires_grad_(True)
    model.predict(labelled())
    model.save(tmp_path / "model.h5")
    Model.load(tmp_path / "model.h5", networks={"reader": Network(fresh, outputs="logits")})
    torch.testing.assert_close(fresh.state_dict(), trained.state_dict(), atol=0, rtol=0)
    with pytest.raises(InputError, match="'reader' is external"):
        Model.load(tmp_path / "model.h5")


def test_a_run_with_dropout_and_noise_resumes_to_the_same_bits(tmp_path, device):
    def fit(stop_at=None, **options):
        module = nn.Sequential(nn.Dropout(0.3), module_with_state(device))
        if stop_at is not None:
            steps = module[1][1].num_batches_tracked
            module.register_forward_hook(lambda *_: signal.raise_signal(signal.SIGINT) if steps == stop_at else None)
        return classifier(Network(module, outputs="logits"), epochs=3, batch=8, gumbel=1).fit(labelled(), **options)

    with pytest.raises(KeyboardInterrupt, match="after step 4"):
        fit(4, checkpoint=tmp_path / "checkpoint.h5")
    assert fit(checkpoint=tmp_path / "checkpoint.h5", resume=True).parameters_hash == fit().parameters_hash


def test_draws_follow_the_seed_and_leave_the_programs_own_alone(device):
    def fit(program_seed, seed):
        module = nn.Sequential(nn.Dropout(0.3), module_with_state(device))
        torch.manual_seed(program_seed)
        fitted = classifier(Network(module, outputs="logits"), epochs=2, seed=seed, **PLAIN_SGD).fit(labelled())
        drawn = torch.rand(4, device=device)
        torch.manual_seed(program_seed)
        assert torch.equal(drawn, torch.rand(4, device=device))
        return fitted.parameters_hash

    assert fit(1, seed=7) == fit(2, seed=7) != fit(1, seed=8)


def test_parameters_are_views_in_training_that_stay_valid_after_a_failure():
    module = nn.Linear(WIDTH, CLASSES)
    views, first = [], module.weight.detach().clone()

    def keep_a_view(*_):
        views.append(module.weight.detach())
        if len(views) == 3:
            raise ZeroDivisionError

    module.register_forward_hook(keep_a_view)
    with pytest.raises(InputError, match="the network of Neural") as caught:
        classifier(Network(module, outputs="logits"), epochs=5, **PLAIN_SGD).fit(labelled())
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    del caught
    gc.collect()
    classifier(epochs=1).fit(labelled())
    assert torch.equal(views[0], module.weight)
    assert not torch.equal(views[0], first)


class Giving(nn.Module):
    def __init__(self, give):
        super().__init__()
        self.give = give

    def forward(self, features):
        return self.give(features)


@pytest.mark.parametrize(
    ("module", "error", "message"),
    [
        (nn.Linear(WIDTH + 1, CLASSES), InputError, "the network of Neural, on features of shape [3, 4], failed"),
        (nn.Linear(WIDTH, 5), InputError, "the network of Neural gave outputs of shape [3, 5]"),
        (Giving(lambda rows: rows[:, :CLASSES].long()), InputError, "must return a tensor of reals"),
        (Giving(lambda rows: rows[:, :CLASSES] * 0 + 2), InputError, "the network gave 2 for Neural('0', '0')"),
        (Giving(lambda rows: rows[:, :CLASSES] * np.nan), SolveError, "nan for Neural('0', '0')"),
    ],
)
def test_a_bad_module_is_named(module, error, message):
    with pytest.raises(error, match=re.escape(message)):
        classifier(Network(module, outputs="probabilities")).predict(labelled(3))


def test_a_bare_module_is_refused_with_advice():
    with pytest.raises(InputError, match='outputs="logits"'):
        classifier(nn.Linear(WIDTH, CLASSES))


def test_ranks_sum_their_gradients_and_share_the_roots_statistics(tmp_path):
    script = f"""
import torch
from deephinge.pytorch import Network
torch.manual_seed(deephinge.rank())
module = torch.nn.Sequential(torch.nn.Linear(WIDTH, CLASSES))
module.register_buffer("seen", torch.zeros(()))
def count(module, inputs):
    module.seen = module.seen + len(inputs[0]) + deephinge.rank()
module.register_forward_pre_hook(count)
classifier(Network(module, outputs="logits"), epochs=3, **{PLAIN_SGD}).fit(labelled())
torch.save(module.state_dict(), {str(tmp_path)!r} + f"/{{deephinge.rank()}}.pt")"""
    ended = run_script(script, ranks=2)
    assert ended.returncode == 0, ended.stderr
    torch.manual_seed(0)
    expected = nn.Sequential(nn.Linear(WIDTH, CLASSES))
    expected.register_buffer("seen", torch.tensor(3 * 12.0))
    descend(expected, torch.optim.SGD(expected.parameters(), 0.1), 3, squared_distance)
    for rank in range(2):
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), expected.state_dict())


def test_the_energy_loss_of_full_labels_is_the_squared_distance(device):
    features, truth = points()
    loss = Loss(classifier(), labelled(features=Features(features[::-1], np.arange(24)[::-1])), batch=10)
    batches = list(loss.batches(torch.Generator().manual_seed(0)))
    assert sorted(np.concatenate([batch.ids["Neural"][0] for batch in batches])) == list(range(24))
    batch = batches[-1]
    (items,) = batch.ids["Neural"]
    assert (batch.features["Neural"].numpy() == features[items]).all()
    logits = torch.randn(4, CLASSES, device=device, requires_grad=True)
    values = (
        3 * loss(batch, {"Neural": logits.softmax(1)}),
        3 * (logits.softmax(1) - torch.tensor(truth[items]).to(logits)).square().sum(1).mean(),
    )
    torch.testing.assert_close(*((value, torch.autograd.grad(value, logits)) for value in values))


@pytest.mark.parametrize("name", ["energy", "structured-perceptron"])
def test_the_loss_has_the_gradients_of_finite_differences(name):
    rules = [*RULES, "0.5: !Label(I, C) ^2", "2: Neural(+I, C) / |I| = 0.2 ^2"]
    data = labelled(4)
    data.truth["Label"] = [(item, item % CLASSES, 0.6) for item in range(4)]
    loss = Loss(Model(rules, PREDICATES, {"reader": {"external": True}}), data, loss=name, tolerance=1e-12, batch=3)
    torch.manual_seed(0)
    atoms = (0.1 + 0.8 * torch.rand(3, CLASSES, dtype=torch.float64)).requires_grad_()
    weights = torch.tensor([1, 0.5, 2], dtype=torch.float64, requires_grad=True)
    batch = loss.batch([3, 0, 1])
    assert torch.autograd.gradcheck(lambda g, w: loss(batch, {"Neural": g}, w), (atoms, weights), eps=1e-4, atol=1e-4)


def test_the_loss_names_bad_atoms_and_bad_labels():
    data = labelled(2)
    broken = Data(targets=data.targets, truth={"Label": [(1, 0, 1), (1, 1, 1)]}, features=data.features)
    loss = Loss(classifier(), broken)
    batch = loss.batch([1])
    with pytest.raises(InputError, match=re.escape("Neural('1', '2') is nan")):
        loss(batch, {"Neural": torch.tensor([[0, 1, np.nan]])})
    with pytest.raises(InputError, match=re.escape("Neural must be reals of shape (1, 3)")):
        loss(batch, {"Neural": torch.zeros(2, 3)})
    with pytest.raises(InputError, match="from 0 to 1"):
        loss.batch([2])
    with pytest.warns(DeepHingeWarning, match="labels break hard rules"):
        assert loss(batch, {"Neural": torch.zeros(1, 3)}) == 0
