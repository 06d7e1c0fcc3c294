"""What `prosody`, `emphasis` and `break` ask for."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import TypeVar

from emotts_jax.errors import InputError, unknown_name
from emotts_jax.plan import ranges

T = TypeVar("T")

_AMOUNT = re.compile(r"([+-]?)(\d{1,9}(?:\.\d*)?|\.\d+)\s*([a-z%]*)")
_CONTOUR_POINT = re.compile(r"\(([^(),]*),([^(),]*)\)\s*")
_PITCHES = {"x-low": -6.0, "low": -3.0, "medium": 0.0, "high": 3.0, "x-high": 6.0, "default": 0.0}
_RANGES = {"x-low": 0.3, "low": 0.6, "medium": 1.0, "high": 1.4, "x-high": 1.8, "default": 1.0}
_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1.0, "fast": 1.25, "x-fast": 1.6, "default": 1.0}
_VOLUMES = {"x-soft": -12.0, "soft": -6.0, "medium": 0.0, "loud": 4.0, "x-loud": 8.0, "default": 0.0}
_SILENT_DB = -100.0
_SPREAD = ranges.Range(0, 4)
_BREAKS = {
    "none": (1, 0.0),
    "x-weak": (2, 60.0),
    "weak": (2, 150.0),
    "medium": (3, 350.0),
    "strong": (3, 600.0),
    "x-strong": (4, 1000.0),
}
_LEAST_PHRASE_BREAK_MS = 200.0


@dataclass(frozen=True, slots=True)
class PitchChange:
    """A shift in semitones, a shift in hertz, or a pitch in hertz."""

    semitones: float = 0.0
    shift_hz: float = 0.0
    hz: float | None = None

    def shift_from(self, mean_semitones: float, reference_hz: float) -> float:
        now_hz = reference_hz * 2 ** (mean_semitones / 12)
        wanted_hz = now_hz + self.shift_hz if self.hz is None else self.hz
        return 12 * math.log2(ranges.PITCH_HZ.check(wanted_hz, "The pitch in hertz") / now_hz)


@dataclass(frozen=True, slots=True, eq=False)
class Effect:
    """One element's changes. `contour` pairs shares of the element's time with changes of pitch."""

    start: int
    contour: tuple[tuple[float, PitchChange], ...] = ()
    spread: float = 1.0
    energy_db: float = 0.0
    rate: float = 1.0
    duration_ms: float | None = None
    accent: str | None = None


def prosody(attributes: Mapping[str, str], start: int) -> Effect:
    if "pitch" in attributes and "contour" in attributes:
        raise InputError("<prosody> takes pitch or contour, not both.")
    contour = _contour(attributes["contour"]) if "contour" in attributes else ()
    return Effect(
        start,
        ((0.0, _pitch(attributes["pitch"])),) if "pitch" in attributes else contour,
        _SPREAD.check(_factor(attributes.get("range", "default"), "range", _RANGES), "range"),
        _volume_db(attributes.get("volume", "default")),
        ranges.RATE_CONTROL.check(_factor(attributes.get("rate", "default"), "rate", _RATES), "rate"),
        _time_ms(attributes["duration"], "duration") if "duration" in attributes else None,
    )


def emphasis(attributes: Mapping[str, str], start: int) -> Effect:
    levels = {
        "strong": ("rising", 2.0, 3.0, 0.8),
        "moderate": ("high", 1.0, 1.5, 0.9),
        "none": ("none", 0.0, 0.0, 1.0),
        "reduced": ("none", -1.0, -3.0, 1.1),
    }
    accent, semitones, energy_db, rate = _named(attributes.get("level", "moderate"), "level", levels)
    contour = ((0.0, PitchChange(semitones)),) if semitones else ()
    return Effect(start, contour, energy_db=energy_db, rate=rate, accent=accent)


def pause(attributes: Mapping[str, str]) -> tuple[int, float]:
    """A `break`'s break index and its length in ms."""
    break_index, pause_ms = _named(attributes.get("strength", "medium"), "strength", _BREAKS)
    if "time" in attributes:
        pause_ms = ranges.DURATION_MS.check(_time_ms(attributes["time"], "time"), "time, in ms,")
        if "strength" not in attributes:
            break_index = 1 + (pause_ms > 0) + (pause_ms >= _LEAST_PHRASE_BREAK_MS)
    return break_index, pause_ms


def _named(value: str, attribute: str, table: Mapping[str, T]) -> T:
    if (name := value.strip().casefold()) not in table:
        raise unknown_name(attribute, value, table)
    return table[name]


def _amount(value: str, attribute: str, units: Sequence[str], examples: str) -> tuple[bool, float, str]:
    """Whether a value has a sign, its number and its unit."""
    match = _AMOUNT.fullmatch(value.strip().casefold())
    if not match or match[3] not in units:
        raise InputError(f"{attribute} cannot be {value[:40]!r}: write it like {examples}.")
    return bool(match[1]), float(match[1] + match[2]), match[3]


def _factor(value: str, attribute: str, names: Mapping[str, float]) -> float:
    """`+20%`, `120%` and `1.2` are the same."""
    if value.strip()[:1].isalpha():
        return _named(value, attribute, names)
    is_signed, number, unit = _amount(value, attribute, ("%", ""), "120%, +20% or 1.2")
    return is_signed + (number / 100 if unit else number)


def _pitch(value: str) -> PitchChange:
    if value.strip()[:1].isalpha():
        return PitchChange(_named(value, "pitch", _PITCHES))
    is_signed, number, unit = _amount(value, "pitch", ("st", "%", "hz"), "+2st, -10%, +20Hz or 180Hz")
    if unit == "hz":
        return (
            PitchChange(shift_hz=number)
            if is_signed
            else PitchChange(hz=ranges.PITCH_HZ.check(number, "pitch"))
        )
    if unit == "%":
        # Services disagree on whether 10% is a tenth of the pitch or a tenth more.
        if not is_signed and number:
            raise InputError(f"pitch needs a sign, as in +{number:g}%.")
        number = 12 * math.log2(max(1 + number / 100, 1e-9))
    return PitchChange(ranges.PITCH_CONTROL.check(number, "pitch, in semitones,"))


def _contour(value: str) -> tuple[tuple[float, PitchChange], ...]:
    points = _CONTOUR_POINT.findall(value)
    if not points or _CONTOUR_POINT.sub("", value).strip():
        raise InputError("contour must be pairs of a place and a pitch, like (0%,+2st) (100%,-3st).")
    shares = [_amount(share, "A contour's place", ("%",), "50%")[1] / 100 for share, _ in points]
    return tuple(sorted(zip(shares, (_pitch(pitch) for _, pitch in points), strict=True), key=itemgetter(0)))


def _volume_db(value: str) -> float:
    if value.strip()[:1].isalpha():
        return _named(value, "volume", _VOLUMES | {"silent": _SILENT_DB})
    is_signed, number, unit = _amount(value, "volume", ("db", "%"), "+6dB or -20%")
    if unit == "%":
        number = 20 * math.log10(max(is_signed + number / 100, 1e-9))
    return ranges.ENERGY_CONTROL.check(number, "volume, in dB,")


def _time_ms(value: str, attribute: str) -> float:
    _, number, unit = _amount(value, attribute, ("s", "ms"), "500ms or 1.5s")
    return number * 1000 if unit == "s" else number
