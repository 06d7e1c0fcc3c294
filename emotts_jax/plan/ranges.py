"""The values and sizes that a plan may hold."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from emotts_jax.errors import InputError, unknown_name
from emotts_jax.plan.plan import ACCENTS, BOUNDARIES, BREAKS, Plan, Sentence

# From a voice's name to its neutral pitch.
ReferenceHz = Callable[[str], float]

MOST_PHONES = 400
MOST_SPEECH_MS = 60_000.0
MOST_PLAN_PHONES = 500_000
MOST_PLAN_MS = 12 * 3_600_000.0
LABELS: dict[str, tuple[Any, ...]] = {"accent": ACCENTS, "boundary": BOUNDARIES, "break_index": BREAKS}


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float

    def check(self, value: Any, name: str) -> float:
        """`value` as a float, if it is a number in the range."""
        is_number = type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))
        if is_number and self.low <= value <= self.high:
            return float(value)
        raise InputError(
            f"{name} must be a number from {self.low:.12g} to {self.high:.12g}, not {reprlib.repr(value)}."
        )

    def clip(self, value: float) -> float:
        return min(max(value, self.low), self.high)


DURATION_MS = Range(0, 60_000)
PITCH_SEMITONES = Range(-60, 60)
PITCH_HZ = Range(20, 2000)
ENERGY_DB = Range(-120, 60)
INTENSITY = Range(0, 2)
TEMPERATURE = Range(0, 2)
PITCH_CONTROL = Range(-24, 24)
ENERGY_CONTROL = Range(-30, 30)
RATE_CONTROL = Range(0.25, 4)


def check_label(name: str, value: Any) -> Any:
    """`value` as the ToBI label `name` spells it."""
    for label in LABELS[name]:
        if value == label or (isinstance(value, str) and value.strip().casefold() == str(label)):
            return label
    shown = value if isinstance(value, str) else reprlib.repr(value)
    raise unknown_name(name, shown, map(str, LABELS[name]))


def check_size(sentence: Sentence) -> int:
    """Refuses a sentence that is too long to speak in one piece. Returns its count of phones."""
    durations_ms = [phone.duration_ms for phone in sentence.phones()]
    if len(durations_ms) > MOST_PHONES:
        raise InputError(f"The sentence has {len(durations_ms):,} phones, and the limit is {MOST_PHONES}.")
    check_speech(sum(durations_ms))
    return len(durations_ms)


def check_speech(speech_ms: float) -> None:
    if speech_ms > MOST_SPEECH_MS:
        raise InputError(
            f"The sentence would hold {speech_ms / 1000:.1f} s of speech, "
            f"and the limit is {MOST_SPEECH_MS / 1000:.0f} s."
        )


def check_length(plan: Plan) -> None:
    if (duration_ms := plan.duration_ms) > MOST_PLAN_MS:
        raise InputError(
            f"The plan lasts {duration_ms / 3.6e6:.1f} hours, and the limit is {MOST_PLAN_MS / 3.6e6:.0f}."
        )
