"""Threads, signals and ranks."""

import os
import signal
import threading

import deephinge
import pytest
from tasks import classifier, labelled, run_python, run_script

ENDLESS = 10**9


def test_another_thread_runs_during_training_and_can_stop_it_with_ctrl_c():
    started = threading.Event()
    interrupter = threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT), daemon=True)
    interrupter.start()
    with pytest.raises(KeyboardInterrupt, match="stopped after step"):
        classifier(epochs=ENDLESS).fit(labelled(), progress=lambda name, *_: name == "training" and started.set())
    assert classifier(epochs=1).fit(labelled()).steps == 1


def test_a_run_that_ctrl_c_stopped_resumes_to_the_same_bits(tmp_path):
    def interrupt(_name, _done, detail):
        if "loss" in detail:
            signal.raise_signal(signal.SIGINT)

    checkpoint = tmp_path / "new/checkpoint.h5"
    with pytest.raises(KeyboardInterrupt, match="with a checkpoint"):
        classifier(epochs=5).fit(labelled(), checkpoint=checkpoint, progress=interrupt)
    resumed = classifier(epochs=5).fit(labelled(), checkpoint=checkpoint, resume=True)
    assert resumed.parameters_hash == classifier(epochs=5).fit(labelled()).parameters_hash


def test_threads_may_share_a_model():
    model = classifier(epochs=2)
    steps = []
    threads = [threading.Thread(target=lambda: steps.append(model.fit(labelled()).steps)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert steps == [2] * 4


def test_a_callback_cannot_call_the_model_again():
    model = classifier()
    with pytest.raises(deephinge.InputError, match="callback"):
        model.fit(labelled(), progress=lambda *_: model.fit(labelled()))


def test_ranks_learn_the_bits_of_one_process(tmp_path):
    script = f"""
model = classifier(epochs=3, batch=8, block=2)
fit = model.fit(labelled())
model.save({str(tmp_path / "model.h5")!r})
prediction = deephinge.Model.load({str(tmp_path / "model.h5")!r}).predict(labelled())
print(f"{{deephinge.rank()}} {{fit.parameters_hash}} {{prediction.energy}} {{len(prediction)}};")"""
    ended = run_script(script, ranks=2)
    assert ended.returncode == 0, ended.stderr
    model = classifier(epochs=3, batch=8, block=2)
    expected = f"{model.fit(labelled()).parameters_hash} {model.predict(labelled()).energy}"
    assert f"0 {expected} 2;" in ended.stdout
    assert f"1 {expected} 0;" in ended.stdout


@pytest.mark.parametrize(
    ("second_rank", "message"),
    [
        ("raise ValueError('my own fault')", "rank 1 has reached the end of its program"),
        ("model.predict(labelled())", "rank 1 has reached predict"),
        ("model.fit(labelled(features=points()[0] * np.nan))", "rank 1: the array: feature 0"),
    ],
)
def test_a_fault_on_one_rank_ends_all(second_rank, message):
    ended = run_script(f"model = classifier()\nif deephinge.rank() == 1: {second_rank}\nmodel.fit(labelled())", ranks=2)
    assert ended.returncode != 0
    assert message in ended.stderr


def test_the_command_has_the_programs_exit_codes():
    assert run_python("-m", "deephinge", "--version").stdout.strip() == f"deephinge {deephinge.__version__}"
    ended = run_python("-m", "deephinge", "--config", "absent\udcff.json")
    assert ended.returncode == 2
