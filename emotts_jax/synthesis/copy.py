"""Copy synthesis: a recording through analysis and the vocoder, which is the best that a model could do."""

import jax
import numpy as np
from jaxtyping import Float

from emotts_jax.audio.analysis import analyse
from emotts_jax.audio.frames import Frames
from emotts_jax.audio.limiter import limit
from emotts_jax.audio.settings import AudioSettings
from emotts_jax.vocoder.source_filter import QUIET_AFTER, QUIET_BEFORE
from emotts_jax.vocoder.stage import Stage, vocode

# Rows are powers of two from here, so that few lengths are compiled.
_LEAST_FRAMES = 512
_vocode = jax.jit(vocode, static_argnums=2)


def copy_synthesis(
    audio: Float[np.ndarray, " samples"], settings: AudioSettings, stage: Stage | None = None
) -> Float[np.ndarray, " samples"]:
    """At the recording's own level, and its length to within a frame. `stage` is a model's learned one."""
    if stage:
        settings.require_same(stage.settings, "the analysis", "the vocoder")
    frames = analyse(audio, settings).frames
    count = len(frames.pitch_hz)
    padded = max(1 << (QUIET_BEFORE + count + QUIET_AFTER - 1).bit_length(), _LEAST_FRAMES)
    source = np.clip(np.arange(padded) - QUIET_BEFORE, 0, count - 1)
    row = Frames(*(array[None, source].astype(np.float32) for array in frames))
    copied = np.asarray(_vocode(row, np.zeros((1, padded), np.int32), settings, stage))[0]
    return limit(copied[QUIET_BEFORE * settings.hop :][: count * settings.hop], settings.sample_rate)
