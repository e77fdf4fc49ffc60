"""One file for each lesson: its cases, hints and known mistakes, and any solution of its own."""

from ..base import LESSONS, Exercise
from . import (
    bodies,
    chaos,
    collisions,
    energy,
    figure_eight,
    forces,
    infinite_space,
    performance,
    six_tests,
    solar_system,
    star_cluster,
    start_here,
    vector_type,
    verlet,
)

_FORCE = [forces.PULL, forces.COMPUTE_ACCELERATIONS]
_STEP = [verlet.UPDATE_POSITIONS, verlet.UPDATE_VELOCITIES, verlet.VELOCITY_VERLET]
_ENERGY = [energy.KINETIC_ENERGY, energy.POTENTIAL_ENERGY]

# Each notebook's exercises, with those that the student brings from earlier lessons.
_LESSONS: dict[str, list[Exercise]] = {
    "00-start-here": [*start_here.ALL],
    "01-vector-type": [*vector_type.ALL],
    "02-bodies": [vector_type.VEC2D, *bodies.ALL],
    "03-forces": [*forces.ALL],
    "04-verlet": [*verlet.ALL, *_FORCE],
    "05-energy": [*_ENERGY, *_FORCE, *_STEP, *energy.MOMENTA, *six_tests.ALL],
    "06-figure-eight": [*_FORCE, *_STEP, *_ENERGY, *figure_eight.ALL],
    "07-performance": [*_FORCE, *performance.ALL],
    "08-infinite-space": [*infinite_space.ALL, *_STEP],
    "09-collisions": [*collisions.ALL],
    "10-chaos": [*chaos.ALL],
    "11-star-cluster": [*star_cluster.ALL],
    "12-solar-system": [solar_system.WEIGHTS, *_STEP, *solar_system.REST],
}
LESSONS.update({lesson: [each.name for each in tasks] for lesson, tasks in _LESSONS.items()})
