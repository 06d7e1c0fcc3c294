"""What was stored in format 1 opens whole. The files in `format_1` are never written again.

The data set is four sentences that the bundled model spoke, and the run is two steps of a tiny model on it.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from emotts_jax import Synthesizer
from emotts_jax.checkpoint.load import load
from emotts_jax.data.dataset import Dataset
from emotts_jax.files.config import flatten, load_config
from emotts_jax.plan import file
from emotts_jax.training.loop import train

STORED = Path(__file__).parent / "format_1"


def test_the_data_set_opens():
    data = Dataset(STORED / "data")
    entries = data.entries("train")
    assert [(entry.voice, entry.emotion) for entry in entries] == [
        ("slt", "neutral"),
        ("bdl", "neutral"),
        ("bdl", "happy"),
        ("slt", "neutral"),
    ]
    assert data.voices["bdl"].emotions["happy"].shift_semitones > 3
    for at, entry in enumerate(entries):
        arrays, words = data.arrays("train", at), data.sentence("train", at).words
        assert arrays["phone_duration"].sum() == len(arrays["frame_envelope"]) == entry.frames
        assert " ".join(word.text for word in words) + "." == entry.text


def test_the_checkpoint_speaks():
    speech = Synthesizer.load(STORED / "run", ahead=False).speak("We won.", voice="bdl", emotion="happy")
    assert np.isfinite(speech.audio).all() and speech.audio.std() > 0.005


def test_the_run_resumes_on_its_data_set(tmp_path):
    saved = load(STORED / "run")
    config = load_config("base", flatten(saved.config) | {"steps": saved.step + 1})
    resumed = train(config, STORED / "data", shutil.copytree(STORED / "run", tmp_path / "run"))
    before, after = (each.arrays["acoustic"]["decoder/head/kernel"] for each in (saved, resumed))
    assert resumed.step == 3 and 0 < np.abs(after - before).max() < 0.05


def test_the_plan_opens_with_its_edits_and_is_spoken(tts):
    plan = file.load(STORED / "plan.json")
    (sentence,) = plan.sentences
    won = sentence.words[1]
    assert (sentence.delivery.emotion, sentence.stale) == ({"happy": 1.0}, False)
    assert (won.syllables[0].pitch_semitones, won.pause_ms) == ([1, 3, 5, 2], 300)
    assert [word.fixed for word in sentence.words] == [set(), {"pause_ms"}, set(), set()]
    phones_ms = sum(phone.duration_ms for phone in sentence.phones())
    length_ms = sentence.lead_ms + phones_ms + sum(word.pause_ms for word in sentence.words)
    assert tts.render(plan).seconds == pytest.approx(length_ms / 1000, abs=0.011)
