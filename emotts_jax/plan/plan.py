"""The plan's parts.

Pitch is in semitones and energy in dB, both relative to the voice's neutral speech. Each part's `fixed`
names the fields that were set, by a user or from a recording; predicting again leaves those alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from emotts_jax.text import units

CONTOUR_POINTS = 4
ACCENTS = ("none", "high", "low", "rising", "low-rising", "high-falling")
BOUNDARIES = ("none", "falling", "level", "rising")
BREAKS = (0, 1, 2, 3, 4)
NEUTRAL = "neutral"
LEAD_MS = 50.0


@dataclass(slots=True)
class Phone:
    """`pitch_semitones` and `energy_db` are offsets from the syllable's, and zero unless edited."""

    symbol: str
    duration_ms: float = 0.0
    pitch_semitones: float = 0.0
    energy_db: float = 0.0
    fixed: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Syllable:
    """`pitch_semitones` is the contour: the pitch at the middle of each equal part of the syllable."""

    text: str
    tone: int
    phones: list[Phone]
    pitch_semitones: list[float] = field(default_factory=lambda: [0.0] * CONTOUR_POINTS)
    energy_db: float = 0.0
    fixed: set[str] = field(default_factory=set)

    @property
    def duration_ms(self) -> float:
        return sum(phone.duration_ms for phone in self.phones)


@dataclass(slots=True)
class Word:
    """A word with its ToBI labels and the pause that follows it.

    `break_index` is 0 inside a prosodic word, 1 between words, 2 after a minor phrase, 3 after an
    intonation phrase and 4 after a sentence.
    """

    text: str
    language: str
    span: tuple[int, int]
    syllables: list[Syllable]
    punctuation: str = ""
    accent: str = "none"
    boundary: str = "none"
    break_index: int = 1
    pause_ms: float = 0.0
    fixed: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Delivery:
    """Who speaks a sentence, and how.

    `emotion` maps names to weights and is empty for neutral speech; `emotion_voices` names the emotion
    voice of each. `pitch_semitones`, `energy_db` and `rate` are already part of the sentence's values:
    they are kept so that values predicted later get them too.
    """

    voice: str = ""
    emotion: dict[str, float] = field(default_factory=dict)
    emotion_voices: dict[str, str] = field(default_factory=dict)
    intensity: float = 1.0
    temperature: float = 0.0
    seed: int = 0
    pitch_semitones: float = 0.0
    energy_db: float = 0.0
    rate: float = 1.0


@dataclass(slots=True)
class Sentence:
    """What the model speaks in one piece: `lead_ms` of silence, then the words, each with its pause.

    A `stale` sentence has its labels and values, but for the fixed ones, predicted before it is spoken.
    """

    text: str
    words: list[Word]
    delivery: Delivery = field(default_factory=Delivery)
    lead_ms: float = LEAD_MS
    ends_paragraph: bool = False
    stale: bool = True

    @classmethod
    def from_text(cls, sentence: units.Sentence, delivery: Delivery | None = None) -> "Sentence":
        """A stale sentence with the front end's words and no prosody yet."""
        words = [_unplanned(word) for word in sentence.words]
        return cls(sentence.text, words, delivery or Delivery(), ends_paragraph=sentence.ends_paragraph)

    def syllables(self) -> Iterator[Syllable]:
        return (syllable for word in self.words for syllable in word.syllables)

    def phones(self) -> Iterator[Phone]:
        return (phone for syllable in self.syllables() for phone in syllable.phones)

    @property
    def duration_ms(self) -> float:
        pauses_ms = sum(word.pause_ms for word in self.words)
        return self.lead_ms + pauses_ms + sum(phone.duration_ms for phone in self.phones())


@dataclass(slots=True)
class Plan:
    """Sentences, spoken one after another. Words' spans index `text`."""

    text: str
    sentences: list[Sentence]

    def words(self) -> Iterator[Word]:
        return (word for sentence in self.sentences for word in sentence.words)

    @property
    def duration_ms(self) -> float:
        return sum(sentence.duration_ms for sentence in self.sentences)

    def copy(self) -> "Plan":
        """Shares nothing that can change. `copy.deepcopy` would take half as long as speaking the plan."""
        return _copied(self)


def _copied(part: Any) -> Any:
    if isinstance(part, list):
        return [_copied(each) for each in part]
    if isinstance(part, (set, dict)):
        return part.copy()
    if isinstance(part, (Phone, Syllable, Word, Delivery, Sentence, Plan)):
        return type(part)(*[_copied(getattr(part, name)) for name in part.__slots__])
    return part


def _unplanned(word: units.Word) -> Word:
    syllables: list[Syllable] = []
    for syllable in word.syllables:
        if syllable.phones:
            syllables.append(Syllable(syllable.text, syllable.tone, [Phone(s) for s in syllable.phones]))
        else:
            syllables[-1].text += syllable.text
    planned = Word(word.text, word.language, word.span, syllables, word.punctuation)
    if word.break_index is not None:
        planned.break_index = word.break_index
        planned.fixed.add("break_index")
    return planned
