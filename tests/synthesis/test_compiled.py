import os
import subprocess
import sys
import threading

import jax
import numpy as np
import pytest
from jax.experimental.compilation_cache import compilation_cache
from jax.sharding import Mesh

from emotts_jax.model import compilation
from emotts_jax.synthesis.compiled import Compiled, Source

BUCKETS = (128, 256, 512, 1024)
ROWS = [[{"frame_value": np.arange(3, dtype=np.float32)}]]


@pytest.fixture
def cache(tmp_path):
    """An empty folder, in which JAX keeps even the smallest program."""
    settings = {
        "jax_compilation_cache_dir": str(tmp_path / "cache"),
        "jax_persistent_cache_min_compile_time_secs": 0.0,
    }
    before = {name: jax.config.values[name] for name in settings}

    def use(values):
        for thread in threading.enumerate():
            if thread.name == "emotts-compile":
                thread.join()
        for name, value in values.items():
            jax.config.update(name, value)
        compilation_cache.reset_cache()

    use(settings)
    yield tmp_path / "cache"
    use(before)


class Toy:
    """Multiplies by 2 and by `about`. Tracing a row of 256 frames waits for `go`."""

    def __init__(self, about=1, stand_in=None):
        self.traced, self.go, self.about = [], threading.Event(), about
        mesh = Mesh(np.array(jax.devices()[:1]), ("rows",))
        source = Source("toy", about, lambda: self.program)
        self.compiled = Compiled(source, {"gain": np.float32(2)}, mesh, BUCKETS, stand_in)

    def program(self, weights, batch):
        frames = batch["frame_value"].shape[1]
        assert frames != 256 or self.go.wait(60)
        self.traced.append(frames)
        return {"frame_value": self.about * weights["gain"] * batch["frame_value"]}

    def row_for(self, bucket):
        """The length of the row that was used."""
        (values,) = self.compiled(ROWS, bucket)["frame_value"].tolist()
        assert values[:3] == [0, 2 * self.about, 4 * self.about]
        return len(values)


def traces(**options):
    toy = Toy(**options)
    toy.row_for(128)
    return toy.traced


def test_a_program_is_traced_again_only_when_what_it_depends_on_changes(cache, monkeypatch):
    assert [traces(), traces(), traces(about=3), traces()] == [[128], [], [128], []]
    monkeypatch.setattr(compilation, "_SOURCE_AT_START", "edited")
    # What is traced while the files differ from those that were loaded is not kept.
    assert [traces(), traces()] == [[128], [128]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("files", ["toy_*.trace", "jit_toy_*"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[::-1], None])
def test_a_damaged_file_is_replaced(cache, files, damage):
    traces()
    (file,) = cache.glob(files)
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert [traces(), traces()] == [[128], []]
    assert file.exists()


@pytest.mark.filterwarnings("error")
def test_a_folder_that_cannot_be_written_is_only_read(cache, monkeypatch):
    traces()
    files = set(cache.iterdir())
    monkeypatch.setattr(os, "access", lambda *_: False)
    compilation.enable_cache()
    assert [traces(), traces(about=3)] == [[], [128]]
    assert set(cache.iterdir()) == files


@pytest.mark.filterwarnings("error")
def test_a_folder_that_cannot_be_made_is_done_without(cache, monkeypatch):
    cache.write_text("A file is in the way.")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: cache)
    jax.config.update("jax_compilation_cache_dir", None)
    compilation.enable_cache()
    assert [traces(), traces()] == [[128], [128]]


def test_after_the_first_call_a_new_length_does_not_wait(cache):
    toy = Toy(stand_in=512)
    assert toy.row_for(128) == 512
    assert sorted(toy.traced) == [512, 1024]
    assert [toy.row_for(256), toy.row_for(1024)] == [512, 1024]
    toy.go.set()
    toy.compiled.complete()
    assert [toy.row_for(bucket) for bucket in BUCKETS] == list(BUCKETS)
    later = Toy(stand_in=512)
    assert [later.row_for(bucket) for bucket in BUCKETS] == list(BUCKETS) and not later.traced


def test_a_failure_to_compile_reaches_the_caller(cache):
    with pytest.raises(TypeError):
        traces(about=None)


def test_speaking_from_a_filled_cache_loads_neither_flax_nor_orbax():
    code = (
        "import sys, emotts_jax; emotts_jax.Synthesizer.load(ahead=False).speak('Hi.'); print(*sys.modules)"
    )
    # The first run fills the cache.
    for _ in range(2):
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "jax" in loaded and not {"flax", "orbax"} & set(loaded)
