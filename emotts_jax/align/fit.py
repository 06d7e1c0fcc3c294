"""Training an aligner from nothing but transcripts, and aligning a corpus with it."""

import collections
import contextlib
import functools
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import joblib
import numpy as np
import threadpoolctl
from jaxtyping import Float, Int

from emotts_jax.align import features, transforms
from emotts_jax.align.aligner import Aligner, units_of
from emotts_jax.align.alignment import Alignment
from emotts_jax.align.graph import SILENCE, STATES_PER_PHONE, Graph
from emotts_jax.align.mixtures import Mixture, Mixtures, fit_mixture
from emotts_jax.align.sample import Entry, Example, balanced_order, count_within
from emotts_jax.errors import InputError

_FRAMES_PER_STATE = 3000
_ADAPTATION_FRAMES = 5000
_CLIPS_IN_FLIGHT = 256
_SPEECH_LOUDNESS = 0.4


class _Stage(NamedTuple):
    rounds: int
    frames: int
    components: int
    learns_projection: bool = False


_STAGES = (
    _Stage(10, 120_000, 1),
    _Stage(4, 120_000, 2),
    _Stage(2, 250_000, 4),
    _Stage(2, 250_000, 4, learns_projection=True),
    _Stage(2, 600_000, 8, learns_projection=True),
)


@dataclass(slots=True)
class _Clip:
    graph: Graph
    normalised: features.Cepstra
    states: Int[np.ndarray, " frames"]


def fit_aligner(examples: Sequence[Example], frame_ms: float) -> Aligner:
    """Viterbi training from a flat start, on a sample of bounded size, with no randomness.

    An example is (sentence, cepstra, speaker). `examples` may load each from disk, from any thread.
    """
    entries = balanced_order(examples)
    if not entries:
        raise InputError("No clip can be aligned: each is silent, or too short for its transcript.")
    sample = [examples[entry.position] for entry in entries[: count_within(entries, _STAGES[-1].frames)]]
    symbols = sorted({phone.symbol for sentence, _, _ in sample for phone in sentence.phones()})
    units = units_of(symbols)
    clips = []
    for sentence, cepstra, _ in sample:
        graph = Graph.of(sentence, units.__getitem__, len(cepstra), frame_ms)
        clips.append(_Clip(graph, features.normalised(cepstra), _even_states(graph, cepstra)))
    state_count = STATES_PER_PHONE * (len(symbols) + 1)
    projection = features.delta_projection()
    aligner = None
    with _every_core() as pool:
        for stage in _STAGES:
            part = clips[: count_within(entries, stage.frames)]
            for _ in range(stage.rounds):
                if aligner:
                    list(pool.map(functools.partial(_realign, aligner), part))
                if stage.learns_projection:
                    labelled = ((features.spliced(clip.normalised), clip.states) for clip in part)
                    projection = transforms.discriminant(labelled, state_count)
                mixtures = _fit_states(part, projection, state_count, stage.components, pool)
                aligner = Aligner(symbols, projection, mixtures)
    assert aligner
    return aligner


def align_corpus(
    aligner: Aligner, examples: Sequence[Example], frame_ms: float
) -> Iterator[Alignment | InputError]:
    """Each example's alignment, in order and adapted to its speaker, or why it has none."""
    by_speaker: dict[str, list[Entry]] = collections.defaultdict(list)
    for entry in balanced_order(examples):
        by_speaker[entry.speaker].append(entry)

    def adapt(entries: list[Entry]) -> transforms.Adaptation | None:
        clips = []
        for entry in entries[: count_within(entries, _ADAPTATION_FRAMES)]:
            sentence, cepstra, _ = examples[entry.position]
            with contextlib.suppress(InputError):  # Reported when the clip's own turn comes.
                clips.append((aligner.graph(sentence, len(cepstra), frame_ms), features.normalised(cepstra)))
        return aligner.adaptation(clips) if clips else None

    def align(position: int) -> Alignment | InputError:
        sentence, cepstra, speaker = examples[position]
        try:
            return aligner.align(sentence, cepstra, frame_ms, adaptations.get(speaker))
        except InputError as error:
            return error

    with _every_core() as pool:
        adaptations = dict(zip(by_speaker, pool.map(adapt, by_speaker.values()), strict=True))
        for start in range(0, len(examples), _CLIPS_IN_FLIGHT):
            yield from pool.map(align, range(len(examples))[start : start + _CLIPS_IN_FLIGHT])


@contextlib.contextmanager
def _every_core() -> Iterator[Executor]:
    with threadpoolctl.threadpool_limits(1, "blas"), ThreadPoolExecutor(joblib.cpu_count()) as pool:
        yield pool


def _even_states(graph: Graph, cepstra: features.Cepstra) -> Int[np.ndarray, " frames"]:
    """The flat start: quiet stretches are silence, and the phones share the rest equally."""
    loudness = features.loudness(cepstra)
    nearby = np.convolve(loudness > _SPEECH_LOUDNESS, np.ones(15))[7:-7]
    spoken = (loudness > _SPEECH_LOUDNESS) | (nearby >= 4)
    states = np.digitize(loudness, [0.05, 0.15])
    sequence = graph.states[graph.columns[graph.columns != SILENCE]]
    states[spoken] = sequence[np.arange(spoken.sum()) * len(sequence) // max(spoken.sum(), 1)]
    return states


def _realign(aligner: Aligner, clip: _Clip) -> None:
    clip.states = aligner.states(clip.graph, clip.normalised)


def _fit_states(
    clips: list[_Clip],
    projection: Float[np.ndarray, "spliced features"],
    state_count: int,
    components: int,
    pool: Executor,
) -> Mixtures:
    states = np.concatenate([clip.states for clip in clips])
    # This is the largest array in `prepare`, so it is filled in place, and squared a few columns at a time.
    heard = np.empty((len(states), projection.shape[1]), np.float32)
    starts = np.cumsum([len(clip.states) for clip in clips[:-1]], dtype=int)
    for clip, own in zip(clips, np.split(heard, starts), strict=True):
        own[:] = features.spliced(clip.normalised) @ projection
    squares = [transforms.state_sums(part**2, states, state_count) for part in np.array_split(heard, 9, 1)]
    counts = np.bincount(states, minlength=state_count)
    sums = transforms.state_sums(heard, states, state_count)
    scatter = np.hstack(squares) - sums**2 / np.maximum(counts, 1)[:, None]
    variance = np.maximum(scatter.sum(axis=0) / len(heard), 1e-6).astype(np.float32)

    def fit(frames: np.ndarray) -> Mixture:
        # A state that no frame has reached yet stands for speech in general.
        rows = (
            heard[frames[:: 1 + len(frames) // _FRAMES_PER_STATE]]
            if len(frames)
            else heard[:: 1 + len(heard) // 100]
        )
        return fit_mixture(rows, components, variance)

    return Mixtures.stack(
        list(pool.map(fit, np.split(np.argsort(states, kind="stable"), counts.cumsum()[:-1])))
    )
