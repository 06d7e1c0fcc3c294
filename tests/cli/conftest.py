import pytest

from emotts_jax import Synthesizer


@pytest.fixture(autouse=True)
def in_scratch_with_a_warm_model(tts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Synthesizer, "load", lambda *_, **__: tts)
