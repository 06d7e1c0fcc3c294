import copy
import dataclasses
import re
import sys
import types
from pathlib import Path

import numpy as np
import pytest
import yaml
from etils import epath

from emotts_jax.checkpoint import store
from emotts_jax.checkpoint.card import model_card
from emotts_jax.checkpoint.export import export, for_speaking
from emotts_jax.checkpoint.load import load
from emotts_jax.cli.main import main
from emotts_jax.errors import InputError, InputWarning


@pytest.fixture(scope="module")
def step(tiny_bundle, tmp_path_factory):
    """A training step whose config names files of this machine."""
    folder = tmp_path_factory.mktemp("run")
    config = copy.deepcopy(tiny_bundle.config)
    config["init_from"], config["tobi"]["prominence_file"] = str(folder / "old"), str(folder / "dev.txt")
    bundle = dataclasses.replace(tiny_bundle, config=config, step=7)
    store.write_step(epath.Path(folder / "checkpoints"), bundle, [np.ones(3)])
    return folder / "checkpoints/7"


@pytest.fixture(scope="module")
def release(step, tmp_path_factory):
    out = tmp_path_factory.mktemp("export") / "RELEASE"
    assert main(["export", "--checkpoint", str(step.parents[1]), "--out", str(out)]) == 0
    return out


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def with_weight(bundle, value):
    weights = bundle.arrays["acoustic"] | {"voices": np.array([value], np.float32)}
    return dataclasses.replace(bundle, arrays=bundle.arrays | {"acoustic": weights})


def test_an_export_holds_what_speaks_and_no_more(release, tiny_bundle):
    loaded, trained = load(release), tiny_bundle.arrays["acoustic"]
    assert (loaded.step, loaded.inventory) == (7, tiny_bundle.inventory)
    assert loaded.arrays["acoustic"].keys() == loaded.blueprint().shapes().keys() < trained.keys()
    for name, weight in loaded.arrays["acoustic"].items():
        np.testing.assert_array_equal(
            weight, trained[name].astype(np.float16).astype(np.float32), strict=True
        )
    np.testing.assert_equal(loaded.arrays["aligner"], tiny_bundle.arrays["aligner"])
    np.testing.assert_equal(loaded.tobi().arrays(), tiny_bundle.tobi().arrays())
    assert not (release / store.TRAINING).exists()


def test_it_names_no_folder_of_this_machine(release, tmp_path_factory):
    files = contents(release)
    assert len(files) < 20
    for text in (str(tmp_path_factory.getbasetemp()), "/tmp/"):
        assert not [file for file, data in files.items() if text.encode() in data]


def test_float32_is_exact_and_overwriting_keeps_the_users_files(tiny_bundle, tmp_path):
    (tmp_path / ".git").mkdir()
    export(tiny_bundle, tmp_path, programs={"render": b"stale"})
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        export(tiny_bundle, tmp_path)
    export(tiny_bundle, tmp_path, dtype="float32", overwrite=True)
    assert (tmp_path / ".git").exists() and (tmp_path / "notes.txt").exists()
    assert not list(tmp_path.glob("render*"))
    for name, weight in load(tmp_path).arrays["acoustic"].items():
        np.testing.assert_array_equal(weight, tiny_bundle.arrays["acoustic"][name])


def test_nothing_else_is_overwritten(tiny_bundle, step, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    before = contents(step) | contents(tmp_path)
    for out in (tmp_path, tmp_path / "README.md", step, step.parents[1]):
        with pytest.raises(InputError, match="other files|is a file"):
            export(tiny_bundle, out, overwrite=True)
    assert contents(step) | contents(tmp_path) == before


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "not finite"), (1e5, "--dtype float32")])
def test_a_weight_that_cannot_be_kept_leaves_the_old_export(tiny_bundle, release, value, cause):
    before = contents(release)
    with pytest.raises(InputError, match=f"voices .*{cause}"):
        export(with_weight(tiny_bundle, value), release, overwrite=True)
    assert contents(release) == before


def test_a_local_encoder_is_warned_of(tiny_bundle, tmp_path):
    config = copy.deepcopy(tiny_bundle.config)
    config["tobi"]["encoder"] = str(tmp_path)
    with pytest.warns(InputWarning, match="does not include"):
        for_speaking(dataclasses.replace(tiny_bundle, config=config))


def test_the_card_describes_the_model(release, tiny_bundle):
    _, header, card = (release / "README.md").read_text().split("---\n", 2)
    assert yaml.safe_load(header)["language"] == ["en"]
    names = *tiny_bundle.inventory.voice_names, *tiny_bundle.inventory.emotions
    for fact in (*names, "16000 Hz", "| Training steps | 7 |", "float16", "Talman"):
        assert fact in card


def test_the_card_credits_corpora_and_keeps_names_as_text(tiny_bundle):
    voice = tiny_bundle.inventory.voices[0]
    voices = (
        dataclasses.replace(voice, corpus="crema_d"),
        dataclasses.replace(voice, name="a|<b>\n[c](d)", corpus="mine"),
    )
    inventory = dataclasses.replace(tiny_bundle.inventory, voices=voices)
    card = model_card(dataclasses.replace(tiny_bundle, inventory=inventory))
    assert "Verma, 2014 | Contains information from CREMA-D, which is available under the [ODbL 1.0]" in card
    assert "add it before you publish" in card
    assert r"| a\|\<b\> \[c\](d) | mine |" in card
    assert "Talman" not in card and "Kominek" not in card


def test_the_card_tells_the_vocoders_steps_from_the_models(tiny_bundle):
    settings = tiny_bundle.settings | {"vocoder": {"acoustic_step": 8000, "acoustic_data": "first"}}
    config = tiny_bundle.config | {"task": "vocoder"}
    card = model_card(dataclasses.replace(tiny_bundle, config=config, settings=settings, step=30))
    assert "| Training steps | 8,000 |" in card and "learned stage trained for 30 steps" in card


def test_it_loads_from_the_hubs_cache_of_links(release, tmp_path, monkeypatch):
    for file in contents(release):
        link = tmp_path / file.relative_to(release)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)
    stand_in = types.SimpleNamespace(snapshot_download=lambda repo_id, revision: str(tmp_path))
    monkeypatch.setitem(sys.modules, "huggingface_hub", stand_in)
    assert load("hf://owner/name").step == 7


def test_the_manuals_plain_orbax_snippet_runs(release, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/checkpoints.md").read_text()
    snippet = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0]
    assert "orbax" in snippet and "emotts" not in snippet
    monkeypatch.chdir(release.parent)
    exec(snippet, {})
    assert capsys.readouterr().out.startswith("7 {'bdl': array([")
