"""Matrix products in bfloat16 where the hardware is faster that way. Everything else stays float32."""

import contextlib
import contextvars
import math
from collections.abc import Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from emotts_jax.errors import unknown_name

_CHOICES = ("auto", "bfloat16", "float32")
_BLOCK_ROWS = 32
_half = contextvars.ContextVar("half", default=False)


@contextlib.contextmanager
def products_in(precision: str) -> Iterator[None]:
    """Sets the precision of the products that are traced inside it."""
    if precision not in _CHOICES:
        raise unknown_name("precision", precision, _CHOICES)
    token = _half.set(_has_bfloat16() if precision == "auto" else precision == "bfloat16")
    try:
        yield
    finally:
        _half.reset(token)


def product(
    x: Float[Array, "... inputs"], kernel: Float[Array, "inputs outputs"]
) -> Float[Array, "... outputs"]:
    return _product(_half.get(), x.reshape(-1, x.shape[-1]), kernel).reshape(*x.shape[:-1], -1)


def gram(x: Float[Array, "rows columns"]) -> Float[Array, "rows rows"]:
    return product(x, _transposed(_half.get(), x))


def exact_product(left: Array | np.ndarray, right: Array | np.ndarray) -> Array:
    """In float32 on every device: a TPU would otherwise round the operands."""
    return jnp.matmul(left, right, precision="highest")


def _has_bfloat16() -> bool:
    if jax.default_backend() != "cpu":
        return True
    return bool(np._core._multiarray_umath.__cpu_features__.get("AVX512BF16"))  # type: ignore[attr-defined]


def _dot(half: bool, left: Array, right: Array) -> Array:
    if not half:
        return exact_product(left, right)
    return jnp.dot(left.astype(jnp.bfloat16), right.astype(jnp.bfloat16), preferred_element_type=jnp.float32)


def _transposed(half: bool, x: Array) -> Array:
    """XLA would fold a plain transpose into the product, which a CPU then does at half the speed."""
    if jax.default_backend() != "cpu":
        return x.T
    blocks = (x.astype(jnp.bfloat16) if half else x).reshape(-1, math.gcd(len(x), _BLOCK_ROWS), x.shape[1])
    return blocks.transpose(2, 0, 1).reshape(x.shape[::-1])


def _product_backward(half: bool, operands: tuple[Array, Array], grad: Array) -> tuple[Array, Array]:
    """Left to itself, JAX would round the gradients to bfloat16, which is coarser and slower on a CPU."""
    x, kernel = (_transposed(half, operand) for operand in operands)
    return _dot(half, grad, kernel), _dot(half, x, grad)


_product = jax.custom_vjp(_dot, nondiff_argnums=(0,))
_product.defvjp(lambda half, *operands: (_dot(half, *operands), operands), _product_backward)
