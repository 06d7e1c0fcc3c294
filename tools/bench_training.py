"""Training speed beside `transformers`' FastSpeech2Conformer on the same cores. Needs the `peers` extra.

python tools/bench_training.py DATA [--configs small base]
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import timed
import torch
from transformers import FastSpeech2ConformerConfig, FastSpeech2ConformerModel

from emotts_jax.data.batches import Batches, Sampling
from emotts_jax.data.dataset import Dataset
from emotts_jax.files.config import load_config

# The peer gets clips of one length, so it spends nothing on padding or on reading.
CLIPS, PHONES, FRAMES_PER_PHONE, PEER_FRAME_SECONDS = 8, 50, 7, 256 / 22050
# Steps in each logged line, and overrides that fit a CPU.
RUNS = {"small": (10, {}), "base": (1, {"batches.frames": 131_072, "batches.device_frames": 2048})}


def peer_speed(half: bool) -> float:
    model = FastSpeech2ConformerModel(FastSpeech2ConformerConfig()).train()
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    batch = {
        "input_ids": torch.randint(1, 70, (CLIPS, PHONES)),
        "attention_mask": torch.ones(CLIPS, PHONES, dtype=torch.long),
        "spectrogram_labels": torch.randn(CLIPS, PHONES * FRAMES_PER_PHONE, 80),
        "duration_labels": torch.full((CLIPS, PHONES), FRAMES_PER_PHONE),
        "pitch_labels": torch.randn(CLIPS, PHONES, 1),
        "energy_labels": torch.randn(CLIPS, PHONES, 1),
    }

    def step() -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            loss = model(**batch, return_dict=True).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    seconds = statistics.median([timed.call(step)[0] for _ in range(4)][1:])
    return CLIPS * PHONES * FRAMES_PER_PHONE * PEER_FRAME_SECONDS / seconds


def matmul_tflops(dtype: type) -> float:
    x = jnp.ones((2048, 2048), dtype)
    multiply = jax.jit(lambda x: jnp.dot(x, x, preferred_element_type=jnp.float32))
    return 2 * 2048**3 / min(timed.call(lambda: multiply(x).block_until_ready())[0] for _ in range(6)) / 1e12


def input_frames_per_second(data: Dataset) -> float:
    """For each second of processor time, so for each core."""
    batches = Batches(data, "train", data.inventory, Sampling(**load_config("base").batches), 0)
    batches.rows(0, range(64))
    began = time.process_time()
    frames = sum((batches.rows(step, range(64))["frame_clip"] >= 0).sum() for step in range(1, 9))
    return frames / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a data set prepared with the config `small`")
    parser.add_argument("--configs", nargs="+", default=list(RUNS), choices=list(RUNS))
    args = parser.parse_args()
    peer = {name: peer_speed(half) for name, half in (("float32", False), ("bfloat16", True))}
    print("FastSpeech2Conformer, seconds of audio a second:", {name: round(x, 1) for name, x in peer.items()})
    peaks = {dtype.__name__: round(matmul_tflops(dtype), 3) for dtype in (jnp.float32, jnp.bfloat16)}
    print("matmul peak, TFLOP/s:", peaks)
    print(f"input pipeline: {input_frames_per_second(Dataset(args.data)):,.0f} frames a second a core")
    for name in args.configs:
        every, overrides = RUNS[name]
        quiet = {"logging.every_steps": every, "logging.heldout_batches": 0, "logging.sample_every_steps": 0}
        flags = [
            f"--config.{key}={value}" for key, value in (overrides | quiet | {"data.audio": "16k"}).items()
        ]
        with tempfile.TemporaryDirectory() as run:
            usage = timed.emotts(
                "train", "--config", name, "--data", args.data, "--workdir", run, "--steps", 6 * every, *flags
            )
            lines = [json.loads(line) for line in (Path(run) / "metrics.jsonl").read_text().splitlines()][1:]
        speed, tflops, padding = (
            statistics.median(line[key] for line in lines)
            for key in ("audio_seconds_per_second", "model_tflops", "padding_share")
        )
        print(
            f"{name}: {speed:.0f} s of audio a second, {speed / max(peer.values()):.1f} times the peer; "
            f"{tflops:.3f} TFLOP/s; padding {padding:.1%}; {usage.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
