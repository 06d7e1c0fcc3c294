"""From text in any supported language to words, syllables and phones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from emotts_jax.errors import InputError
from emotts_jax.text.folding import UNDECODED, fold
from emotts_jax.text.languages import HAN, KANA, language_code, reader
from emotts_jax.text.lexicon import Lexicon, parse_entry
from emotts_jax.text.phrases import split_phrases
from emotts_jax.text.punctuation import punctuate
from emotts_jax.text.say_as import say_as
from emotts_jax.text.sentences import split_sentences
from emotts_jax.text.spans import find_spans
from emotts_jax.text.units import Sentence, Word

__all__ = ["pronounce", "read", "read_transcript", "say_as", "spoken_text"]

MOST_TRANSCRIPT_CHARACTERS = 20_000

_NOTHING_TO_SPEAK = "There is nothing to speak: the text has no words or numbers."
_TYPED_BREAK = "[#＃][1-4１-４](?![0-9０-９])"
_INVISIBLE = "[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\u20e3\U000e0000-\U000e01ef]+"
_WRAP = r"[ \t]*\r?\n[ \t]*"


def read(
    text: str | Iterable[str], *, language: str | None = None, lexicon: Lexicon | None = None
) -> Iterator[Sentence]:
    """The sentences of a text of any length, or of the chunks that join to it, read as they are asked for.

    Spans index the whole text. No sentence has more than `phrases.MOST_PHONES` phones. A `language` takes
    all digits, symbols and letters that it can read; the rest are still found. Iterating raises InputError at
    an unsupported script, and at the end if there was nothing to speak.
    """
    forced = language_code(language) if language else None
    lexicon = lexicon or Lexicon()
    last_language, held = None, None
    for piece in split_sentences([text] if isinstance(text, str) else text):
        if words := _read_words(piece.text, piece.offset, forced, last_language or "en", lexicon, None):
            last_language = words[-1].language
            for sentence in split_phrases(Sentence(piece.text, words, piece.ends_paragraph), piece.offset):
                if held:
                    yield held
                # Whether another paragraph follows is known only when it comes.
                held = sentence if sentence.ends_paragraph else None
                if not held:
                    yield sentence
    if held:
        yield replace(held, ends_paragraph=False)
    if last_language is None:
        raise InputError(_NOTHING_TO_SPEAK)


def read_transcript(
    text: str,
    *,
    language: str | None = None,
    readings: Sequence[str] | None = None,
    lexicon: Lexicon | None = None,
) -> Sentence:
    """A clip's whole transcript as one Sentence. `readings` is pinyin for each Han character, and wins."""
    if len(text) > MOST_TRANSCRIPT_CHARACTERS:
        raise InputError(
            f"The transcript has {len(text):,} characters; the limit is {MOST_TRANSCRIPT_CHARACTERS:,}."
        )
    forced = language_code(language) if language else None
    if readings and len(readings) != (count := len(re.findall(f"[{HAN}]", fold(text)))):
        raise InputError(f"There are {len(readings)} readings for the {count} Han characters of {text!r}.")
    words = _read_words(text, 0, forced, "en", lexicon or Lexicon(), iter(readings) if readings else None)
    if not words:
        raise InputError(_NOTHING_TO_SPEAK)
    return Sentence(text, words)


def pronounce(word_text: str, pronunciation: str, language: str | None, span: tuple[int, int]) -> Word:
    """One Word for `word_text` said as `pronunciation`, in any notation that a lexicon takes."""
    written = " ".join(fold(word_text).split())
    code, reading = parse_entry(written, pronunciation, language)
    words = reader(code).read_span(written, 0, {written: reading})
    if not words:
        raise InputError(_NOTHING_TO_SPEAK)
    return Word(written, tuple(syllable for word in words for syllable in word.syllables), code, span)


def spoken_text(words: Iterable[Word]) -> str:
    """The normalised text: the words with their punctuation, spaced only around English."""
    parts = []
    was_spaced = False
    for word in words:
        is_spaced = word.language == "en"
        parts.append(" " * (is_spaced or was_spaced) + word.text + word.punctuation.replace("-", " -"))
        was_spaced = is_spaced or word.punctuation == "-"
    return "".join(parts).lstrip()


def _read_words(
    text: str,
    offset: int,
    forced: str | None,
    default: str,
    lexicon: Lexicon,
    readings: Iterator[str] | None,
) -> tuple[Word, ...]:
    visible, positions, breaks = _without_marks(text)
    folded = fold(visible)
    words: list[Word] = []
    for code, start, end in find_spans(folded, forced, default, lexicon):
        entries = lexicon.entries(code)
        words += reader(code).read_span(folded[start:end], offset + start, entries, readings)
    if positions:
        spans = [(word.span[0] - offset, word.span[1] - offset) for word in words]
        words = [
            replace(word, span=(offset + positions[start], offset + positions[end - 1] + 1))
            for word, (start, end) in zip(words, spans, strict=True)
        ]
    return tuple(punctuate(words, text, offset, breaks))


def _without_marks(text: str) -> tuple[str, list[int] | None, dict[int, int]]:
    """`text` less what would cut a word in two: invisible characters, wrapped lines and typed breaks.

    Also returns where each remaining character was (None if all remain), and each typed break by position.
    """
    hidden = [rf"(?<=[A-Za-z]-){_WRAP}"] if "\n" in text else []
    breaks = {}
    if not text.isascii():
        if undecoded := re.search(UNDECODED, text):
            raise InputError(f"The text is not valid Unicode at {undecoded[0]!r}. Give it as UTF-8.")
        hidden.append(_INVISIBLE)
        if ("\n" in text or "#" in text or "＃" in text) and re.search(f"[{HAN}]", text):
            breaks = {match.start(): int(match[0][1]) for match in re.finditer(_TYPED_BREAK, text)}
            hidden += [_TYPED_BREAK, f"(?<=[{HAN}{KANA}]){_WRAP}(?=[{HAN}{KANA}])"]
    matches = list(re.finditer("|".join(hidden), text)) if hidden else []
    if not matches:
        return text, None, breaks
    characters = dict(enumerate(text))
    for match in matches:
        start, end = match.span()
        # Tone sandhi does not cross a pause, and a break between Latin words also parts them.
        if start in breaks and (breaks[start] >= 3 or fold(text[end : end + 1]).isascii()):
            characters[start] = " "
            start += 1
        for position in range(start, end):
            del characters[position]
    return "".join(characters.values()), list(characters), breaks
