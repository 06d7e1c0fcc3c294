"""Background music under speech."""

import os
import warnings
import zlib

import numpy as np
from etils import epath
from jaxtyping import Float

from emotts_jax.audio.limiter import limit
from emotts_jax.audio.read import read_audio, resample
from emotts_jax.errors import InputError, InputWarning
from emotts_jax.files.paths import check_path
from emotts_jax.plan.ranges import Range
from emotts_jax.synthesis import music_instruments, music_tracks
from emotts_jax.synthesis.music_scenes import GENERAL, SCENES, find_scene

Audio = Float[np.ndarray, " samples"]
MOST_MUSIC_SECONDS = 1200.0
LEVEL_DB = Range(-60, 0)
_DUCK_DB = -9.0
_SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff")
_BLOCK_SECONDS = 0.01
_SPEECH_FLOOR_DB = -35.0
# In blocks. Music dips before a word, and stays down through the short gaps in a sentence.
_DUCK_AHEAD, _DUCK_HOLD, _DUCK_GLIDE = 15, 35, 31
_FADE_IN_SECONDS, _FADE_OUT_SECONDS, _SEAM_SECONDS = 0.5, 1.5, 1.0
_QUIET_SPEECH_RMS = 0.05
_MIX_SAMPLES = 2**20


def add_music(
    audio: Audio,
    sample_rate: int,
    music: str | os.PathLike[str],
    text: str,
    library: str | os.PathLike[str] | None = None,
    *,
    level_db: float = -9.0,
) -> Audio:
    """Speech over music that is looped to the same length, faded, and ducked under the words.

    `music` is a file, a scene, or `auto` for the scene of `text`. `level_db` is the music's level in pauses,
    relative to the speech; under words it is 9 dB lower.
    """
    LEVEL_DB.check(level_db, "The music's level in dB")
    loop = load_music(music, text, sample_rate, library, samples=len(audio))
    if not len(audio):
        return audio
    block = round(_BLOCK_SECONDS * sample_rate)
    power = np.add.reduceat(np.square(audio), np.arange(0, len(audio), block)) / block
    is_speech = power > power.max() * 10 ** (_SPEECH_FLOOR_DB / 10)
    speech_rms = np.sqrt(power[is_speech].mean()) if is_speech.any() else _QUIET_SPEECH_RMS
    gains = _ducking(is_speech) * speech_rms * 10 ** (level_db / 20) / np.sqrt(np.square(loop).mean())
    fade_in = min(_FADE_IN_SECONDS * sample_rate, len(audio) / 4)
    fade_out = min(_FADE_OUT_SECONDS * sample_rate, len(audio) / 4)
    mixed = audio.astype(np.float32)
    for start in range(0, len(audio), _MIX_SAMPLES):
        at = np.arange(start, min(start + _MIX_SAMPLES, len(audio)))
        fade = np.minimum(np.minimum(at / fade_in, (len(audio) - 1 - at) / fade_out), 1)
        gain = np.interp(at / block - 0.5, np.arange(len(gains)), gains)
        mixed[start : start + len(at)] += loop[at % len(loop)] * gain * fade
    return limit(mixed, sample_rate)


def load_music(
    music: str | os.PathLike[str],
    text: str,
    sample_rate: int,
    library: str | os.PathLike[str] | None = None,
    *,
    samples: int = 0,
) -> Audio:
    """Music to repeat for `samples`. Calling this first refuses a wrong file before anything is spoken."""
    name = str(music).strip().casefold()
    if name != "auto" and (name not in SCENES or _is_file(music)):
        if not _is_file(music):
            raise InputError(f"The music {str(music)!r} is not a file, 'auto' or one of {', '.join(SCENES)}.")
        return _read_loop(music, sample_rate, samples)
    scene = find_scene(text) if name == "auto" else name
    if library is not None:
        if tracks := _tracks(library, scene) or _tracks(library, GENERAL):
            return _read_loop(
                tracks[zlib.crc32(text.encode(errors="replace")) % len(tracks)], sample_rate, samples
            )
        message = f"{library} has no track for the scene {scene!r}, so the built-in one is used."
        warnings.warn(message, InputWarning, stacklevel=2)
    return resample(music_tracks.track(scene), music_instruments.SAMPLE_RATE, sample_rate)


def _is_file(path: str | os.PathLike[str]) -> bool:
    try:
        return epath.Path(check_path(path)).exists() and not epath.Path(path).is_dir()
    except OSError:
        return False


def _tracks(library: str | os.PathLike[str], scene: str) -> list[epath.Path]:
    """The library's `scene.mp3` and the like, and the audio files in its folder `scene`."""
    if not epath.Path(check_path(library)).is_dir():
        raise InputError(f"The music library {library} is not a folder.")
    named = [path for path in epath.Path(library).iterdir() if path.stem.strip().casefold() == scene]
    files = [file for path in named for file in (path.iterdir() if path.is_dir() else [path])]
    return sorted(file for file in files if file.suffix.casefold() in _SUFFIXES and file.name[0] != ".")


def _read_loop(path: str | os.PathLike[str], sample_rate: int, samples: int) -> Audio:
    """A recording without the silence at its ends. If it must repeat, its end is faded into its start."""
    recording = read_audio(path, sample_rate, MOST_MUSIC_SECONDS)
    is_heard = np.abs(recording) > max(np.abs(recording).max(initial=0) / 100, 1e-4)
    if not is_heard.any():
        raise InputError(f"The music {path} is silent.")
    recording = recording[is_heard.argmax() : len(recording) - is_heard[::-1].argmax()]
    if len(recording) >= samples:
        return recording
    seam = min(round(_SEAM_SECONDS * sample_rate), len(recording) // 4)
    head, body, tail = np.split(recording, [seam, len(recording) - seam])
    turn = np.linspace(0, np.pi / 2, seam, dtype=np.float32)
    return np.concatenate([body, tail * np.cos(turn) + head * np.sin(turn)])


def _ducking(is_speech: np.ndarray) -> Float[np.ndarray, " blocks"]:
    """The music's gain in each block."""
    reach = np.convolve(is_speech, np.ones(_DUCK_AHEAD + _DUCK_HOLD + 1))
    is_ducked = reach[_DUCK_AHEAD : _DUCK_AHEAD + len(is_speech)] > 0
    window = np.hanning(_DUCK_GLIDE)
    depth = np.convolve(np.pad(is_ducked, _DUCK_GLIDE // 2, mode="edge"), window / window.sum(), "valid")
    return 10 ** (_DUCK_DB * depth / 20)
