"""A folder's listing, read once so that recognising a layout costs no more calls to storage."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field

from etils import epath

from emotts_jax.errors import InputError
from emotts_jax.files.paths import check_path

# What soundfile reads, and then what it does not: a clip in those is refused by name, not passed over.
AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".aifc", ".au", ".snd"}
    | {".caf", ".w64", ".rf64", ".sph", ".nist", ".voc", ".sf", ".ircam"}
    | {".m4a", ".aac", ".wma", ".webm"}
)
_FILE_SUFFIXES = AUDIO_SUFFIXES | {".txt", ".lab", ".textgrid"}


@dataclass(frozen=True, slots=True)
class Folder:
    """`files` maps names to paths. Both it and `folders` are sorted, and keyed in lower case."""

    path: str
    files: dict[str, str] = field(default_factory=dict)
    folders: dict[str, "Folder"] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    def ending_in(self, *endings: str) -> list[str]:
        return [path for path in self.files.values() if path.lower().endswith(endings)]

    def audio(self) -> list[str]:
        return self.ending_in(*AUDIO_SUFFIXES)

    def walk(self) -> Iterator["Folder"]:
        yield self
        for folder in self.folders.values():
            yield from folder.walk()

    def all_audio(self) -> list[str]:
        return [path for folder in self.walk() for path in folder.audio()]


def list_folder(path: str, *, deep: bool = True, _above: frozenset[str] = frozenset()) -> Folder:
    """What is in `path`, but for hidden files. Links are followed, unless they lead back up."""
    real = os.path.realpath(path)
    folder = Folder(path)
    if real in _above:
        return folder
    try:
        names = sorted(child.name for child in epath.Path(path).iterdir())
    except OSError as error:
        raise InputError(f"{path} cannot be listed: {error.strerror or 'no such folder'}.") from error
    for name in names:
        if name.startswith(".") or name in ("__MACOSX", "lost+found"):
            continue
        child, key = posixpath.join(path, name), name.lower()
        while key in folder.files or key in folder.folders:
            key += "/"  # Names that differ only in case are both kept.
        if suffix(name) in _FILE_SUFFIXES or not epath.Path(child).is_dir():
            folder.files[key] = child
        elif deep:
            folder.folders[key] = list_folder(child, _above=_above | {real})
    return folder


def absolute(path: str | os.PathLike[str]) -> str:
    """A path that means the same from any working directory. Links keep their names."""
    text = check_path(path)
    return text.rstrip("/") if "://" in text else os.path.abspath(text).replace(os.sep, "/")  # noqa: PTH100


def named_in(table: str | os.PathLike[str], cell: str) -> str:
    """The file that a table's cell names, with either kind of slash, counted from the table's folder."""
    path = cell.replace("\\", "/")
    if "://" not in path:
        return absolute(posixpath.join(posixpath.dirname(absolute(table)), path))
    if not path.startswith(("gs://", "s3://")):
        raise InputError(f"{cell} is an address; download the file first.")
    return check_path(path)


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def parent_name(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))
