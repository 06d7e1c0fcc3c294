"""Everything that a model needs in order to speak. Flax is loaded only when a network is asked for."""

import functools
import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from emotts_jax.audio.settings import AudioSettings
from emotts_jax.data.inventory import Inventory
from emotts_jax.errors import InputError
from emotts_jax.model.architecture import Architecture
from emotts_jax.model.tobi import TobiPredictor

if TYPE_CHECKING:
    from emotts_jax.align.aligner import Aligner
    from emotts_jax.model.acoustic import AcousticModel
    from emotts_jax.model.weights import Blueprint, Weights
    from emotts_jax.vocoder.stage import Stage

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Bundle:
    """`arrays` has the weights of `acoustic`, `tobi` and `aligner`; `settings` has the last two's JSON.

    Both have `vocoder` too if the vocoder has a learned stage.
    `data` is the fingerprint of the data set that it was trained on.
    """

    config: dict[str, Any]
    inventory: Inventory
    settings: dict[str, Any]
    arrays: dict[str, "Weights"]
    step: int
    data: str

    def blueprint(self, training: bool = False) -> "Blueprint[AcousticModel]":
        from emotts_jax.model.acoustic import AcousticModel
        from emotts_jax.model.weights import Blueprint

        sizes = Architecture(**self.config["model"])
        return Blueprint(functools.partial(AcousticModel, sizes, self.inventory, training))

    def speaking_weights(self) -> "Weights":
        """The acoustic model's, in float32, with the learned stage's under `vocoder` if there is one."""
        weights = _as_float32(self.arrays["acoustic"])
        if "vocoder" in self.arrays:
            own = AudioSettings(**self.settings["vocoder"]["audio"])
            self.inventory.audio.require_same(own, "the checkpoint", "its vocoder")
            weights["vocoder"] = _as_float32(self.arrays["vocoder"])
        return weights

    def stage(self, weights: "Weights | None" = None) -> "Stage | None":
        """The vocoder's learned stage, if there is one. `weights` stands in for `speaking_weights()`."""
        from emotts_jax.model.weights import Blueprint
        from emotts_jax.vocoder.stage import Stage, StageSizes

        if "vocoder" not in self.arrays:
            return None
        build = functools.partial(
            Stage, StageSizes(**self.settings["vocoder"]["sizes"]), self.inventory.audio
        )
        return Blueprint(build).bind((weights or self.speaking_weights())["vocoder"])

    def tobi(self) -> TobiPredictor:
        return TobiPredictor.restore(self.settings["tobi"], self.arrays["tobi"])

    def aligner(self) -> "Aligner":
        from emotts_jax.align.aligner import Aligner

        return Aligner.restore(self.settings["aligner"], self.arrays["aligner"])

    def digest(self) -> str:
        """Differs between any two models that speak differently."""
        digest = hashlib.sha256(repr(self.inventory).encode())
        for _, weights in sorted(self.arrays.items()):
            for _, array in sorted(weights.items()):
                digest.update(np.asarray(array).tobytes())
        return digest.hexdigest()[:16]

    def description(self) -> dict[str, Any]:
        """All but the arrays, as JSON values."""
        return {
            "format_version": FORMAT_VERSION,
            "step": self.step,
            "data": self.data,
            "config": self.config,
            "inventory": self.inventory.to_dict(),
            "settings": self.settings,
        }

    @classmethod
    def from_description(cls, about: dict[str, Any], arrays: dict[str, "Weights"]) -> "Bundle":
        if about["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"The checkpoint has format {about['format_version']}; this release reads {FORMAT_VERSION}."
            )
        inventory = Inventory.from_dict(about["inventory"])
        return cls(about["config"], inventory, about["settings"], arrays, about["step"], about["data"])


def _as_float32(weights: "Weights") -> "Weights":
    return {name: np.asarray(array, np.float32) for name, array in weights.items()}
