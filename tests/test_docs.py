"""The manual's examples run as they are written, and its links lead somewhere.

Every `emotts` command is parsed. Those in `sh` and `console` blocks are also run, a page at a time, unless
they train, serve or need a cloud: their own tests run those.
"""

import importlib
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from emotts_jax import Synthesizer
from emotts_jax.checkpoint.load import BUNDLED
from emotts_jax.cli.main import main
from emotts_jax.corpus.read import read_corpora
from emotts_jax.evaluation.requirements import Requirement
from emotts_jax.files.config import load_config
from emotts_jax.text.lexicon import Lexicon

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
# The commands that run here, and what is added to keep each short and off the network.
RUNNABLE = dict.fromkeys(("say", "decode", "voices", "phonemize", "align", "export"), "") | {
    "prepare": "--cache {cache}",
    "label": "--features acoustic --cache {cache}",
    "eval": "--voices slt --emotions neutral --sentences 1 --real-clips 0 --listeners none --cache {cache}",
    "launch": "--dry-run",
}
TOO_SLOW = {"--beam", "--check", "--require"}
PLACEHOLDERS = {
    "...": "--config=small --data=DATA --workdir=RUN",
    "N": "2",
    "M": "2",
    "--config.a.b=x": "--config.seed=1",
}


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def lines(page, language):
    joined = "".join(blocks(page, language)).replace("\\\n", " ")
    return [line.removeprefix("$ ") for line in joined.splitlines()]


def command_in(line):
    """The shell command that is piped into `emotts`, and the latter's arguments; or None."""
    found = re.fullmatch(r"(?:(.*) \| )?emotts (.*?)(?: \| .*)?", line)
    if not found:
        return None
    words = shlex.split(found[2], comments=True)
    return found[1] or "", [each for word in words for each in spelt_out(word)]


def spelt_out(word):
    return PLACEHOLDERS[word].split() if word in PLACEHOLDERS else [word]


def can_run(words):
    in_a_bucket = words[0] != "launch" and any("gs://" in word for word in words)
    return words[0] in RUNNABLE and TOO_SLOW.isdisjoint(words) and not in_a_bucket


def commands(page, language):
    return [command for line in lines(page, language) if (command := command_in(line))]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def scratch(tts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Synthesizer, "load", lambda *_, **__: tts)
    return tmp_path


@pytest.fixture
def named(scratch, tiny_corpus):
    """The corpora, tables and checkpoint that the manual's commands name."""
    for name in ("my_corpus", "crema_d", "peer_wavs"):
        (scratch / name).symlink_to(tiny_corpus.parent)
    (scratch / "RUN").symlink_to(BUNDLED)
    rows = [json.loads(line) for line in tiny_corpus.read_text().splitlines()]
    (scratch / "requests.csv").write_text(
        f'id,voice,text\n{Path(rows[0]["audio"]).stem},slt,"{rows[0]["text"]}"\n'
    )
    for name, count in (("my_voices", 1), ("CORPUS...", 6)):
        (scratch / name).mkdir()
        for row in rows[:count]:
            (scratch / name / row["audio"]).write_bytes((tiny_corpus.parent / row["audio"]).read_bytes())
            (scratch / name / row["audio"]).with_suffix(".txt").write_text(row["text"])
    rows[0]["emotion"] = ""
    table = "".join(f'my_corpus/{r["audio"]},"{r["text"]}",{r["speaker"]},{r["emotion"]}\n' for r in rows)
    (scratch / "partly_labelled.csv").write_text(f"audio,text,speaker,emotion\n{table}")
    return scratch


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, r"\w+")])
def test_every_command_is_understood(page, monkeypatch):
    def check(args):
        if getattr(args, "config", None):
            load_config(args.config, args.overrides)
        for rule in getattr(args, "require", ()):
            Requirement.parse(rule)
        return 0

    for line in lines(page, r"\w+"):
        if command := command_in(re.sub(r"\[(--[^\]]*)\]", r"\1", line)):
            words = command[1]
            monkeypatch.setattr(importlib.import_module(f"emotts_jax.cli.{words[0]}"), "run", check)
            assert main(words) == 0, line
            if "--" in words:
                monkeypatch.setattr(importlib.import_module("emotts_jax.cli.train"), "run", check)
                assert main(["train", *words[words.index("--") + 1 :]]) == 0, line


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(can_run(words) for _, words in commands(page, "sh|console"))]
)
def test_commands_run(page, named, tiny_data, cache, monkeypatch):
    for line in lines(page, "sh|console"):
        if line.startswith("printf"):
            subprocess.run(line, shell=True, check=True)
        piped, words = command_in(re.sub(r"\[--[^\]]*\]", "", line)) or ("", [""])
        if not can_run(words):
            continue
        if "--data" in words and words[0] == "eval" and not (data := named / "DATA").exists():
            data.symlink_to(tiny_data)
        typed = subprocess.check_output(piped, shell=True)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        end = words.index("--") if "--" in words else len(words)
        added = [word.format(cache=cache) for word in RUNNABLE[words[0]].split()]
        assert main([*words[:end], *added, *words[end:]]) == 0, line


@pytest.mark.parametrize("page", PAGES)
def test_the_tools_and_their_flags_exist(page):
    text = (ROOT / page).read_text("utf-8")
    for path, arguments in re.findall(r"(?:python|pytest) ((?:tools|tests)/\S+\.py)([^`\n]*)", text):
        source = (ROOT / path).read_text("utf-8")
        assert [flag for flag in re.findall(r"--[\w-]+", arguments) if f'"{flag}"' not in source] == [], path


@pytest.mark.parametrize("page", ["README.md", "docs/speaking.md", "docs/plans.md", "docs/alignment.md"])
def test_python_examples_run(page, named):
    before = set(named.iterdir())
    exec("\n".join(blocks(page, "python")), {})
    assert set(named.iterdir()) > before


def test_phonemize_prints_what_is_shown(monkeypatch, capsys):
    line, shown = lines("docs/text.md", "console")
    piped, words = command_in(line)
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(subprocess.check_output(piped, shell=True)))
    )
    assert main(words) == 0
    assert json.loads(capsys.readouterr().out)["spoken"] == shown


def test_the_example_dialogue_is_planned(tts):
    plan = tts.plan(blocks("docs/ssml.md", "xml")[0])
    assert [sentence.delivery.voice for sentence in plan.sentences] == ["bdl", "slt"]


def test_the_example_lexicon_is_read(scratch):
    pytest.importorskip("pyopenjtalk")
    (scratch / "lexicon.csv").write_text(blocks("docs/text.md", "csv")[0], "utf-8")
    assert "sequel" in repr(Lexicon.load("lexicon.csv"))


def test_the_example_manifest_is_read(scratch):
    (scratch / "manifest.csv").write_text(blocks("docs/corpora.md", "csv")[0])
    (scratch / "clips").mkdir()
    for name in ("1.wav", "2.wav"):
        (scratch / "clips" / name).touch()
    clips, rejections = read_corpora(["manifest.csv"])
    assert ([clip.emotion for clip in clips], rejections) == (["happy", "neutral"], [])


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text("utf-8")):
        file = (ROOT / page).parent / target if target else ROOT / page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
