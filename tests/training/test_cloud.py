"""`gs://` paths. The clients read their settings once, so each scene plays in a process of its own."""

import contextlib
import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from etils import epath

from tests.training import bucket, toy

ROOT = epath.Path(f"gs://{bucket.NAME}")


@pytest.fixture
def play(tmp_path):
    with bucket.Bucket() as server:

        def in_a_process(scene, *arguments):
            environment = (
                os.environ | server.environment(tmp_path) | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
            )
            command = [sys.executable, "-m", "tests.training.test_cloud", scene.__name__, *arguments]
            subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True, timeout=300)
            assert server.strays == []
            return server.objects

        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield in_a_process
        server.shutdown()


def prepare_train_and_resume(corpus, data):
    """The real commands and the real model, with every path in the bucket."""
    from emotts_jax.checkpoint.load import load
    from emotts_jax.cli.main import main
    from emotts_jax.data.dataset import Dataset
    from emotts_jax.files import remote
    from tools.check_resumption import outcome

    def emotts(*words):
        with contextlib.redirect_stderr(io.StringIO()) as said:
            assert main([str(word) for word in words]) == 0, said.getvalue()
        return said.getvalue()

    def train(workdir):
        settings = "--steps=6", "--config.checkpoints.every_steps=2", "--config.logging.every_steps=1"
        return emotts("train", "--config=smoke", "--data", ROOT / "data", "--workdir", workdir, *settings)

    recordings = ROOT / Path(corpus).parent.name
    for file in Path(corpus).parent.iterdir():
        remote.copy(file, recordings / file.name)
    emotts("prepare", recordings / Path(corpus).name, "--out", ROOT / "data")
    there, here = Dataset(ROOT / "data"), Dataset(data)
    assert there.fingerprint == here.fingerprint
    for position in range(len(here.entries("train"))):
        np.testing.assert_equal(there.arrays("train", position), here.arrays("train", position))

    run = ROOT / "run"
    train(run)
    unbroken = outcome(run)
    (run / "checkpoints/6/commit_success.txt").unlink()
    (run / "checkpoints/4/training/_METADATA").write_text("{")
    said = train(run)
    assert "half-written" in said and "Falling back to step 2" in said
    assert toy.saved_steps(run) == {"2", "4", "4.damaged", "6"}
    assert outcome(run) == unbroken

    emotts("export", "--checkpoint", run, "--out", ROOT / "release")
    assert load(ROOT / "release").step == 6
    (ROOT / "lines.txt").write_text("We won.")
    emotts("decode", ROOT / "lines.txt", "--out", ROOT / "spoken")
    emotts("eval", "--audio", ROOT / "spoken", "--out", ROOT / "report", "--listeners=none", "--cache", ROOT)


def contend_for_the_lease():
    from emotts_jax.errors import InputError
    from emotts_jax.training.lock import Lease

    first = Lease(ROOT / "run", seconds=0.3)
    with pytest.raises(InputError, match=f"Another job is training in {ROOT}/run: process {os.getpid()}"):
        Lease(ROOT / "run")
    # A frozen job renews nothing, as a killed one does not.
    with first._renewing:
        second = Lease(ROOT / "run", seconds=0.3)
    with pytest.raises(InputError, match="taken over"):
        first.require_held()
    first.release()
    second.require_held()
    assert (ROOT / "run/.lock").exists()
    second.release()


def test_a_run_in_a_bucket_resumes_past_damage_bit_for_bit(play, tiny_corpus, tiny_data):
    pytest.importorskip("gcsfs")
    objects = play(prepare_train_and_resume, tiny_corpus, tiny_data)
    assert any(name.startswith("run/tensorboard/events.") for name in objects)
    assert "run/.lock" not in objects
    assert {"spoken/0001.wav", "report/report.html"} <= objects.keys()
    assert any(name.startswith("heard/") for name in objects)
    assert {name.split("/")[1] for name in objects if name.startswith("data/")} == {"emotts_speech"}


def test_a_lease_keeps_out_a_second_job_until_its_holder_stops(play):
    pytest.importorskip("gcsfs")
    assert play(contend_for_the_lease) == {}


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
