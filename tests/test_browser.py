"""The lessons in real JupyterLab: every slider is moved, and the picture must change."""

import time

import nbformat
import pytest
from lab import frames_drawn, handle, jupyter_lab, notebook_of, picture, until
from systems import NOTEBOOKS, needs

from nbody_lesson import publishing

pytestmark = [pytest.mark.slow, needs("chromium")]
SET_UP = "import nbody_lesson as nb\nfrom nbody_lesson import views"


@pytest.fixture(scope="module")
def open_notebook(tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as opener:
        yield opener


def settled(view):
    """The picture, once it has stopped changing."""
    before, now = None, picture(view)
    while now != before:
        time.sleep(0.4)
        before, now = now, picture(view)
    return now


def move_and_watch(view, label, key):
    canvas, knob = view.locator("canvas").first, handle(view, label)
    live = "nbody-live" in (canvas.get_attribute("class") or "")
    before, epoch = picture(view) if live else settled(view), canvas.get_attribute("data-epoch")
    position = knob.locator("..").get_attribute("style")
    knob.press(key)
    if knob.locator("..").get_attribute("style") == position:
        return False  # it was at that end already
    if live and label != "speed":
        until(lambda: canvas.get_attribute("data-epoch") != epoch, f"{label} to restart the run")
    until(lambda: picture(view) != before, f"{label} to change the picture")
    return True


@pytest.mark.parametrize(
    ("path", "solved"),
    [(path, True) for path in NOTEBOOKS] + [(NOTEBOOKS[5], False)],
    ids=lambda value: getattr(value, "stem", None),
)
def test_every_slider_changes_the_picture(path, solved, open_notebook):
    notebook = publishing.solved(path) if solved else nbformat.read(path, 4)
    count = sum(
        c.source.count("views.explore_") + c.source.count("views.live(") for c in notebook.cells
    )
    with open_notebook(f"{solved}-{path.name}", notebook) as lab:
        lab.run_all()
        assert count > 0
        until(lambda: len(lab.views()) == count, "the views to appear")
        assert lab.page.locator(".jp-OutputArea .ansi-red-fg, mjx-merror").count() == 0
        for view in lab.views():
            view.scroll_into_view_if_needed()
            for label in view.locator(".widget-slider > label").all_inner_texts():
                moves = [move_and_watch(view, label, key) for key in ("ArrowRight", "End", "Home")]
                assert sum(moves) >= 2
                assert view.locator(".nbody-trouble").count() == 0
            for menu in view.locator("select").all():
                before = settled(view)
                menu.select_option(index=menu.locator("option").count() - 1)
                until(lambda view=view, before=before: picture(view) != before, "the menu to act")
                assert menu.evaluate("menu => menu.selectedIndex") > 0


def is_still(view):
    time.sleep(0.7)
    before = frames_drawn(view)
    time.sleep(0.7)
    return frames_drawn(view) == before


def test_the_live_view_pauses_turns_follows_the_theme_and_rests_out_of_sight(open_notebook):
    live = (
        "view = views.live(nb.scenarios.plummer(50, seed=1).replace(softening=0.1), dt=0.01)\nview"
    )
    filler = "print('\\n' * 200)"
    with open_notebook("live.ipynb", notebook_of(SET_UP, live, filler)) as lab:
        lab.run_all()
        [view] = until(lab.views, "the view")
        view.scroll_into_view_if_needed()
        until(lambda: frames_drawn(view) > 20, "motion")

        view.get_by_text("Pause").click()
        assert is_still(view)
        before, box = picture(view), view.locator("canvas").bounding_box()
        lab.page.mouse.move(box["x"] + 100, box["y"] + 100)
        lab.page.mouse.down()
        lab.page.mouse.move(box["x"] + 180, box["y"] + 130, steps=4)
        lab.page.mouse.up()
        assert (turned := picture(view)) != before
        lab.command("apputils:change-theme", theme="JupyterLab Dark")
        until(lambda: picture(view) != turned, "the dark theme's ink")
        view.get_by_text("Restart").click()
        until(lambda: view.locator("canvas").get_attribute("data-epoch") == "2", "a restart")
        view.get_by_text("Play").click()
        assert not is_still(view)

        lab.page.locator(".jp-WindowedPanel-outer").first.evaluate("e => e.scrollTop = 2500")
        assert is_still(view)
        steps = lab.evaluate("view.feed.simulation.steps_taken")
        assert is_still(view) and lab.evaluate("view.feed.simulation.steps_taken") == steps
        view.scroll_into_view_if_needed()
        assert not is_still(view)
        assert lab.errors == []
