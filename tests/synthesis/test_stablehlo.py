import re
from pathlib import Path

import jax
import numpy as np
import pytest

import emotts_jax
from emotts_jax.checkpoint.export import export
from emotts_jax.cli.main import main
from emotts_jax.data import script
from emotts_jax.data.packing import Size, pack
from emotts_jax.files.config import load_config
from emotts_jax.model.precision import products_in
from emotts_jax.synthesis import programs
from emotts_jax.synthesis.request import Request
from emotts_jax.synthesis.synthesizer import Synthesizer
from emotts_jax.training.vocoder_task import with_stage


@pytest.fixture(scope="module")
def release(tiny_bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stablehlo")
    bundle = with_stage(load_config("smoke"), tiny_bundle)
    # An untrained stage changes nothing, so its absence would not show.
    bundle.arrays["vocoder"] = jax.tree.map(lambda x: x if x.any() else x + 0.3, bundle.arrays["vocoder"])
    export(bundle, folder / "full", dtype="float32")
    words = ["--checkpoint", str(folder / "full"), "--out", str(folder / "RELEASE"), "--stablehlo"]
    assert main(["export", *words]) == 0
    return folder / "RELEASE"


@pytest.mark.filterwarnings("ignore:The model never trained")
@pytest.mark.parametrize("name", ["predict", "render"])
def test_a_deserialised_program_gives_what_the_export_does(release, name):
    tts = Synthesizer.load(release)
    (sentence,) = tts.draft(Request("It is not so.", voice="slt", emotion="happy")).sentences
    arrays = script.Script(tts.inventory).text_arrays(sentence) | tts.cast.arrays(sentence)
    settings = {}
    if name == "render":
        arrays |= script.prosody_arrays(sentence, arrays, np.full(len(arrays["phone_labels"]), 6))
        settings = {
            "settings": tts.inventory.audio,
            "with_mel": True,
            "stage": tts.bundle.stage(tts.engine.weights),
        }
    batch = pack([[arrays, arrays], [arrays]], Size(202, 41, 23, 2), arrays)

    data = (release / f"{name}.jax_export").read_bytes()
    assert str(Path(emotts_jax.__file__).parent).encode() not in data
    exported = jax.export.deserialize(bytearray(data))
    assert exported.platforms == ("cpu", "cuda", "tpu")
    results = exported.call(batch)
    model = tts.engine.blueprint.bind(tts.engine.weights)
    with products_in("float32"):
        expected = jax.jit(lambda batch: getattr(programs, name)(model, batch, **settings))(batch)
    assert results.keys() == expected.keys()
    for key, values in expected.items():
        assert np.abs(values).max() > 0.01
        np.testing.assert_allclose(results[key], values, atol=2e-3 * np.abs(values).max())


def test_the_manuals_snippet_runs(release, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/checkpoints.md").read_text()
    monkeypatch.chdir(release.parent)
    names = {}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert "phone_labels" in capsys.readouterr().out and "stablehlo.dot_general" in names["stablehlo"]
