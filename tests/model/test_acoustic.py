import dataclasses
import functools

import jax
import numpy as np
import optax
import pytest

from emotts_jax.data.batches import Batches, Sampling
from emotts_jax.data.dataset import Dataset
from emotts_jax.files.config import load_config, shipped_configs
from emotts_jax.model import layers, listeners, precision
from emotts_jax.model.architecture import Architecture
from emotts_jax.training.losses import LossSettings, acoustic_losses

QUICK = {"xla_backend_optimization_level": 0}


@pytest.fixture(scope="module")
def batch(tiny_data, tiny_bundle):
    sampling = Sampling(1024, (1024,), 1024, 1.0, ())
    return Batches(Dataset(tiny_data), "train", tiny_bundle.inventory, sampling, 0).rows(0, [0])


def sum_of_terms(bundle, batch, terms, weights):
    settings = LossSettings(mel=1.0, adversary=1.0, adversary_ramp_steps=0, critic=1.0, critic_from=0)
    losses = acoustic_losses(bundle.blueprint(training=True), settings, weights, batch, 0, True)
    return sum(losses[term].sum() for term in terms)


def gradient(bundle, batch, *terms):
    loss = functools.partial(sum_of_terms, bundle, batch, terms)
    return jax.jit(jax.grad(loss), compiler_options=QUICK)(bundle.arrays["acoustic"])


def reached(grads):
    return {name.split("/")[0] for name, grad in grads.items() if np.any(grad)}


def test_the_predictors_gradient_stops_before_the_encoder(tiny_bundle, batch):
    assert reached(gradient(tiny_bundle, batch, "prosody", "prosody_scale", "phone_shares")) == {"prosody"}


def guessing(bundle, batch, lead):
    """Every clip is the first voice's, and the adversary favours that voice by about `lead`."""
    weights = bundle.arrays["acoustic"]
    first = np.eye(len(bundle.inventory.voices), dtype=np.float32)[0]
    arrays = {"acoustic": weights | {"adversary/head/bias": lead * first}}
    voices = batch["clip_voice"].sum(axis=-1, keepdims=True) * first
    return dataclasses.replace(bundle, arrays=arrays), batch | {"clip_voice": voices}


def test_the_adversarys_gradient_is_reversed_below_it_and_only_there(tiny_bundle, batch, monkeypatch):
    bundle, batch = guessing(tiny_bundle, batch, lead=1.0)
    reversed_ = gradient(bundle, batch, "speaker")
    monkeypatch.setattr(listeners, "reverse_gradient", lambda x: x)
    plain = gradient(bundle, batch, "speaker")
    assert reached(plain) == {"adversary", "encoder", "from_prosody", "prosody_gates"}
    for name in plain:
        sign = 1 if name.startswith("adversary") else -1
        np.testing.assert_allclose(reversed_[name], sign * plain[name], atol=1e-6)


def test_a_step_helps_the_adversary_by_its_own_weights_and_hinders_it_by_the_others(tiny_bundle, batch):
    bundle, batch = guessing(tiny_bundle, batch, lead=1.0)
    grads, weights = gradient(bundle, batch, "speaker"), bundle.arrays["acoustic"]
    loss = jax.jit(functools.partial(sum_of_terms, bundle, batch, ["speaker"]), compiler_options=QUICK)

    def after_step(own):
        moving = {name: grad for name, grad in grads.items() if name.startswith("adversary") == own}
        rate = 0.01 / optax.tree.norm(moving)
        return loss(weights | {name: weights[name] - rate * grad for name, grad in moving.items()})

    assert after_step(own=True) < loss(weights) < after_step(own=False)


def test_features_that_already_mislead_the_adversary_are_left_alone(tiny_bundle, batch):
    assert reached(gradient(*guessing(tiny_bundle, batch, lead=-1.0), "speaker")) == {"adversary"}


def test_the_critic_and_the_decoder_each_learn_only_from_their_own_loss(tiny_bundle, batch):
    assert reached(gradient(tiny_bundle, batch, "critic")) == {"critic"}
    fooling = reached(gradient(tiny_bundle, batch, "realism"))
    assert "decoder" in fooling and "critic" not in fooling


def test_the_voice_enters_only_the_decoder(tiny_bundle, batch):
    @jax.jit
    def run(batch):
        model = tiny_bundle.blueprint().bind(tiny_bundle.arrays["acoustic"])
        fused = model.fuse(model.encoder(batch), batch["clip_emotion"], batch)
        return fused, model.decode(fused, batch).envelope

    own, other = run(batch), run(batch | {"clip_voice": np.roll(batch["clip_voice"], 1, axis=-1)})
    assert np.array_equal(own[0], other[0])
    assert not np.allclose(own[1], other[1])


def test_normalising_has_the_gradient_that_jax_derives():
    x, grad = np.random.default_rng(0).standard_normal((2, 2, 5, 8), np.float32)
    ours, derived = (jax.vjp(each, x)[1](grad)[0] for each in (layers.normalise, layers.normalise.fun))
    np.testing.assert_allclose(ours, derived, atol=1e-5)


@pytest.mark.parametrize(
    ("rows", "inputs", "outputs"), [(32, 32, 32), (220, 97, 12), (352, 192, 288), (7, 64, 1)]
)
def test_half_precision_products_and_their_gradients_are_near_the_exact_ones(rows, inputs, outputs):
    rng = np.random.default_rng(0)
    x, kernel = (rng.standard_normal(shape, np.float32) for shape in ((rows, inputs), (inputs, outputs)))

    def grads(choice):
        with precision.products_in(choice):
            return jax.jit(jax.grad(lambda *a: (precision.product(*a) ** 2).sum(), (0, 1)))(x, kernel)

    for half, exact in zip(grads("bfloat16"), grads("float32"), strict=True):
        assert 0 < np.linalg.norm(half - exact) < 0.01 * np.linalg.norm(exact)


@pytest.mark.parametrize("name", shipped_configs())
def test_every_shipped_config_builds(name, tiny_bundle):
    config = load_config(name)
    Sampling(**config.batches), LossSettings(**config.loss), Architecture(**config.model)
    shapes = dataclasses.replace(tiny_bundle, config=config.to_dict()).blueprint().shapes()
    total = sum(map(np.prod, shapes.values()))
    assert sum(np.prod(shape) for part, shape in shapes.items() if part.startswith("decoder/")) > (
        total / 3 if name != "smoke" else 0
    )
    assert (total >= 25e6) == (name == "base")
