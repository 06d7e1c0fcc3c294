"""Writing mono audio: whole, or chunk by chunk in constant memory. Peaks are limited, never clipped."""

import contextlib
import os
from collections.abc import Iterable, Iterator

import numpy as np
from jaxtyping import Float

from emotts_jax.audio.codecs import CompressedCodec, PcmCodec
from emotts_jax.audio.formats import audio_format, format_of
from emotts_jax.audio.limiter import limit
from emotts_jax.errors import InputError
from emotts_jax.files import atomic

Audio = Float[np.ndarray, " samples"]
_LIMITER_BLOCK_SECONDS = 0.01
_LIMITER_REACH_BLOCKS = 2


def encode(audio: Audio, sample_rate: int, format: str = "wav", output_rate: int | None = None) -> bytes:
    """A whole file's bytes. `format` is `wav`, `pcm`, `flac`, `ogg` (Vorbis), `opus` or `mp3`."""
    with contextlib.closing(Encoder(sample_rate, format, output_rate)) as encoder:
        body = encoder.finish(audio)
        head = encoder.head()
    return head + memoryview(body)[len(head) :]


def write_audio(
    path: str | os.PathLike[str],
    audio: Audio,
    sample_rate: int,
    format: str | None = None,
    output_rate: int | None = None,
) -> None:
    """Writes a file, whole or not at all, in the format of its suffix unless one is given."""
    atomic.write_bytes(path, encode(audio, sample_rate, format or format_of(path), output_rate))


def write_chunks(
    path: str | os.PathLike[str],
    chunks: Iterable[Audio],
    sample_rate: int,
    format: str | None = None,
    output_rate: int | None = None,
) -> None:
    """As `write_audio`, for audio of any length. The file gets its name only after the last chunk."""
    encoder = Encoder(sample_rate, format or format_of(path), output_rate)
    with contextlib.closing(encoder), atomic.replacing(path) as partial, partial.open("wb") as file:
        for chunk in chunks:
            file.write(encoder.push(chunk))
        file.write(encoder.finish())
        if file.seekable():
            file.seek(0)
            file.write(encoder.head())


def encode_chunks(
    chunks: Iterable[Audio], sample_rate: int, format: str = "wav", output_rate: int | None = None
) -> Iterator[bytes]:
    """A stream's bytes as its chunks come. A bad format or rate is refused at the call, before any chunk."""
    encoder = Encoder(sample_rate, format, output_rate)

    def stream() -> Iterator[bytes]:
        with contextlib.closing(encoder):
            yield from filter(None, map(encoder.push, chunks))
            yield encoder.finish()

    return stream()


class Encoder:
    """Resamples, limits and encodes. How the audio is cut into chunks does not change it."""

    def __init__(self, sample_rate: int, format: str = "wav", output_rate: int | None = None) -> None:
        self.format = audio_format(format)
        self.output_rate = self.format.output_rate(sample_rate, output_rate)
        self._codec = (CompressedCodec if self.format.codec else PcmCodec)(self.format, self.output_rate)
        self._resampler = None
        if self.output_rate != sample_rate:
            import soxr

            self._resampler = soxr.ResampleStream(sample_rate, self.output_rate, 1)
        # The limiter's context: samples already encoded, then samples that wait to see what follows them.
        self._kept = np.zeros(0, np.float32)
        self._encoded = 0

    def push(self, audio: Audio) -> bytes:
        """The bytes that are ready, which may be none. Up to 30 ms wait for the limiter."""
        return self._codec.push(self._limited(audio, is_last=False))

    def finish(self, audio: Audio | None = None) -> bytes:
        """The rest of the stream, after an optional last chunk."""
        last = np.zeros(0, np.float32) if audio is None else audio
        rest = self._limited(last, is_last=True)
        if not len(rest):
            raise InputError("There is no audio to write.")
        return self._codec.push(rest) + self._codec.close()

    def head(self) -> bytes:
        """After `finish`, the bytes to put over a file's first ones so that it states its length."""
        return self._codec.head()

    def close(self) -> None:
        """Frees an encoder, finished or not."""
        self._codec.close()

    def _limited(self, audio: Audio, is_last: bool) -> Audio:
        audio = _checked(audio)
        if self._resampler is not None:
            audio = self._resampler.resample_chunk(audio, last=is_last)
        if len(self._kept):
            audio = np.concatenate([self._kept, audio])
        block = round(_LIMITER_BLOCK_SECONDS * self.output_rate)
        reach = _LIMITER_REACH_BLOCKS * block
        start = self._encoded
        end = len(audio) if is_last else max(start, len(audio) // block * block - reach)
        self._encoded = min(end, reach)
        self._kept = audio[end - self._encoded :].copy()
        if (headroom := self.format.headroom) == 1:
            return limit(audio, self.output_rate)[start:end]
        return limit(audio / headroom, self.output_rate)[start:end] * headroom


def _checked(audio: Audio) -> Audio:
    audio = np.asarray(audio)
    if audio.ndim != 1 or audio.dtype.kind != "f":
        raise InputError(f"Audio must be one channel of floats, not {audio.dtype} of shape {audio.shape}.")
    audio = np.ascontiguousarray(audio, np.float32)
    if not np.isfinite(audio).all():
        raise InputError("The audio holds samples that are not numbers.")
    return audio
