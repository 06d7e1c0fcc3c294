"""The train step: one jitted function from state and batch to state."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

from emotts_jax.data.batches import Sampling
from emotts_jax.data.packing import Batch
from emotts_jax.model.precision import products_in
from emotts_jax.model.weights import Weights
from emotts_jax.training.losses import Losses
from emotts_jax.training.optimizer import OptimizerSettings, make_optimizer
from emotts_jax.training.placement import Placement

# From weights, batch, step and whether this is training, to each row's losses.
LossFunction = Callable[[Weights, Batch, Array, bool], Losses]
Metrics = dict[str, Array]
# The one metric that is not a scalar: 1 at each row of the global batch whose loss is not finite.
BROKEN_ROWS = "broken_rows"


class State(NamedTuple):
    """`average` is the weights that speak."""

    step: Array
    weights: Weights
    average: Weights
    optimizer: Any


class Stepper:
    """`train` and `evaluate` compile once for each bucket. Only entries where `trainable` is 1 change.

    `quick_compile` trades the speed of a step for that of compiling it.
    """

    def __init__(
        self,
        losses: LossFunction,
        settings: OptimizerSettings,
        sampling: Sampling,
        placement: Placement,
        trainable: Weights | None = None,
        quick_compile: bool = False,
    ) -> None:
        self._losses, self._settings, self._sampling = losses, settings, sampling
        self._placement, self._trainable = placement, trainable
        self._optimizer = make_optimizer(settings, placement)
        jit = functools.partial(jax.jit, compiler_options=quick_options() if quick_compile else None)
        self.train = jit(self._train, donate_argnums=0, out_shardings=placement.everywhere)
        self.evaluate = jit(self._evaluate)
        self._first_optimizer = jit(self._optimizer.init)

    def first_state(self, weights: Weights) -> State:
        return State(jnp.zeros((), jnp.int32), weights, weights, self._optimizer.init(self._moving(weights)))

    def placed_state(self, average: Weights, step: int = 0, leaves: list[np.ndarray] | None = None) -> State:
        """On the devices: a first state, or one from the `leaves` of saved `(weights, optimizer)`."""
        if leaves is None:
            weights, optimizer = average, self._first_optimizer(self._moving(average))
        else:
            shapes = jax.eval_shape(self.first_state, average)
            layout = jax.tree.structure((shapes.weights, shapes.optimizer))
            weights, optimizer = jax.tree.unflatten(layout, leaves)
        return self._placement.replicate(State(np.int32(step), weights, average, optimizer))  # type: ignore[arg-type]

    def gradients(self, weights: Weights, batch: Batch, step: Array) -> tuple[Weights, Metrics]:
        """Of the mean loss over the global batch."""
        row_count = len(batch["frame_clip"])

        def of_rows(shared: tuple[Weights, Array], rows: Batch) -> tuple[Weights, Metrics]:
            def loss(moving: Weights) -> tuple[Array, Metrics]:
                metrics, broken = self._metrics(shared[0] | moving, rows, shared[1], training=True)
                places = rows["row_number"][:, None] == jnp.arange(row_count)
                return metrics["loss"], metrics | {BROKEN_ROWS: (places & broken[:, None]).sum(axis=0)}

            return jax.grad(loss, has_aux=True)(self._moving(shared[0]))

        return self._over_batch(of_rows, (weights, step), batch | {"row_number": jnp.arange(row_count)})

    def _train(self, state: State, batch: Batch) -> tuple[State, Metrics]:
        grads, metrics = self.gradients(state.weights, batch, state.step)
        moving = self._moving(state.weights)
        updates, optimizer = self._optimizer.update(self._masked(grads), state.optimizer, moving)
        weights = state.weights | optax.apply_updates(moving, self._masked(updates))
        share = jnp.maximum(1 / max(self._settings.average_steps, 1), 10 / (10 + state.step))
        average = jax.tree.map(lambda old, new: old + share * (new - old), state.average, weights)

        # A step whose loss or gradient is not finite changes nothing but the count.
        norm = optax.tree.norm(grads)
        finite = jnp.isfinite(norm + metrics["loss"])
        kept = optax.tree.where(finite, (weights, average, optimizer), tuple(state[1:]))
        return State(state.step + 1, *kept), metrics | {"gradient_norm": norm, "skipped": ~finite}

    def _evaluate(self, state: State, batch: Batch) -> Metrics:
        def of_rows(shared: tuple[Weights, Array], rows: Batch) -> Metrics:
            return self._metrics(shared[0], rows, shared[1], training=False)[0]

        return self._over_batch(of_rows, (state.average, state.step), batch)

    def _metrics(self, weights: Weights, rows: Batch, step: Array, training: bool) -> tuple[Metrics, Array]:
        """These rows' part of each mean over the global batch, and whether each one's loss is not finite."""
        with products_in(self._settings.precision):
            losses = self._losses(weights, rows, step, training)
        present = rows["frame_clip"] >= 0
        share = present.shape[1] / self._sampling.frames
        means = {name: jnp.where(present[:, 0], loss, 0).sum() * share for name, loss in losses.items()}
        return means | {"frames": present.sum(dtype=jnp.float32)}, ~jnp.isfinite(losses["loss"])

    def _over_batch(self, of_rows: Callable[[Any, Batch], Any], shared: Any, batch: Batch) -> Any:
        """The sum of `of_rows` over the devices, and on each over as many passes as its memory needs."""

        def on_device(shared: Any, own: Batch) -> Any:
            rows, bucket = own["frame_clip"].shape
            most = max(self._sampling.device_frames // bucket, 1)
            at_once = max(count for count in range(1, min(most, rows) + 1) if rows % count == 0)
            if at_once == rows:
                return of_rows(shared, own)
            passes = jax.tree.map(lambda x: x.reshape(-1, at_once, *x.shape[1:]), own)
            one_pass = jax.jit(of_rows)
            zeros = optax.tree.zeros_like(one_pass.eval_shape(shared, jax.tree.map(lambda x: x[0], passes)))
            return jax.lax.scan(
                lambda total, x: (optax.tree.add(total, one_pass(shared, x)), None), zeros, passes
            )[0]

        return self._placement.summed(on_device)(shared, batch)

    def _moving(self, weights: Weights) -> Weights:
        return weights if self._trainable is None else {name: weights[name] for name in self._trainable}

    def _masked(self, changes: Weights) -> Weights:
        return changes if self._trainable is None else jax.tree.map(jnp.multiply, changes, self._trainable)


@functools.cache
def quick_options() -> dict[str, Any]:
    """XLA's older CPU code generator compiles a step four times as fast, in the releases that have it."""
    unoptimised: dict[str, Any] = {"xla_backend_optimization_level": 0}
    older = unoptimised | {"xla_cpu_use_fusion_emitters": False}
    try:
        jax.jit(jnp.negative, compiler_options=older)(1.0)
    except jax.errors.JaxRuntimeError:
        return unoptimised
    return older
