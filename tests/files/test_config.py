import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emotts_jax.errors import InputError
from emotts_jax.files.config import flatten, load_config

START = "from emotts_jax.configs import smoke\ndef get_config():\n    config = smoke.get_config().to_dict()\n"
USUAL = flatten(load_config("base").to_dict())


def test_a_file_from_windows_is_loaded(tmp_path):
    body = "    config['default_voice'] = 'zoé'\n    config['loss']['mel'] = 1\n    return config"
    (tmp_path / "c.py").write_text(START + body, "utf-8-sig", newline="\r\n")
    config = load_config(str(tmp_path / "c.py"), {"loss.mel": "0.5"})
    assert (config.default_voice, config.loss.mel) == ("zoé", 0.5)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("config['stepz'] = 7", "Did you mean 'steps'"),
        ("del config['steps']", "lacks steps"),
        ("1 +", "SyntaxError.*line 4"),
        ("config['steps'] = '7'", "steps takes a value like"),
        ("config['loss']['mel'] = float('nan')", "loss.mel must be a finite number"),
    ],
)
def test_a_files_fault_is_named(tmp_path, line, message):
    (tmp_path / "c.py").write_text(f"{START}    {line}\n    return config")
    with pytest.raises(InputError, match=message):
        load_config(str(tmp_path / "c.py"))


def test_overrides_take_the_settings_type():
    typed = {"loss.mel": "1", "data.heldout_speakers": "a, b", "quick_compile": "false"}
    config = load_config("smoke", typed)
    assert (config.loss.mel, config.data.heldout_speakers, config.quick_compile) == (1.0, ("a", "b"), False)


@pytest.mark.parametrize(
    "override",
    [
        *("steps=many", "steps=-1", "steps=1.5", "steps=True", "steps={[]}", "minutes=1e999", "loss.mel=nan"),
        *("model.width=0", "model.dropout=1", "data.heldout_share=5", "batches.device_frames=0"),
        *("batches.buckets=", "batches.boost=slt", "batches.boost=(('slt',-1),)"),
    ],
)
def test_an_absurd_setting_is_refused_by_name(override):
    key, _, value = override.partition("=")
    with pytest.raises(InputError, match=f"The setting {key} "):
        load_config("smoke", {key: value})


@given(st.sampled_from(sorted(USUAL)), st.text("01.e-,()[]{}'aj \0", max_size=6))
def test_any_override_keeps_the_type_or_is_refused(key, value):
    with contextlib.suppress(InputError):
        assert type(flatten(load_config("smoke", {key: value}).to_dict())[key]) is type(USUAL[key])
