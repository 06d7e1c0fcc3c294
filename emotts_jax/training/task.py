"""What a run trains: its first weights, its batches and its losses."""

import dataclasses
import functools
import json
from dataclasses import dataclass

from ml_collections import ConfigDict

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.checkpoint.load import load
from emotts_jax.data import splits
from emotts_jax.data.batches import Batches, Sampling
from emotts_jax.data.dataset import Dataset
from emotts_jax.data.inventory import Inventory
from emotts_jax.errors import unknown_name
from emotts_jax.model.weights import Weights
from emotts_jax.training.losses import LossSettings, acoustic_losses
from emotts_jax.training.step import LossFunction
from emotts_jax.training.tobi_fit import fit_tobi
from emotts_jax.training.warm_start import carried_over

_MOST_TOBI_SENTENCES = 20_000


@dataclass(frozen=True)
class Task:
    """The run changes `bundle.arrays[part]`, or of that only the entries where `trainable` is 1."""

    bundle: Bundle
    part: str
    losses: LossFunction
    train: Batches
    heldout: Batches | None
    trainable: Weights | None = None


def plain(config: ConfigDict) -> dict:
    """The config as it is saved."""
    return json.loads(json.dumps(config.to_dict()))


def first_bundle(config: ConfigDict, data: Dataset) -> Bundle:
    """An untrained model for the data set, or `init_from`'s weights, with a fitted ToBI predictor."""
    if config.task != "acoustic":
        raise unknown_name("task", config.task, ("acoustic", "vocoder"))
    count = len(data.entries(splits.TRAIN))
    sentences = [data.sentence(splits.TRAIN, at) for at in range(0, count, 1 + count // _MOST_TOBI_SENTENCES)]
    tobi = fit_tobi(sentences, seed=config.seed, **config.tobi)
    settings = {"tobi": tobi.settings(), "aligner": data.aligner_settings}
    arrays = {"tobi": tobi.arrays(), "aligner": data.aligner_arrays()}
    bundle = Bundle(plain(config), data.inventory, settings, arrays, 0, data.fingerprint)
    weights = bundle.blueprint(training=True).initialise(config.seed)
    if config.init_from:
        earlier = load(config.init_from)
        weights = carried_over(earlier, bundle, weights)
        if earlier.stage():
            settings["vocoder"], arrays["vocoder"] = earlier.settings["vocoder"], earlier.arrays["vocoder"]
    return dataclasses.replace(bundle, settings=settings, arrays=arrays | {"acoustic": weights})


def acoustic_task(config: ConfigDict, data: Dataset, bundle: Bundle) -> Task:
    losses = functools.partial(acoustic_losses, bundle.blueprint(training=True), LossSettings(**config.loss))
    return Task(bundle, "acoustic", losses, *batches_of(config, data, bundle.inventory))


def batches_of(
    config: ConfigDict, data: Dataset, inventory: Inventory, kind: type[Batches] = Batches
) -> tuple[Batches, Batches | None]:
    """Of the training split, and of the held-out sentences if there are any."""

    def batches(split: str) -> Batches:
        return kind(data, split, inventory, Sampling(**config.batches), config.seed)

    heldout = batches(splits.HELDOUT_SENTENCES) if data.entries(splits.HELDOUT_SENTENCES) else None
    return batches(splits.TRAIN), heldout
