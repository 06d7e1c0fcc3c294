"""The layers that every part of the model is made of.

A row holds several clips end to end, and `clip` numbers the clip at each position, or is -1 in padding. No
layer looks across a clip's edge, so a clip gives the same result wherever it lies.
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Int

from emotts_jax.model.precision import exact_product, product

Features = Float[Array, "rows length width"]
Owners = Int[Array, "rows length"]
RowKeys = Array | None
Draws = np.random.Generator | None
_DILATIONS = (1, 2, 4)


def normal(rng: Draws, shape: tuple[int, ...], deviation: float) -> nnx.Param:
    """Drawn by NumPy, which needs no compiling. With no generator, only the shape."""
    if rng is None:
        return nnx.Param(jax.ShapeDtypeStruct(shape, jnp.float32))
    return nnx.Param(deviation * rng.standard_normal(shape, np.float32))


class Dense(nnx.Module):
    def __init__(self, inputs: int, outputs: int, rng: Draws, gain: float = 1.0) -> None:
        self.kernel = normal(rng, (inputs, outputs), gain * inputs**-0.5)
        self.bias = normal(rng, (outputs,), 0.0)

    def __call__(self, x: Float[Array, "... inputs"]) -> Float[Array, "... outputs"]:
        return product(x, self.kernel[...]) + self.bias[...]


class Block(nnx.Module):
    """A residual three-tap convolution. With a `style`, each clip scales and shifts its normalised input."""

    def __init__(self, width: int, hidden: int, dilation: int, style_width: int, rng: Draws) -> None:
        self.dilation = dilation
        self.taps = normal(rng, (3, width, hidden), (3 * width) ** -0.5)
        self.back = normal(rng, (1, hidden, width), 0.3 * hidden**-0.5)
        self.bias = normal(rng, (hidden,), 0.0)
        self.style = Dense(style_width, 2 * width, rng, gain=0.1) if style_width else None

    def __call__(self, x: Features, clip: Owners, style: Float[Array, "rows clips style"] | None) -> Features:
        y = normalise(x)
        if self.style is not None and style is not None:
            scale, shift = jnp.split(per_clip(self.style(style), clip), 2, axis=-1)
            y = y * (1 + scale) + shift
        taps = self.taps[...]
        y = product(_neighbours(y, clip, self.dilation), taps.reshape(-1, taps.shape[-1])) + self.bias[...]
        return product(jax.nn.hard_swish(2 * y) / 2, self.back[0])


class Stack(nnx.Module):
    def __init__(
        self, count: int, width: int, hidden: int, rng: Draws, style_width: int = 0, dropout: float = 0.0
    ) -> None:
        self.dropout = dropout
        self.blocks = nnx.List(
            Block(width, hidden, _DILATIONS[at % len(_DILATIONS)], style_width, rng) for at in range(count)
        )

    def __call__(
        self, x: Features, clip: Owners, style: Array | None = None, keys: RowKeys = None
    ) -> Features:
        """Drops out if given `keys`, one for each row, so that the result is the same on any devices."""
        for at, block in enumerate(self.blocks):
            change = block(x, clip, style)
            if keys is not None and self.dropout:
                change *= (uniform(keys, at, x.shape[1:]) >= self.dropout) / (1 - self.dropout)
            x += change
        return normalise(x)


@jax.custom_vjp
def normalise(x: Features) -> Features:
    return x * _inverse_size(x)


def _inverse_size(x: Features) -> Float[Array, "rows length 1"]:
    return jax.lax.rsqrt(jnp.mean(x * x, axis=-1, keepdims=True) + 1e-5)


def _normalise_backward(x: Features, grad: Features) -> tuple[Features]:
    """The sum that JAX derives here takes a CPU ten times as long as this one."""
    scale = _inverse_size(x)
    along = jnp.einsum("...w,...w->...", x, grad, precision="highest")[..., None] / x.shape[-1]
    return (scale * grad - scale**3 * along * x,)


normalise.defvjp(lambda x: (normalise(x), x), _normalise_backward)


def uniform(keys: Array, purpose: int, shape: tuple[int, ...]) -> Float[Array, "rows ..."]:
    return jax.vmap(lambda key: jax.random.uniform(jax.random.fold_in(key, purpose), shape))(keys)


def per_clip(values: Float[Array, "rows clips width"], clip: Owners) -> Features:
    """Each position's clip's values."""
    return exact_product(jax.nn.one_hot(clip, values.shape[1]), values)


def repeat(values: Float[Array, "rows parts width"], owner: Owners) -> Features:
    """The length regulator. A CPU gathers fastest, and an accelerator multiplies fastest."""

    def gather(values: Array, owner: Array) -> Array:
        rows = jax.vmap(lambda row, at: row.at[at].get(mode="promise_in_bounds"))(
            values, jnp.maximum(owner, 0)
        )
        return jnp.where(owner[..., None] >= 0, rows, 0)

    return jax.lax.platform_dependent(values, owner, cpu=gather, default=per_clip)


def pool(
    x: Features, owner: Owners, parts: int, weights: ArrayLike = 1.0
) -> Float[Array, "rows parts width"]:
    """The weighted mean over each part's positions."""
    members = jnp.swapaxes(jax.nn.one_hot(owner, parts) * jnp.asarray(weights)[..., None], 1, 2)
    return exact_product(members, x) / jnp.maximum(members.sum(axis=-1, keepdims=True), 1e-6)


def group(x: Features, size: int) -> Float[Array, "rows groups grouped"]:
    return x.reshape(x.shape[0], -1, size * x.shape[-1])


@jax.custom_vjp
def reverse_gradient(x: Array) -> Array:
    return x


reverse_gradient.defvjp(lambda x: (x, None), lambda _, grad: (-grad,))


def shifted(x: Features, clip: Owners, by: int) -> Features:
    """At each position, the value `by` later, or zero if that is another clip's."""
    widths = [(0, 0, 0), (-by, by, 0)]
    same = jax.lax.pad(clip, jnp.array(-2, clip.dtype), widths) == clip
    return jnp.where(same[..., None], jax.lax.pad(x, jnp.zeros((), x.dtype), [*widths, (0, 0, 0)]), 0)


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def _neighbours(x: Features, clip: Owners, reach: int) -> Float[Array, "rows length three_widths"]:
    return jnp.concatenate([shifted(x, clip, -reach), x, shifted(x, clip, reach)], axis=-1)


def _neighbours_backward(reach: int, clip: Owners, grad: Array) -> tuple[Array, None]:
    """The same shifts the other way: XLA fuses these, and does not fuse the ones that JAX derives."""
    before, centre, after = jnp.split(grad, 3, axis=-1)
    return shifted(before, clip, reach) + centre + shifted(after, clip, -reach), None


_neighbours.defvjp(lambda x, clip, reach: (_neighbours(x, clip, reach), clip), _neighbours_backward)
