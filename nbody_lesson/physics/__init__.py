"""The equations as the lessons derive them, in plain Python and NumPy.

These functions are also the solutions of the exercises.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
