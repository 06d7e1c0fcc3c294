"""Training the vocoder's learned stage, for a model whose other weights stay as they are."""

import dataclasses
import functools
from collections.abc import Callable

import jax
import numpy as np
from ml_collections import ConfigDict

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.checkpoint.load import load
from emotts_jax.data import dataset, script
from emotts_jax.data.batches import Batches
from emotts_jax.data.dataset import Dataset
from emotts_jax.errors import InputError
from emotts_jax.model.weights import Blueprint
from emotts_jax.training import hosts
from emotts_jax.training.task import Task, batches_of, plain
from emotts_jax.training.vocoder_losses import Contest, VocoderLossSettings, vocoder_losses
from emotts_jax.vocoder.discriminators import DiscriminatorSizes
from emotts_jax.vocoder.stage import StageSizes

PART = "vocoder"
# The settings that describe the model being trained for, and not this run.
_INHERITED = ("model", "tobi", "loss", "default_voice")
_FRAME_ARRAYS = ("frame_envelope", "frame_aperiodicity", "frame_source")


class WaveformBatches(Batches):
    """Each clip's frames and samples. The stage knows no symbols or voices, so any corpus serves."""

    def example(self, position: int, rng: np.random.Generator | None = None) -> script.Arrays:
        arrays = self._data.arrays(self._split, position)
        voice = self._data.voices[self.entries[position].voice]
        return {name: arrays[name] for name in _FRAME_ARRAYS} | {
            dataset.WAVEFORM: self._waveform(position),
            "clip_pitch_hz": np.array([voice.pitch_hz], np.float32),
        }

    def _waveform(self, position: int) -> np.ndarray:
        return self._data.waveform(self._split, position)


class _BlankBatches(WaveformBatches):
    def _waveform(self, position: int) -> np.ndarray:
        return np.zeros((1, self._inventory.audio.hop), np.float16)


def vocoder_run(
    config: ConfigDict, data: Dataset
) -> tuple[ConfigDict, Callable[[], Bundle], Callable[[Bundle], Task]]:
    """`run_task`'s config, `start` and `task_for`, for `init_from`'s model or else the bundled one."""
    if not data.has_waveforms:
        raise InputError(
            f"The data set {data.folder} has no waveforms, and the vocoder task needs them. "
            "Prepare it with --config.data.waveforms=True."
        )
    model = load(config.init_from or None)
    data.inventory.audio.require_same(model.inventory.audio, "the data set", "the checkpoint")
    inherited = {name: model.config[name] for name in _INHERITED if name in model.config}
    config = ConfigDict(config.to_dict() | inherited).lock()
    return config, functools.partial(with_stage, config, model), functools.partial(vocoder_task, config, data)


def with_stage(config: ConfigDict, model: Bundle) -> Bundle:
    """The model with a stage to train: its own if that has the config's sizes, or else an untrained one."""
    weights = _blueprint(config, model).initialise(config.seed)
    about = {"acoustic_step": model.step, "acoustic_data": model.data} | model.settings.get(PART, {})
    if model.stage() and about["sizes"] == config.vocoder.stage.to_dict():
        saved = model.arrays[PART]
        weights |= {n: saved[n] for n in saved.keys() & weights if saved[n].shape == weights[n].shape}
    elif model.stage():
        hosts.say(f"The checkpoint's learned stage has other sizes, {about['sizes']}: a new one replaces it.")
    about |= {"sizes": config.vocoder.stage.to_dict(), "audio": dataclasses.asdict(model.inventory.audio)}
    settings, arrays = model.settings | {PART: about}, model.arrays | {PART: weights}
    return dataclasses.replace(model, settings=settings, arrays=arrays)


def vocoder_task(
    config: ConfigDict, data: Dataset, bundle: Bundle, kind: type[Batches] = WaveformBatches
) -> Task:
    settings = VocoderLossSettings(**config.vocoder.loss)
    losses = functools.partial(vocoder_losses, _blueprint(config, bundle), settings)
    return Task(bundle, PART, losses, *batches_of(config, data, data.inventory, kind))


def outline_task(config: ConfigDict, outline: Dataset) -> Task:
    """With shapes in place of weights and no waveform read, for checking a run before it starts."""
    bundle = Bundle(plain(config), outline.inventory, {}, {}, 0, outline.fingerprint)
    shapes = _blueprint(config, bundle).shapes()
    bundle.arrays[PART] = {name: jax.ShapeDtypeStruct(shape, np.float32) for name, shape in shapes.items()}
    return vocoder_task(config, outline, bundle, _BlankBatches)


def _blueprint(config: ConfigDict, bundle: Bundle) -> Blueprint[Contest]:
    sizes, judges = StageSizes(**config.vocoder.stage), DiscriminatorSizes(**config.vocoder.discriminators)
    if min(sizes.width, sizes.hidden, judges.width) < 1 or sizes.bands < 2:
        raise InputError("The vocoder section's widths must be at least 1, and its bands at least 2.")
    if not judges.periods and not judges.columns:
        raise InputError(
            "vocoder.discriminators has no periods and no columns. To train without discriminators, "
            "set vocoder.loss.realism and vocoder.loss.features to 0."
        )
    return Blueprint(functools.partial(Contest, sizes, judges, bundle.inventory.audio))
