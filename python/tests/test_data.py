import contextlib
import random
import re

import numpy as np
import pytest
from deephinge import Data, Features, InputError, Model, SolveError
from tasks import WIDTH, classifier, labelled, outputs_of, points

ROWS = [(7, -2, 0.25), (2**40, 0, 1.0)]


def copied(rows, targets=None, types=("UniqueStringID", "UniqueStringID")):
    """What a model that copies Given to Copy makes of these rows."""
    model = Model("1: Given(A, B) = Copy(A, B) ^2", {"Given": {"types": types}, "Copy": {"types": types}})
    data = Data(observations={"Given": rows}, targets={"copy": rows if targets is None else targets})
    return model.predict(data)["Copy"]


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.array,
        lambda rows: np.array(rows, dtype=object),
        lambda rows: np.array(rows, dtype="i8,i1,f4"),
        lambda rows: [(str(a), np.int16(b), np.float32(value)) for a, b, value in rows],
        copied,
    ],
)
def test_every_form_of_rows_gives_the_same_atoms(form):
    assert copied(form(ROWS), ROWS).to_dict() == pytest.approx({(7, -2): 0.25, (2**40, 0): 1})


def test_frames_go_in_and_come_out():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"who": pandas.Categorical(["ann", "żaneta"]), "what": ["007", "7"], "value": [0.5, 1.0]})
    found = copied(frame).to_frame(["who", "what"])
    assert found[["who", "what"]].to_numpy().tolist() == [["ann", "007"], ["żaneta", "7"]]
    assert found["value"].tolist() == pytest.approx([0.5, 1])
    with pytest.raises(InputError, match=r"observations of Given, row 1: argument 2 of \('żaneta', (nan|None)\)"):
        copied(frame.assign(what=["a", None]))


def test_typed_arguments_take_their_one_spelling():
    assert copied([("07", 1.5)], [(7, "1.50")], ("Integer", "Double")).to_dict() == pytest.approx({(7, "1.5"): 1})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "b", 0.5), ("c", "d", float("nan"))], "row 1: Given('c', 'd') needs a value from 0 to 1"),
        ([("a", "b", 2)], "Given('a', 'b') needs a value from 0 to 1"),
        ([("a", "b", 1), ("c", "d", "high")], "of Given, row 1: the value in ('c', 'd', 'high')"),
        ([("a", 0.5)], "of Given, row 0: argument 2 of ('a', 0.5) must be a string or an integer"),
        ([("a", True)], "argument 2 of ('a', True)"),
        ([("a", "\ud800")], "argument 2 of"),
        ([("a", "b"), ("c",)], "of Given, row 1: ('c',) has 1 cells"),
        (np.zeros((2, 5)), "Given takes 2 arguments and an optional value; found 5 columns"),
        (np.zeros((2, 2, 2)), "of Given: give a frame"),
        (np.zeros((2, 2), dtype="datetime64[ns]"), "of Given: ids must be strings or integers"),
        ([("a", "b"), ("a", "b")], "is listed twice"),
    ],
)
def test_bad_rows_are_named(rows, message):
    with pytest.raises(InputError, match=re.escape(message)):
        copied(rows, [("a", "b")])


def with_cell(value, dtype=np.float64):
    features = np.ones((3, WIDTH), dtype=dtype)
    features[2, 1] = value
    return features


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (with_cell(np.nan), "feature 1 of Neural's entity '2' is nan"),
        (with_cell(1e300), "feature 1 of Neural's entity '2' is inf"),
        (with_cell("x", object), "features of Neural: those of the entity 2 must be real numbers"),
        (with_cell(1j, complex), "features of Neural: those of the entity 0 must be real numbers"),
        ([[1, 2], [3, 4], [5]], "features of Neural: the entity 2 has the shape (1,), but the first has (2,)"),
        (np.ones((3, 0)), "each entity of Neural needs from 1"),
        (np.ones((3, 1, 1, 1, 1)), "on at most 3 axes"),
        (Features(np.ones((3, 2)), ids=[0, 1]), "features of Neural: 3 rows need as many ids"),
        (Features(np.ones((3, 2)), ids=[0, 1, 1]), "Neural's entity '1' has features twice"),
        (3, "features of Neural: give an array"),
    ],
)
def test_bad_features_are_named(features, message):
    with pytest.raises(InputError, match=re.escape(message)):
        classifier().fit(labelled(3, features=features))


def test_features_follow_their_ids_and_images_are_scaled():
    pixels = np.random.default_rng(0).integers(256, size=(24, 2, 2), dtype=np.uint8)
    model = classifier(epochs=1)
    model.fit(labelled(features=pixels))
    reversed_rows = Features(pixels[::-1] / 255, ids=np.arange(24)[::-1])
    expected = outputs_of(model.predict(labelled(features=pixels)))
    assert outputs_of(model.predict(labelled(features=reversed_rows))) == pytest.approx(expected, abs=1e-6)


def test_sparse_features_are_those_of_the_dense_matrix():
    sparse = pytest.importorskip("scipy.sparse")
    dense = np.where(points()[0] > 0, points()[0], 0)
    model = classifier(epochs=1)
    model.fit(labelled(features=sparse.coo_matrix(dense)))
    expected = outputs_of(model.predict(labelled(features=dense)))
    assert outputs_of(model.predict(labelled(features=sparse.csc_matrix(dense)))) == pytest.approx(expected, abs=1e-6)


def test_check_counts_the_facts():
    counts = classifier().check(labelled(5))
    assert (counts["Label"]["targets"], counts["Label"]["truth"], counts["Neural"]["entities"]) == (15, 15, 5)
    with pytest.raises(InputError, match=r"no predicate Lable.*Label"):
        classifier().check(Data(targets={"Lable": []}))


@pytest.mark.filterwarnings("ignore")
def test_junk_is_trained_on_or_refused_as_bad_input():
    generator = random.Random(0)
    leaves = [0, 1, 2, -1, 2**70, 0.5, np.nan, "", "a\0", b"b", None, 1j, True, {}, np.zeros(0), np.ones((3, 2))]

    def junk(depth):
        if depth == 0 or generator.random() < 0.15:
            return generator.choice(leaves[: generator.choice([3, len(leaves)])])
        return [junk(depth - 1) for _ in range(generator.choice([0, 2, 2, 2, 3, 3]))]

    for _ in range(400):
        parts = dict(vars(labelled(3)))
        part = generator.choice(list(parts))
        value = Features(junk(2), junk(1)) if part == "features" and generator.random() < 0.3 else junk(2)
        parts[part] = {**parts[part], generator.choice(["Label", "Neural"]): value}
        with contextlib.suppress(InputError, SolveError):
            classifier(epochs=1).fit(Data(**parts))
