import shutil

import numpy as np
import pytest
from etils import epath

from emotts_jax.checkpoint import store
from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.checkpoint.load import load
from emotts_jax.data.dataset import Dataset
from emotts_jax.errors import InputError, InputWarning

VALUES = np.random.default_rng(0).standard_normal(20_000, np.float32)


@pytest.fixture(scope="module")
def whole(tiny_data, tmp_path_factory):
    workdir, inventory = tmp_path_factory.mktemp("whole"), Dataset(tiny_data).inventory
    for step in (9, 10):
        bundle = Bundle({"seed": 0}, inventory, {}, {"part": {"a/b": VALUES + step}}, step, "data")
        store.write_step(epath.Path(workdir / "checkpoints"), bundle, (np.int32(step), {"x": VALUES[:3]}))
    return workdir


@pytest.fixture
def workdir(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "run")


def largest_file(step):
    return max(
        (path for path in (step / "arrays").rglob("*") if path.is_file()), key=lambda p: p.stat().st_size
    )


def flip_a_bit(step):
    data = bytearray(largest_file(step).read_bytes())
    data[len(data) // 2] ^= 1
    largest_file(step).write_bytes(data)


DAMAGE = {
    "a flipped bit": flip_a_bit,
    "a file cut short": lambda step: largest_file(step).write_bytes(b"short"),
    "a missing file": lambda step: largest_file(step).unlink(),
    "a missing part": lambda step: shutil.rmtree(step / "arrays"),
    "an empty description": lambda step: (step / "_CHECKPOINT_METADATA").write_text(""),
    "no description": lambda step: (step / "_CHECKPOINT_METADATA").unlink(),
}


def test_the_newest_step_is_read_as_it_was_written(whole):
    bundle = load(whole)
    assert (bundle.step, bundle.config, bundle.data) == (10, {"seed": 0}, "data")
    np.testing.assert_array_equal(bundle.arrays["part"]["a/b"], VALUES + 10)
    count, values = store.read_training(epath.Path(whole / "checkpoints/10"))
    assert (count, values.tolist()) == (10, VALUES[:3].tolist())


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_step_falls_back_and_says_so(workdir, damage):
    DAMAGE[damage](workdir / "checkpoints/10")
    with pytest.warns(InputWarning, match="10 is damaged.*Falling back to step 9"):
        assert load(workdir).step == 9


@pytest.mark.filterwarnings("error::emotts_jax.errors.InputWarning")
def test_a_short_outage_is_not_taken_for_damage(workdir, monkeypatch):
    def fail_once(_):
        monkeypatch.undo()
        raise ConnectionError

    monkeypatch.setattr(store, "_read_tree", fail_once)
    assert load(workdir).step == 10


def test_a_reader_leaves_a_half_written_step_alone(workdir):
    partial = (workdir / "checkpoints/10").rename(workdir / "checkpoints/10.orbax-checkpoint-tmp")
    with pytest.warns(InputWarning, match="half-written"):
        assert load(workdir).step == 9
    assert partial.exists()


def test_with_nothing_to_fall_back_on_the_damage_is_named(workdir):
    for step in (9, 10):
        flip_a_bit(workdir / f"checkpoints/{step}")
    with pytest.raises(InputError, match="10 is damaged.*No earlier one"):
        load(workdir)
    with pytest.raises(InputError, match="9 is damaged"):
        load(workdir / "checkpoints/9")
    with pytest.raises(InputError, match="holds no checkpoint"):
        load(workdir / "nowhere")
