"""The base of every explorer: sliders over an ipympl figure that is redrawn as they move."""

import warnings
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from . import controls
from .drawing import plain_number

# Importing ipympl makes it the backend, which would turn every static plot into a widget.
_backend = matplotlib.get_backend()
from ipympl.backend_nbagg import Canvas, FigureManager  # noqa: E402

matplotlib.use(_backend)


def new_figure(*boxes: tuple[float, float, float, float]) -> list[Axes]:
    """Axes at fixed places. An automatic layout would take longer than the physics."""
    figure = Figure(figsize=(8, 3.7), dpi=100)
    return [figure.add_axes(box) for box in boxes]


def square_and_wide() -> list[Axes]:
    return new_figure((0.085, 0.13, 0.37, 0.8), (0.565, 0.13, 0.41, 0.8))


def log_axis(axis: Any, first: int, last: int, step: int = 1) -> None:
    """A fixed axis from 10**first to 10**last, with plain ticks: mathtext is slow to draw."""
    name = axis.axis_name
    axis.axes.set(**{f"{name}scale": "log", f"{name}lim": (10.0**first, 10.0**last)})
    axis.set_major_locator(FixedLocator([10.0**k for k in range(first, last + 1, step)]))
    axis.set_major_formatter(FuncFormatter(plain_number))
    axis.set_minor_locator(NullLocator())
    axis.grid(alpha=0.25)


class Explorer(controls.View):
    """Calls draw(**values) whenever a slider moves. It draws on the axes, and returns a sentence.

    The axes keep their limits, so that a worse result looks worse, and a zoom stays put.
    """

    def __init__(self, axes: list[Axes], draw: Callable[..., str], **sliders: Any) -> None:
        self.axes, self.draw, self.sliders = axes, draw, sliders
        self.canvas, self.status = Canvas(axes[0].figure), widgets.HTML()
        FigureManager(self.canvas, 0)
        self.canvas.header_visible = self.canvas.footer_visible = self.canvas.resizable = False
        self.canvas.toolbar_position = "right"
        super().__init__([controls.row(*sliders.values()), self.canvas, self.status])
        for ax in axes:
            ax.set_autoscale_on(False)
        self.drawing = False
        self._redraw()
        for slider in sliders.values():
            slider.observe(self.refresh, "value")

    def refresh(self, change: Any = None) -> None:
        if not self.drawing:  # `draw` may itself move a slider, to cap it
            self._redraw()
            self.canvas.draw()

    def _redraw(self) -> None:
        for ax in self.axes:
            for artist in [*ax.lines, *ax.collections, *ax.patches, *ax.texts]:
                artist.remove()
        self.drawing = True
        try:
            with warnings.catch_warnings(action="ignore"):
                values = {name: slider.value for name, slider in self.sliders.items()}
                self.status.value = controls.status(self.draw(**values))
        except (Exception, KeyboardInterrupt) as error:
            self.status.value = controls.trouble(error)
        finally:
            self.drawing = False

    def still(self) -> Figure:
        figure: Figure = self.canvas.figure
        return figure
