"""`results.jsonl`: a line for each request, and the record from which a `decode` run goes on."""

import contextlib
import json
import re
from collections.abc import Sequence, Set
from typing import Any

from etils import epath

from emotts_jax.errors import InputError
from emotts_jax.files.atomic import write_text
from emotts_jax.files.remote import is_remote

RESULTS_FILE = "results.jsonl"
_RESULTS_FILES = re.compile(r"results(-\d+-of-\d+)?\.jsonl")
_CLAIMS = ".claims-"
Result = dict[str, Any]


class Results:
    """Each of several shards keeps a file of its own, and whichever finishes joins them all.

    A hidden file of claims names what `decode` wrote and no result does: the files of a run that was cut
    short, and those of earlier tables. Any other file in the folder is the user's.
    """

    def __init__(self, folder: epath.Path, shard: int, shards: int) -> None:
        self._folder = folder
        self._path = folder / (RESULTS_FILE if shards == 1 else f"results-{shard}-of-{shards}.jsonl")
        self._shard_pattern = f"results-*-of-{shards}.jsonl"
        self._claims_path = folder / f"{_CLAIMS}{shard}-of-{shards}"
        self._claims: set[str] = set()
        self._own: list[Result] = []

    def claim(self, names: Set[str], overwrite: bool) -> dict[str, Result]:
        """Reserves the files that this run may write, and returns the newest result of each that is here."""
        present = self._listing()
        records = [path for name, path in present.items() if _RESULTS_FILES.fullmatch(name)]
        earlier: dict[str, Result] = {}
        ours = set()
        for path in sorted(records, key=lambda path: path.stat().mtime):
            results = _read(path)
            if results or not path.stat().length:
                ours.add(path.name)
            earlier |= {result["file"]: result for result in results if result.get("file") in present}
        ours.update(name for result in earlier.values() for name in _files(result))
        for path in (path for name, path in present.items() if name.startswith(_CLAIMS)):
            # Another shard may have just finished.
            with contextlib.suppress(FileNotFoundError):
                ours.update(path.read_text("utf-8").split("\n"))
        wanted = {*names, self._path.name, RESULTS_FILE}
        if not overwrite and (taken := (wanted & present.keys()) - ours):
            raise InputError(
                f"{self._folder / min(taken)} exists, and is not from `decode`. Replace it with --overwrite."
            )
        self._claims = wanted | (ours & present.keys())
        self._write_claims()
        return earlier

    def start(self, kept: Sequence[Result]) -> None:
        self._own = list(kept)
        _write(self._path, self._own)

    def add(self, results: Sequence[Result]) -> None:
        self._own += results
        if is_remote(self._path):
            # An object store cannot append.
            _write(self._path, self._own)
            return
        with self._path.open("ab") as file:
            file.write(_lines(results).encode(errors="backslashreplace"))

    def finish(self) -> list[Result]:
        """This shard's results. The files are put in the order of the requests."""
        self._own.sort(key=lambda result: result["line"])
        _write(self._path, self._own)
        if self._path.name != RESULTS_FILE:
            joined = [result for path in self._folder.glob(self._shard_pattern) for result in _read(path)]
            _write(self._folder / RESULTS_FILE, sorted(joined, key=lambda result: result["line"]))
        self._claims &= self._listing().keys()
        self._claims -= {self._path.name, RESULTS_FILE, *(name for r in self._own for name in _files(r))}
        self._write_claims()
        return self._own

    def _listing(self) -> dict[str, epath.Path]:
        # A bucket has no empty folders.
        return {path.name: path for path in self._folder.iterdir()} if self._folder.exists() else {}

    def _write_claims(self) -> None:
        if self._claims:
            write_text(self._claims_path, "\n".join(sorted(self._claims)))
        else:
            self._claims_path.unlink(missing_ok=True)


def _files(result: Result) -> tuple[str, ...]:
    return (result["file"], f"{result['id']}.mel.npy") if "file" in result else ()


def _read(path: epath.Path) -> list[Result]:
    results = []
    for line in path.read_bytes().splitlines():
        # A kill can cut the last line short. Its request is then spoken again.
        with contextlib.suppress(ValueError):
            result = json.loads(line)
            if isinstance(result, dict) and {"id", "line", "text"} <= result.keys():
                results.append(result)
    return results


def _write(path: epath.Path, results: Sequence[Result]) -> None:
    write_text(path, _lines(results))


def _lines(results: Sequence[Result]) -> str:
    return "".join(json.dumps(result, ensure_ascii=False) + "\n" for result in results)
