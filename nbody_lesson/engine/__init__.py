"""Runs the physics fast. Start reading at `simulation.py`; all the Numba is in `kernels.py`."""
