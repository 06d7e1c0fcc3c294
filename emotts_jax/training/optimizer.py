"""The optimizer: Muon for the blocks' matrices, and Adam for the rest."""

import functools
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

from emotts_jax.model.precision import gram, product, products_in
from emotts_jax.model.weights import Weights
from emotts_jax.training.placement import Placement

_FINAL_SHARE = 0.02
_MOMENTUM, _ITERATIONS, _ADAM_STEP = 0.9, 4, 0.2
# Jordan's coefficients for the iteration.
_A, _B, _C = 3.4445, -4.7750, 2.0315
_MATRICES = ("/taps", "/back")


@dataclass(frozen=True)
class OptimizerSettings:
    """The config's `optimizer` section."""

    learning_rate: float
    warmup_steps: int
    decay_from: int
    decay_until: int
    weight_decay: float
    clip_norm: float
    average_steps: int
    precision: str

    def rate(self, step: Array) -> Array:
        warm = jnp.minimum((step + 1) / max(self.warmup_steps, 1), 1.0)
        left = (self.decay_until - step) / max(self.decay_until - self.decay_from, 1)
        return self.learning_rate * warm * jnp.clip(left, _FINAL_SHARE, 1.0)


def make_optimizer(settings: OptimizerSettings, placement: Placement) -> optax.GradientTransformation:
    """`optax.contrib.muon`, but its products follow `precision`, and the devices share them out."""

    def orthogonalised(momenta: Weights, _: Weights | None) -> Weights:
        with products_in(settings.precision):
            return placement.shared_out(functools.partial(jax.lax.map, _orthogonalise), momenta)

    muon = optax.chain(
        optax.trace(_MOMENTUM, nesterov=True),
        optax.stateless(orthogonalised),
        optax.add_decayed_weights(settings.weight_decay),
        optax.scale_by_learning_rate(settings.rate),
    )
    return optax.chain(
        optax.clip_by_global_norm(settings.clip_norm),
        optax.partition(
            {"muon": muon, "adam": optax.nadam(settings.rate, b2=0.99)},
            lambda weights: {name: "muon" if name.endswith(_MATRICES) else "adam" for name in weights},
        ),
    )


def _orthogonalise(matrix: Float[Array, "inputs outputs"]) -> Float[Array, "inputs outputs"]:
    """By Newton-Schulz iteration, then scaled to the size of one of Adam's steps."""

    def iterate(_: int, x: Array) -> Array:
        square = gram(x)
        return _A * x + product(_B * square + _C * product(square, square), x)

    tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if tall else matrix
    wide = jax.lax.fori_loop(0, _ITERATIONS, iterate, wide / (jnp.linalg.norm(wide) + 1e-8))
    return _ADAM_STEP * max(matrix.shape) ** 0.5 * (wide.T if tall else wide)
