"""A release: the weights that speak and their model card, and nothing that only training needs."""

import copy
import dataclasses
import os
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path, PurePath

import numpy as np
from etils import epath

from emotts_jax.checkpoint import store
from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.checkpoint.card import model_card
from emotts_jax.errors import InputError, InputWarning, unknown_name
from emotts_jax.files.atomic import write_bytes
from emotts_jax.files.remote import is_remote
from emotts_jax.model.acoustic import TRAINING_ONLY
from emotts_jax.model.weights import Weights
from emotts_jax.vocoder import discriminators

CARD_FILE = "README.md"
PROGRAM_SUFFIX = ".jax_export"
DTYPES = ("float16", "float32")
# The aligner's variances span too many orders of magnitude to round, and the ToBI predictor rounds itself.
_KEPT_AS_SAVED = ("aligner", "tobi")


def export(
    bundle: Bundle,
    out: str | os.PathLike[str],
    *,
    dtype: str = "float16",
    programs: Mapping[str, bytes] | None = None,
    overwrite: bool = False,
) -> int:
    """Writes the release to `out`, with any serialised `programs` beside it, and returns its bytes.

    `overwrite` replaces an earlier export's own files, and leaves any others, such as `.git`, alone.
    """
    folder = epath.Path(out)
    check_destination(out, overwrite)
    release = for_speaking(bundle, dtype)
    with tempfile.TemporaryDirectory() as scratch:
        # Built aside, so that a failure leaves an earlier export as it was.
        built = Path(scratch) / "export"
        store.write(epath.Path(built), release)
        for marker in built.rglob("commit_success.txt"):
            # Orbax needs only that these exist, and writes the folder's path in them.
            marker.write_bytes(b"")
        (built / CARD_FILE).write_text(model_card(release), encoding="utf-8")
        for name, program in (programs or {}).items():
            (built / f"{name}{PROGRAM_SUFFIX}").write_bytes(program)
        files = {f.relative_to(built).as_posix(): f for f in sorted(built.rglob("*")) if f.is_file()}
        _put_in_place(files, folder)
        return sum(file.stat().st_size for file in files.values())


def _put_in_place(files: Mapping[str, Path], folder: epath.Path) -> None:
    """On a disk, an earlier export goes only once all of the new one has found room beside it."""
    if is_remote(folder):
        _clear(folder)
        for name, file in files.items():
            write_bytes(folder / name, file.read_bytes())
        return
    aside = folder / ".partial"
    try:
        for name, file in files.items():
            write_bytes(aside / name, file.read_bytes())
        _clear(folder)
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / name).replace(folder / name)
    finally:
        aside.rmtree(missing_ok=True)


def _clear(folder: epath.Path) -> None:
    if folder.exists():
        (folder / store.ARRAYS).rmtree(missing_ok=True)
        for stale in folder.glob(f"*{PROGRAM_SUFFIX}"):
            stale.unlink()


def check_destination(out: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuses a folder where an export would replace anything but, with `overwrite`, another export."""
    folder = epath.Path(out)
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{out} is a file. An export is a folder.")
    names = {entry.name for entry in folder.iterdir() if not entry.name.startswith(".")}
    is_export = {store.ARRAYS, "_CHECKPOINT_METADATA"} <= names and store.TRAINING not in names
    if names and not is_export:
        raise InputError(f"{out} holds other files than an export. Give a new or empty folder.")
    if names and not overwrite:
        raise InputError(f"{out} holds an export. Replace it, and its {CARD_FILE}, with --overwrite.")


def for_speaking(bundle: Bundle, dtype: str = "float16") -> Bundle:
    """The bundle without training's own weights, rounded to `dtype`, and naming no folder of this machine."""
    if dtype not in DTYPES:
        raise unknown_name("dtype", dtype, DTYPES)
    arrays = {
        part: weights if part in _KEPT_AS_SAVED else _rounded(weights, dtype)
        for part, weights in bundle.arrays.items()
    }
    config = copy.deepcopy(bundle.config)
    config["init_from"] = PurePath(config["init_from"]).name
    config["tobi"]["prominence_file"] = PurePath(config["tobi"]["prominence_file"]).name
    encoder = config["tobi"]["encoder"]
    if encoder and Path(encoder).exists():
        message = f"The export needs the ToBI encoder in {encoder}, and does not include it."
        warnings.warn(message, InputWarning, stacklevel=2)
    return dataclasses.replace(bundle, config=config, arrays=arrays)


def _rounded(weights: Weights, dtype: str) -> Weights:
    dropped = (*TRAINING_ONLY, discriminators.PREFIX)
    kept = {name: np.asarray(array) for name, array in weights.items() if not name.startswith(dropped)}
    for name, array in kept.items():
        if not np.isfinite(array).all():
            raise InputError(f"The weight {name} is not finite. Export an earlier step.")
        if np.abs(array).max(initial=0) > np.finfo(dtype).max:
            raise InputError(f"The weight {name} is too large for {dtype}. Export with --dtype float32.")
    return {name: array.astype(dtype) for name, array in kept.items()}
