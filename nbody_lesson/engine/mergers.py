"""Finding the bodies that touched during a step, and merging them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..physics import Array
from . import kernels
from .forces import rows
from .snapshot import Snapshot


@dataclass(frozen=True)
class Merger:
    """At time t, body `survivor` took in body `absorbed`. Both are columns of the Run.

    When several are absorbed at once, their records share the change in total energy equally.
    """

    t: float
    survivor: int
    absorbed: int
    energy_change: float


def merge_touching(
    now: dict[str, Array], move: Array, start: Snapshot, t: float
) -> tuple[dict[str, Array], list[Merger]]:
    """Merge each group that touched during `move`, and repeat until no bodies touch.

    `now` holds the column, m, r, v and radius of the living bodies. `start` gives the law.
    """
    mergers: list[Merger] = []
    while True:
        x, radius = rows(now["r"], float), now["radius"].astype(float)
        reach = (radius + np.sqrt((move**2).sum(axis=1))) * (1 + 1e-9)
        group, box = np.arange(len(radius)), start.box or 0.0
        if not kernels.join_touching(x, rows(move, float), radius, reach, box, group, np.empty(3)):
            return now, mergers
        now, more = _merge_groups(now, x, group, start, t)
        mergers += more
        move = np.zeros(now["r"].shape)


def _merge_groups(
    now: dict[str, Array], x: Array, group: Array, start: Snapshot, t: float
) -> tuple[dict[str, Array], list[Merger]]:
    m, v, n = now["m"].astype(float), rows(now["v"], float), len(group)
    order = np.lexsort((-m, group))  # by group, heaviest first; a tie keeps the lowest index first
    groups, first, sizes = np.unique(group[order], return_index=True, return_counts=True)
    survivor = order[first][np.searchsorted(groups, group)]

    def total(values: Any) -> Array:
        """The sum over each group, in its survivor's place."""
        return np.bincount(survivor, values, minlength=n)

    weight = np.where(total(m)[survivor] > 0, m, 1.0)  # a massless group takes its plain average
    weight /= total(weight)[survivor]
    merged = np.array([total(weight * row) for row in (*x, *v)] + [total(m)])
    radius = np.cbrt(total(now["radius"].astype(float) ** 3))

    members, change = order[np.repeat(sizes > 1, sizes)], np.zeros(n)
    law = (start.G, start.softening**2, start.box or 0.0)
    kernels.replace_groups(x, v, m, members, survivor, merged, *law, change)

    kept, column, absorbed = survivor == np.arange(n), now["column"], total(None) - 1
    mergers = [
        Merger(t, int(column[s]), int(column[i]), float(change[s] / absorbed[s]))
        for i, s in zip(np.flatnonzero(~kept), survivor[~kept], strict=True)
    ]
    dim = now["r"].shape[1]
    after = {"column": column, "m": m, "r": x[:dim].T, "v": v[:dim].T}
    after["radius"] = np.where(absorbed > 0, radius, now["radius"])
    return {key: values[kept].astype(now[key].dtype) for key, values in after.items()}, mergers
