import dataclasses

import jax
import numpy as np
import optax
import pytest

from emotts_jax.files.config import load_config
from emotts_jax.training.optimizer import OptimizerSettings, make_optimizer
from emotts_jax.training.placement import Placement


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0.02), ("bfloat16", 0.04)])
def test_updates_agree_with_optaxs_muon(precision, tolerance):
    settings = dataclasses.replace(OptimizerSettings(**load_config("small").optimizer), precision=precision)
    shapes = {"a/taps": (3, 32, 48), "a/back": (1, 48, 32), "a/kernel": (32, 8)}
    stacked = optax.contrib.MuonDimensionNumbers(1, 2)
    theirs = optax.contrib.muon(
        settings.rate,
        ns_steps=4,
        beta=0.9,
        weight_decay=settings.weight_decay,
        adam_b2=0.99,
        muon_weight_dimension_numbers=lambda tree: {n: None if "kernel" in n else stacked for n in tree},
        consistent_rms=0.2,
    )

    def last_update(optimizer):
        rng = np.random.default_rng(0)
        weights, *grads = (
            {name: 0.005 * rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
            for _ in range(60)
        )
        state, update = optimizer.init(weights), jax.jit(optimizer.update)
        for grad in grads:
            updates, state = update(grad, state, weights)
        return updates

    ours, expected = last_update(make_optimizer(settings, Placement())), last_update(theirs)
    for name in shapes:
        assert np.linalg.norm(ours[name] - expected[name]) < tolerance * np.linalg.norm(expected[name])
