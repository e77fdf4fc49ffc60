"""How fast two neighbouring histories part (lesson 10)."""

import numpy as np

from . import Array


def phase_distance(r: Array, v: Array, r_shadow: Array, v_shadow: Array) -> float:
    """d = √Σ (|Δr|² + |Δv|²), over the bodies"""
    return float(np.sqrt(np.sum((r_shadow - r) ** 2) + np.sum((v_shadow - v) ** 2)))


def rescale(r: Array, v: Array, r_shadow: Array, v_shadow: Array, d0: float) -> tuple[Array, Array]:
    """The shadow's r and v, pulled straight back toward the original until it is d0 away."""
    shrink = d0 / phase_distance(r, v, r_shadow, v_shadow)
    return r + shrink * (r_shadow - r), v + shrink * (v_shadow - v)


def running_exponent(d: Array, d0: float, interval: float) -> Array:
    """λ = Σ ln(d / d0) / t after each of the distances d, measured `interval` apart."""
    t = interval * np.arange(1, len(d) + 1)
    exponent: Array = np.cumsum(np.log(d / d0)) / t
    return exponent
