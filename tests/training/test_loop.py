import dataclasses
import os
import re
import signal

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from tensorboardX.proto import event_pb2

from emotts_jax.checkpoint.load import load
from emotts_jax.cli.main import main
from emotts_jax.data.batches import Batches
from emotts_jax.data.dataset import Dataset
from emotts_jax.errors import InputError, InputWarning
from emotts_jax.training.skips import MOST_IN_A_ROW
from tests.training import toy


def summaries(workdir):
    """Each (step, value) in the event files, whose records are a length, 4 bytes, an event and 4 bytes."""
    for file in (workdir / "tensorboard").glob("events.*"):
        data = file.read_bytes()
        while data:
            end = 12 + int.from_bytes(data[:8], "little")
            event, data = event_pb2.Event.FromString(data[12:end]), data[end + 4 :]
            yield from ((event.step, value) for value in event.summary.value)


def test_smoke_learns_and_shows_it(tiny_data, tmp_path, capsys):
    arguments = ["train", "--config", "smoke", "--data", str(tiny_data), "--workdir", str(tmp_path)]
    extra = ["--config.logging.sample_every_steps=12", "--config.logging.peak_tflops=0.5"]
    assert main([*arguments, "--steps", "12", *extra]) == 0
    first, middle, last = toy.lines(tmp_path)
    assert [first["step"], middle["step"], last["step"], load(tmp_path).step] == [5, 10, 12, 12]
    assert last["loss"] < first["loss"]
    assert 0 <= last["padding_share"] < 0.5
    assert 0 <= last["input_wait_share"] <= 1
    assert last["audio_seconds_per_second"] == pytest.approx(last["frames_per_second"] / 100)
    assert last["model_flops_utilisation"] == pytest.approx(last["model_tflops"] / 0.5)
    assert "step 12/12, loss" in capsys.readouterr().err

    shown = {value.tag: value for step, value in summaries(tmp_path) if step == 12}
    assert shown["loss"].simple_value == pytest.approx(last["loss"])
    assert shown["sample/audio"].audio.length_frames > 1600
    assert shown["sample/spectrogram"].image.height == 80


def test_the_step_is_traced_and_compiled_once_for_each_bucket(tiny_data, tmp_path, caplog):
    buckets = []

    def losses(weights, batch, step, training):
        buckets.append(batch["frame_clip"].shape[1])
        return toy.losses(weights, batch, step, training)

    class Alternating(Batches):
        def bucket(self, step):
            return (1024, 2048)[step % 2]

        def rows(self, step, rows, bucket=None):
            sampling = dataclasses.replace(self.sampling, buckets=(self.bucket(step),))
            return Batches(self._data, self._split, self._inventory, sampling, 0).rows(step, rows)

    with jax.log_compiles():
        toy.run(tiny_data, tmp_path, {"steps": 6}, losses=losses, batches=Alternating)
    assert buckets == [1024, 2048]
    assert len(re.findall(r"Compiling \S*_train\b", caplog.text)) == 2


def test_the_newest_and_the_best_are_kept(tiny_data, tmp_path):
    def losses(weights, batch, step, training):
        terms = toy.losses(weights, batch, step, training)
        return terms if training else {"loss": terms["loss"] * 0 + jnp.abs(step - 3)}

    settings = {"checkpoints.every_steps": 2, "checkpoints.keep": 2}
    settings |= {"logging.heldout_every_steps": 3, "logging.heldout_batches": 1}
    toy.run(tiny_data, tmp_path, settings | {"steps": 6}, losses=losses)
    toy.run(tiny_data, tmp_path, settings | {"steps": 10}, losses=losses)
    assert toy.saved_steps(tmp_path) == {"3", "8", "10"}
    scores = {line["step"]: line["heldout_loss"] for line in toy.lines(tmp_path) if "heldout_loss" in line}
    assert scores == {3: 0, 6: 3, 9: 6, 10: 7}


def test_minutes_end_the_run_with_a_line_a_checkpoint_and_a_profile(tiny_data, tmp_path):
    settings = {"minutes": 1e-6, "logging.every_steps": 5, "logging.profile_from": 1}
    assert toy.run(tiny_data, tmp_path, settings).step == 1
    assert [line["step"] for line in toy.lines(tmp_path)] == [1]
    assert toy.saved_steps(tmp_path) == {"1"}
    assert list(tmp_path.glob("tensorboard/plugins/profile/*/*.xplane.pb"))


@pytest.mark.parametrize(
    ("number", "error"), [(signal.SIGTERM, SystemExit), (signal.SIGINT, KeyboardInterrupt)]
)
def test_a_signal_saves_before_it_ends_the_run(tiny_data, tmp_path, number, error):
    class Signalling(Batches):
        def rows(self, step, rows, bucket=None):
            if step == 6:
                os.kill(os.getpid(), number)
            return super().rows(step, rows, bucket)

    handler = signal.getsignal(number)
    with pytest.raises(error) as raised:
        toy.run(tiny_data, tmp_path, {"logging.every_steps": 100}, batches=Signalling)
    assert error is KeyboardInterrupt or raised.value.code == 143
    (line,) = toy.lines(tmp_path)
    assert load(tmp_path).step == line["step"] <= 7
    assert signal.getsignal(number) == handler


def test_a_broken_step_changes_nothing_and_names_its_rows_clips(tiny_data, tmp_path):
    expected = []

    class Poisoned(Batches):
        def rows(self, step, rows, bucket=None):
            batch = super().rows(step, rows, bucket)
            if step == 2:
                batch["frame_mel"][1, 0] = np.nan
                expected.extend(sorted({self.entries[at].id for at in self.clips(step, 1)}))
            return batch

    before = toy.run(tiny_data, tmp_path, {"steps": 2})
    with pytest.warns(InputWarning, match="Step 3 was skipped") as warned:
        after = toy.run(tiny_data, tmp_path, {"steps": 3}, batches=Poisoned)
    assert expected[0] in str(warned[0].message)
    assert toy.lines(tmp_path, "skipped.jsonl") == [{"step": 3, "clips": expected}]
    assert (toy.lines(tmp_path)[-1]["loss"], toy.lines(tmp_path)[-1]["skipped_steps"]) == (None, 1)
    jax.tree.map(np.testing.assert_array_equal, before.arrays, after.arrays)


def test_a_run_of_broken_steps_stops_the_job(tiny_data, tmp_path):
    def losses(weights, batch, step, training):
        return {"loss": toy.losses(weights, batch, step, training)["loss"] / (step < 2)}

    with pytest.warns(InputWarning), pytest.raises(InputError, match=f"at step {2 + MOST_IN_A_ROW}"):
        toy.run(tiny_data, tmp_path, {"steps": 50}, losses=losses)
    skipped = toy.lines(tmp_path, "skipped.jsonl")
    assert len(skipped) == MOST_IN_A_ROW
    assert set(skipped[0]["clips"]) <= {entry.id for entry in Dataset(tiny_data).entries("train")}
