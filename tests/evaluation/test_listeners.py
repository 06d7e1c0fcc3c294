"""Each pretrained listener notices its own fault in real speech."""

from dataclasses import replace

import numpy as np
import pytest

from emotts_jax.audio.write import write_audio
from emotts_jax.data.dataset import Entry
from emotts_jax.evaluation.listener import Cache, missing_packages, read_clip
from emotts_jax.evaluation.naturalness import DistillMos, DnsMos
from emotts_jax.evaluation.panel import PACKAGES, Panel
from emotts_jax.evaluation.takes import System, Take
from emotts_jax.evaluation.text_errors import count_errors
from emotts_jax.evaluation.whisper import PooledStates


def needs(listener):
    # Not importorskip: distillmos imports only beside our stand-in for torchaudio.
    return pytest.mark.skipif(bool(missing_packages(PACKAGES[listener])), reason="needs the eval extra")


def entry(path, voice, emotion="neutral", text=""):
    return Entry(f"{voice}_{path.stem}", "", str(path), text, voice, emotion, None, "en", 0, 0, 0, 0)


def arctic(shared, voice, number):
    return entry(shared / f"speech/cmu_arctic/cmu_us_{voice}_arctic/wav/arctic_a{number:04d}.opus", voice)


class Known:
    def __init__(self, entries):
        self.enrolling = self.actors = entries


def values(listener, takes, known=None):
    return [clip.values for clip in Panel([listener], known, Cache()).score(System("system", "", takes))]


@needs("words")
def test_wrong_words(shared):
    take = replace(Take.from_entry(arctic(shared, "slt", 5)), text="Will we ever forget it?")
    right, wrong = values("words", [take, replace(take, text="Will they ever repeat it?")])
    assert (right["wer"], right["cer"], wrong["wer"]) == (0, 0, 0.4)
    assert wrong["cer"] > 0.2


@needs("words")
@pytest.mark.parametrize(
    ("text", "transcript", "language", "errors"),
    [
        ("It’s eleven o'clock, Mr. Gray!", "it is 11 o'clock mister gray", "en", (0, 0)),
        ("The cat sat down.", "The bat sat.", "en", (2, 5)),
        ("我们二零二三年买了两百个。", "我們2023年買了200個", "zh", (0, 0)),
        ("请拨打幺幺零，百分之五十", "請撥打110 50%", "zh", (0, 0)),
        ("我买了三个", "我卖了4个", "zh", (0, 2)),
    ],
)
def test_only_what_was_said_counts_as_an_error(text, transcript, language, errors):
    assert count_errors(text, transcript, language, {})[::2] == errors


@pytest.mark.parametrize(
    "listener",
    [pytest.param(DistillMos(), marks=needs("mos")), pytest.param(DnsMos(), marks=needs("dnsmos"))],
)
def test_added_noise(shared, listener):
    clip = read_clip(arctic(shared, "slt", 3).audio)
    clean, noisy = listener([clip, clip + np.random.default_rng(0).normal(0, clip.std() / 2, len(clip))])
    assert clean > 3
    assert noisy < clean - 0.7


@needs("speaker")
def test_a_swapped_voice(shared):
    known = Known([arctic(shared, voice, number) for voice in ("slt", "bdl") for number in (1, 2)])
    take = replace(Take.from_entry(arctic(shared, "slt", 3)), emotion_voice="bdl")
    right, swapped = values("speaker", [take, replace(take, file=arctic(shared, "bdl", 3).audio)], known)
    assert (right["nearest"], swapped["nearest"]) == (1, 0)
    assert swapped["similarity"] < right["similarity"] - 0.15
    assert swapped["emotion_voice_similarity"] > right["emotion_voice_similarity"] + 0.15


@needs("emotion")
def test_a_swapped_emotion(shared):
    def acted(actors, sentences):
        return [
            entry(shared / f"speech/crema_d/AudioWAV/{actor}_{text}_{code}_XX.opus", actor, emotion, text)
            for actor in actors
            for text in sentences
            for code, emotion in (("ANG", "angry"), ("SAD", "sad"))
        ]

    known = Known(acted(("1003", "1015", "1025", "1036"), ("DFA", "TSI")))
    takes = [Take.from_entry(each) for each in acted(("1001", "1004", "1012", "1013"), ("TAI",))]
    swapped = [replace(take, file=takes[at ^ 1].file) for at, take in enumerate(takes)]
    heard = [clip["emotion"] for clip in values("emotion", takes + swapped, known)]
    assert np.mean(heard[:8]) >= 0.75
    assert np.mean(heard[8:]) <= 0.25

    clip = read_clip(takes[1].file)
    quiet, loud = PooledStates()([clip, 8 * clip])
    assert loud == pytest.approx(quiet, abs=0.01)
    assert np.isfinite(PooledStates()([np.zeros(1600, np.float32)])).all()


def test_the_cache_hears_a_sound_once_and_a_changed_file_again(tmp_path, hum):
    class Counting:
        key, heard = "length", 0

        def __call__(self, clips):
            self.heard += len(clips)
            return np.array([len(clip) for clip in clips])

    listener, file = Counting(), str(tmp_path / "a.wav")
    write_audio(file, hum(), 16000)
    assert Cache().hear(listener, [file, file]) == Cache().hear(listener, [file]) * 2
    assert listener.heard == 1
    write_audio(file, hum()[:4000], 16000)
    assert Cache().hear(listener, [file]) == [4000]
