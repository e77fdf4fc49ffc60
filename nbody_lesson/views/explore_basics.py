"""The explorers of lessons 01 to 03: vectors, bodies, a bouncing ball, and force arrows."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.snapshot import Snapshot
from ..physics import gravity
from ..physics.body import Body
from ..physics.vec2d import Vec2d
from . import drawing
from .controls import doubling_slider, slider, whose
from .drawing import GREY, colour, draw_arrow, frame_square
from .explorer import Explorer, new_figure, square_and_wide


def explore_vectors(vector: Any = Vec2d) -> Explorer:
    """Arrows for a + k b and a - b, worked out by the class `vector`."""
    axes = new_figure((0.085, 0.13, 0.37, 0.8), (0.565, 0.13, 0.37, 0.8))
    for ax in axes:
        frame_square(ax, 3.6, (1.5, 0))
        ax.grid(alpha=0.25)

    def arrow(ax: Any, tail: Any, along: Any, name: str, shade: str) -> None:
        draw_arrow(ax, tail, along, color=shade, width=0.011)
        (x, y), (dx, dy) = tail, along
        label = {"ha": "center", "va": "center", "clip_on": True}
        backing = {"color": "white", "alpha": 0.85, "pad": 1}
        ax.text(x + dx / 2, y + dy / 2, name, color=shade, bbox=backing, **label)

    def draw(angle: float, k: float) -> str:
        turn, origin = math.radians(angle), (0, 0)
        a, b = vector(2.5, 0.0), vector(2 * math.cos(turn), 2 * math.sin(turn))
        arrow(axes[0], origin, a, "a", colour(0))
        arrow(axes[0], a, k * b, "k b", colour(1))
        arrow(axes[0], origin, a + k * b, "a + k b", "black")
        arrow(axes[1], origin, a, "a", colour(0))
        arrow(axes[1], origin, b, "b", colour(1))
        arrow(axes[1], b, a - b, "a − b", "black")
        return f"a·b = {a.dot(b):z.2f} and |a − b| = {abs(a - b):.2f}. Runs {whose(vector)}."

    angle, k = slider("b's angle", 75, 0, 355, 5), slider("k", 1.0, -1.4, 1.4, 0.1)
    return Explorer(axes, draw, angle=angle, k=k)


def explore_bodies(
    random_bodies: Callable[..., Any], centre_of_mass: Callable[..., Any]
) -> Explorer:
    """Random bodies, and their centre of mass."""
    [ax] = new_figure((0.085, 0.13, 0.37, 0.8))
    frame_square(ax, 1.15)

    def draw(n: int, seed: int, heaviest: float) -> str:
        bodies = random_bodies(n, (1.0, heaviest), seed)
        state = Snapshot.from_bodies(bodies)
        drawing.draw_discs(ax, state.r, state.m)
        x, y = centre_of_mass(bodies)
        ax.plot(x, y, "k+", markersize=18, markeredgewidth=2, zorder=4)
        found = f"The cross is the centre of mass, {math.hypot(x, y):.3f} from the origin."
        return f"{found} Runs {whose(random_bodies)} and {whose(centre_of_mass)}."

    n, seed = slider("N", 4, 2, 400, 1), slider("seed", 1, 0, 30, 1)
    return Explorer([ax], draw, n=n, seed=seed, heaviest=slider("heaviest", 20, 1, 100, 1))


def explore_ball(ball_step: Callable[..., Any]) -> Explorer:
    """Eight seconds of a ball that is thrown sideways, under its weight and a steady wind."""
    [ax] = new_figure((0.085, 0.13, 0.88, 0.8))
    ax.set(xlim=(-2, 18), ylim=(-0.5, 4), xlabel="x (m)", ylabel="y (m)")

    def draw(dt: float, m: float, wind: float) -> str:
        ax.axhspan(-1, 0, color=GREY, alpha=0.4, linewidth=0)
        ax.axhline(3, color=GREY, linestyle=":")
        balls, deadline = [Body(m, Vec2d(0.0, 3.0), Vec2d(2.0, 0.0))], time.perf_counter() + 0.7
        while len(balls) <= round(8 / dt) and time.perf_counter() < deadline:
            balls.append(ball_step(balls[-1], [Vec2d(0, -9.81 * m), Vec2d(wind, 0)], dt))
        x, y = np.array([tuple(ball.r) for ball in balls]).T
        ax.plot(x, y, ".-", color=colour(0), markersize=4, linewidth=0.6)
        ax.plot(x[0], y[0], "o", color=colour(1), markersize=12 * m ** (1 / 3))
        return f"{len(balls) - 1} steps, a dot for each. Runs {whose(ball_step)}."

    m, wind = slider("m (kg)", 1.0, 0.2, 4, 0.2), slider("wind (N)", 0.0, -1, 0.5, 0.05)
    return Explorer([ax], draw, dt=doubling_slider("dt", 0.02, 3, 3), m=m, wind=wind)


def explore_forces(
    compute_accelerations: Callable[..., Any] = gravity.compute_accelerations,
) -> Explorer:
    """The student's arrows over the right ones, beside the pull of a unit mass against distance."""
    axes = left, right = square_and_wide()
    frame_square(left, 2)
    right.set(xlim=(0, 1.2), ylim=(0, 30), xlabel="distance from a unit mass", ylabel="|a|")
    distance, rest = np.linspace(0.004, 1.2, 150), Vec2d(0, 0)

    def shortened(a: Any) -> Vec2d:
        """Arrows grow as √|a|, so that strong and weak pulls fit in one picture."""
        return 0.5 * Vec2d(*a) / math.sqrt(math.hypot(*a) or 1)

    def draw(softening: float, gap: float) -> str:
        places = [(3, -1.2, 0.2), (0.5, gap - 1.2, 0.2), (0.4, 1.4, 1.6), (0.2, 1.1, -1.4)]
        bodies = [Body(m, Vec2d(x, y), rest) for m, x, y in places]
        state = Snapshot.from_bodies(bodies, softening=softening)
        drawing.draw_discs(left, state.r, state.m)
        for body, a in zip(bodies, state.accelerations(), strict=True):
            draw_arrow(
                left,
                body.r,
                shortened(a),
                color="#c9ccd1",
                width=0.024,
                headlength=3,
                headaxislength=3,
                headwidth=2.5,
            )
            left.text(body.r.x, body.r.y - 0.36, f"m = {body.m:g}", ha="center", fontsize="small")
        mine = compute_accelerations(bodies, 1.0, softening)
        for body, a in zip(bodies, mine, strict=True):
            draw_arrow(left, body.r, shortened(a), color="black", width=0.007, zorder=4)

        pairs = ([Body(1, Vec2d(d, 0), rest), Body(1, rest, rest)] for d in distance.tolist())
        pull = [math.hypot(*compute_accelerations(pair, 1.0, softening)[0]) for pair in pairs]
        right.plot(distance, 1 / distance**2, ":", color="black", label="Newton, 1 / r²")
        right.plot(distance, pull, color=colour(0), linewidth=2, label="compute_accelerations")
        other = 1 / (distance**2 + softening**2)
        right.plot(distance, other, "--", color=colour(1), label="the other law, 1 / (r² + ε²)")
        drawing.plain_legend(right, loc="upper right")
        return f"Wide grey arrows are right. Thin black ones run {whose(compute_accelerations)}."

    softening, gap = slider("softening", 0.2, 0, 0.6, 0.01), slider("gap", 1.1, 0.05, 2.5, 0.05)
    return Explorer(axes, draw, softening=softening, gap=gap)
