"""What the parts of `bench.py` share: the inputs, the model, Piper, and the form of a result."""

import dataclasses
import functools
import random
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import timed

from emotts_jax import Synthesizer
from emotts_jax.training.tobi_prominence import read_prominence

PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PIPER_COLD = (
    "import sys; from piper import PiperVoice; list(PiperVoice.load(sys.argv[1]).synthesize(sys.argv[2]))"
)
# Our sentences end with a pause and Piper's do not, so it is not counted as audio.
LAST_PAUSE_SECONDS = 0.32
MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 11.0, 1.25


class Figure(NamedTuple):
    work: str
    measured: str
    goal: str = ""
    is_met: bool = True


@dataclasses.dataclass
class Setup:
    shared: Path
    checkpoint: str | None
    scale: float
    scratch: Path

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 2)

    def lines(self, count: int) -> list[str]:
        """Book sentences of 4 to 30 words, shuffled. They repeat only when there are no more."""
        return [self._sentences[at % len(self._sentences)] for at in range(count)]

    def file_of(self, lines: Iterable[str]) -> Path:
        path = self.scratch / "input.txt"
        path.write_text("\n".join(lines) + "\n", "utf-8")
        return path

    def emotts(self, *words: object, cache: Path | None = None) -> timed.Usage:
        """A command that loads the model."""
        return timed.emotts(*words, *self.checkpoint_flag, cache=cache)

    def speed(self, wall: float, audio: float, sentences: int) -> tuple[str, float]:
        """In words, and as a multiple of Piper's warm speed."""
        speed = (audio - sentences * LAST_PAUSE_SECONDS) / wall
        return (
            f"{speed:.0f} times real time, {speed / self.piper_speed:.1f} times Piper",
            speed / self.piper_speed,
        )

    @property
    def checkpoint_flag(self) -> list[str]:
        return ["--checkpoint", self.checkpoint] if self.checkpoint else []

    @functools.cached_property
    def few(self) -> list[str]:
        """What Piper speaks, and we do one at a time."""
        return self.lines(self.scaled(40))

    @functools.cached_property
    def tts(self) -> Synthesizer:
        tts = Synthesizer.load(self.checkpoint)
        tts.speak(self.few[0])
        tts.engine.complete()
        return tts

    @functools.cached_property
    def piper_speed(self) -> float:
        from piper import PiperVoice

        piper = PiperVoice.load(self._piper_model)

        def speak(texts: list[str]) -> float:
            return sum(len(c.audio_float_array) / c.sample_rate for t in texts for c in piper.synthesize(t))

        speak(self.few[:3])
        wall, audio = timed.call(lambda: speak(self.few))
        return audio / wall

    @functools.cached_property
    def piper_cold(self) -> timed.Usage:
        return self.best(lambda: timed.python("-c", PIPER_COLD, self._piper_model, self.few[0]))

    def best(self, run: Callable[[], timed.Usage]) -> timed.Usage:
        """The first of the runs fills the caches."""
        return min(run() for _ in range(self.scaled(4)))

    @functools.cached_property
    def _piper_model(self) -> str:
        from huggingface_hub import hf_hub_download

        hf_hub_download("rhasspy/piper-voices", f"{PIPER_VOICE}.json")
        return hf_hub_download("rhasspy/piper-voices", PIPER_VOICE)

    @functools.cached_property
    def _sentences(self) -> list[str]:
        marked = read_prominence(self.shared / "text/helsinki_prosody/dev.txt")
        words = [[word.text + word.punctuation for word in each.words] for _, each in marked]
        sentences = [" ".join(each) for each in words if 4 <= len(each) <= 30]
        return random.Random(0).sample(sentences, len(sentences))


def tenfold(work: str, usual: timed.Usage, large: timed.Usage) -> Figure:
    """`large` had ten times the input. Memory that was not measured is 0."""
    growth = large.seconds / usual.seconds
    goal = f"at most {MOST_TIME_GROWTH:g} times the time"
    goal += f" and {MOST_MEMORY_GROWTH:g} times the memory" if large.megabytes else ""
    is_met = growth <= MOST_TIME_GROWTH and large.megabytes <= MOST_MEMORY_GROWTH * usual.megabytes
    return Figure(work, f"{usual}, then {large}: {growth:.1f} times the time", goal, is_met)
