"""Lesson 07's explorer: time against N, for each way of computing the force."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .. import scenarios
from . import drawing
from .controls import doubling_slider, timed, whose
from .explorer import Explorer, log_axis, new_figure

LONGEST_CALL = 0.06  # seconds; a rung that would take longer is not run at that N


def explore_timing(rungs: Mapping[str, Callable[..., Any]], *, n: int = 128) -> Explorer:
    """Time each named force(r, m, G, softening) at N, and check that it gets the right answer.

    Timings are kept, so the chart fills in as the slider moves.
    """
    [ax] = new_figure((0.1, 0.13, 0.58, 0.8))
    log_axis(ax.xaxis, 0, 4)
    log_axis(ax.yaxis, -7, 0)
    ax.set(xlim=(3, 1e4), xlabel="N", ylabel="seconds for one force")
    timings: dict[str, dict[int, float]] = {name: {} for name in rungs}
    wrong: set[str] = set()

    def measure(name: str, n: int) -> None:
        known = timings[name]
        below = max((size for size in known if size <= n), default=None)
        if below == n or (below and known[below] * (n / below) ** 2 > LONGEST_CALL):
            return
        state = scenarios.swarm(n)
        a, known[n] = timed(rungs[name], state.r, state.m, state.G, state.softening)
        right = state.accelerations()
        if np.shape(a) != right.shape or not np.allclose(a, right, atol=1e-4 * abs(right).max()):
            wrong.add(name)

    def draw(n: float) -> str:
        n, deadline = round(n), time.perf_counter() + 0.4
        for size in [*(4**k for k in range(1, 7) if 4**k < n), n]:
            for name in rungs:
                if size in (4, 16, n) or time.perf_counter() < deadline:
                    measure(name, size)
        ax.axvline(n, color=drawing.GREY, linewidth=1)
        for k, (name, known) in enumerate(timings.items()):
            now = f"{1e3 * known[n]:.3g} ms" if n in known else "too slow here"
            label = f"{name}\n{'WRONG ANSWER' if name in wrong else now}"
            x, y = np.array(sorted(known.items())).T
            ax.plot(x, y, label=label, marker=drawing.marker(k), ms=4, **drawing.line_look(k))
        drawing.plain_legend(ax, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
        code = ", ".join(whose(force) for force in rungs.values())
        return f"The legend gives the times at N = {n}. Runs {code}."

    n_slider = doubling_slider("N", n, 5, 5)
    n_slider.readout_format = ".0f"
    return Explorer([ax], draw, n=n_slider)
