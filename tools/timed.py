"""Timing calls and whole processes, for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")


class Usage(NamedTuple):
    seconds: float
    megabytes: float = 0.0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s" + (f" in {self.megabytes:.0f} MB" if self.megabytes else "")


def call(work: Callable[[], Result]) -> tuple[float, Result]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def output(*command: object, cache: Path | None = None, stdin: Path | None = None) -> str:
    """What a process prints. It must succeed. `cache` is where it keeps compiled programs."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"JAX_COMPILATION_CACHE_DIR": str(cache)} if cache else {}
    given = stdin.read_bytes() if stdin else b""
    done = subprocess.run(
        list(map(str, command)), env=environment, input=given, capture_output=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr.decode())
    return done.stdout.decode()


def imports(*arguments: str) -> set[str]:
    """The modules that a Python process imports, whether or not it succeeds."""
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    ).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def python(*arguments: object, **options: Any) -> Usage:
    """Wall time of a Python process, and the peak memory of the largest among it and its workers."""
    # A child's peak starts at its parent's size, so a small process in between does the measuring.
    measure = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    return Usage(*map(float, output(sys.executable, "-c", measure, *arguments, **options).split()))


def emotts(*arguments: object, **options: Any) -> Usage:
    return python("-m", "emotts_jax", *arguments, **options)
