"""The part of `bench.py` that reads text: the front end in process CPU time, and `phonemize`."""

import re
import statistics
import sys
import time
import warnings
from collections.abc import Iterator, Sequence

import timed
from bench_setup import Figure, Setup, tenfold

from emotts_jax.errors import InputWarning
from emotts_jax.text.front_end import read

FIRST_SENTENCES = (
    "The first sentence is plain.",
    "It costs $18.40.",
    "The florbix is unknown.",
    "今天不去了。",
)
COLD_START = """
import sys, time
start = time.process_time()
from emotts_jax.text.front_end import read
next(read(sys.argv[1]))
print(time.process_time() - start)
"""


def reading(name: str, sentences: Sequence[str]) -> Figure:
    """Each sentence is read once, after ten others have loaded what is needed."""
    times_ms = []
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        for sentence in sentences:
            start = time.process_time()
            list(read(sentence))
            times_ms.append(1000 * (time.process_time() - start))
    median, slow = statistics.median(times_ms[10:]), statistics.quantiles(times_ms[10:], n=20)[-1]
    return Figure(f"Reading a sentence, {name}", f"median {median:.2f} ms, 95th percentile {slow:.2f} ms")


def text(setup: Setup) -> Iterator[Figure]:
    for sentence in FIRST_SENTENCES:
        seconds = statistics.median(
            float(timed.output(sys.executable, "-c", COLD_START, sentence)) for _ in range(3)
        )
        yield Figure(f"Importing the front end and reading {sentence!r}", f"{seconds:.3f} s")
    count = setup.scaled(1000)
    english = setup.lines(2 * count + 20)
    numbered = [
        f"On May {n % 28 + 1}, {n + 17} of them paid ${n}.50: {s}" for n, s in enumerate(english[1::2])
    ]
    mandarin = (setup.shared / "text/cpp/dev.sent").read_text("utf-8").replace("▁", "").splitlines()
    yield reading("English", english[::2])
    yield reading("English after a date, a count and a price", numbered)
    yield reading("Mandarin", [line for line in mandarin if not re.search("[Ͱ-῿]", line)][: count // 2 + 12])
    usages = [
        timed.emotts("phonemize", stdin=setup.file_of(setup.lines(lines))) for lines in (count, 10 * count)
    ]
    yield tenfold(f"`phonemize` of {count:,} and {10 * count:,} lines", *usages)
