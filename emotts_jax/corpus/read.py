"""From the paths that a user names to clips: recognising each corpus's layout."""

import functools
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from etils import epath

from emotts_jax.corpus import emotional, english, mandarin
from emotts_jax.corpus.clip import Clip, Rejection
from emotts_jax.corpus.folder import AUDIO_SUFFIXES, Folder, absolute, list_folder, parent_name, stem, suffix
from emotts_jax.corpus.identity import assign_ids, separate_speakers
from emotts_jax.corpus.manifest import MANIFEST_SUFFIXES, read_manifest
from emotts_jax.corpus.transcripts import Found, blank_clip, pair, whole_files
from emotts_jax.errors import InputError
from emotts_jax.files.names import safe_name
from emotts_jax.files.tables import NoHeaderError
from emotts_jax.text.folding import UNDECODED

_LAYOUTS = (
    english.read_ljspeech,
    english.read_arctic,
    english.read_librispeech,
    english.read_libritts,
    english.read_vctk,
    emotional.read_crema_d,
    emotional.read_esd,
    mandarin.read_aishell3,
    mandarin.read_baker,
)
_NOT_A_TRANSCRIPT = re.compile(r"readme|licen[cs]e|copying|notice", re.IGNORECASE)
_NOT_A_SPEAKER = ("wav", "wavs", "audio", "clips")


def read_corpora(
    paths: Iterable[str | os.PathLike[str]],
    *,
    textgrids: str | os.PathLike[str] | None = None,
    need_text: bool = True,
) -> tuple[list[Clip], list[Rejection]]:
    """The clips in manifests, corpora, folders of corpora or single recordings, in a fixed order.

    No audio is opened. `textgrids` is a folder of the user's own alignments. Without `need_text`, a clip
    that has no transcript is kept, with empty text.
    """
    found = [_tidy(item) for path in paths for item in _read_path(absolute(path), need_text)]
    clips = [item for item in found if isinstance(item, Clip)]
    clips, duplicates = assign_ids(separate_speakers(clips))
    rejections = [item for item in found if isinstance(item, Rejection)] + duplicates
    clips = _with_textgrids(clips, None if textgrids is None else list_folder(absolute(textgrids)))
    if need_text:
        rejections += [Rejection(clip.id, f"No text for {clip.audio}.") for clip in clips if not clip.text]
        clips = [clip for clip in clips if clip.text]
    return clips, rejections


def _tidy(item: Found) -> Found:
    if isinstance(item, Rejection):
        return item
    if re.search(UNDECODED, item.audio):
        # An archive made on Windows often unpacks to such names, and no data set can record them.
        return Rejection(safe_name(item.id), f"The path {item.audio!a} is not UTF-8. Rename it.")
    return replace(item, text=" ".join(item.text.split()), speaker=" ".join(item.speaker.lower().split()))


def _read_path(path: str, need_text: bool) -> list[Found]:
    if not epath.Path(path).exists():
        raise InputError(f"The corpus {path} does not exist.")
    if epath.Path(path).is_dir():
        found = list(_read_folder(list_folder(path), need_text))
    else:
        found = list(_read_file(path, need_text))
    if not found:
        raise InputError(f"{path} holds no recordings.")
    return found


def _read_file(path: str, need_text: bool) -> Iterator[Found]:
    parent = posixpath.dirname(path)
    if suffix(path) in AUDIO_SUFFIXES:
        beside = [posixpath.splitext(path)[0] + ending for ending in (".txt", ".lab")]
        files = [path] + [text for text in beside if epath.Path(text).exists()]
        return _read_folder(Folder(parent, {file: file for file in files}), need_text)
    try:
        return read_manifest(path, need_text)
    except NoHeaderError:
        if posixpath.basename(path).lower() == "metadata.csv":
            found = english.read_ljspeech(list_folder(parent))
            if found is not None:
                return found
        raise


def _read_folder(folder: Folder, need_text: bool) -> Iterator[Found]:
    """What the folder's manifests list, and then whatever else is in it."""
    listed: list[Found] = []
    doubts = []
    for path in folder.ending_in(*MANIFEST_SUFFIXES):
        try:
            listed += read_manifest(path, need_text)
        except InputError as error:
            # Corpora hold other tables too, so only one with a manifest's name is expected to be one.
            if stem(path).lower() in ("manifest", "metadata"):
                doubts.append(error)
    yield from listed
    if not listed:
        for layout in _LAYOUTS:
            if (found := layout(folder)) is not None:
                yield from found
                return
    taken = {item.audio for item in listed if isinstance(item, Clip)}
    refused = {item.id for item in listed if isinstance(item, Rejection)}
    others = [
        *_read_loose(folder),
        *(item for child in folder.folders.values() for item in _read_folder(child, need_text)),
    ]
    if (
        doubts
        and not listed
        and need_text
        and not any(isinstance(item, Clip) and item.text for item in others)
    ):
        raise doubts[0]
    for item in others:
        if isinstance(item, Rejection) or not (item.audio in taken or item.id in refused):
            yield item


def _read_loose(folder: Folder) -> Iterator[Found]:
    """Recordings with their text beside them."""
    audio = folder.audio()
    if not audio:
        return iter(())
    speaker = parent_name(folder.path) if folder.name.lower() in _NOT_A_SPEAKER else folder.name
    names = {stem(path) for path in audio}
    texts = {stem(path): path for path in folder.ending_in(".lab") + folder.ending_in(".txt")}
    paths = (path for name, path in texts.items() if name in names or not _NOT_A_TRANSCRIPT.match(name))
    return pair((blank_clip(path, speaker, speaker.lower()) for path in audio), whole_files(paths))


def _with_textgrids(clips: list[Clip], given: Folder | None) -> list[Clip]:
    """A manifest's choice comes first, then the given folder's, then a TextGrid beside the audio."""

    @functools.cache
    def files_in(path: str) -> dict[str, str]:
        return list_folder(path, deep=False).files

    paths = [path for folder in given.walk() for path in folder.ending_in(".textgrid")] if given else []
    if given and not paths:
        raise InputError(f"{given.path} holds no TextGrids.")
    counts = Counter(stem(path).lower() for path in paths)
    by_id = {stem(path).lower(): path for path in paths if counts[stem(path).lower()] == 1}
    by_speaker = {(parent_name(path).lower(), stem(path).lower()): path for path in paths}

    def textgrid(clip: Clip) -> str | None:
        name = stem(clip.audio).lower()
        return (
            clip.textgrid
            or by_speaker.get((clip.speaker, name))
            or by_id.get(clip.id.lower())
            or files_in(posixpath.dirname(clip.audio)).get(f"{name}.textgrid")
        )

    return [replace(clip, textgrid=textgrid(clip)) for clip in clips]
