import dataclasses
import functools

import jax
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from emotts_jax.audio.frames import Frames
from emotts_jax.audio.settings import preset
from emotts_jax.cli.main import main
from emotts_jax.data.dataset import Dataset
from emotts_jax.errors import InputError, InputWarning
from emotts_jax.files.config import load_config
from emotts_jax.launch import lowering, outline
from emotts_jax.launch.check import check, padding_share
from emotts_jax.launch.slices import SLICES
from emotts_jax.training.placement import DATA_AXIS
from emotts_jax.vocoder.source_filter import synthesise

POD_FRAMES = 256 * 8192


def outlined(name, **overrides):
    config = load_config(name, {f"batches.{key}": value for key, value in overrides.items()})
    return outline.outline_task(config, outline.stand_in(config)), config


def toy(losses, **overrides):
    """Another kind of task, of one weight."""
    task, config = outlined("smoke", **{"buckets": (2048,), "frames": 8 * 2048} | overrides)
    bundle = dataclasses.replace(task.bundle, arrays={"toy": {"gain": np.ones(80, np.float32)}})
    return dataclasses.replace(task, bundle=bundle, part="toy", losses=losses), config


def toy_losses(weights, batch, step, training):
    return {"loss": jax.numpy.sin(weights["gain"] * batch["frame_mel"]).mean(axis=(1, 2))}


def returns_the_state_it_takes(exported, step):
    """If a leaf's type changed, the second step would compile again."""
    count = len(jax.tree.leaves(step.state))
    types = [
        [(x.shape, x.dtype, x.weak_type) for x in side[:count]]
        for side in (exported.in_avals, exported.out_avals)
    ]
    return types[0] == types[1]


# Eight devices take the batch in several passes, and 256 in one.
@pytest.mark.parametrize(("devices", "bucket"), [(8, 2048), (256, 8192)])
def test_base_lowers_for_tpu_with_no_call_to_the_host(devices, bucket):
    task, config = outlined("base", frames=POD_FRAMES)
    assert task.train.buckets == sorted(config.batches.buckets)
    step = lowering.AbstractStep(task, config, lowering.abstract_mesh(devices))
    exported = step.lower(bucket)
    assert returns_the_state_it_takes(exported, step)
    assert (exported.platforms, exported.nr_devices) == (("tpu",), devices)
    text = exported.mlir_module()
    assert "all_reduce" in text and "bf16" in text and "f64" not in text and "callback" not in text


@pytest.mark.parametrize("devices", [8, 256])
def test_the_vocoder_lowers_for_tpu(devices):
    audio = preset("24k")
    rows = NamedSharding(lowering.abstract_mesh(devices), PartitionSpec(DATA_AXIS))

    def shape(*channels, dtype=np.float32):
        return jax.ShapeDtypeStruct((devices, 2048, *channels), dtype, sharding=rows)

    frames = Frames(shape(audio.envelope_bands), shape(audio.aperiodicity_bands), shape(), shape())
    program = jax.jit(functools.partial(synthesise, settings=audio))
    exported = jax.export.export(program, platforms=["tpu"])(frames, shape(dtype=np.int32))
    assert exported.nr_devices == devices and "callback" not in exported.mlir_module()
    assert exported.out_avals[0].shape == (devices, 2048 * audio.hop)
    assert "f64" not in exported.mlir_module()


@pytest.mark.parametrize("devices", [8, 256])
def test_the_vocoders_learned_stage_trains_on_tpu(devices):
    config = load_config("base", {"task": "vocoder", "batches.frames": POD_FRAMES})
    task = outline.outline_task(config, outline.stand_in(config))
    step = lowering.AbstractStep(task, config, lowering.abstract_mesh(devices))
    exported = step.lower(2048)
    assert returns_the_state_it_takes(exported, step)
    assert task.part == "vocoder" and exported.nr_devices == devices and "f64" not in exported.mlir_module()


@pytest.mark.parametrize(
    "call", [lambda x: jax.debug.print("{}", x) or x, lambda x: jax.pure_callback(abs, x, x)]
)
def test_a_step_that_calls_the_host_is_refused(call):
    def chatty(weights, batch, step, training):
        return {"loss": toy_losses(weights, batch, step, training)["loss"] * call(step)}

    with pytest.raises(InputError, match="calls back to the host"):
        list(check(*toy(chatty), SLICES["v6e-8"]))


def test_idle_devices_are_refused_with_a_batch_that_fits():
    task, config = outlined("base")
    with pytest.raises(InputError, match=f"128 of 256 devices idle.*batches.frames={POD_FRAMES}"):
        list(check(task, config, SLICES["v6e-256"]))
    task, _ = outlined("base", frames=POD_FRAMES)
    assert [padding_share(task, bucket, 256) for bucket in task.train.buckets] == [0, 0, 0]


def test_padding_that_leaves_no_device_idle_is_reported():
    report = list(check(*toy(toy_losses, frames=15 * 4096, buckets=(2048, 4096)), SLICES["v6e-8"]))
    assert "bucket 2048: 30 rows, 6.2% wasted" in report[1] and "bucket 4096: 15 rows" in report[2]


def test_memory_follows_the_pass_and_too_much_is_warned_of():
    frames = 8 * 2**25
    with pytest.warns(InputWarning, match="device_frames"):
        list(check(*toy(toy_losses, frames=frames, device_frames=frames), SLICES["v5litepod-8"]))
    mesh = lowering.abstract_mesh(8)
    whole, half = (
        lowering.AbstractStep(*toy(toy_losses, frames=frames, device_frames=most), mesh).estimated_bytes(2048)
        for most in (2**25, 2**24)
    )
    # A sine saves its slope and its input.
    assert whole - half == 2**24 * 80 * 4 * 2


def test_with_a_compiler_memory_is_measured(monkeypatch):
    """This machine's processor stands in for libtpu's topology."""
    monkeypatch.setattr(lowering, "compiler_mesh", lambda _: Mesh(np.array(jax.devices()[:1]), (DATA_AXIS,)))
    task, config = toy(toy_losses)
    assert "compiled" in list(check(task, config, SLICES["v6e-8"]))[-1]
    step = lowering.AbstractStep(task, config, lowering.compiler_mesh(None))
    assert step.compiled_bytes(2048) >= 8 * 2048 * 80 * 2


def test_the_outline_has_the_shapes_of_real_batches(tiny_data):
    config = load_config("smoke")
    outlined_rows = outline.outline_task(config, outline.read_outline(str(tiny_data), config)).train.rows(
        0, [0]
    )
    real_rows = outline.outline_task(config, Dataset(tiny_data)).train.rows(0, [0])
    assert jax.eval_shape(lambda x: x, outlined_rows) == jax.eval_shape(lambda x: x, real_rows)
    with pytest.raises(InputError, match="audio settings differ"):
        outline.read_outline(str(tiny_data), load_config("base"))
    with pytest.raises(InputError, match="waveforms"):
        outline.read_outline(str(tiny_data), load_config("smoke", {"task": "vocoder"}))


def test_the_check_comes_before_a_submission(cloud, tmp_path, capsys):
    submit = ["launch", "--accelerator", "v6e-8", "--image", "image", "--", "--config", "smoke"]
    submit += [
        "--data",
        str(tmp_path / "absent"),
        "--workdir",
        "gs://bucket/run",
        "--config.batches.buckets=2048",
    ]
    assert main(submit) == 2
    assert "4 of 8 devices idle" in capsys.readouterr().err and not cloud["calls"]
    assert main([*submit, "--config.batches.frames=16384"]) == 0
    out, err = capsys.readouterr()
    assert "bucket 2048: 8 rows" in out and "uses a stand-in" in err and cloud["jobset"]
