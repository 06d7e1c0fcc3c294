"""Reading recordings."""

import os
import re
import sys

import numpy as np
import soundfile
import soxr
from etils import epath
from jaxtyping import Float

from emotts_jax.errors import InputError
from emotts_jax.files.paths import check_path, unreadable

MAX_CLIP_SECONDS = 60.0
# A float file may pass full scale, but not as far as integers that were never scaled.
_MOST_PEAK = 100.0
_MOST_MISSING_SHARE = 0.02
# A recorder that cannot go back to its header leaves a count there of at least this.
_UNSTATED = 0x7F000000


def read_audio(
    path: str | os.PathLike[str], sample_rate: int, max_seconds: float = MAX_CLIP_SECONDS
) -> Float[np.ndarray, " samples"]:
    """Mono float32 audio at `sample_rate`, at the level it was recorded."""
    try:
        with epath.Path(check_path(path)).open("rb") as file:
            if not file.seekable() or os.fspath(path).lower().endswith(".raw"):
                raise InputError(f"{path} is a pipe or bare samples. Save it as a WAV file.")
            with soundfile.SoundFile(file) as sound:
                _check_length(path, sound, max_seconds)
                channels, source_rate = sound.read(dtype="float32", always_2d=True), sound.samplerate
                _check_whole(path, sound, len(channels))
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} cannot be read as audio: {error.error_string}") from error
    except OSError as error:
        raise unreadable(path, error) from error
    if not len(channels):
        raise InputError(f"{path} holds no audio.")
    if not np.isfinite(channels).all():
        raise InputError(f"{path} holds samples that are not numbers.")
    if (peak := np.abs(channels).max()) > _MOST_PEAK:
        raise InputError(f"{path} holds samples as large as {peak:.3g}. Scale them to lie from -1 to 1.")
    return resample(_mono(channels), source_rate, sample_rate)


def resample(
    audio: Float[np.ndarray, " samples"], source_rate: int, target_rate: int
) -> Float[np.ndarray, " resampled"]:
    return audio if source_rate == target_rate else soxr.resample(audio, source_rate, target_rate)


def _check_length(path: str | os.PathLike[str], sound: soundfile.SoundFile, max_seconds: float) -> None:
    if sound.frames == sys.maxsize:
        raise InputError(f"{path} was streamed, and does not state its length. Convert it to WAV.")
    if (seconds := sound.frames / sound.samplerate) > max_seconds:
        raise InputError(f"{path} lasts {seconds:.1f} s, and the limit is {max_seconds:.0f} s.")


def _check_whole(path: str | os.PathLike[str], sound: soundfile.SoundFile, present: int) -> None:
    """libsndfile reads what is left of a truncated file, and says so only in its log."""
    log, stated = sound.extra_info, sound.frames
    if "lacks an end-of-stream bit" in log and "Junk after the last page" in log:
        raise InputError(f"{path} is cut short: it ends in the middle of its audio.")
    if sizes := re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", log):
        stated, present = map(int, sizes.groups())
    # An MP3 that has no header passes for one of constant rate, and its length is only a guess.
    is_stated = stated < _UNSTATED and not re.search(r"bitrate mode +: constant", log)
    if is_stated and present < (1 - _MOST_MISSING_SHARE) * stated:
        raise InputError(f"{path} is cut short: {1 - present / stated:.0%} of its audio is missing.")


def _mono(channels: Float[np.ndarray, "samples channels"]) -> Float[np.ndarray, " samples"]:
    """The mean, unless the channels cancel, as they do when one is wired in reverse: then the loudest."""
    mean = channels.mean(axis=1)
    if channels.shape[1] == 1:
        return mean
    levels = channels.std(axis=0)
    return channels[:, levels.argmax()].copy() if mean.std() < 0.1 * levels.max() else mean
