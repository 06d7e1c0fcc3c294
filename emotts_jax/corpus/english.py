"""The layouts of English read speech: LJSpeech, ARCTIC, LibriSpeech, LibriTTS and VCTK.

Each reader returns None for a folder that is not in its layout.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from emotts_jax.corpus.clip import Rejection
from emotts_jax.corpus.folder import Folder, parent_name, stem
from emotts_jax.corpus.transcripts import Found, Transcript, blank_clip, listed, pair, whole_files
from emotts_jax.errors import InputError
from emotts_jax.files.tables import split_cells

_NORMALIZED = ".normalized.txt"


def read_ljspeech(folder: Folder) -> Iterator[Found] | None:
    """Many people's own corpora borrow this layout; their speaker is named after the folder."""
    if "metadata.csv" not in folder.files:
        return None
    audio = (folder.folders.get("wavs") or folder.folders.get("wav") or folder).all_audio()
    lines = list(listed(folder.files["metadata.csv"], r'"?(?P<name>[^|]+?)"?\|(?P<text>.*)', "id|text"))
    if not any(isinstance(line, Transcript) for line in lines):
        return None
    if audio and all(re.match(r"LJ\d{3}-\d{4}", stem(path)) for path in audio):
        clips = [blank_clip(path, "ljspeech", "ljspeech", "en") for path in audio]
    else:
        clips = [blank_clip(path, folder.name, folder.name) for path in audio]
    return pair(clips, _last_column(lines, folder.files["metadata.csv"]))


def _last_column(lines: list[Transcript | Rejection], source: str) -> Iterator[Transcript | Rejection]:
    """LJSpeech has `id|text|normalised text`. Piper's corpora look the same with `id|speaker|text`."""
    rows = [split_cells(line.text, "|") for line in lines if isinstance(line, Transcript)]
    rows = [cells for cells in rows if cells[0].strip().casefold() != "text"]
    firsts, lasts = (len({cells[at] for cells in rows}) for at in (0, -1))
    differ = all(cells[-1].strip() and cells[0] != cells[-1] for cells in rows)
    if differ and lasts < firsts and 2 * lasts <= len(rows):
        raise InputError(
            f"The last column of {source} holds labels such as {rows[0][-1]!r}, not text. "
            "Make it a manifest, with a header such as: audio|text|speaker|emotion"
        )
    names_speakers = differ and firsts < len(rows) and all(len(cells) == 2 for cells in rows)
    for line in lines:
        if isinstance(line, Rejection):
            yield line
            continue
        cells = split_cells(line.text, "|")
        if names_speakers:
            yield replace(line, text=cells[1], speaker=cells[0])
        else:
            yield replace(line, text=next((cell for cell in reversed(cells) if cell.strip()), ""))


def read_arctic(folder: Folder) -> Iterator[Found] | None:
    etc = folder.folders.get("etc")
    if etc is None or "txt.done.data" not in etc.files or "wav" not in folder.folders:
        return None
    published = re.match(r"cmu_us_(.+)_arctic", folder.name.lower())
    speaker, corpus, language = (
        (published[1], "cmu_arctic", "en") if published else (folder.name,) * 2 + (None,)
    )
    clips = (blank_clip(path, speaker, corpus, language) for path in folder.folders["wav"].audio())
    lines = listed(etc.files["txt.done.data"], r'\(\s*(?P<name>\S+)\s+"(?P<text>.*)"\s*\)', '( id "text" )')
    return pair(
        clips,
        (
            replace(line, text=line.text.replace('\\"', '"')) if isinstance(line, Transcript) else line
            for line in lines
        ),
    )


def read_librispeech(folder: Folder) -> Iterator[Found] | None:
    """One chapter."""
    paths = folder.ending_in(".trans.txt")
    if not paths:
        return None
    clips = (blank_clip(path, stem(path).split("-")[0], "librispeech", "en") for path in folder.audio())
    pattern = r"(?P<name>\S+)(\s+(?P<text>.*))?"
    return pair(clips, (line for path in paths for line in listed(path, pattern, "id text")))


def read_libritts(folder: Folder) -> Iterator[Found] | None:
    """One chapter."""
    paths = folder.ending_in(_NORMALIZED)
    if not paths:
        return None
    clips = (blank_clip(path, stem(path).split("_")[0], "libritts", "en") for path in folder.audio())
    return pair(clips, whole_files(paths, name=lambda path: stem(path).rpartition(".")[0]))


def read_vctk(folder: Folder) -> Iterator[Found] | None:
    """Two microphones recorded each utterance at once, and the first is taken."""
    texts = folder.folders.get("txt")
    waves = [child for name, child in folder.folders.items() if name.startswith("wav")]
    if texts is None or not waves or not any(re.fullmatch(r"[ps]\d+", name) for name in texts.folders):
        return None
    audio: dict[str, str] = {}
    for path in (path for child in reversed(waves) for path in child.all_audio()):
        audio.setdefault(_without_microphone(path), path)
    clips = (blank_clip(path, parent_name(path), "vctk", "en") for path in audio.values())
    paths = (path for child in texts.walk() for path in child.ending_in(".txt"))
    return pair(clips, whole_files(paths), name=_without_microphone)


def _without_microphone(path: str) -> str:
    return re.sub(r"_mic\d$", "", stem(path))
