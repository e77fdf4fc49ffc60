"""The three lists of dependencies agree, and the wheel works away from the checkout."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
from systems import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
MAIN_JOB = """
import nbody_lesson as nb
from nbody_lesson import exercises, views
assert len(nb.simulate(nb.scenarios.solar_system(), dt=1, steps=10).final) == 9
assert "Largest error" in views.explore_energy().status.value
assert "function render" in views.live(nb.scenarios.figure_eight(), dt=0.01).stage._esm
assert "np.sum" in exercises.solution(exercises.get("kinetic_energy").reference)
print(nb.__file__)
"""


@pytest.mark.parametrize(
    ("file", "extra"),
    [("environment.yml", PROJECT["optional-dependencies"]["test"]), ("binder/environment.yml", [])],
)
def test_the_environment_files_match_pyproject(file, extra):
    text = (ROOT / file).read_text(encoding="utf-8").partition("dependencies:")[2]
    listed = set(
        re.findall(r"^  - ([^:\s]+)$", text.replace("matplotlib-base", "matplotlib"), re.M)
    )
    assert listed == {"python=3.12", "pip", *PROJECT["dependencies"], *extra}
    assert PROJECT["requires-python"] == ">=3.11"


@pytest.mark.slow
def test_the_wheel_runs_the_main_job_away_from_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    [wheel], target = tmp_path.glob("*.whl"), tmp_path / "installed"
    subprocess.run([*pip, "install", "--no-deps", "--target", target, wheel], check=True)
    env = os.environ | {"PYTHONPATH": str(target)}
    used = subprocess.check_output(
        [sys.executable, "-c", MAIN_JOB], cwd=tmp_path, env=env, text=True
    )
    assert used.startswith(str(target))
