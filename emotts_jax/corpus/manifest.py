"""A corpus that is listed in a table."""

import unicodedata
from collections.abc import Iterator

from etils import epath

from emotts_jax.corpus.clip import Clip, Rejection
from emotts_jax.corpus.folder import named_in, parent_name, stem
from emotts_jax.corpus.transcripts import Found
from emotts_jax.errors import InputError
from emotts_jax.files.paths import unreadable
from emotts_jax.files.tables import Row, read_table
from emotts_jax.plan.plan import NEUTRAL
from emotts_jax.text.emotion_words import canonical_emotion

MANIFEST_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
MAX_INTENSITY = 3.0


def read_manifest(path: str, need_text: bool = True) -> Iterator[Found]:
    """The clip of each row, or why it has none. A table that is not a manifest raises at once."""
    table = read_table(path, ("audio", "text", "speaker") if need_text else ("audio", "speaker"))
    return (read_row(row, path, labelled="emotion" in table.columns) for row in table.rows)


def read_row(row: Row, manifest: str, labelled: bool) -> Found:
    try:
        return _clip(row, manifest, labelled)
    except InputError as error:
        name = stem(row.get("audio").replace("\\", "/")) or f"{stem(manifest)}:{row.line}"
        return Rejection(name, f"{manifest}, line {row.line}: {error}")


def _clip(row: Row, manifest: str, labelled: bool) -> Clip:
    if row.problem:
        raise InputError(row.problem)
    for column in ("audio", "speaker"):
        if not row.get(column):
            raise InputError(f"Its {column} is empty.")
    intensity = row.number("intensity")
    if intensity is not None and not 0 <= intensity <= MAX_INTENSITY:
        raise InputError(f"intensity is {intensity:g}, and must be from 0 to {MAX_INTENSITY:g}.")
    audio = _existing(row.get("audio"), manifest)
    speaker, emotion, language = (
        unicodedata.normalize("NFKC", row.get(column)).lower()
        for column in ("speaker", "emotion", "language")
    )
    return Clip(
        id=stem(audio),
        audio=audio,
        text=row.get("text"),
        speaker=speaker,
        corpus=parent_name(manifest),
        emotion=(canonical_emotion(emotion) or None) if labelled else NEUTRAL,
        intensity=intensity,
        language=language or None,
        textgrid=_existing(row.get("textgrid"), manifest) if row.get("textgrid") else None,
    )


def _existing(written: str, manifest: str) -> str:
    path = named_in(manifest, written)
    try:
        if epath.Path(path).exists():
            return path
    except OSError as error:
        raise unreadable(path, error) from error
    raise InputError(f"{path} does not exist.")
