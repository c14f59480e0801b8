import json
import sys

import numpy as np
import pytest
from deephinge import InputError, Model
from tasks import run_python

# Its parameters are the predictions themselves, so each step takes them a known way towards the truth.
COMMON = """
import json, os
import numpy
import pslpython.deeppsl.model

class Base(pslpython.deeppsl.model.DeepModel):
    def start(self, application, options):
        self.folder, self.rate = options["relative-dir"], float(options["rate"])
        self.path = os.path.join(self.folder, options["save-path"])
        self.table = numpy.load(self.path) if application == "inference" else numpy.full((3, 2), 0.5)
        self.log("init", application, self.rate)

    def log(self, *event):
        with open(os.path.join(self.folder, "log"), "a") as file:
            print(json.dumps(event), file=file)

    def predict(self, data, *mode):
        self.log("predict", data.tolist(), *mode)
        return self.table[data[:, 0].astype(int)], {}

    def internal_fit(self, data, gradients, options={}):
        self.log("fit")
        self.table[data[:, 0].astype(int)] -= self.rate * gradients
        return {}

    def internal_save(self, options={}):
        self.log("save")
        numpy.save(self.path, self.table)
        return {}

class Older(Base):
    def internal_init_model(self, application, *, options):
        self.start(application, options)

    def internal_predict(self, data, *, options):
        return self.predict(data, options["learn"])

    def internal_eval(self, data, *, options):
        self.log("eval")

class Newer(Base):
    def internal_init(self, application, given, /):
        self.start(application, given)

    def internal_predict(self, data, given, /):
        return self.predict(data, "learn" in given)

for name in ("train_mode", "eval_mode", "epoch_start", "epoch_end", "next_batch"):
    setattr(Newer, "internal_" + name, lambda self, given, name=name: self.log(name))

class Failing(Older):
    def internal_fit(self, data, gradients, options={}):
        return 1 / 0
"""
# Two steps of 0.25 times the gradient 2 (g - truth) leave a quarter of the distance.
EXPECTED = np.array([[0.875, 0.125], [0.125, 0.875]])
LEARNING_DATA = [[2.0, 7.0], [1.0, 9.0], [0.0, 8.0]]


def write_project(folder, name):
    (folder / "scripts").mkdir()
    (folder / "scripts/model.py").write_text(COMMON)
    (folder / "map.txt").write_text("2\t2\t7\n5\t1\t1\n1\t1\t9\n0\t0\t8\n")
    learn, infer = ([[item, label] for item in range(count) for label in range(2)] for count in (3, 2))
    options = {"model-path": f"scripts/model.py::{name}", "entity-data-map-path": "map.txt", "save-path": "saved.npy"}
    options |= {"entity-argument-indexes": "0", "class-size": 2, "rate": 0, "learning::rate": 0.25}
    targets = {"learn": learn, "infer": infer}
    config = {
        "options": {"runtime.learn.method": "Energy", "gradientdescent.numsteps": 0},
        "rules": ["1: Neural(I, C) = Label(I, C) ^2"],
        "predicates": {
            "Neural/2": {"type": "DeepPredicate", "options": options, "targets": targets},
            "Label/2": {"targets": targets, "truth": {"learn": [[i, c, int(i % 2 == c)] for i, c in learn]}},
        },
    }
    (folder / "config.json").write_text(json.dumps(config))
    return folder / "config.json"


def events(folder):
    return [json.loads(line) for line in (folder / "log").read_text().splitlines()]


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_command_runs_a_project_of_version_2_4_once(tmp_path, ranks):
    config = write_project(tmp_path, "Older")
    ended = run_python("-m", "deephinge", "--config", config, "--output", tmp_path / "out", ranks=ranks)
    assert ended.returncode == 0, ended.stderr
    assert np.loadtxt(tmp_path / "out/LABEL.txt")[:, 2] == pytest.approx(EXPECTED.ravel(), abs=1e-6)
    step = [["predict", LEARNING_DATA, True], ["fit"]]
    inference = [["init", "inference", 0], ["predict", LEARNING_DATA[1:], False]]
    assert events(tmp_path) == [["init", "learning", 0.25], *step, *step, step[0], ["eval"], ["save"], *inference]


def test_a_model_runs_a_project_of_version_3_without_pslpython(tmp_path, monkeypatch):
    for name in ("pslpython", "pslpython.deeppsl", "pslpython.deeppsl.model"):
        monkeypatch.setitem(sys.modules, name, None)
    model = Model.load(write_project(tmp_path, "Newer"))
    model.fit()
    assert model.predict()["Neural"].values.reshape(2, 2) == pytest.approx(EXPECTED, abs=1e-6)
    epoch = ["epoch_start", "train_mode", "predict", "fit", "next_batch", "epoch_end"]
    look = ["eval_mode", "predict"]
    assert [event[0] for event in events(tmp_path)] == ["init", *epoch, *epoch, *look, "save", "init", *look]
    assert not any(event[-1] for event in events(tmp_path) if event[0] == "predict")


def test_a_failing_class_is_bad_input_with_its_traceback(tmp_path):
    ended = run_python("-m", "deephinge", "--config", write_project(tmp_path, "Failing"))
    assert ended.returncode == 2
    assert all(part in ended.stderr for part in ("Neural", "model.py", "ZeroDivisionError"))


def test_check_does_not_run_the_users_file_and_a_checkpoint_is_not_resumed(tmp_path):
    model = Model.load(write_project(tmp_path, "Older"))
    assert model.check()["Neural"]["entities"] == 3
    assert not (tmp_path / "log").exists()
    model.fit(checkpoint=tmp_path / "checkpoint.h5")
    with pytest.raises(InputError, match="cannot be resumed"):
        model.fit(checkpoint=tmp_path / "checkpoint.h5", resume=True)
