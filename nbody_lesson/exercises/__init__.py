"""Exercises that name the mistake. Put `@exercise` above an answer, and run the cell."""

import difflib
from typing import Any

from IPython.display import display

from . import lessons as lessons  # importing them enters their exercises
from .base import EXERCISES, LESSONS, NOT_ATTEMPTED, Exercise, Verdict, already_defined
from .report import Report, solution

__all__ = ["LESSONS", "Verdict", "exercise", "get", "solution"]


def get(name: str) -> Exercise:
    """The exercise of this name."""
    if name not in EXERCISES:
        guess = difflib.get_close_matches(name, EXERCISES, n=1)
        advice = (
            f"Did you mean {guess[0]}?" if guess else "A helper of your own needs no @exercise."
        )
        raise ValueError(f"There is no exercise called {name}. {advice}")
    return EXERCISES[name]


def exercise(answer: Any) -> Any:
    """Check an answer and show the verdict. If it is still a stub, the reference stands in."""
    task = get(answer.__name__)
    verdict = task.check(answer)
    standing_in = verdict.status == NOT_ATTEMPTED and not verdict.helper
    mark = {"exercise": task.name, "status": verdict.status, "mistake": verdict.mistake}
    display(Report(task, verdict, standing_in), metadata={"nbody_verdict": mark})
    with already_defined(answer):
        return task.reference if standing_in else task.bind(answer)
