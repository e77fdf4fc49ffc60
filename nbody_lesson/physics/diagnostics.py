"""What should not change: energy, the two momenta, and a lone planet's ellipse (lessons 05, 12)."""

import numpy as np

from . import Array


def kinetic_energy(m: Array, v: Array) -> float:
    """K = ½ Σ m |v|²"""
    return float(0.5 * np.sum(m * np.sum(v**2, axis=1)))


def potential_energy(r: Array, m: Array, G: float, softening: float) -> float:
    """U = -Σ G m_i m_j / √(|r_i - r_j|² + ε²), over each pair once"""
    U = 0.0
    for i in range(len(m)):
        s2 = np.sum((r[i] - r[:i]) ** 2, axis=1) + softening**2  # to every earlier body
        U -= G * m[i] * np.sum(m[:i] / np.sqrt(s2))
    return float(U)


def momentum(m: Array, v: Array) -> Array:
    """P = Σ m v"""
    P: Array = np.sum(m[:, None] * v, axis=0)
    return P


def angular_momentum(m: Array, r: Array, v: Array) -> float:
    """L = Σ m (x v_y - y v_x), about the origin"""
    return float(np.sum(m * (r[:, 0] * v[:, 1] - r[:, 1] * v[:, 0])))


def eccentricity_vector(r: Array, v: Array, mu: float) -> Array:
    """e = v × (r × v) / μ - r / |r|. It points to the perihelion, and |e| is the eccentricity."""
    e: Array = np.cross(v, np.cross(r, v)) / mu - r / np.linalg.norm(r)
    return e
