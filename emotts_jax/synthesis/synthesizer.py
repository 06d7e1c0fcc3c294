"""The Python interface for speaking."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from emotts_jax.audio.limiter import limit
from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.checkpoint.load import load
from emotts_jax.data import script
from emotts_jax.errors import InputError
from emotts_jax.plan import edit
from emotts_jax.plan.emotion_mix import parse_emotion
from emotts_jax.plan.frames import duration_frames
from emotts_jax.plan.plan import Delivery, Plan, Sentence
from emotts_jax.synthesis.cast import Cast
from emotts_jax.synthesis.engine import BUCKETS, Engine
from emotts_jax.synthesis.library import AVERAGE
from emotts_jax.synthesis.prediction import write_prediction
from emotts_jax.synthesis.request import MOST_CHARACTERS, Path, Request
from emotts_jax.synthesis.silences import Silences
from emotts_jax.synthesis.speech import Speech
from emotts_jax.synthesis.ssml import is_ssml, plan_ssml
from emotts_jax.text import front_end
from emotts_jax.text.lexicon import Lexicon

_SEEDED_TEMPERATURE = 0.6
# Sentences that go to the model together, which bounds its memory.
_GROUP = 64
# The parts of a plan's delivery that each option replaces.
_DELIVERY_FIELDS = {
    "emotion": ("emotion", "emotion_voices"),
    "emotion_from": ("emotion", "emotion_voices"),
    "intensity": ("intensity",),
    "temperature": ("temperature",),
    "seed": ("seed", "temperature"),
}


class Synthesizer:
    """A loaded model. `options` are `Request`'s fields. Mistakes in the input raise `InputError`."""

    def __init__(
        self,
        bundle: Bundle,
        lexicon: Lexicon | None = None,
        buckets: Sequence[int] = BUCKETS,
        ahead: bool = False,
    ) -> None:
        self.bundle, self.inventory, self.lexicon = bundle, bundle.inventory, lexicon
        self.sample_rate, self.frame_ms = self.inventory.audio.sample_rate, self.inventory.audio.frame_ms
        self.engine = Engine(bundle, buckets, ahead)
        self.cast = Cast(self.inventory, bundle.config.get("default_voice", ""))
        self._script, self._tobi = script.Script(self.inventory), bundle.tobi()

    @classmethod
    def load(
        cls,
        path: Path | None = None,
        *,
        lexicon: Path | None = None,
        buckets: Sequence[int] = BUCKETS,
        ahead: bool = True,
    ) -> "Synthesizer":
        """From a work directory, one of its steps, or an export. With no path, the bundled model.

        With `ahead`, the first sentence also compiles what is needed so that no later one waits.
        """
        return cls(load(path), Lexicon.load(lexicon) if lexicon else None, buckets, ahead)

    @property
    def voices(self) -> tuple[str, ...]:
        return self.inventory.voice_names

    @property
    def emotions(self) -> tuple[str, ...]:
        return self.inventory.emotions

    def speak(self, text: str, **options: Any) -> Speech:
        return self.speak_batch([Request(text, **options)])[0]

    def speak_batch(self, requests: Iterable[Request | Mapping[str, Any] | str]) -> list[Speech]:
        """The same audio as one `speak` for each, and faster."""
        return self.perform([self.draft(_as_request(request)) for request in requests])

    def plan(self, text: str, **options: Any) -> Plan:
        plan = self.draft(Request(text, **options))
        self.predict(plan.sentences)
        return plan

    def render(self, plan: Plan, voice: str | None = None, *, mel: bool = False) -> Speech:
        """Speaks a plan, in another voice if one is named. The plan itself is left as it is."""
        return self.perform([self.direct(plan, voice=voice)], mel=mel)[0]

    def direct(self, plan: Plan, **options: Any) -> Plan:
        """A predicted copy of a plan, changed by the options that are given.

        A new voice keeps the prosody. A new emotion or take predicts again what is not fixed.
        """
        given = {name for name, value in options.items() if value is not None}
        if unusable := given & {"language", "prosody_from"}:
            raise InputError(f"{min(unusable)} applies to a text, not to a plan.")
        request = Request(plan.text, **{name: options[name] for name in given})
        asked, plan = self._delivery(request), plan.copy()
        changes = {field: getattr(asked, field) for name in given for field in _DELIVERY_FIELDS.get(name, ())}
        for sentence in plan.sentences:
            sentence.delivery = dataclasses.replace(sentence.delivery, **changes)
            if request.emotion_voice:
                sentence.delivery.emotion_voices = dict.fromkeys(
                    sentence.delivery.emotion, request.emotion_voice
                )
            sentence.stale |= bool(changes or request.emotion_voice)
        self.predict(plan.sentences)
        for sentence in plan.sentences:
            sentence.delivery = dataclasses.replace(
                sentence.delivery, voice=asked.voice or sentence.delivery.voice
            )
            edit.apply_controls(sentence, pitch=request.pitch, energy=request.energy, rate=request.rate)
        if request.seconds is not None:
            edit.fit_length(plan, 1000 * request.seconds, frame_ms=self.frame_ms)
        return plan

    def stream(self, text: str, **options: Any) -> Iterator[Float[np.ndarray, " samples"]]:
        """`speak`'s audio, a sentence at a time, in constant memory."""
        return self.stream_sentences(self._sentences(Request(text, **options)))

    def stream_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Float[np.ndarray, " samples"]]:
        """The first sentence goes alone so that it comes soon, and the groups then grow."""
        remaining, size = iter(sentences), 1
        while group := list(itertools.islice(remaining, size)):
            yield from (audio for audio, _ in self._sound(group, with_mel=False))
            size = min(size * 4, _GROUP)

    def draft(self, request: Request) -> Plan:
        """The request's plan, checked, with the prediction left for later where nothing needs it yet."""
        if isinstance(request.text, str) and len(request.text) > MOST_CHARACTERS:
            raise InputError(
                f"The text has {len(request.text):,} characters, and the limit is {MOST_CHARACTERS:,} "
                "unless it is streamed. Split it."
            )
        return Plan(request.text, list(self._sentences(request)))

    def perform(self, plans: Sequence[Plan], *, mel: bool = False) -> list[Speech]:
        """Speaks plans together. Their stale sentences are predicted in place."""
        if not all(plan.sentences for plan in plans):
            raise InputError("There is nothing to speak: the plan has no sentence.")
        sentences = [sentence for plan in plans for sentence in plan.sentences]
        sounds = itertools.chain.from_iterable(self._sound(group, mel) for group in _groups(sentences))
        speeches = []
        for plan in plans:
            audio, mels = zip(*itertools.islice(sounds, len(plan.sentences)), strict=True)
            speeches.append(
                Speech(np.concatenate(audio), self.sample_rate, plan, np.concatenate(mels) if mel else None)
            )
        return speeches

    def predict(self, sentences: Sequence[Sentence]) -> None:
        """Predicts, in place, the labels and values that are not fixed in each stale sentence."""
        for group in _groups([sentence for sentence in sentences if sentence.stale]):
            self._inputs(group)

    def reference_hz(self, voice: str) -> float:
        """The voice's neutral pitch, from which a plan's semitones count."""
        return self.cast.voice(voice or self.cast.default_voice("en")).pitch_hz

    def voice_from(self, clip: Path) -> str:
        """Takes a voice from a recording of neutral speech, and returns the name to speak it by."""
        from emotts_jax.synthesis import references

        voice, likeness = references.voice_in(clip, self.engine)
        self.cast.add_guest(voice, likeness)
        return voice.name

    def _sentences(self, request: Request) -> Iterable[Sentence]:
        delivery = self._delivery(request)
        if request.prosody_from is not None:
            from emotts_jax.synthesis import references

            sentences = references.prosody_in(request, delivery, self.bundle, self.lexicon)
        elif is_ssml(request.text):
            options: dict[str, Any] = {"language": request.language, "lexicon": self.lexicon}
            sentences = plan_ssml(
                request.text, delivery, self.predict, reference_hz=self.reference_hz, **options
            ).sentences
        elif request.seconds is None:
            return self._read(request, delivery)
        else:
            sentences = list(self._read(request, delivery))
        if request.seconds is not None:
            self.predict(sentences)
            edit.fit_length(Plan(request.text, sentences), 1000 * request.seconds, frame_ms=self.frame_ms)
        return sentences

    def _read(self, request: Request, delivery: Delivery) -> Iterator[Sentence]:
        for read in front_end.read(request.text, language=request.language, lexicon=self.lexicon):
            sentence = Sentence.from_text(read, delivery)
            self.cast.settle(sentence)
            delivery = dataclasses.replace(delivery, voice=sentence.delivery.voice)
            yield sentence

    def _delivery(self, request: Request) -> Delivery:
        if not isinstance(request.text, str):
            raise InputError(f"The text must be a string, not {type(request.text).__name__}.")
        if request.seed is not None and not isinstance(request.seed, int | np.integer):
            raise InputError(f"seed must be a whole number, not {request.seed!r}.")
        for name in ("voice", "emotion"):
            if getattr(request, name) and getattr(request, f"{name}_from"):
                raise InputError(f"Give {name} or {name}_from, not both.")
        edit.check_controls(pitch=request.pitch, energy=request.energy, rate=request.rate)
        if request.emotion_voice and request.emotion_voice.strip().casefold() != AVERAGE:
            self.inventory.voice_index(request.emotion_voice)
        emotion = parse_emotion(request.emotion)
        if request.emotion_from:
            from emotts_jax.synthesis import references

            emotion = references.emotion_in(request.emotion_from, self.engine, self.emotions)
        usual_temperature = 0.0 if request.seed is None else _SEEDED_TEMPERATURE
        return Delivery(
            voice=self.voice_from(request.voice_from) if request.voice_from else request.voice or "",
            emotion=emotion,
            emotion_voices=dict.fromkeys(emotion, request.emotion_voice) if request.emotion_voice else {},
            intensity=request.intensity,
            temperature=usual_temperature if request.temperature is None else request.temperature,
            seed=int(request.seed or 0),
            pitch_semitones=request.pitch,
            energy_db=request.energy,
            rate=request.rate,
        )

    def _inputs(self, sentences: Sequence[Sentence]) -> list[script.Arrays]:
        """Each sentence's text and delivery as arrays, once the stale ones have been predicted."""
        for sentence in sentences:
            self.cast.settle(sentence)
        self._tobi.label([sentence for sentence in sentences if sentence.stale])
        inputs = [self._script.text_arrays(s) | self.cast.arrays(s) for s in sentences]
        stale = [at for at, sentence in enumerate(sentences) if sentence.stale]
        for at, outputs in zip(stale, self.engine.predict([inputs[at] for at in stale]), strict=True):
            melody = self.cast.melody(sentences[at])
            write_prediction(sentences[at], inputs[at], outputs, melody, self.frame_ms)
        return inputs

    def _sound(self, sentences: Sequence[Sentence], with_mel: bool) -> Iterator[tuple[np.ndarray, Any]]:
        inputs, silences = self._inputs(sentences), []
        for sentence, arrays in zip(sentences, inputs, strict=True):
            silences.append(Silences.of(duration_frames(sentence, self.frame_ms), arrays, self.frame_ms))
            arrays |= self.cast.arrays(sentence, for_decoder=True)
            arrays |= script.prosody_arrays(sentence, arrays, silences[-1].decoded)
        floor = math.log(self.inventory.audio.mel_floor)
        for timing, outputs in zip(silences, self.engine.render(inputs), strict=True):
            mel = timing.restore(np.maximum(outputs["frame_mel"], floor), floor) if with_mel else None
            yield limit(timing.restore_audio(outputs["frame_audio"]), self.sample_rate), mel


def _as_request(request: Request | Mapping[str, Any] | str) -> Request:
    if isinstance(request, Request):
        return request
    return Request(request) if isinstance(request, str) else Request(**request)


def _groups(sentences: Sequence[Sentence]) -> Iterator[Sequence[Sentence]]:
    return (sentences[start : start + _GROUP] for start in range(0, len(sentences), _GROUP))
