"""A run's record: `metrics.jsonl`, the terminal and TensorBoard."""

import collections
import math
import time
from dataclasses import dataclass
from typing import Self

import jax

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.training import board, hosts
from emotts_jax.training.lines import Line, Lines
from emotts_jax.training.skips import SKIPPED_FILE, Skips
from emotts_jax.training.speed import Speedometer, acoustic_flops_per_frame
from emotts_jax.training.step import BROKEN_ROWS, Metrics
from emotts_jax.training.task import Task
from emotts_jax.training.workdir import Workdir

METRICS_FILE = "metrics.jsonl"
# A step's metrics are fetched once this many later steps are queued, so the devices always have work.
_STEPS_AHEAD = 2
_PROGRESS = {
    "loss": "loss {:.4f}",
    "heldout_loss": "held-out {:.4f}",
    "frames_per_second": "{:,.0f} frames/s",
    "audio_seconds_per_second": "{:,.0f} s of audio/s",
    "padding_share": "padding {:.0%}",
    "input_wait_share": "input wait {:.0%}",
    "model_flops_utilisation": "MFU {:.1%}",
}


@dataclass(frozen=True)
class LogSettings:
    """The config's `logging` section."""

    every_steps: int
    heldout_every_steps: int
    heldout_batches: int
    tensorboard: bool
    sample_every_steps: int
    profile_from: int
    profile_steps: int
    peak_tflops: float


def is_due(step: int, every_steps: int) -> bool:
    return every_steps > 0 and step % every_steps == 0


class Journal:
    """A line's losses are means since the last multiple of `every_steps`, wherever the run was resumed.

    Only the leader knows the lines of earlier jobs, so only its `best_step` and lines are to be used.
    """

    def __init__(self, workdir: Workdir, task: Task, settings: LogSettings) -> None:
        bundle = task.bundle
        self._task, self._settings = task, settings
        self._lines = Lines(workdir, METRICS_FILE, bundle.step)
        self._skips = Skips(task.train, Lines(workdir, SKIPPED_FILE, bundle.step))
        self._pending: collections.deque[tuple[int, Metrics, float]] = collections.deque()
        self.best_step: int | None = None
        self._best_loss = math.inf
        for line in self._lines.earlier:
            self._compete(line)
        last = self._lines.earlier[-1] if self._lines.earlier else {}
        self._began = time.monotonic() - last.get("seconds", 0.0)
        self._means: dict[str, float] = {}
        self._carried = last if not is_due(bundle.step, settings.every_steps) else {}
        self._averaged, self._skipped = (self._carried.get(n, 0) for n in ("averaged_steps", "skipped_steps"))

        folder, first = workdir.local / board.FOLDER, settings.profile_from if hosts.is_leader() else 0
        self.profiler = board.Profiler(folder, range(first, first + settings.profile_steps if first else 0))
        self._board = board.Board(folder, bundle.step) if settings.tensorboard and hosts.is_leader() else None
        shapes = {name: weight.shape for name, weight in bundle.arrays[task.part].items()}
        sampling, whole = task.train.sampling, task.part == "acoustic" and not task.trainable
        flops = acoustic_flops_per_frame(shapes, sampling.row(sampling.frames)) if whole else 0.0
        self._speedometer = Speedometer(
            sampling.frames, bundle.inventory.audio.frame_ms, flops, settings.peak_tflops
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.profiler.close()
        if self._board:
            self._board.close()

    def add(self, step: int, metrics: Metrics, waited_seconds: float) -> None:
        """Takes a step that may still be running."""
        self._pending.append((step, jax.copy_to_host_async(metrics), waited_seconds))
        self._fetch(leave=_STEPS_AHEAD)

    def log(self, step: int, heldout: dict[str, float]) -> None:
        """Waits for the step, and writes its line."""
        self._fetch(leave=0)
        values = self._means | {f"heldout_{name}": value for name, value in heldout.items()}
        values |= self._speedometer.read() | {"skipped_steps": self._skipped}
        line = {"step": step, "loss": math.nan} | values
        line |= {"averaged_steps": self._averaged, "seconds": time.monotonic() - self._began}
        self._lines.add(line)
        self._compete(line)
        shown = [form.format(line[name]) for name, form in _PROGRESS.items() if name in line]
        hosts.say(", ".join([f"step {step}/{self._task.bundle.config['steps']}", *shown]))
        if self._board:
            self._board.scalars(step, values)
        if is_due(step, self._settings.every_steps):
            self._means, self._averaged, self._skipped = {}, 0, 0

    def sample(self, bundle: Bundle) -> None:
        if self._board and self._task.heldout:
            self._board.sample(bundle, self._task.heldout.entries[0])

    def _fetch(self, leave: int) -> None:
        while len(self._pending) > leave:
            step, on_device, waited_seconds = self._pending.popleft()
            metrics = jax.device_get(on_device)
            broken_rows, skipped = metrics.pop(BROKEN_ROWS), metrics.pop("skipped")
            self._speedometer.add(float(metrics.pop("frames")), waited_seconds)
            if self._carried:
                self._means = {name: self._carried[name] for name in metrics if self._carried.get(name)}
                self._carried = {}
            if skipped:
                self._skipped += 1
                self._skips.add(step, broken_rows)
                continue
            # A running mean is its own whole state, so a line is enough to go on from.
            self._averaged += 1
            for name, value in metrics.items():
                mean = self._means.get(name, 0.0)
                self._means[name] = mean + (float(value) - mean) / self._averaged

    def _compete(self, line: Line) -> None:
        if line.get("heldout_loss") is not None and line["heldout_loss"] < self._best_loss:
            self.best_step, self._best_loss = line["step"], line["heldout_loss"]
