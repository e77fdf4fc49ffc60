"""The time loop: stepping, recording frames, merging, and stopping when things go wrong."""

import math
import time
import warnings

import numpy as np

from ..physics import Array
from ..physics.gravity import Force
from ..physics.integrators import Step, velocity_verlet
from ..physics.space import fold, nearest_image
from . import checks, forces
from .mergers import Merger, merge_touching
from .progress import progress
from .run import Run
from .snapshot import Snapshot
from .stepping import Stepper, refuse_without_box

LARGEST_HISTORY = 2**30  # bytes
OUT_OF_TIME = "out of time"


def simulate(
    start: Snapshot,
    *,
    dt: float,
    steps: int,
    every: int = 1,
    integrator: Step = velocity_verlet,
    force: Force | None = None,
    merge: bool = False,
    threads: int = 1,
) -> Run:
    """Take `steps` steps of dt from `start`, recording the start, each `every`-th, and the last.

    `integrator` is any step(r, v, a, dt, acceleration), and `force` any force(r, m, G, softening);
    without one, the compiled force runs, on up to `threads` threads. With `merge`, bodies that
    touch become one. A run that blows up returns what was computed, warns, and sets `stopped`.
    """
    simulation = Simulation(
        start, dt=dt, integrator=integrator, force=force, merge=merge, threads=threads
    )
    run = simulation.run(steps, every)
    if run.stopped:
        warnings.warn(f"The run stopped early: {run.stopped}", RuntimeWarning, stacklevel=2)
    return run


class Simulation:
    """Bodies in motion. Each call of `run` carries on from where the last one ended."""

    def __init__(
        self,
        start: Snapshot,
        *,
        dt: float,
        integrator: Step = velocity_verlet,
        force: Force | None = None,
        merge: bool = False,
        threads: int = 1,
    ) -> None:
        if not isinstance(start, Snapshot):
            raise TypeError("start must be a Snapshot. From a list, use Snapshot.from_bodies.")
        if (dt := checks.number("dt", dt)) == 0 or start.dtype.type(dt) == 0:
            raise ValueError(f"dt is 0 in {start.dtype}, so time would stand still. Try dt=0.01.")
        if not callable(integrator) or not (force is None or callable(force)):
            raise TypeError("integrator and force must be functions, as in integrator=nb.rk4.")
        if merge and start.radius is None:
            raise ValueError("merge=True needs sizes. Give them with start.replace(radius=...).")
        if force is not None and start.box is not None:
            refuse_without_box(force)
        forces.refuse_out_of_reach(start.r, start.softening, start.box, start.dtype)

        self.start, self.dt, self.integrator, self.force = start, dt, integrator, force
        self.merge, self.threads = merge, checks.whole("threads", threads, 1)
        self.first_radius = np.zeros_like(start.m) if start.radius is None else start.radius
        self.now = {"m": start.m, "r": start.r, "v": start.v, "radius": self.first_radius}
        self.now["column"] = np.arange(len(start))
        self.a: Array | None = None
        self.steps_taken = 0

    def place(self, **changes: Array) -> None:
        """Change the living bodies by hand. Their acceleration is then found afresh."""
        self.now, self.a = self.now | changes, None
        r = self.now["r"].astype(self.start.r.dtype)
        self.now["r"] = r if self.start.box is None else fold(r, self.start.box)
        self.now["v"] = self.now["v"].astype(self.start.dtype)

    def run(self, steps: int, every: int = 1, seconds: float = math.inf) -> Run:
        """Take `steps` steps, or as many as fit in `seconds`."""
        steps, every = checks.whole("steps", steps, 0), checks.whole("every", every, 1)
        history = self._empty_history(steps, every)
        self._record(history, 0)
        history["t"][0] = self._time(0)
        mergers: list[Merger] = []
        done, frames, stopped, deadline = 0, 1, None, time.perf_counter() + seconds
        burst = 1  # steps between looks at the clock; it grows until they take about 10 ms

        with progress(steps, "step", show=seconds == math.inf) as report, np.errstate(all="ignore"):
            if not self.merge:
                self._acceleration()  # a start with an infinite force is an error, not a blow-up
            elif steps and not self.steps_taken:
                mergers += self._merge(np.zeros(self.now["r"].shape))
            while done < steps and not stopped:
                # Go to the next frame, or to several, or only part of the way if it is far off.
                began, k = time.perf_counter(), done // every + 1
                stride = min(every - done % every, steps - done, burst)
                count = min(burst, steps - done) // every if stride == every else 1
                history["t"][k : k + count] = self._time(stride * np.arange(1, count + 1))
                if self.merge:
                    good = self._step_and_merge(history, k, mergers)
                else:
                    good = self._advance(stride, *(history[x][k : k + count] for x in "rv"))
                done, frames = done + stride * count, k + good
                if good < count:
                    stopped = self._blow_up(history["t"][frames])
                elif done < steps and time.perf_counter() > deadline:
                    stopped = OUT_OF_TIME
                elif not self.merge and time.perf_counter() - began < 0.005:
                    burst *= 4
                report(done)

        kept = {key: values[:frames] for key, values in history.items()}
        return Run(self.start, **kept, mergers=tuple(mergers), stopped=stopped)

    def _time(self, steps_from_now: int | Array) -> float | Array:
        return self.start.t + self.dt * (self.steps_taken + steps_from_now)

    def _acceleration(self) -> Array:
        if self.a is None:
            m, r = self.now["m"], self.now["r"]
            self.stepper = Stepper(
                self.start, m, self.dt, self.integrator, self.force, self.threads
            )
            self.a = self.stepper.acceleration(r)
            if not self.steps_taken and not np.isfinite(self.a).all():
                forces.refuse_infinite(self.stepper.gravity(r), r, m, self.start.dtype)
        return self.a

    def _advance(self, stride: int, rs: Array, vs: Array) -> int:
        """Fill the frames, and count those that came before any blow-up."""
        a = self._acceleration()
        self.a = self.stepper.advance(self.now["r"], self.now["v"], a, stride, rs, vs)
        self.now |= {"r": rs[-1].copy(), "v": vs[-1].copy()}
        self.steps_taken += stride * len(rs)
        reach = forces.REACH[self.start.dtype.name]
        sound = (abs(rs) <= reach) & np.isfinite(vs)
        return len(rs) if sound.all() else int(sound.all(axis=(1, 2)).argmin())

    def _step_and_merge(self, history: dict[str, Array], k: int, mergers: list[Merger]) -> int:
        r, v = self.now["r"], self.now["v"]
        if not self._advance(1, np.empty((1, *r.shape), r.dtype), np.empty((1, *v.shape), v.dtype)):
            return 0
        coast = 0.5 * self.dt * (v + self.now["v"]).astype(float)  # counts whole boxes crossed
        mergers += self._merge(coast + nearest_image(self.now["r"] - r - coast, self.start.box))
        self._record(history, k)
        return 1

    def _merge(self, move: Array) -> list[Merger]:
        now, mergers = merge_touching(self.now, move, self.start, float(self._time(0)))
        if mergers:
            self.place(**now)
        return mergers

    def _blow_up(self, t: float) -> str:
        return (
            f"by t = {t:g}, a position or a velocity was NaN or too large for {self.start.dtype}. "
            "Try a smaller dt or more softening."
        )

    def _empty_history(self, steps: int, every: int) -> dict[str, Array]:
        start, frames = self.start, 1 - (-steps // every)
        first = {"r": start.r, "v": start.v, "m": start.m, "radius": self.first_radius}
        first["alive"] = np.ones(len(start), bool)
        changing = list(first) if self.merge else ["r", "v"]
        frame_size = 8 + sum(first[key].nbytes for key in changing)
        if frames * frame_size > LARGEST_HISTORY:
            enough = -(-steps // max(1, LARGEST_HISTORY // 10 // frame_size))
            raise ValueError(
                f"{frames:,} frames would take {frames * frame_size / 2**30:.3g} GiB, and the "
                f"limit is 1. Record fewer of the steps: try every={enough}."
            )
        history = {key: np.empty((frames, *first[key].shape), first[key].dtype) for key in changing}
        for key in first.keys() - changing:  # one row, seen T times
            history[key] = np.broadcast_to(first[key], (frames, len(start)))
        return history | {"t": np.empty(frames)}

    def _record(self, history: dict[str, Array], k: int) -> None:
        when_absorbed = {"r": np.nan, "v": 0.0, "m": 0.0, "radius": 0.0, "alive": False}
        for key in when_absorbed if self.merge else "rv":
            history[key][k] = when_absorbed[key]
            history[key][k, self.now["column"]] = self.now.get(key, True)
