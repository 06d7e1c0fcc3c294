"""Running the speaking programs on many sentences, packed into a few fixed shapes."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.data.packing import Batch, Size
from emotts_jax.data.script import Arrays
from emotts_jax.errors import InputError
from emotts_jax.model.compilation import enable_cache
from emotts_jax.model.precision import products_in
from emotts_jax.synthesis.compiled import Compiled, Program, Source

if TYPE_CHECKING:
    from emotts_jax.model.acoustic import AcousticModel
    from emotts_jax.model.weights import Blueprint, Weights

# Frames in a row.
BUCKETS = (512, 1024, 2048, 8192)
# A row this long still fits a CPU's cache, and wastes little at its end. Up to this length a CPU gives a
# sentence the same bits in any row; in longer ones it rounds differently.
_BATCH_BUCKET = 2048
# For a process that ends soon: short rows would save it milliseconds, and cost it seconds to compile.
FEW_BUCKETS = (_BATCH_BUCKET, BUCKETS[-1])
_ACCELERATOR_ROWS = 16


class Engine:
    """`predict` and `render` map each sentence's arrays to its results, in order. Both are thread-safe."""

    def __init__(self, bundle: Bundle, buckets: Sequence[int] = BUCKETS, ahead: bool = False) -> None:
        enable_cache()
        self._bundle, self._buckets, self.settings = bundle, buckets, bundle.inventory.audio
        self._mesh = Mesh(np.array(jax.local_devices()), ("rows",))
        self.weights = jax.device_put(bundle.speaking_weights(), NamedSharding(self._mesh, PartitionSpec()))
        # An accelerator's sums may depend on the shape, so there no length stands in for another.
        alike = [length for length in buckets if length <= _BATCH_BUCKET and jax.default_backend() == "cpu"]
        stand_in = max(alike, default=buckets[0]) if ahead else None
        about = repr((bundle.config["model"], bundle.settings.get("vocoder"), bundle.inventory))
        self._predict, self._render = (
            Compiled(Source(label, about, build), self.weights, self._mesh, buckets, stand_in)
            for label, build in (("predict", self._predict_program), ("render", self._render_program))
        )

    @functools.cached_property
    def blueprint(self) -> "Blueprint[AcousticModel]":
        return self._bundle.blueprint()

    def predict(self, sentences: Sequence[Arrays]) -> list[Arrays]:
        return self._run(self._predict, sentences)

    def render(self, sentences: Sequence[Arrays]) -> list[Arrays]:
        """The mel comes with the audio: it costs little, and leaving it out would be another program."""
        return self._run(self._render, sentences)

    def complete(self) -> None:
        """Once a sentence has been spoken, returns when every length of row is ready."""
        self._predict.complete()
        self._render.complete()

    def _predict_program(self) -> Program:
        from emotts_jax.synthesis import programs

        return lambda weights, batch: programs.predict(self.blueprint.bind(weights), batch)

    def _render_program(self) -> Program:
        from emotts_jax.synthesis import programs

        def render(weights: "Weights", batch: Batch) -> Batch:
            # An accelerator's sums may depend on the shape, and rounding would make that audible.
            with products_in("auto" if jax.default_backend() == "cpu" else "float32"):
                model, stage = self.blueprint.bind(weights), self._bundle.stage(weights)
                return programs.render(model, batch, self.settings, with_mel=True, stage=stage)

        return render

    def _run(self, program: Compiled, sentences: Sequence[Arrays]) -> list[Arrays]:
        sizes = [_size_of(sentence) for sentence in sentences]
        launched = []
        for bucket, rows in self._lay_out(sizes).items():
            many = len(rows) > self._mesh.size and jax.default_backend() != "cpu"
            at_once = self._mesh.size * (_ACCELERATOR_ROWS if many else 1)
            for start in range(0, len(rows), at_once):
                group = (rows[start : start + at_once] + [[]] * at_once)[:at_once]
                launched.append((group, program([[sentences[at] for at in row] for row in group], bucket)))

        results: list[Arrays] = [{} for _ in sentences]
        for group, outputs in launched:
            for name, on_device in outputs.items():
                axis = Size._fields.index(name.partition("_")[0])
                for row, values in zip(group, np.asarray(on_device), strict=True):
                    ends = np.cumsum([sizes[at][axis] for at in row], dtype=int)
                    for at, part in zip(row, np.split(values, ends), strict=False):
                        results[at][name] = part
        return results

    def _lay_out(self, sizes: Sequence[Size]) -> dict[int, list[list[int]]]:
        """Each bucket's rows of sentences: a short one if all fit, else longest first into long ones."""
        together = self._bucket_for(Size(*map(sum, zip(*sizes, strict=True)))) if sizes else None
        if together and together <= _BATCH_BUCKET:
            return {together: [list(range(len(sizes)))]}
        rows: dict[int, list[list[int]]] = {}
        rooms: dict[int, list[Size]] = {}
        for at in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
            bucket = self._bucket_for(sizes[at], _BATCH_BUCKET)
            if bucket is None:
                seconds = self._buckets[-1] * self.settings.frame_ms / 1000
                raise InputError(
                    f"A sentence is too long to speak in one piece; the limit is {seconds:.0f} s."
                )
            left = rooms.setdefault(bucket, [])
            row = next((row for row, room in enumerate(left) if room.holds(sizes[at])), len(left))
            if row == len(left):
                rows.setdefault(bucket, []).append([])
                left.append(Size.of_row(bucket))
            rows[bucket][row].append(at)
            left[row] = left[row].without(sizes[at])
        return rows

    def _bucket_for(self, size: Size, least: int = 0) -> int | None:
        return next((b for b in self._buckets if b >= least and Size.of_row(b).holds(size)), None)


def _size_of(sentence: Arrays) -> Size:
    frames = len(sentence.get("frame_phone", ()))
    return Size(frames, len(sentence["phone_labels"]), len(sentence["syllable_place"]))
