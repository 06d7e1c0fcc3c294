"""Every kind of file that users type, saved in every usual way, reads as the clean one does."""

import csv
import io

import pytest

from emotts_jax.corpus.read import read_corpora
from emotts_jax.errors import InputError
from emotts_jax.files.text import read_text
from emotts_jax.synthesis.request import Request
from emotts_jax.synthesis.table import read_jobs
from emotts_jax.text.lexicon import Lexicon

ENGLISH, MANDARIN = 'Well, "we" won; yes!', "今天天气真好，我们去重庆。"
PINYIN = "zhong1 guo2 ren2 min2 yin2 hang2"


def requests(path):
    return [(job.id, job.request, job.problem) for job in read_jobs(path, Request(""))]


def clips(path, fields=("id", "text", "speaker", "emotion", "intensity")):
    found, rejections = read_corpora([path])
    return [tuple(getattr(clip, name) for name in fields) for clip in found] + rejections


def transcripts(path):
    return clips(path.parent, ["text"])


def entries(path):
    return [Lexicon.load(path).entries(language) for language in ("en", "zh")]


TABLES = {
    "requests": (
        [["id", "text", "emotion_voice", "rate"], ["a", ENGLISH, "1064", 1.5], ["b", MANDARIN, "", 0.5]],
        requests,
        [("a", Request(ENGLISH, emotion_voice="1064", rate=1.5), ""), ("b", Request(MANDARIN, rate=0.5), "")],
    ),
    "manifest": (
        [
            ["audio", "text", "speaker", "emotion", "intensity"],
            ["a.wav", ENGLISH, "Ann", "Happy", 1.5],
            ["b.wav", MANDARIN, "ANN", "生气", 0.5],
        ],
        clips,
        [("a", ENGLISH, "ann", "happy", 1.5), ("b", MANDARIN, "ann", "angry", 0.5)],
    ),
    "lexicon": (
        [["word", "pronunciation"], ["SQL", "sequel"], ["中国人民银行", PINYIN]],
        entries,
        [{"SQL": "sequel"}, {"中国人民银行": PINYIN}],
    ),
}
# A file's name and text, its reader, and what that gives.
TEXTS = {
    "lines": (
        "lines.txt",
        f"\n {ENGLISH} \n\n{MANDARIN}",
        requests,
        [("0001", Request(ENGLISH), ""), ("0002", Request(MANDARIN), "")],
    ),
    "json lines": (
        "r.JSONL",
        f'\n{{"ID": "a", "Text": " {MANDARIN}", "rate": "1,5"}}\n\n',
        requests,
        [("a", Request(MANDARIN, rate=1.5), "")],
    ),
    "ljspeech": (
        "Metadata.CSV",
        f'"A"|"Well, ""we"" won; yes!"\n\n b | {MANDARIN} \n',
        transcripts,
        [(ENGLISH,), (MANDARIN,)],
    ),
    "transcript": ("A.TXT", f"\n {MANDARIN}\n\n", lambda path: transcripts(path)[0], (MANDARIN,)),
    "text": ("say.txt", f"{ENGLISH}\n\n{MANDARIN}\n", read_text, f"{ENGLISH}\n\n{MANDARIN}\n"),
}
ENCODINGS = [
    ("utf-8", "\r"),
    ("utf-8-sig", "\r\n"),
    ("utf-16", "\r\n"),
    ("utf-16-be", "\n"),
    ("gb18030", "\r\n"),
]


def written(rows, separator=",", **how):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **how).writerows(rows)
    return text.getvalue()


def each_cell(rows, change):
    return [[change(cell) for cell in row] for row in rows]


def decimal_comma(cell):
    return str(cell).replace(".", ",") if isinstance(cell, float) else cell


LAYOUTS = {
    "commas": written,
    "tabs": lambda rows: written(rows, "\t"),
    "semicolons and decimal commas": lambda rows: written(each_cell(rows, decimal_comma), ";"),
    "all quoted": lambda rows: written(each_cell(rows, decimal_comma), quoting=csv.QUOTE_ALL),
    "letter case": lambda rows: written([[name.replace("_", " ").upper() for name in rows[0]], *rows[1:]]),
    "stray spaces": lambda rows: written(each_cell(rows, lambda cell: f"  {cell} ")),
    "empty rows": lambda rows: written([each for row in rows for each in ([], row, [""] * len(row))]),
    "a title": lambda rows: written([["Session 2, final", ""], [], *rows]),
    "columns reversed": lambda rows: written([row[::-1] for row in rows]),
}


@pytest.fixture
def folder(tmp_path):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    return tmp_path


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", TABLES)
def test_a_table(folder, kind, layout):
    rows, read, expected = TABLES[kind]
    for encoding, line_end in ENCODINGS:
        (folder / "t.csv").write_text(LAYOUTS[layout](rows), encoding, newline=line_end)
        assert read(folder / "t.csv") == expected, encoding


@pytest.mark.parametrize("kind", TEXTS)
def test_a_text(folder, kind):
    name, text, read, expected = TEXTS[kind]
    for encoding, line_end in ENCODINGS:
        (folder / name).write_text(text, encoding, newline=line_end)
        assert read(folder / name) == expected, encoding


@pytest.mark.parametrize("read", [requests, clips, entries])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04\x14\0", "is a workbook"),
        (b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0", "is not text"),
        (b'[\n {"text": "Hi."}\n]', "is a JSON array"),
    ],
)
def test_what_is_no_table_is_named(tmp_path, read, data, cause):
    (tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "t.csv")


def test_a_cell_may_hold_a_chapter(tmp_path):
    chapter = "Well, yes.\n" * 15_000 + "End."
    (tmp_path / "t.csv").write_text(written([["id", "text"], ["a", "It began.\n" + chapter]]))
    assert requests(tmp_path / "t.csv") == [("a", Request("It began.\n" + chapter), "")]
