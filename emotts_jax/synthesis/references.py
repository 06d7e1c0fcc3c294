"""Taking a voice, an emotion or a line reading from a recording. Loaded only when one is given."""

import dataclasses
import functools
import hashlib
from collections.abc import Sequence

import jax
import numpy as np
from jaxtyping import Array, Float

from emotts_jax.align import features
from emotts_jax.audio.analysis import Analysis, analyse
from emotts_jax.audio.read import MAX_CLIP_SECONDS, read_audio
from emotts_jax.audio.settings import AudioSettings
from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.data import measure
from emotts_jax.data.inventory import Voice
from emotts_jax.data.statistics import summarise, voice_of
from emotts_jax.errors import InputError
from emotts_jax.model.weights import Blueprint, Weights
from emotts_jax.plan import edit, ranges
from emotts_jax.plan.plan import Delivery, Sentence
from emotts_jax.synthesis.engine import Engine
from emotts_jax.synthesis.request import Path, Request
from emotts_jax.text.front_end import read_transcript
from emotts_jax.text.lexicon import Lexicon

_LEAST_CLEAR_FRAMES = 1.0
_LEAST_WEIGHT = 0.15


def voice_in(clip: Path, engine: Engine) -> tuple[Voice, Float[np.ndarray, " voices"]]:
    """The clip's pitch and mean envelope, and the timbre encoder's weights over the model's voices."""
    analysis = _analysis(clip, engine.settings)
    name = f"clip-{hashlib.sha256(analysis.envelope.tobytes()).hexdigest()[:8]}"
    return voice_of(name, [summarise(analysis, engine.settings)]), _attend(
        "voice_reference", analysis, engine
    )


def emotion_in(clip: Path, engine: Engine, emotions: Sequence[str]) -> dict[str, float]:
    """The reference encoder's mix, without its faint parts."""
    weights = _attend("emotion_reference", _analysis(clip, engine.settings), engine).astype(float)
    weights *= weights >= min(_LEAST_WEIGHT, weights.max())
    shares = np.floor(1000 * weights / weights.sum()) / 1000
    return {name: share for name, share in zip(emotions[1:], shares[1:].tolist(), strict=True) if share}


def prosody_in(
    request: Request, delivery: Delivery, bundle: Bundle, lexicon: Lexicon | None
) -> list[Sentence]:
    """The clip's timing, pitch and energy, all marked as set. They count from the clip's own average."""
    assert request.prosody_from is not None
    settings = bundle.inventory.audio
    analysis = _analysis(request.prosody_from, settings)
    uncontrolled = dataclasses.replace(delivery, pitch_semitones=0.0, energy_db=0.0, rate=1.0)
    sentence = Sentence.from_text(
        read_transcript(request.text, language=request.language, lexicon=lexicon), uncontrolled
    )
    alignment = bundle.aligner().align(sentence, features.cepstra(analysis.mel), settings.frame_ms)
    if alignment.problem:
        raise InputError(f"{request.prosody_from}: {alignment.problem}")
    alignment.apply(sentence, settings.frame_ms)
    ranges.check_size(sentence)
    measure.measure(sentence, analysis, voice_of("", [summarise(analysis, settings)]), settings)
    for word in sentence.words:
        word.fixed |= {*ranges.LABELS, "pause_ms"}
    for syllable in sentence.syllables():
        syllable.fixed |= {"pitch_semitones", "energy_db"}
    for phone in sentence.phones():
        phone.fixed.add("duration_ms")
    edit.apply_controls(sentence, pitch=request.pitch, energy=request.energy, rate=request.rate)
    return [sentence]


def _analysis(clip: Path, settings: AudioSettings) -> Analysis:
    audio = read_audio(clip, settings.sample_rate)
    try:
        analysis = analyse(audio, settings)
    except InputError as error:
        raise InputError(f"{clip}: {error}") from error
    if measure.pitch_weights(analysis).sum() < _LEAST_CLEAR_FRAMES:
        raise InputError(f"{clip} has too little voiced speech to take anything from.")
    return analysis


def _attend(encoder: str, analysis: Analysis, engine: Engine) -> Float[np.ndarray, " rows"]:
    count = len(analysis.pitch_hz)
    # Every clip is padded to the longest, so that no new length waits for the compiler.
    frames = np.arange(round(1000 * MAX_CLIP_SECONDS / engine.settings.frame_ms))[None]
    heard = [
        x[frames % count] for x in (analysis.envelope, analysis.pitch_hz, measure.pitch_weights(analysis))
    ]
    clip = np.where(frames < count, 0, -1)
    return np.asarray(_attention(engine.blueprint, encoder, engine.weights, *heard, clip))


@functools.partial(jax.jit, static_argnums=(0, 1))
def _attention(blueprint: Blueprint, encoder: str, weights: Weights, *heard: Array) -> Array:
    return jax.nn.softmax(getattr(blueprint.bind(weights), encoder)(*heard, 1)[0, 0])
