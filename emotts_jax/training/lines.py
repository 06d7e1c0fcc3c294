"""A run's JSON Lines files, in which every line has a `step`."""

import contextlib
import itertools
import json
import math
from typing import Any

from emotts_jax.files.atomic import write_bytes, write_text
from emotts_jax.training import hosts
from emotts_jax.training.workdir import Workdir

Line = dict[str, Any]


class Lines:
    """Opening it drops the lines after `step`, which the run is about to write again.

    At step 0 no checkpoint says that the file is this run's, so it is kept under another name.
    """

    def __init__(self, workdir: Workdir, name: str, step: int) -> None:
        self._workdir, self._local = workdir, workdir.local / name
        self.earlier: list[Line] = []
        if hosts.is_leader() and (workdir.path / name).exists():
            found = (workdir.path / name).read_bytes()
            if found and not step:
                spares = (workdir.path / f"{name}.{number}.old" for number in itertools.count(1))
                write_bytes(next(spare for spare in spares if not spare.exists()), found)
            for text in found.splitlines() if step else ():
                # A kill can leave half a line.
                with contextlib.suppress(ValueError):
                    if (line := json.loads(text))["step"] <= step:
                        self.earlier.append(line)
            workdir.write(lambda: write_text(self._local, "".join(map(_text, self.earlier))))

    def add(self, line: Line) -> None:
        def append() -> None:
            with self._local.open("a", encoding="utf-8") as file:
                file.write(_text(line))

        self._workdir.write(append)


def _text(line: Line) -> str:
    """JSON has no NaN."""
    finite = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in line.items()}
    return json.dumps(finite, ensure_ascii=False) + "\n"
