"""Where arrays live: weights on every device, and a batch's rows shared among them."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AbstractMesh, Mesh, NamedSharding, PartitionSpec

from emotts_jax.data.packing import Batch

DATA_AXIS = "data"


def to_host(tree: Any) -> Any:
    """NumPy copies of replicated arrays, which outlive the arrays' donation."""
    return jax.tree.map(np.array, jax.copy_to_host_async(tree))


class Placement:
    """A mesh with one axis: by default, every device of every host."""

    def __init__(self, mesh: Mesh | AbstractMesh | None = None) -> None:
        self.mesh = mesh or Mesh(np.array(jax.devices()), (DATA_AXIS,))
        self.everywhere = NamedSharding(self.mesh, PartitionSpec())
        self.by_rows = NamedSharding(self.mesh, PartitionSpec(DATA_AXIS))

    def padded_rows(self, rows: int) -> int:
        """Empty rows are added where the devices do not divide a batch, so the batch stays the same."""
        return rows + -rows % self.mesh.size

    def own_rows(self, rows: int) -> list[int]:
        """The rows of a padded batch that this host's devices hold."""
        padded = self.padded_rows(rows)
        slices = self.by_rows.addressable_devices_indices_map((padded,)).values()
        return sorted(row for (part,) in slices for row in range(padded)[part])  # type: ignore[misc]

    def share(self, own: Batch) -> Batch:
        """The global batch, from each host's own rows."""
        return jax.make_array_from_process_local_data(self.by_rows, own)

    def replicate(self, tree: Any) -> Any:
        """Copies, so that the result may be donated."""
        return jax.make_array_from_process_local_data(self.everywhere, to_host(tree))

    def summed(self, local: Callable[..., Any]) -> Callable[..., Any]:
        """`local(shared, batch)`, run on each device's rows, and summed over the devices."""
        return jax.shard_map(
            lambda shared, batch: jax.lax.psum(local(shared, batch), DATA_AXIS),
            mesh=self.mesh,
            in_specs=(PartitionSpec(), PartitionSpec(DATA_AXIS)),
            out_specs=PartitionSpec(),
            check_vma=False,
        )

    def shared_out(self, change: Callable[[jax.Array], jax.Array], tree: Any) -> Any:
        """`change`, which keeps shapes, of each array. One device computes each, and all get the results."""
        leaves, layout = jax.tree.flatten(tree)
        turns = np.argsort(np.argsort([leaf.size for leaf in leaves], kind="stable")) % self.mesh.size

        def own(leaves: list[jax.Array], _: Batch) -> list[jax.Array]:
            device = jax.lax.axis_index(DATA_AXIS)
            return [
                jax.lax.cond(device == turn, change, jnp.zeros_like, leaf)
                for turn, leaf in zip(turns, leaves, strict=True)
            ]

        return jax.tree.unflatten(layout, self.summed(own)(leaves, {}))
