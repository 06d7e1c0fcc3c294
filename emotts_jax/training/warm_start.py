"""Starting a run from another model's weights, whose data set may have had other phones and voices."""

import numpy as np

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.data import script
from emotts_jax.data.inventory import Inventory
from emotts_jax.errors import InputError
from emotts_jax.model.weights import Weights

_SHAPELESS_SETTINGS = ("dropout", "emotion_voices")
# The weights that have an entry for each name of some kind, and that kind along each of their first axes.
_AXES = {
    **{f"{part}/embedding/tables/{script.SYMBOL}": ("symbols",) for part in ("encoder", "prosody")},
    **{f"{part}/embedding/tables/{script.TONE}": ("tones",) for part in ("encoder", "prosody")},
    "emotion_tokens": ("emotions",),
    "emotion_reference/keys/kernel": (None, "emotions"),
    "emotion_reference/keys/bias": ("emotions",),
    "prosody/emotion_maps": ("emotions",),
    "prosody/emotion_voices": ("emotions", "voices"),
    "adversary/emotions/kernel": ("emotions",),
    "voices": ("voices",),
    "prosody/voices": ("voices",),
    "voice_reference/keys/kernel": (None, "voices"),
    "voice_reference/keys/bias": ("voices",),
    "adversary/head/kernel": (None, "voices"),
    "adversary/head/bias": ("voices",),
}


def carried_over(earlier: Bundle, bundle: Bundle, fresh: Weights) -> Weights:
    """`earlier`'s weights for `bundle`'s model. Entries go by name, and a new name's stay as in `fresh`."""
    bundle.inventory.audio.require_same(earlier.inventory.audio, "the data set", "the checkpoint")
    flags = [
        f"--config.model.{name}={size}"
        for name, size in earlier.config["model"].items()
        if name not in _SHAPELESS_SETTINGS and size != bundle.config["model"][name]
    ]
    if flags:
        raise InputError(f"The model of init_from has other sizes. Give {' '.join(flags)}.")
    old_names, new_names = _names(earlier.inventory), _names(bundle.inventory)
    weights = {name: array.copy() for name, array in fresh.items()}
    for name, old in earlier.arrays["acoustic"].items():
        pairs = [
            np.intersect1d(old_names[kind], new_names[kind], return_indices=True)[1:]
            if kind
            else (np.arange(length),) * 2
            for kind, length in zip(_AXES.get(name, (None,)), old.shape, strict=False)
        ]
        sources, targets = zip(*pairs, strict=True)
        weights[name][np.ix_(*targets)] = old[np.ix_(*sources)]
    return weights


def _names(inventory: Inventory) -> dict[str, tuple[str, ...]]:
    """The first symbol and the first tone are a pause's."""
    return {
        "symbols": ("", *inventory.symbols),
        "tones": ("", *inventory.tones),
        "emotions": inventory.emotions,
        "voices": tuple(inventory.voice_names),
    }
