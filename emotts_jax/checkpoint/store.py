"""All use of Orbax. One process writes or reads a checkpoint alone, since every host has all the weights.

Reading goes straight to TensorStore, in which Orbax keeps the arrays: loading Orbax would delay speaking.
"""

import contextlib
import json
import zlib
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
import tensorstore
from etils import epath

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.errors import InputError
from emotts_jax.files.atomic import naming_a_full_disk
from emotts_jax.files.remote import is_remote

# A checkpoint's parts: the arrays that speak, and what only resuming needs. The rest is its custom metadata.
ARRAYS, TRAINING = "arrays", "training"
_CHECKSUMS = "checksums"
_MOST_CAUSE_CHARACTERS = 200
# Orbax's `key_type` for an item of a list.
_POSITION = 1
_INDEX_CACHE_BYTES = 10_000_000


class DamagedError(InputError):
    """A checkpoint whose files are missing, cut short or changed."""


def write(path: epath.Path, bundle: Bundle) -> None:
    """An export."""
    from orbax.checkpoint import v1 as ocp

    parts = {ARRAYS: bundle.arrays}
    with naming_a_full_disk(path):
        ocp.save_checkpointables(_absolute(path), parts, custom_metadata=_description(bundle, parts))


def write_step(folder: epath.Path, bundle: Bundle, training: Any) -> None:
    """Writes `folder/<step>`. `training` is a tree of NumPy arrays, which is saved as its leaves."""
    from orbax.checkpoint import v1 as ocp

    alone = ocp.Context()
    alone.multiprocessing.primary_host = jax.process_index()
    alone.multiprocessing.active_processes = {jax.process_index()}
    leaves = [np.asarray(leaf) for leaf in jax.tree.leaves(training)]
    parts = {ARRAYS: bundle.arrays, TRAINING: {"leaves": leaves}}
    # Unlike Orbax's free functions, a Checkpointer does not wait for the other hosts.
    with (
        naming_a_full_disk(folder),
        ocp.training.Checkpointer(
            _absolute(folder),
            context=alone,
            preservation_policy=ocp.training.preservation_policies.PreserveAll(),
            lightweight_initialize=True,
        ) as writer,
    ):
        writer.save_checkpointables(
            bundle.step, parts, force=True, custom_metadata=_description(bundle, parts)
        )


def read(path: epath.Path) -> Bundle:
    """One step or an export, as NumPy arrays, whatever devices saved it."""
    description, arrays = _read_part(path, ARRAYS)
    # An export is float16 only to be small: computing or training on in it would lose precision.
    widened = jax.tree.map(lambda x: x.astype(np.float32) if x.dtype == np.float16 else x, arrays)
    with _as_damage(path):
        return Bundle.from_description(description, widened)


def read_training(path: epath.Path) -> list[np.ndarray]:
    """The leaves of the `training` that a step was written with."""
    return _read_part(path, TRAINING)[1]["leaves"]


def is_finished(path: epath.Path) -> bool:
    """Orbax ends a save by renaming its folder, or in a bucket by adding a marker."""
    if is_remote(path):
        return (path / "commit_success.txt").exists()
    return not path.name.endswith(".orbax-checkpoint-tmp")


def _read_part(path: epath.Path, name: str) -> tuple[dict[str, Any], Any]:
    with _as_damage(path):
        description = json.loads((path / "_CHECKPOINT_METADATA").read_bytes()).get("custom_metadata")
        if not description:
            raise ValueError("it has no description")
        part = _read_tree(_absolute(path) / name)
        # TensorStore checks its index, but not the values.
        expected = description.get(_CHECKSUMS, {}).get(name)
        if expected is not None and expected != _checksum(part):
            raise ValueError(f"the checksum of `{name}` does not match")
    return description, part


def _read_tree(folder: epath.Path) -> dict[str, Any]:
    """A part's groups of arrays, each a dictionary or a list."""
    about = json.loads((folder / "_METADATA").read_bytes())
    place = f"{folder}/" if is_remote(folder) else {"driver": "file", "path": f"{folder}/"}
    context = tensorstore.Context({"cache_pool": {"total_bytes_limit": _INDEX_CACHE_BYTES}})
    files = tensorstore.KvStore.open({"driver": "ocdbt", "base": place}, context=context).result()

    tree: dict[str, Any] = {}
    opening = {}
    for leaf in about["tree_metadata"].values():
        group, *names = leaf["key_metadata"]
        tree.setdefault(group["key"], {})
        # A group that is empty has no name under it.
        for name in names:
            key = int(name["key"]) if name["key_type"] == _POSITION else name["key"]
            array = files / f"{group['key']}.{key}/"
            opening[group["key"], key] = tensorstore.open({"driver": "zarr3"}, kvstore=array, read=True)
    reading = {at: array.result().read() for at, array in opening.items()}
    for (group, key), values in reading.items():
        tree[group][key] = values.result()
    return {group: [own[at] for at in sorted(own)] if 0 in own else own for group, own in tree.items()}


def _description(bundle: Bundle, parts: dict[str, Any]) -> dict[str, Any]:
    return bundle.description() | {_CHECKSUMS: {name: _checksum(part) for name, part in parts.items()}}


def _checksum(part: Any) -> int:
    total = 0
    for leaf in jax.tree.leaves(part):
        total = zlib.crc32(np.asarray(leaf).tobytes(), total)
    return total


@contextlib.contextmanager
def _as_damage(path: epath.Path) -> Iterator[None]:
    """A bad file raises errors of many types."""
    try:
        yield
    except (InputError, PermissionError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:_MOST_CAUSE_CHARACTERS].rstrip(".")
        raise DamagedError(f"The checkpoint {path} is damaged ({type(error).__name__}: {cause}).") from error


def _absolute(path: epath.Path) -> epath.Path:
    return path if is_remote(path) else path.resolve()
