"""The part of `bench.py` that starts `emotts serve`, times it, and checks its replies against the library."""

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import numpy as np
import psutil
import timed
from bench_setup import Figure, Setup, tenfold
from bench_synthesis import LENGTHS, as_ssml, no_stall

from emotts_jax.server.settings import KEY_VARIABLE, Limits
from emotts_jax.synthesis.synthesizer import Synthesizer

SPEECH = "/v1/audio/speech"
TEXTS = (
    "Caller {}, you are through.",
    "The train at platform {} is ready to leave. Please mind the doors!",
    "Did you order {} boxes? They came this morning, before anyone was awake. We left them in the hall.",
)
MOST_DIFFERENCE_DB = -40.0
WAV_HEADER_BYTES = 44


class Reply(NamedTuple):
    """Status 0 is a broken connection."""

    status: int
    retry_after: str | None = None
    first_chunk_ms: float = np.nan
    body: bytes = b""


class Case(NamedTuple):
    request: dict[str, Any]
    audio: np.ndarray

    def ask(self, port: int) -> tuple[Reply, bool]:
        """The reply without its body, and whether that was the library's audio."""
        reply, is_right = post(port, SPEECH, self.request), False
        if reply.status == 200 and len(reply.body) == WAV_HEADER_BYTES + 2 * len(self.audio):
            error = np.frombuffer(reply.body, "<i2", offset=WAV_HEADER_BYTES) / 2**15 - self.audio
            is_right = np.square(error).sum() <= 10 ** (MOST_DIFFERENCE_DB / 10) * np.square(self.audio).sum()
        return reply._replace(body=b""), bool(is_right)


def server(setup: Setup) -> Iterator[Figure]:
    clients = setup.scaled(32)
    cases = [cases_for(setup.tts, client) for client in range(clients)]
    began = time.perf_counter()
    with serving(setup) as (port, process):
        yield Figure("`serve`, until it answers", f"{time.perf_counter() - began:.1f} s")
        requests = [{"input": text, "rate": rate, "response_format": "wav"} for text, rate in LENGTHS]
        yield no_stall("Server", [seconds_for(port, SPEECH, request) for request in requests])
        yield from alone(setup, port)
        yield Figure("Server, first chunk alone", first_chunks([own[1].ask(port)[0] for own in cases]))

        usual, _ = under_load(port, process, cases, rounds=1)
        large, answers = under_load(port, process, cases, rounds=10)
        audio = 10 * sum(len(case.audio) for own in cases for case in own) / setup.tts.sample_rate
        yield Figure(f"Server, {clients} clients", f"{audio / large.seconds:.0f} times real time")
        yield Figure(
            f"Server, first chunk with {clients} clients", first_chunks([reply for reply, _ in answers])
        )
        yield tenfold(f"Server, {len(answers) // 10:,} and {len(answers):,} requests", usual, large)
        right = sum(is_right for _, is_right in answers)
        yield Figure(
            "Server, replies", f"{right:,} of {len(answers):,}", "the library's audio", right == len(answers)
        )
        yield overloaded(port, cases[0][-1])


def cases_for(tts: Synthesizer, client: int) -> list[Case]:
    """No two clients share a text."""
    options = {
        "voice": tts.voices[client % len(tts.voices)],
        "emotion": tts.emotions[client % len(tts.emotions)],
    }
    return [
        Case(
            {"input": text, "response_format": "wav", "stream": True, **options},
            tts.speak(text, **options).audio,
        )
        for text in (each.format(client + 2) for each in TEXTS)
    ]


@contextlib.contextmanager
def serving(setup: Setup) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "emotts_jax", "serve", "--port", "0", *setup.checkpoint_flag]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {KEY_VARIABLE: ""}) as child:
        try:
            assert child.stdout is not None
            yield int(child.stdout.readline().rpartition(b":")[2]), psutil.Process(child.pid)
        finally:
            child.terminate()


def post(port: int, path: str, request: dict[str, Any]) -> Reply:
    start = time.perf_counter()
    try:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
            connection.request("POST", path, json.dumps(request), {"Content-Type": "application/json"})
            response = connection.getresponse()
            body = response.read(WAV_HEADER_BYTES + 2)
            first_chunk_ms = 1000 * (time.perf_counter() - start)
            return Reply(
                response.status, response.headers["retry-after"], first_chunk_ms, body + response.read()
            )
    except (OSError, http.client.HTTPException):
        return Reply(0)


def seconds_for(port: int, path: str, request: dict[str, Any]) -> float:
    seconds, reply = timed.call(lambda: post(port, path, request))
    assert reply.status == 200, reply
    return seconds


def alone(setup: Setup, port: int) -> Iterator[Figure]:
    wav, emotion = {"response_format": "wav"}, setup.tts.emotions[-1]
    for name, (path, request) in {
        "speech as WAV": (SPEECH, lambda line: wav | {"input": line}),
        "speech as MP3": (SPEECH, lambda line: {"input": line}),
        "speech with an emotion": (SPEECH, lambda line: wav | {"input": line, "emotion": emotion}),
        "speech of SSML": (SPEECH, lambda line: wav | {"input": as_ssml([line])}),
        "plan": ("/v1/plan", lambda line: {"input": line}),
        "render of a plan": ("/v1/render", lambda line: {"plan": plan_of(port, line)}),
    }.items():
        median = statistics.median(seconds_for(port, path, request(line)) for line in setup.few)
        yield Figure(f"Server, {name}, one sentence", f"median {1000 * median:.0f} ms")


def plan_of(port: int, line: str) -> dict[str, Any]:
    return json.loads(post(port, "/v1/plan", {"input": line}).body)["plan"]


def under_load(
    port: int, process: psutil.Process, cases: list[list[Case]], rounds: int
) -> tuple[timed.Usage, list[tuple[Reply, bool]]]:
    """Every client asks for each of its texts once a round. Memory is sampled."""

    def keep_asking(client: int) -> list[tuple[Reply, bool]]:
        return [cases[client][(client + at) % len(TEXTS)].ask(port) for at in range(rounds * len(TEXTS))]

    began, megabytes = time.perf_counter(), []
    with ThreadPoolExecutor(len(cases)) as pool:
        running = [pool.submit(keep_asking, client) for client in range(len(cases))]
        while not megabytes or wait(running, timeout=0.05).not_done:
            megabytes.append(process.memory_info().rss / 2**20)
    return timed.Usage(time.perf_counter() - began, max(megabytes)), [
        a for each in running for a in each.result()
    ]


def overloaded(port: int, case: Case) -> Figure:
    count = 3 * Limits.requests
    with ThreadPoolExecutor(count) as pool:
        answers = list(pool.map(case.ask, [port] * count))
    served = sum(is_right for _, is_right in answers)
    refused = sum(reply.status in (429, 503) and bool(reply.retry_after) for reply, _ in answers)
    is_orderly = 0 < served < count == served + refused and case.ask(port)[1]
    goal = "each served or told to retry, and the next served"
    return Figure(
        f"Server, {count} requests at once", f"{served} served, {refused} told to retry", goal, is_orderly
    )


def first_chunks(replies: list[Reply]) -> str:
    median, late = np.nanpercentile([reply.first_chunk_ms for reply in replies], [50, 95])
    return f"median {median:.0f} ms, 95th percentile {late:.0f} ms"
