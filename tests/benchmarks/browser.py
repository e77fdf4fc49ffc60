"""From key press to repainted pixels, and frames a second, in real JupyterLab."""

import statistics
import tempfile
import time
from pathlib import Path

import nbformat
from lab import frames_drawn, handle, jupyter_lab, notebook_of, until
from report import report, verdict
from systems import NOTEBOOKS

from nbody_lesson import publishing

BASELINE = """
import matplotlib.pyplot as plt
from ipywidgets import interact

@interact(dt=(0.002, 0.02, 0.001))
def usual_way(dt=0.01):
    run = nb.simulate(nb.scenarios.figure_eight(), dt=dt, steps=1000)
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 4))
    left.plot(run.r[..., 0], run.r[..., 1])
    right.semilogy(run.t[1:], abs(run.energy_error()[1:]))
    plt.show()
"""
# Resolves with the milliseconds from the next key press to the first frame with other pixels.
STOPWATCH = """view => {
    const copy = new OffscreenCanvas(160, 74).getContext("2d", { willReadFrequently: true });
    const look = () => {
        const image = view.querySelector("canvas, img");
        if (!image || image.complete === false) return null;
        copy.drawImage(image, 0, 0, 160, 74);
        return copy.getImageData(0, 0, 160, 74).data.reduce((sum, x) => (31 * sum + x) | 0, 0);
    };
    const before = look();
    window.waited = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        const poll = () => [null, before].includes(look())
            ? requestAnimationFrame(poll) : resolve(performance.now() - timeStamp);
        poll();
    }, { once: true, capture: true }));
}"""
CORNERS = """
import itertools, time
def slowest_corner(view):
    def ends(s):
        if hasattr(s, "options"):
            return [value for _, value in s.options]
        return [s.base**x if hasattr(s, "base") else x for x in (s.min, s.max)]
    worst, sliders = 0, list(view.sliders.values())
    for values in itertools.product(*map(ends, sliders)):
        view.drawing = True
        for slider, value in zip(sliders, values):
            slider.value = value
        view.drawing, began = False, time.perf_counter()
        view.refresh()
        worst = max(worst, time.perf_counter() - began)
    return worst
"""


def wait(view, label, key):
    view.scroll_into_view_if_needed()
    handle(view, label).focus()
    time.sleep(0.6)
    view.evaluate(STOPWATCH)
    view.page.keyboard.press(key)
    return view.page.evaluate("window.waited")


def sliders(open_notebook, name, notebook):
    notebook.cells += [nbformat.v4.new_code_cell(text) for text in (BASELINE, CORNERS)]
    with open_notebook(f"{name}.ipynb", notebook) as lab:
        lab.run_all()
        [ours], usual = until(lab.views, "the explorer"), lab.page.locator(".widget-interact")
        moves = [(usual, "dt"), (ours, "dt"), (ours, "N")]
        rounds = [
            [wait(view, label, key) for view, label in moves for key in ("ArrowRight", "ArrowLeft")]
            for _ in range(6)
        ]
        base, dt, n = (
            statistics.median(x for row in rounds for x in row[k : k + 2]) for k in (0, 2, 4)
        )
        held = name == "untouched"  # with the lesson solved, the wait is the student's own code
        report(f"Lesson 05, {name}: the baseline's wait in ms", base)
        report("  a move of dt, over the baseline", dt / base, most=0.5 if held else None)
        report("  a move of N, over the baseline", n / base, most=1.0 if held else None)
        explorer = "next(v for v in Out.values() if hasattr(v, 'sliders'))"
        seconds = float(lab.evaluate(f"slowest_corner({explorer})"))
        report("  seconds at the slowest corner of the sliders", seconds, most=1.2)


def frame_rate(open_notebook, n, least):
    code = "import nbody_lesson as nb; from nbody_lesson import views\n"
    code += f"views.live(nb.scenarios.eight_or_swarm({n}), dt=0.01)"
    with open_notebook(f"live-{n}.ipynb", notebook_of(code)) as lab:
        lab.run_all()
        [view] = until(lab.views, "the live view")
        until(lambda: frames_drawn(view) > 120, "motion")
        first, began = frames_drawn(view), time.perf_counter()
        time.sleep(5)
        rate = (frames_drawn(view) - first) / (time.perf_counter() - began)
        report(f"The live view, N = {n}: frames a second", rate, least=least)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, jupyter_lab(Path(folder)) as opener:
        sliders(opener, "untouched", nbformat.read(NOTEBOOKS[5], 4))
        sliders(opener, "solved", publishing.solved(NOTEBOOKS[5]))
        frame_rate(opener, 3, least=50)
        frame_rate(opener, 1000, least=25)
    verdict()
