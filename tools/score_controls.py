"""How exactly edits land, measured in the audio with WORLD's Harvest, which the model never used.

python tools/score_controls.py [CHECKPOINT]
"""

import collections
import copy
import random
import sys

import numpy as np

from emotts_jax import Speech, Synthesizer
from emotts_jax.align.features import cepstra
from emotts_jax.audio.mel import log_mel
from emotts_jax.audio.world import pyworld
from emotts_jax.evaluation.selection import built_in_sentences
from emotts_jax.plan import edit, timing
from emotts_jax.plan.plan import Plan, Sentence

VOICES, SENTENCES, AMOUNTS = ("slt", "bdl", "kathleen"), 18, (-6, -3, 3, 6)
tts = Synthesizer.load(*sys.argv[1:])
errors: dict[str, list[float]] = collections.defaultdict(list)


def spans(plan: Plan, level: str = "syllables") -> np.ndarray:
    words = timing.times(plan, tts.frame_ms)["words"]
    parts = words if level == "words" else [syllable for word in words for syllable in word["syllables"]]
    return np.array([(part["start"], part["end"]) for part in parts])


def heard(speech: Speech) -> tuple[list[np.ndarray], np.ndarray]:
    """Each syllable's pitch track in semitones, and its level in dB."""
    hertz = pyworld.harvest(speech.audio.astype(float), tts.sample_rate, f0_floor=50, frame_period=10.0)[0]
    track, times = 12 * np.log2(np.where(hertz > 0, hertz, np.nan)), spans(speech.plan)
    levels = [
        10 * np.log10(np.mean(speech.audio[a:b] ** 2))
        for a, b in (times * tts.sample_rate).round().astype(int)
    ]
    return [track[a:b] for a, b in (times * 100).round().astype(int)], np.array(levels)


def realigned(speech: Speech) -> Plan:
    """The plan with the times that the aligner finds in its audio."""
    plan = copy.deepcopy(speech.plan)
    frames = cepstra(log_mel(speech.audio, tts.inventory.audio))
    tts.bundle.aligner().align(plan.sentences[0], frames, tts.frame_ms).apply(plan.sentences[0], tts.frame_ms)
    return plan


def changes(before: tuple, after: tuple) -> np.ndarray:
    """Each syllable's change in semitones and in dB."""
    pitch = [
        np.nanmedian(b - a) if np.isfinite(b - a).any() else np.nan
        for a, b in zip(before[0], after[0], strict=True)
    ]
    return np.column_stack([pitch, after[1] - before[1]])


def edited(plain: Speech) -> tuple[Plan, Sentence]:
    plan = copy.deepcopy(plain.plan)
    return plan, plan.sentences[0]


def score(text: str, voice: str, rng: random.Random) -> None:
    plain = tts.speak(text, voice=voice)
    before, wanted = heard(plain), np.array([rng.choice(AMOUNTS), rng.choice(AMOUNTS)])
    whole = changes(before, heard(tts.speak(text, voice=voice, pitch=wanted[0], energy=wanted[1]))) - wanted
    at = rng.randrange(len(whole))
    plan, sentence = edited(plain)
    edit.shift_pitch(sentence, list(sentence.syllables())[at], wanted[0])
    edit.shift_energy(sentence, list(sentence.syllables())[at], wanted[1])
    one = changes(before, heard(tts.render(plan)))
    away = one[np.abs(np.arange(len(one)) - at) > 1]
    for column, unit in enumerate(("semitones", "dB")):
        errors[f"whole line, {unit}"] += list(whole[:, column])
        errors[f"one syllable, {unit}"].append(one[at, column] - wanted[column])
        errors[f"syllables away from it, {unit}"] += list(away[:, column])

    aligned = realigned(plain)
    errors["word times, ms"] += list(1000 * (spans(aligned, "words") - spans(plain.plan, "words")).ravel())
    plan, sentence = edited(plain)
    edit.shift_duration(sentence, list(sentence.syllables())[at], 100)
    errors["one syllable 100 ms longer, ms"].append(
        1000 * (np.ptp(spans(realigned(tts.render(plan)))[at]) - np.ptp(spans(aligned)[at])) - 100
    )

    word = rng.randrange(len(sentence.words))
    first = sum(len(each.syllables) for each in sentence.words[:word])
    peaks = []
    for accent in ("none", "high"):
        plan, sentence = edited(plain)
        edit.set_label(sentence, sentence.words[word], "accent", accent)
        speech = tts.render(plan)
        tracks, levels = heard(speech)
        own = slice(first, first + len(sentence.words[word].syllables))
        length_ms = 1000 * np.ptp(spans(speech.plan, "words")[word])
        peaks.append([np.nanquantile(np.concatenate(tracks[own]), 0.75), levels[own].max(), length_ms])
    for unit, gain in zip(("semitones", "dB", "ms"), np.subtract(peaks[1], peaks[0]), strict=True):
        errors[f"+ an accent adds, {unit}"].append(gain)
    ends = [
        np.concatenate(heard(tts.speak(f"He said {text[:-1]}{mark}", voice=voice))[0][-2:]) for mark in ".?"
    ]
    statement, question = (np.median(end[np.isfinite(end)][-12:]) for end in ends)
    errors["+ a question ends higher by, semitones"].append(question - statement)


if __name__ == "__main__":
    for number, text in enumerate(
        [text for text in built_in_sentences("en") if text.endswith(".")][:SENTENCES]
    ):
        score(text, VOICES[number % len(VOICES)], random.Random(number))
    for name, values in errors.items():
        if name.startswith("+"):
            raised = np.mean(np.array(values) > 0)
            print(f"{name[2:]}: median {np.nanmedian(values):.2f}, above zero in {raised:.0%}")
        else:
            print(f"{name}: median error {np.nanmedian(np.abs(values)):.2f}")
