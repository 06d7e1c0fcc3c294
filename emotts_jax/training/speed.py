"""How fast a run goes, and how much of the hardware that uses."""

import math
import time
from collections.abc import Mapping

import jax

from emotts_jax.data.packing import Size
from emotts_jax.data.script import FRAME_MULTIPLE

# Dense bfloat16 TFLOP/s of one JAX device, by how its kind begins. The first match holds.
_PEAK_TFLOPS = {
    "TPU v4": 275.0,
    "TPU v5 lite": 197.0,
    "TPU v5": 459.0,
    "TPU v6": 918.0,
    "TPU7x": 2307.0 / 2,
    "NVIDIA A100": 312.0,
    "NVIDIA H100 80GB HBM3": 989.0,
    "NVIDIA H200": 989.0,
}
_MATRICES = ("/kernel", "/taps", "/back")


def acoustic_flops_per_frame(shapes: Mapping[str, tuple[int, ...]], row: Size) -> float:
    """A multiply and an add for each use of a matrix's entry, forwards, and twice that backwards.

    It leaves out the critic, the optimizer, and products that only copy or pool.
    """
    pairs = row.frame / FRAME_MULTIPLE
    # How often a matrix is applied in a row, by a piece of its name. The first match holds.
    uses = {
        "critic/": 0,
        "/style/": row.clip,
        "_reference/keys/": row.clip,
        "_reference/": row.frame / 4,
        "adversary/entry/": 2 * row.phone,
        "adversary/": 2 * row.clip,
        "from_prosody/": 2 * row.phone,
        "decoder/stack/": pairs,
        "decoder/from_inputs/": pairs,
        "decoder/unpair/": pairs,
        "decoder/detail_from_phones/": row.phone,
        "decoder/": row.frame,
        "prosody/stack/": row.syllable,
        "prosody/head/": row.syllable,
        "prosody/from_place/": row.syllable,
        "": row.phone,
    }
    return (6 / row.frame) * sum(
        math.prod(shape) * next(count for piece, count in uses.items() if piece in name)
        for name, shape in shapes.items()
        if name.endswith(_MATRICES)
    )


def peak_tflops(device_kind: str) -> float:
    """0 for a device that is not known."""
    return next((peak for start, peak in _PEAK_TFLOPS.items() if device_kind.startswith(start)), 0.0)


class Speedometer:
    """Rates over wall time, compiling and saving included. Padding counts as no work."""

    def __init__(
        self, batch_frames: int, frame_ms: float, flops_per_frame: float, device_tflops: float
    ) -> None:
        self._batch_frames, self._frame_ms, self._flops_per_frame = batch_frames, frame_ms, flops_per_frame
        self._peak_tflops = jax.device_count() * (device_tflops or peak_tflops(jax.devices()[0].device_kind))
        self._restart()

    def add(self, frames: float, waited_seconds: float) -> None:
        self._steps += 1
        self._frames += frames
        self._waited_seconds += waited_seconds

    def read(self) -> dict[str, float]:
        """The rates since the last reading."""
        seconds = time.monotonic() - self._began
        frames_per_second = self._frames / seconds
        rates = {
            "frames_per_second": frames_per_second,
            "audio_seconds_per_second": frames_per_second * self._frame_ms / 1000,
            "padding_share": 1 - self._frames / (self._steps * self._batch_frames),
            "input_wait_share": self._waited_seconds / seconds,
        }
        if self._flops_per_frame:
            rates["model_tflops"] = frames_per_second * self._flops_per_frame / 1e12
            if self._peak_tflops:
                rates["model_flops_utilisation"] = rates["model_tflops"] / self._peak_tflops
        self._restart()
        return rates

    def _restart(self) -> None:
        self._began, self._steps, self._frames, self._waited_seconds = time.monotonic(), 0, 0.0, 0.0
