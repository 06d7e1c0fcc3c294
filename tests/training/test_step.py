import math
import os
import subprocess
import sys

import jax
import numpy as np
import pytest
from jax.sharding import Mesh

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.data.batches import Sampling
from emotts_jax.data.dataset import Dataset
from emotts_jax.files.config import load_config
from emotts_jax.model import precision
from emotts_jax.training.feed import global_batch
from emotts_jax.training.optimizer import OptimizerSettings
from emotts_jax.training.placement import DATA_AXIS, Placement
from emotts_jax.training.speed import acoustic_flops_per_frame, peak_tflops
from emotts_jax.training.step import Stepper, quick_options
from emotts_jax.training.task import acoustic_task, plain


def real_task(data_path, name, settings):
    config, data = load_config(name, settings), Dataset(data_path)
    return config, acoustic_task(config, data, Bundle(plain(config), data.inventory, {}, {}, 0, ""))


def gradients(data_path, devices, device_frames):
    settings = {"batches.frames": 6144, "batches.buckets": (1024,), "batches.device_frames": device_frames}
    config, task = real_task(data_path, "smoke", settings | {"optimizer.precision": "float32"})
    placement = Placement(Mesh(np.array(jax.devices()[:devices]), (DATA_AXIS,)))
    stepper = Stepper(
        task.losses, OptimizerSettings(**config.optimizer), Sampling(**config.batches), placement
    )
    weights, batch = (
        task.bundle.blueprint(training=True).initialise(0),
        global_batch(task.train, placement, 0),
    )
    return jax.device_get(jax.jit(stepper.gradients, compiler_options=quick_options())(weights, batch, 0))


def compare_layouts(data_path):
    """Six rows: at once; and on four devices, where two rows are empty, one row at a time."""
    expected, expected_metrics = gradients(data_path, devices=1, device_frames=6144)
    found, metrics = gradients(data_path, devices=4, device_frames=1024)
    assert metrics["loss"] == pytest.approx(expected_metrics["loss"], rel=1e-5)
    assert sum(bool(gradient.any()) for gradient in expected.values()) > len(expected) / 2
    for name, gradient in expected.items():
        np.testing.assert_allclose(
            found[name], gradient, atol=1e-4 * np.abs(gradient).max() + 1e-7, err_msg=name
        )


def test_four_devices_with_accumulation_give_one_device_s_gradients(tiny_data):
    subprocess.run(
        [sys.executable, __file__, tiny_data], env=os.environ | {"JAX_NUM_CPU_DEVICES": "4"}, check=True
    )


def test_the_flop_formula_counts_the_model_s_products(tiny_data, monkeypatch):
    """Against every product with a weight matrix that tracing `base` makes."""
    counted = []

    def dot(half, x, kernel):
        counted.append(2 * len(x) * math.prod(kernel.shape))
        return x @ kernel

    monkeypatch.setattr(precision, "_product", dot)
    settings = {"batches.frames": 4096, "batches.buckets": (4096,), "loss.critic": 0.0}
    _, task = real_task(tiny_data, "base", settings)
    shapes = task.bundle.blueprint(training=True).shapes()
    weights = {name: jax.ShapeDtypeStruct(shape, np.float32) for name, shape in shapes.items()}
    with precision.products_in("bfloat16"):
        jax.eval_shape(lambda w, batch: task.losses(w, batch, 0, True), weights, task.train.rows(0, [0]))
    flops = acoustic_flops_per_frame(shapes, task.train.sampling.row(4096))
    assert flops == pytest.approx(3 * sum(counted) / 4096, rel=0.005)


@pytest.mark.parametrize(("kind", "peak"), [("TPU v5 lite", 197), ("TPU v5p", 459), ("cpu", 0)])
def test_a_device_s_peak_is_found_by_its_kind(kind, peak):
    assert peak_tflops(kind) == peak


if __name__ == "__main__":
    compare_layouts(sys.argv[1])
