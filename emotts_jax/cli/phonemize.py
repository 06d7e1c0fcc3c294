"""Print the words, syllables and phones of each line of standard input as a line of JSON."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from emotts_jax.errors import InputError

if TYPE_CHECKING:
    from emotts_jax.text.units import Word


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", help="en, zh or ja; by default it is found for each part of a line")
    parser.add_argument("--lexicon", metavar="FILE", help="a table of words and how to pronounce them")


def run(args: argparse.Namespace) -> int:
    from emotts_jax.text.front_end import read, spoken_text
    from emotts_jax.text.languages import language_code
    from emotts_jax.text.lexicon import Lexicon

    language = language_code(args.language) if args.language else None
    lexicon = Lexicon.load(args.lexicon) if args.lexicon else None
    failed = False
    for line in sys.stdin.buffer:
        record: dict[str, Any]
        try:
            sentences = read(_decode(line), language=language, lexicon=lexicon)
            words = [word for sentence in sentences for word in sentence.words]
            record = {"spoken": spoken_text(words), "words": [_describe(word) for word in words]}
        except InputError as error:
            record = {"spoken": "", "words": [], "error": str(error)}
            failed |= bool(line.strip())
        sys.stdout.buffer.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
        sys.stdout.flush()
    return 1 if failed else 0


def _decode(line: bytes) -> str:
    text = line.decode("utf-8-sig", errors="replace")
    if "\ufffd" in text or "\0" in text:
        raise InputError("The line is not UTF-8. Convert the input, for example with iconv.")
    return text


def _describe(word: "Word") -> dict[str, Any]:
    syllables = [
        {"text": syllable.text, "reading": syllable.reading, "phones": syllable.phones, "tone": syllable.tone}
        for syllable in word.syllables
    ]
    return {
        "text": word.text,
        "syllables": syllables,
        "language": word.language,
        "span": word.span,
        "punctuation": word.punctuation,
        "break_index": word.break_index,
    }
