"""From an SSML document to a plan."""

import bisect
import contextlib
import copy
import gc
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from emotts_jax.errors import InputError
from emotts_jax.plan import edit, ranges
from emotts_jax.plan.plan import Delivery, Plan, Sentence
from emotts_jax.synthesis.ssml_edits import Place, apply_effect, fit_duration
from emotts_jax.synthesis.ssml_passages import Break, Passage, Style, flatten
from emotts_jax.synthesis.ssml_prosody import Effect
from emotts_jax.synthesis.ssml_tree import located, parse
from emotts_jax.synthesis.ssml_words import read_passage, syllable_styles
from emotts_jax.text.languages import language_code
from emotts_jax.text.lexicon import Lexicon

Predict = Callable[[list[Sentence]], None]


@dataclass(slots=True)
class _Line:
    """A sentence, where its delivery was set, and whether only a change of delivery ended it."""

    sentence: Sentence
    directed_at: int
    is_cut: bool = False


def is_ssml(text: str) -> bool:
    """Whether a text opens as an SSML document does."""
    return text.lstrip("\ufeff \t\r\n").startswith(("<speak", "<?xml"))


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Planning keeps all that it makes. Searching that for garbage costs more the longer the document is."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collecting()
def plan_ssml(
    document: str,
    delivery: Delivery,
    predict: Predict,
    *,
    reference_hz: ranges.ReferenceHz,
    language: str | None = None,
    lexicon: Lexicon | None = None,
) -> Plan:
    """The plan of a document, with spans that index it. `delivery` holds wherever no element changes it.

    `predict` fills in, in place, whatever is not set in stale sentences.
    """
    style = Style(delivery, language_code(language) if language else None)
    passages, breaks = flatten(document, parse(document), style)
    places: dict[Effect, list[Place]] = defaultdict(list)
    lines = [line for passage in passages for line in _lines(document, passage, lexicon, places)]
    if not lines:
        raise InputError("There is nothing to speak: the SSML has no words or numbers.")
    plan = Plan(document, [line.sentence for line in lines])
    plan.sentences[-1].ends_paragraph = False
    _join_cut_sentences(lines)
    typed_breaks = _set_breaks(plan, breaks)
    # An element opens before those inside it, so the inner ones have the last word.
    effects = sorted(places, key=lambda effect: effect.start)
    for effect in effects:
        for sentence, word, _ in places[effect] if effect.accent else ():
            edit.set_label(sentence, word, "accent", effect.accent or "none")
    _predict(document, lines, predict)
    for effect in effects:
        with located(document, effect.start):
            apply_effect(effect, places[effect], typed_breaks, reference_hz)
    for effect in reversed(effects):
        if effect.duration_ms is not None:
            with located(document, effect.start):
                fit_duration(places[effect], effect.duration_ms, typed_breaks)
    ranges.check_length(plan)
    return plan


def _lines(
    document: str, passage: Passage, lexicon: Lexicon | None, places: dict[Effect, list[Place]]
) -> Iterator[_Line]:
    """A passage's stale sentences. Adds their syllables to the `places` of the effects that cover them."""
    characters = passage.characters
    style = characters[0].style
    with located(document, characters[0].start):
        sentences = list(read_passage(characters, lexicon))
    for read in sentences:
        sentence = Sentence.from_text(read, copy.deepcopy(style.delivery))
        voices = sentence.delivery.emotion_voices
        sentence.delivery.emotion_voices = {
            name: voices[name] for name in voices if name in style.delivery.emotion
        }
        sentence.ends_paragraph = passage.ends_paragraph and read is sentences[-1]
        for word, read_word in zip(sentence.words, read.words, strict=True):
            word.span = (characters[word.span[0]].start, characters[word.span[1] - 1].end)
            for syllable, own in zip(word.syllables, syllable_styles(read_word, characters), strict=True):
                for effect in own.effects:
                    places[effect].append((sentence, word, syllable))
        with located(document, sentence.words[0].span[0]):
            ranges.check_size(sentence)
        yield _Line(sentence, style.directed_at, passage.is_cut and read is sentences[-1])


def _join_cut_sentences(lines: list[_Line]) -> None:
    """Where one voice changes emotion in the middle of a sentence, keeps it from sounding finished."""
    for line, following in pairwise(lines):
        before, after = line.sentence, following.sentence
        word = before.words[-1]
        opening = after.words[0].text
        goes_on = not word.punctuation and (opening == "I" or not opening[0].isupper())
        if line.is_cut and goes_on and before.delivery.voice == after.delivery.voice:
            edit.set_label(before, word, "boundary", "level")
            edit.set_label(before, word, "break_index", 2)
            edit.set_pause(before, word, 0)


def _set_breaks(plan: Plan, breaks: list[Break]) -> set[int]:
    """Gives each break to the word before it, and returns the `id` of those words. Breaks in a row add up."""
    words = [(sentence, word) for sentence in plan.sentences for word in sentence.words]
    starts = [word.span[0] for _, word in words]
    typed: set[int] = set()
    lead_ms = 0.0
    for start, break_index, pause_ms in breaks:
        with located(plan.text, start):
            if not (count := bisect.bisect_left(starts, start)):
                lead_ms = ranges.DURATION_MS.check(lead_ms + pause_ms, "The silence at the start, in ms,")
                plan.sentences[0].lead_ms = max(plan.sentences[0].lead_ms, lead_ms)
                continue
            sentence, word = words[count - 1]
            if id(word) in typed:
                break_index, pause_ms = max(break_index, word.break_index), pause_ms + word.pause_ms
            edit.set_pause(sentence, word, pause_ms)
            if word is not sentence.words[-1] or "break_index" in word.fixed:
                edit.set_label(sentence, word, "break_index", break_index)
            typed.add(id(word))
    return typed


def _predict(document: str, lines: list[_Line], predict: Predict) -> None:
    try:
        predict([line.sentence for line in lines])
    except InputError:
        # Only the model knows its voices and emotions: find the element that named the wrong one.
        for position, sentence in sorted({line.directed_at: line.sentence for line in lines}.items()):
            with located(document, position) if position else contextlib.nullcontext():
                predict([sentence])
        raise
