"""Taking steps: in one compiled loop where that is possible, and in a Python loop otherwise."""

import inspect
from typing import Any

import numpy as np

from ..physics import Array, integrators
from ..physics.gravity import Force
from ..physics.integrators import Step
from ..physics.space import fold
from . import forces, kernels
from .snapshot import Snapshot

W1, W0 = integrators.yoshida_weights()

# These steps are all kick, drift, kick, ..., kick. The lists are the kicks and drifts, over dt.
KICKS_AND_DRIFTS: dict[Step, tuple[list[float], list[float]]] = {
    integrators.semi_implicit_euler: ([1, 0], [1]),
    integrators.velocity_verlet: ([0.5, 0.5], [1]),
    integrators.leapfrog: ([0.5, 0.5], [1]),
    integrators.yoshida4: ([W1 / 2, (W1 + W0) / 2, (W0 + W1) / 2, W1 / 2], [W1, W0, W1]),
}


class Stepper:
    """Moves one fixed set of masses, under the law that `start` carries."""

    def __init__(
        self, start: Snapshot, m: Array, dt: float, step: Step, force: Force | None, threads: int
    ) -> None:
        self.start, self.m, self.dt, self.step, self.force = start, m, dt, step, force
        self.gravity = forces.Gravity(m, start.G, start.softening, start.box, threads)
        self.table = None
        if force is None and len(self.gravity.blocks) == 1 and step in KICKS_AND_DRIFTS:
            self.table = [(dt * np.array(x)).astype(m.dtype) for x in KICKS_AND_DRIFTS[step]]

    def acceleration(self, r: Array) -> Array:
        """The function that an integrator is handed."""
        start = self.start
        r = _like(r, (len(self.m), start.r.shape[1]), start.r.dtype, "The r given to acceleration")
        if self.force is None:
            return self.gravity(r)
        box = {} if start.box is None else {"box": start.box}
        r = r if start.box is None else fold(r, start.box)
        a = self.force(r, self.m.copy(), start.G, start.softening, **box)
        return _like(a, r.shape, start.dtype, "The force's result")

    def advance(self, r: Array, v: Array, a: Array, every: int, rs: Array, vs: Array) -> Array:
        """Fill the frames rs and vs, `every` steps apart, and return the last acceleration."""
        box, gravity, real = self.start.box, self.gravity, self.start.dtype
        if self.table is not None:
            x, v, a = gravity.positions(r), forces.rows(v, real), forces.rows(a, real)
            kicks, drifts = self.table
            law = (gravity.Gm, gravity.eps2, gravity.cell)
            kernels.kick_and_drift(x, v, a, *law, kicks, drifts, every, rs, vs)
            if box is not None:
                rs *= box / 2**32
            return a[: r.shape[1]].T

        r, v, a = r.copy(), v.copy(), a.copy()  # a student's step may change what it is given
        for k in range(len(rs)):
            for _ in range(every):
                result = self.step(r, v, a, self.dt, self.acceleration)
                if not isinstance(result, tuple | list) or len(result) != 3:
                    raise TypeError("An integrator must return three things: the new r, v and a.")
                r = _like(result[0], r.shape, r.dtype, "The integrator's r")
                v = _like(result[1], r.shape, real, "The integrator's v")
                a = _like(result[2], r.shape, real, "The integrator's a")
                if not np.isfinite(r.sum() + v.sum()):
                    rs[k:] = vs[k:] = np.nan
                    return a
                r = r if box is None else fold(r, box)
            rs[k], vs[k] = r, v
        return a


def _like(value: Any, shape: tuple[int, ...], dtype: Any, what: str) -> Array:
    """A copy of what a student's function produced, once it is known to be the right shape."""
    if value is None:
        raise TypeError(f"{what} is None. Is a `return` missing?")
    result = np.array(value, dtype=dtype)
    if result.shape != shape:
        raise ValueError(f"{what} has shape {result.shape}. It needs one row per body: {shape}.")
    return result


def refuse_without_box(force: Force) -> None:
    """Raise if this force cannot be told about a box."""
    try:
        inspect.signature(force).bind_partial(box=1.0)
    except TypeError:
        raise TypeError(
            "These bodies are in a periodic box, but the force has no `box` argument. Add one "
            "after `softening`, and take the nearest image: d = d - box * np.round(d / box)."
        ) from None
