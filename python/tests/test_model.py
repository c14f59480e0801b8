import json
import re
import warnings

import deephinge
import numpy as np
import pytest
from deephinge import Data, InputError, Model, SolveError
from tasks import CLASSES, classifier, labelled, outputs_of, points, run_python

LIKING = ["3: Knows(A, B) -> Likes(A, B) ^2", "1: !Likes(A, B) ^2"]
FRIENDS = Data(
    observations={"Knows": [("ann", "bo", 0.8), ("bo", "cy", 0.4)]}, targets={"Likes": [("ann", "bo"), ("bo", "cy")]}
)


def liking(**settings):
    return Model("// A rule file\n" + "\n".join(LIKING), ["Knows/2", "Likes/2"], **settings)


def test_the_prediction_minimises_the_energy():
    # 3 (k - y)^2 + y^2 is least at y = 3k / 4, where it is 3 k^2 / 4.
    prediction = liking().predict(FRIENDS)
    assert prediction["Likes"].to_dict() == pytest.approx({("ann", "bo"): 0.6, ("bo", "cy"): 0.3})
    assert prediction.energy == pytest.approx(0.75 * (0.8**2 + 0.4**2))
    assert list(prediction) == ["Likes"]


def test_assigned_weights_are_used_and_saved(tmp_path):
    model = liking()
    model.weights = [1, 1]
    model.save(tmp_path / "model.h5")
    loaded = Model.load(tmp_path / "model.h5")
    assert loaded.weights == [1, 1]
    assert loaded.predict(FRIENDS)["Likes"].values == pytest.approx([0.4, 0.2])
    for weights in ([1], [1, float("nan")], [1, -1]):
        with pytest.raises(InputError, match="weight"):
            model.weights = weights


def test_an_explanation_gives_the_forces_that_balance():
    explanation = liking().explain("Likes(ann, bo)", FRIENDS)
    assert explanation.atom.value == pytest.approx(0.6)
    assert [push.force for push in explanation.up + explanation.down] == pytest.approx([2 * 3 * 0.2, 2 * 0.6])
    assert explanation.up[0].atoms[0] == ("Knows('ann', 'bo')", 0.8, "observed")
    assert "Knows('ann', 'bo')" in str(explanation)


def test_training_learns_the_classes_with_the_same_bits_on_any_threads():
    fits = [classifier(epochs=30, batch=8, learning_rate=0.05, threads=threads) for threads in (1, 2)]
    results = [model.fit(labelled()) for model in fits]
    assert results[0].parameters_hash == results[1].parameters_hash
    assert (results[0].steps, results[0].examples) == (90, 24)
    assert results[0].history[-1].loss < results[0].history[0].loss / 10
    assert fits[0].predict(labelled(seed=1)).metrics["Label"]["categorical"]["accuracy"] == 1


def test_a_second_fit_goes_on_from_the_first():
    settings = {"optimiser": "sgd", "schedule": "constant", "batch": 0, "learning_rate": 0.5}
    twice, once = classifier(epochs=2, **settings), classifier(**settings)
    twice.fit(labelled())
    assert twice.fit(labelled()).parameters_hash == once.fit(labelled(), epochs=4).parameters_hash


def test_validation_data_is_scored_in_training():
    history = classifier(epochs=20, learning_rate=0.05).fit(labelled(), validation=labelled(seed=1)).history
    assert history[-1].validation_score == 1


def test_a_saved_model_predicts_the_same_without_its_file_or_its_data(tmp_path):
    model = classifier(epochs=2)
    model.fit(labelled())
    model.save(tmp_path / "first.h5")
    Model.load(tmp_path / "first.h5").save(tmp_path / "second.h5")
    loaded = Model.load(tmp_path / "second.h5")
    (tmp_path / "second.h5").unlink()
    assert (outputs_of(loaded.predict(labelled(6))) == outputs_of(model.predict(labelled(6)))).all()
    with pytest.raises(InputError, match="features of Neural do not have the shape"):
        loaded.predict(labelled(6, features=np.ones((6, 5))))


def test_the_state_dict_has_pytorchs_layout():
    model = classifier(epochs=1)
    model.fit(labelled())
    tensors = model.state_dict("reader")
    hidden = np.maximum(points()[0] @ tensors["0.weight"].T + tensors["0.bias"], 0)
    scores = np.exp(hidden @ tensors["2.weight"].T + tensors["2.bias"])
    assert outputs_of(model.predict(labelled())) == pytest.approx(scores / scores.sum(1, keepdims=True), abs=1e-6)


def test_python_and_the_command_train_a_model_file_alike(tmp_path):
    features, truth = points()
    np.save(tmp_path / "features.npy", features)
    (tmp_path / "labels.tsv").write_text("".join(f"{i}\t{c}\t{v}\n" for (i, c), v in np.ndenumerate(truth)))
    (tmp_path / "model.yaml").write_text(f"""
        rules: ["1: Neural(I, C) = Label(I, C) ^2", "Label(I, +C) = 1 ."]
        predicates:
          Neural/2: {{type: DeepPredicate, network: reader, classes: {CLASSES}, features: features.npy}}
          Label/2: {{targets: [labels.tsv], truth: [labels.tsv]}}
        networks: {{reader: {{layers: [dense: {CLASSES}, softmax]}}}}
        training: {{epochs: 3, batch: 8}}""")
    for words in ("import model.yaml --output data.h5", "train model.yaml --data data.h5 --output run --seed 4"):
        ended = run_python("-m", "deephinge", *words.split(), folder=tmp_path)
        assert ended.returncode == 0, ended.stderr
    summary = json.loads((tmp_path / "run/summary.json").read_text())

    model = Model.load(tmp_path / "model.yaml", data=tmp_path / "data.h5", seed=4)
    assert model.fit().parameters_hash == summary["parameters_hash"]
    assert Model.load(tmp_path / "run").predict().energy == summary["energy"]
    with pytest.raises(InputError, match="no validation split"):
        model.predict(split="validation")


def test_the_standard_model_files_come_with_the_package():
    assert len(Model.load(deephinge.DATASETS / "mnist-addition/addition.yaml").rules) == 1


def test_errors_carry_the_messages_of_the_library():
    with pytest.raises(InputError, match=r"(?s)<rules>:2:4.*Knows"):
        Model("\n1: Know(A, B) -> Knows(B, A)", ["Knows/2"])
    with pytest.raises(InputError, match="learning-rate"):
        liking(lerning_rate=0.1)
    with pytest.raises(InputError, match=re.escape("warp.degrees must be a number")):
        liking().fit(FRIENDS, warp={"degrees": "much"})
    with pytest.raises(InputError, match="not trained"):
        classifier().predict(labelled())
    with pytest.raises(InputError, match="nothing to predict"):
        liking().predict()
    with pytest.raises(SolveError, match=re.escape("Likes('ann', 'bo')")):
        Model(["Likes(A, B) >= 0.7 .", "Likes(A, B) <= 0.2 ."], ["Knows/2", "Likes/2"]).predict(FRIENDS)


def test_doubts_are_warnings_at_the_line_of_the_call():
    with pytest.warns(deephinge.DeepHingeWarning) as caught:
        Model(LIKING + LIKING[:1], ["Knows/2", "Likes/2"])
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(deephinge.DeepHingeWarning):
            Model(LIKING + LIKING[:1], ["Knows/2", "Likes/2"])


def test_a_target_in_no_rule_is_a_warning():
    with pytest.warns(deephinge.DeepHingeWarning, match="2 targets are in no ground rule"):
        Model(LIKING[:1], ["Knows/2", "Likes/2"]).predict(Data(targets=FRIENDS.targets))


def test_predicting_needs_no_training_file(tmp_path):
    listed = {"targets": {"learn": [tmp_path / "lost.tsv"], "infer": [["ann"]]}}
    assert Model(["1: Lit(X) = 0.25 ^2"], {"Lit/1": listed}).predict()["Lit"].values == pytest.approx([0.25])


def test_a_saved_model_has_the_settings_of_its_constructor_and_not_of_a_call(tmp_path):
    model = classifier(epochs=2, batch=0)
    model.fit(labelled(), epochs=5)
    model.save(tmp_path / "model.h5")
    assert Model.load(tmp_path / "model.h5").fit(labelled()).steps == 2


def test_a_run_to_start_from_gives_the_weights_or_is_refused(tmp_path):
    earlier, path = liking(), tmp_path / "earlier.h5"
    earlier.weights = [0.25, 4]
    earlier.save(path)
    assert liking(start_from=path).weights == [0.25, 4]
    with pytest.raises(InputError, match="already has its parameters"):
        earlier.predict(FRIENDS, start_from=path)
    with pytest.raises(InputError, match="already has its parameters"):
        Model.load(path, start_from=path)


def test_a_model_finds_its_files_after_a_change_of_folder(tmp_path, monkeypatch):
    (tmp_path / "lit.tsv").write_text("ann\n")
    (tmp_path / "model.yaml").write_text("{rules: ['1: Lit(X)'], predicates: {Lit/1: {targets: lit.tsv}}}")
    monkeypatch.chdir(tmp_path)
    model = Model.load("model.yaml")
    monkeypatch.chdir(tmp_path.parent)
    assert model.predict()["Lit"].to_dict() == pytest.approx({("ann",): 1})
