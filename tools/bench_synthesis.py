"""The parts of `bench.py` that speak through the API and the command line."""

import html
import json
import statistics
import sys
from collections.abc import Callable, Iterator

import soundfile
import timed
from bench_setup import Figure, Setup, tenfold

from emotts_jax.cli.main import COMMANDS

LEAST_WARM, LEAST_DECODE = 6, 10
MOST_COLD, MOST_COLD_MEGABYTES = 3, 700
MOST_WAIT_SECONDS = 1.0
# A sentence for each length of row: about 1, 7, 14 and 28 s.
LENGTHS = [("Go on.", 1.0), *(("Go on, " * 10, rate) for rate in (1.0, 0.5, 0.25))]
SPEAK_LENGTHS = """
import json, sys, time
began = time.perf_counter()
from emotts_jax import Synthesizer
tts = Synthesizer.load(sys.argv[1] or None)
for text, rate in json.loads(sys.argv[2]):
    tts.speak(text, rate=rate)
    print(time.perf_counter() - began)
    began = time.perf_counter()
"""


def as_ssml(lines: list[str]) -> str:
    marked = (f'<s><prosody pitch="+2st">{html.escape(line)}</prosody></s>' for line in lines)
    return f"<speak>{''.join(marked)}</speak>"


def api(setup: Setup) -> Iterator[Figure]:
    tts, few, emotion = setup.tts, setup.few, setup.tts.emotions[-1]
    yield Figure("Piper, one sentence, warm", f"{setup.piper_speed:.0f} times real time")
    singly: dict[str, Callable[[str], float]] = {
        "`speak`": lambda line: tts.speak(line).seconds,
        "`speak` with an emotion": lambda line: tts.speak(line, emotion=emotion).seconds,
        "`speak` of SSML": lambda line: tts.speak(as_ssml([line])).seconds,
        "`plan`, then `render`": lambda line: tts.render(tts.plan(line)).seconds,
    }
    for name, speak in singly.items():
        speak(few[0])
        measured, ratio = setup.speed(*timed.call(lambda speak=speak: sum(map(speak, few))), len(few))
        goal = f"{LEAST_WARM} times Piper" if name == "`speak`" else ""
        yield Figure(f"{name}, one sentence, warm", measured, goal, ratio >= LEAST_WARM)
    waits_ms = [1000 * timed.call(lambda text=text: next(tts.stream(f"{text}\n\n{text}")))[0] for text in few]
    yield Figure(
        "`stream`, first chunk", f"median {statistics.median(waits_ms):.0f} ms, most {max(waits_ms):.0f} ms"
    )

    count = setup.scaled(25)
    lines = setup.lines(10 * count)
    together: dict[str, Callable[[list[str]], float]] = {
        "`speak_batch`": lambda lines: sum(speech.seconds for speech in tts.speak_batch(lines)),
        "`stream`": lambda lines: sum(map(len, tts.stream(" ".join(lines)))) / tts.sample_rate,
        "`speak` of SSML": lambda lines: tts.speak(as_ssml(lines)).seconds,
        "`plan`, then `render`": lambda lines: tts.render(tts.plan(" ".join(lines))).seconds,
    }
    for name, work in together.items():
        # The usual size is timed on each tenth of the large input, so that both are the same words.
        # One timing varies by more than the goal's margin, so they take turns and each one's best counts.
        sizes = (
            lambda work=work: sum(work(lines[at::10]) for at in range(10)),
            lambda work=work: work(lines),
        )
        turns = [[timed.call(size) for size in sizes] for _ in range(setup.scaled(4))]
        (tenths, _), (wall, audio) = map(min, zip(*turns, strict=True))
        yield Figure(f"{name}, {len(lines)} sentences", setup.speed(wall, audio, len(lines))[0])
        yield tenfold(
            f"{name}, {count} and {len(lines)} sentences", timed.Usage(tenths / 10), timed.Usage(wall)
        )


def cold(setup: Setup) -> Iterator[Figure]:
    line, wav, plan = setup.few[0], setup.scratch / "a.wav", setup.scratch / "plan.json"
    ours, piper = setup.best(lambda: setup.emotts("say", line, "-o", wav)), setup.piper_cold
    ratio = ours.seconds / piper.seconds
    yield Figure("Piper from a cold process", str(piper))
    yield Figure(
        "`say` from a cold process, cache filled",
        f"{ours}: {ratio:.1f} times Piper",
        f"at most {MOST_COLD} times Piper, under {MOST_COLD_MEGABYTES} MB",
        ratio <= MOST_COLD and ours.megabytes < MOST_COLD_MEGABYTES,
    )
    for name, words in {
        "`say --emotion`": ["say", line, "--emotion", setup.tts.emotions[-1], "-o", wav],
        "`say` of SSML": ["say", as_ssml([line]), "-o", wav],
        "`say --plan-out`": ["say", line, "--plan-out", plan, "-o", wav],
        "`say --plan`": ["say", "--plan", plan, "-o", wav],
        "`say` to MP3": ["say", line, "-o", wav.with_suffix(".mp3")],
        "`voices`": ["voices"],
    }.items():
        yield Figure(f"{name}, cold", str(setup.emotts(*words)))

    asked = [["--help"], *([name, flag] for name in COMMANDS for flag in ("--help", "--no-such-flag"))]
    heavy = [" ".join(words) for words in asked if "jax" in timed.imports("-m", "emotts_jax", *words)]
    yield Figure(
        "`--help`, and errors in arguments",
        f"{timed.emotts('say', '--help')}; JAX is imported by {', '.join(heavy) or f'none of {len(asked)}'}",
        "without importing JAX",
        not heavy,
    )


def lengths(setup: Setup) -> Iterator[Figure]:
    """Each door starts with an empty cache."""
    arguments = ["-c", SPEAK_LENGTHS, setup.checkpoint or "", json.dumps(LENGTHS)]
    first, *later = map(float, timed.output(sys.executable, *arguments, cache=setup.scratch / "api").split())
    yield Figure("`load` and `speak`, first on a machine", f"{first:.1f} s")
    yield no_stall("`speak`", later)

    def say(text: str, rate: float) -> timed.Usage:
        return setup.emotts(
            "say", text, "--rate", rate, "-o", setup.scratch / "a.wav", cache=setup.scratch / "say"
        )

    yield Figure("`say`, first on a machine", str(say(*LENGTHS[0])))
    known = say(*LENGTHS[0]).seconds
    yield no_stall("`say`, beyond its start", [say(*each).seconds - known for each in LENGTHS[1:]])


def no_stall(door: str, waits: list[float]) -> Figure:
    measured, goal = f"{max(waits):.2f} s at most", f"no wait of {MOST_WAIT_SECONDS:g} s"
    return Figure(f"{door}, lengths not seen before", measured, goal, max(waits) < MOST_WAIT_SECONDS)


def decode(setup: Setup) -> Iterator[Figure]:
    count, usages = setup.scaled(1000), []
    setup.emotts("say", setup.few[0], "-o", setup.scratch / "a.wav")
    for lines in (count, 10 * count):
        out = setup.scratch / f"decoded-{lines}"
        usages.append(setup.emotts("decode", setup.file_of(setup.lines(lines)), "--out", out))
        results = (out / "results.jsonl").read_text("utf-8").splitlines()
        audio = sum(json.loads(result)["seconds"] for result in results)
        measured, ratio = setup.speed(usages[-1].seconds, audio, lines)
        yield Figure(
            f"`decode` of {lines:,} lines, whole process",
            measured,
            f"{LEAST_DECODE} times Piper",
            ratio >= LEAST_DECODE,
        )
    yield tenfold(f"`decode` of {count:,} and {10 * count:,} lines", *usages)


def book(setup: Setup) -> Iterator[Figure]:
    count, usages, wav = setup.scaled(4000), [], setup.scratch / "book.wav"
    setup.emotts("say", setup.few[0], "-o", wav)
    for words in (count, 10 * count):
        text = " ".join(" ".join(setup.lines(words // 4)).split()[:words])
        usages.append(setup.emotts("say", "-f", setup.file_of([text]), "-o", wav))
    yield Figure(f"`say -f` of {words:,} words", f"{soundfile.info(wav).duration / 3600:.1f} hours of audio")
    yield tenfold(f"`say -f` of {count:,} and {words:,} words", *usages)
