"""Each speaker's neutral pitch, level and timbre, and the strength of their emotions."""

import collections
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from emotts_jax.audio.analysis import Analysis
from emotts_jax.audio.bands import cosine_basis
from emotts_jax.audio.frames import DB_PER_LOG_POWER, SEMITONES_PER_LOG_HZ
from emotts_jax.audio.settings import AudioSettings
from emotts_jax.corpus.clip import Clip
from emotts_jax.data.inventory import Recorded, Voice
from emotts_jax.plan.plan import NEUTRAL

# Semitones and decibels that count as one step away from neutral speech.
_STEP = np.array([3.0, 5.0])
_OCTAVE = 12.0
# Enough for the tilt and the broad humps of a spectrum, and too few for a voice's own formants.
_COLOUR_CEPSTRA = 12


class Summary(NamedTuple):
    """Means over a clip's clearly voiced frames. `prosody` is semitones from 1 Hz, and dB of full scale."""

    prosody: Float[np.ndarray, "2"]
    envelope: Float[np.ndarray, " envelope_bands"]
    seconds: float
    range_semitones: float


Summarised = tuple[Clip, Summary]


def summarise(analysis: Analysis, settings: AudioSettings) -> Summary:
    weights = analysis.clarity**2 + 1e-9
    log_pitch = np.quantile(np.log(analysis.pitch_hz), 0.5, weights=weights, method="inverted_cdf")
    log_level = np.average(np.log(analysis.power(settings)), weights=weights)
    away = np.clip((np.log(analysis.pitch_hz) - log_pitch) * SEMITONES_PER_LOG_HZ, -_OCTAVE, _OCTAVE)
    return Summary(
        np.array([log_pitch * SEMITONES_PER_LOG_HZ, log_level * DB_PER_LOG_POWER]),
        np.average(analysis.envelope, weights=weights, axis=0) - log_level,
        len(weights) * settings.frame_ms / 1000,
        float(np.sqrt(np.average(away**2, weights=weights))),
    )


def voice_of(name: str, summaries: Sequence[Summary], shift: np.ndarray | float = 0.0) -> Voice:
    """The voice whose neutral speech is `summaries`, less `shift`."""
    semitones, level_db = _mean_prosody(summaries) - shift
    envelope = np.average([s.envelope for s in summaries], weights=[s.seconds for s in summaries], axis=0)
    pitch_hz = float(np.exp(semitones / SEMITONES_PER_LOG_HZ))
    return Voice(
        name, round(pitch_hz, 2), round(float(level_db), 2), tuple(envelope.astype(float).round(3).tolist())
    )


def measure_voices(clips: Iterable[Summarised], *, pooled: bool = False) -> dict[str, Voice]:
    """Every speaker's voice, from their neutral clips, or from all their clips if `pooled`.

    A speaker with no neutral clip is measured on all their clips, each less the mean shift that its emotion
    gives the speakers who have both. An unlabelled clip, or an emotion with no such speaker, has no shift.
    """
    groups: dict[str, dict[str | None, list[Summarised]]] = collections.defaultdict(dict)
    for clip, summary in clips:
        groups[clip.speaker].setdefault(clip.emotion, []).append((clip, summary))
    shifts = _emotion_shifts(groups.values())
    voices = {}
    for name, by_emotion in sorted(groups.items()):
        own = [pair for group in by_emotion.values() for pair in group]
        basis = own if pooled else by_emotion.get(NEUTRAL, own)
        expected = [np.zeros(2) if pooled else shifts.get(clip.emotion, np.zeros(2)) for clip, _ in basis]
        shift = np.average(expected, weights=[summary.seconds for _, summary in basis], axis=0)
        voice = voice_of(name, [summary for _, summary in basis], shift)
        neutral = np.array([np.log(voice.pitch_hz) * SEMITONES_PER_LOG_HZ, voice.level_db])
        emotions = {
            emotion: _recorded(group, by_emotion.get(NEUTRAL, group), neutral, shifts.get(emotion))
            for emotion, group in by_emotion.items()
            if emotion is not None
        }
        voices[name] = Voice(
            name, voice.pitch_hz, voice.level_db, voice.envelope, own[0][0].corpus, (), emotions
        )
    return voices


def _mean_prosody(summaries: Sequence[Summary]) -> Float[np.ndarray, "2"]:
    return np.average([s.prosody for s in summaries], weights=[s.seconds for s in summaries], axis=0)


def _emotion_shifts(speakers: Iterable[dict[str | None, list[Summarised]]]) -> dict[str | None, np.ndarray]:
    shifts = collections.defaultdict(list)
    for by_emotion in speakers:
        means = {emotion: _mean_prosody([s for _, s in group]) for emotion, group in by_emotion.items()}
        for emotion in means.keys() - {None} if NEUTRAL in means else ():
            shifts[emotion].append(means[emotion] - means[NEUTRAL])
    return {emotion: np.mean(each, axis=0) for emotion, each in shifts.items()}


def _recorded(
    group: list[Summarised], calm: list[Summarised], neutral: np.ndarray, usual_shift: np.ndarray | None
) -> Recorded:
    """Strength is the mean of the clips' labels, or else their distance from neutral beside the usual one."""
    summaries = [summary for _, summary in group]
    labels = [clip.intensity for clip, _ in group if clip.intensity is not None]
    shift = _mean_prosody(summaries) - neutral
    if labels:
        strength = float(np.mean(labels))
    elif usual_shift is not None and usual_shift.any():
        distance = np.linalg.norm(shift / _STEP)
        strength = min(float(distance / np.linalg.norm(usual_shift / _STEP)), 2.0)
    else:
        strength = 1.0
    (log_range, cepstra), (calm_log_range, calm_cepstra) = _manner(group), _manner(calm)
    figures = sum(s.seconds for s in summaries), strength, np.exp(log_range - calm_log_range), shift[0]
    colour = () if group is calm else tuple((cepstra - calm_cepstra).round(2).tolist())
    seconds, strength, pitch_range, semitones = (round(float(x), 3) for x in figures)
    return Recorded(len(group), seconds, strength, pitch_range, semitones, colour)


def _manner(group: list[Summarised]) -> tuple[float, Float[np.ndarray, " cepstra"]]:
    """The log of the pitch's range, and the envelope's shape. Clips that are clearly heard count most."""
    weights = [(1.0 if clip.intensity is None else clip.intensity) ** 2 + 1e-6 for clip, _ in group]
    envelope = np.average([s.envelope for _, s in group], weights=weights, axis=0)
    log_range = np.average([np.log(s.range_semitones + 0.1) for _, s in group], weights=weights)
    return float(log_range), envelope @ cosine_basis(len(envelope))[:, 1:_COLOUR_CEPSTRA]
