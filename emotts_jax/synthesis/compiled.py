"""A program compiled for each length of row, so that after its first call no new length waits."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

import jax
from jax.sharding import Mesh, PartitionSpec

from emotts_jax.data.packing import Batch, Size, pack
from emotts_jax.data.script import Arrays
from emotts_jax.model.compilation import KeptProgram

Program = Callable[[Any, Batch], Batch]


class Source(NamedTuple):
    """`build` is called only if the program must be traced. `about` is all that it depends on but shapes."""

    label: str
    about: object
    build: Callable[[], Program]


class Compiled:
    """Runs `source` with `weights` on rows that are split over `mesh`. It is thread-safe.

    The first call compiles the bucket `stand_in` and those above it. A shorter one is compiled in the
    background once it is wanted, and until then `stand_in` does its work, so it must give the same results.
    With no `stand_in`, each bucket is compiled when it is needed, and the caller waits.
    """

    def __init__(
        self, source: Source, weights: Any, mesh: Mesh, buckets: Sequence[int], stand_in: int | None
    ) -> None:
        self._source, self._weights, self._mesh = source, weights, mesh
        self._buckets, self._stand_in = buckets, stand_in
        self._like: Arrays = {}
        # By the count of rows, and then by their length.
        self._programs: dict[int, dict[int, Future[Program]]] = {}
        self._choosing = threading.Lock()

    def __call__(self, rows: Sequence[Sequence[Arrays]], bucket: int) -> Batch:
        """The outputs for rows of sentences that fit `bucket`. They may have more padding than that."""
        with self._choosing:
            self._like = dict(rows[0][0])
            length = self._choose(len(rows), bucket)
            program = self._start(len(rows), length)
        return program.result()(self._weights, pack(rows, Size.of_row(length), rows[0][0]))

    def complete(self) -> None:
        """After a first call, returns once every length is compiled and has run."""
        with self._choosing:
            shapes = [(rows, bucket) for rows in self._programs for bucket in self._buckets]
            programs = [self._start(*shape) for shape in shapes]
        for shape, program in zip(shapes, programs, strict=True):
            jax.block_until_ready(program.result()(self._weights, self._empty(*shape)))

    def _choose(self, rows: int, bucket: int) -> int:
        if self._stand_in is None:
            return bucket
        if rows in self._programs:
            is_ready = self._start(rows, bucket).done()
        else:
            # One that is on disk is left there, since it loads in a moment.
            lengths = [length for length in self._buckets if length == bucket or length >= self._stand_in]
            missing = [length for length in lengths if not self._kept(self._empty(rows, length)).read()]
            wait([self._start(rows, length) for length in missing if length >= self._stand_in])
            is_ready = bucket not in missing
        return bucket if is_ready else max(bucket, self._stand_in)

    def _start(self, rows: int, bucket: int) -> Future[Program]:
        """Loads a program that is on disk, or else has a thread make it."""
        programs = self._programs.setdefault(rows, {})
        if bucket not in programs:
            batch, future = self._empty(rows, bucket), Future[Program]()
            kept = self._kept(batch)
            if trace := kept.read():
                future.set_result(self._compile(kept, trace, batch))
            else:
                # The thread is no daemon: a process that ends soon still leaves the program for the next.
                job = (future, kept, self._source.build(), batch)
                threading.Thread(target=self._make, args=job, name="emotts-compile", daemon=False).start()
            programs[bucket] = future
        return programs[bucket]

    def _make(self, future: Future[Program], kept: KeptProgram, program: Program, batch: Batch) -> None:
        try:
            kept.discard_damaged()
            exported = jax.export.export(jax.jit(program))(*self._shapes(batch))
            future.set_result(self._compile(kept, bytes(exported.serialize()), batch))
        except Exception as error:
            future.set_exception(error)

    def _compile(self, kept: KeptProgram, trace: bytes, batch: Batch) -> Program:
        call = jax.export.deserialize(bytearray(trace)).call
        if self._mesh.size > 1:
            rows = PartitionSpec("rows")
            specs = {"in_specs": (PartitionSpec(), rows), "out_specs": rows}
            call = jax.shard_map(call, mesh=self._mesh, check_vma=False, **specs)  # type: ignore[call-overload]

        def program(weights: Any, batch: Batch) -> Batch:
            return call(weights, batch)

        program.__name__ = kept.name
        compiled = jax.jit(program).lower(self._weights, batch).compile()
        kept.write(trace)
        return compiled

    def _empty(self, rows: int, bucket: int) -> Batch:
        return pack([[]] * rows, Size.of_row(bucket), self._like)

    def _kept(self, batch: Batch) -> KeptProgram:
        return KeptProgram(self._source.label, (self._source.about, self._shapes(batch)))

    def _shapes(self, batch: Batch) -> tuple[Any, Batch]:
        """What each device is given."""
        weights = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype), self._weights)
        return weights, {
            name: jax.ShapeDtypeStruct((len(x) // self._mesh.size, *x.shape[1:]), x.dtype)
            for name, x in sorted(batch.items())
        }
