"""Adding voices and emotions to a trained model. Only their new rows train, so nothing old changes."""

import dataclasses
import functools
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from etils import epath
from ml_collections import ConfigDict

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.corpus.clip import Clip, Rejection
from emotts_jax.data import splits
from emotts_jax.data.dataset import Dataset
from emotts_jax.data.inventory import Inventory
from emotts_jax.data.prepare import Recipe, prepare
from emotts_jax.errors import InputError
from emotts_jax.files.config import flatten, load_config
from emotts_jax.model.acoustic import TRAINING_ONLY
from emotts_jax.model.weights import Weights
from emotts_jax.synthesis import references
from emotts_jax.synthesis.engine import Engine
from emotts_jax.text.lexicon import Lexicon
from emotts_jax.training.loop import run_task
from emotts_jax.training.task import Task, acoustic_task, plain

STEPS = 200
_CLIPS_FOR_TIMBRE = 8
_OF_VOICE_WIDTH = ("voices", "/style/kernel")


def adapt(
    original: Bundle,
    clips: Sequence[Clip],
    rejections: Sequence[Rejection],
    out: str | os.PathLike[str],
    overrides: Mapping[str, Any],
    lexicon: Lexicon | None = None,
) -> tuple[Bundle, list[Rejection]]:
    """Prepares the clips in `out/data` and trains in `out`, which is then a checkpoint like any other."""
    known = original.inventory
    if clips and all(c.speaker in known.voice_names and c.emotion in (None, *known.emotions) for c in clips):
        raise InputError(
            f"The model already has the voice {clips[0].speaker!r}, and its emotions. Rename a new voice."
        )
    config = _config(original, len({clip.speaker for clip in clips} - set(known.voice_names)), overrides)
    recipe = Recipe(known.audio, heldout_share=0.0, known_voices=known.voices)
    data, rejections = prepare(
        clips, rejections, epath.Path(out) / "data", recipe, lexicon=lexicon, aligner=original.aligner()
    )
    start = functools.partial(_grown, original, data, config)
    task_for = functools.partial(_task, original, config, data)
    return run_task(config, out, f"{data.fingerprint}+{original.digest()}", start, task_for), rejections


def joined(old: Inventory, new: Inventory) -> Inventory:
    """The old inventory, with whatever is new after it, so that no index moves."""

    def extended(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(first + second))

    voices = {voice.name: voice for voice in old.voices}
    for voice in new.voices:
        if voice.name in voices:
            added = {name: each for name, each in voice.emotions.items() if name not in old.emotions}
            emotions = {**voices[voice.name].emotions, **added}
            voices[voice.name] = dataclasses.replace(voices[voice.name], emotions=emotions)
        else:
            voices[voice.name] = dataclasses.replace(voice, added=True)
    symbols, tones = extended(old.symbols, new.symbols), extended(old.tones, new.tones)
    return Inventory(old.audio, symbols, tones, extended(old.emotions, new.emotions), tuple(voices.values()))


def _config(original: Bundle, new_voices: int, overrides: Mapping[str, Any]) -> ConfigDict:
    steps = int(load_config("small", {"steps": STEPS, **overrides}).steps)
    inherited = flatten({name: original.config[name] for name in ("model", "tobi", "default_voice")})
    schedule = {
        "steps": steps,
        "data.audio": original.config["data"]["audio"],
        "model.voice_width": original.config["model"]["voice_width"] + new_voices,
        "batches.boost": (),
        "batches.balance": 0.5,
        "optimizer.learning_rate": 0.02,
        "optimizer.warmup_steps": 5,
        "optimizer.decay_from": steps // 2,
        "optimizer.decay_until": steps,
        "optimizer.average_steps": 10,
        "loss.adversary": 0.0,
        "loss.critic": 0.0,
        "logging.heldout_batches": 0,
        "logging.sample_every_steps": 0,
        "checkpoints.every_steps": 100,
    }
    return load_config("small", inherited | schedule | dict(overrides))


def _grown(original: Bundle, data: Dataset, config: ConfigDict) -> Bundle:
    """The original with a row for each new name. The timbre encoder fills a new voice's from its clips.

    A vector among the old voices cannot reach a new one. So each also gets a dimension of its own, zero for
    every other voice, through which it learns its own scale and shift in each of the decoder's blocks.
    """
    bundle = dataclasses.replace(
        original, config=plain(config), inventory=joined(original.inventory, data.inventory)
    )
    old = original.arrays["acoustic"]
    weights = bundle.blueprint(training=True).initialise(config.seed)
    for name in _inherited(original):
        if name.endswith(_OF_VOICE_WIDTH):
            weights[name][...] = 0
        weights[name][_corner(old[name])] = old[name]
    weights["emotion_tokens"][len(original.inventory.emotions) :] = old["emotion_tokens"][0]
    known, width = old["voices"].shape
    engine = Engine(original)
    for row, voice in list(enumerate(bundle.inventory.voices))[known:]:
        own = [entry.audio for entry in data.entries(splits.TRAIN) if entry.voice == voice.name]
        likeness = [references.voice_in(clip, engine)[1] for clip in own[:_CLIPS_FOR_TIMBRE]]
        weights["voices"][row, :width] = np.mean(likeness, axis=0) @ old["voices"]
        weights["voices"][row, width + row - known] = 1
    return dataclasses.replace(bundle, arrays=original.arrays | {"acoustic": weights})


def _task(original: Bundle, config: ConfigDict, data: Dataset, bundle: Bundle) -> Task:
    trainable: Weights = {}
    for name in _inherited(original):
        old, new = original.arrays["acoustic"][name], bundle.arrays["acoustic"][name]
        if old.shape != new.shape:
            trainable[name] = np.ones(new.shape, np.float32)
            trainable[name][_corner(old)] = 0
    if "voices" in trainable:
        # Which dimension is whose stays as it is.
        for name in ("voices", "prosody/voices"):
            trainable[name][:, original.config["model"]["voice_width"] :] = 0
    return dataclasses.replace(acoustic_task(config, data, bundle), trainable=trainable)


def _inherited(original: Bundle) -> list[str]:
    return [name for name in original.arrays["acoustic"] if not name.startswith(TRAINING_ONLY)]


def _corner(old: np.ndarray) -> tuple[slice, ...]:
    return tuple(map(slice, old.shape))
