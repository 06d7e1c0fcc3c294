import dataclasses
import shutil

import pytest
from etils import epath

from emotts_jax.errors import InputError, InputWarning
from emotts_jax.training.lock import lock
from emotts_jax.training.resume import require_same_run
from tests.training import toy
from tools.check_resumption import check_kills, outcome

SETTINGS = {"steps": 8, "logging.every_steps": 3, "checkpoints.every_steps": 4}


@pytest.fixture(scope="module")
def unbroken(tiny_data, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("unbroken")
    toy.run(tiny_data, workdir, SETTINGS)
    return workdir


@pytest.fixture
def finished(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "run")


def test_a_killed_run_ends_bit_for_bit_where_an_unbroken_one_does(tiny_data, tmp_path):
    _, same = check_kills(toy.command(tiny_data), tmp_path, kills=3)
    assert same


def test_a_longer_run_repeats_a_shorter(tiny_data, unbroken, tmp_path):
    toy.run(tiny_data, tmp_path, SETTINGS | {"steps": 5})
    toy.run(tiny_data, tmp_path, SETTINGS)
    arrays, lines = outcome(tmp_path)
    assert [line["step"] for line in lines] == [3, 4, 5, 6, 8]
    assert (arrays, [line for line in lines if line["step"] != 5]) == outcome(unbroken)


def test_a_finished_run_is_left_alone(tiny_data, finished):
    def files():
        return {path: path.read_bytes() for path in finished.rglob("[!.]*") if path.is_file()}

    before = files()
    assert toy.run(tiny_data, finished, SETTINGS).step == 8
    assert toy.run(tiny_data, finished, SETTINGS | {"steps": 2}).step == 8
    assert files() == before


def test_a_damaged_checkpoint_and_half_a_line_are_made_again(tiny_data, unbroken, finished):
    shutil.rmtree(finished / "checkpoints/8/training")
    (finished / "checkpoints/12.orbax-checkpoint-tmp").mkdir()
    with (finished / "metrics.jsonl").open("a") as file:
        file.write('{"step": 9, "lo')
    with pytest.warns(InputWarning) as warned:
        toy.run(tiny_data, finished, SETTINGS)
    assert "half-written" in str(warned[0].message)
    assert "Falling back to step 4" in str(warned[1].message)
    assert toy.saved_steps(finished) == {"4", "8", "8.damaged"}
    assert outcome(finished) == outcome(unbroken)


def test_another_config_or_data_set_is_refused_by_name(tiny_data, finished):
    with pytest.raises(InputError, match=r"optimizer.learning_rate was 0.01 and is now 0.5; seed was 0"):
        toy.run(tiny_data, finished, SETTINGS | {"optimizer.learning_rate": 0.5, "seed": 1})
    with pytest.raises(InputError, match="the data set is another one"):
        toy.run(tiny_data, finished, SETTINGS, fingerprint="other")


def test_stops_logs_retention_and_layout_may_change(tiny_data, finished):
    free = {"minutes": 9.0, "logging.every_steps": 1, "checkpoints.keep": 1, "batches.device_frames": 1024}
    saved = toy.run(tiny_data, finished, free | {"steps": 9})
    assert toy.saved_steps(finished) == {"9"}

    older = {
        name: value for name, value in saved.config.items() if name not in ("logging", "task", "vocoder")
    }
    require_same_run(dataclasses.replace(saved, config=older), saved.config, saved.data)
    with pytest.raises(InputError, match="task was 'acoustic'"):
        require_same_run(
            dataclasses.replace(saved, config=older), saved.config | {"task": "vocoder"}, saved.data
        )


def test_two_jobs_cannot_share_a_work_directory(tiny_data, finished):
    held = lock(epath.Path(finished))
    with pytest.raises(InputError, match="Another job is training"):
        toy.run(tiny_data, finished, SETTINGS)
    held.release()
    assert toy.run(tiny_data, finished, SETTINGS).step == 8
