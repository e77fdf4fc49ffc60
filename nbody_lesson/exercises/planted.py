"""Checking a student's test: it must accept correct code, and catch the bugs planted for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .base import PASSED, UNWRITTEN, Exercise, Verdict, crashed, failed
from .functions import attempt


@dataclass(frozen=True, kw_only=True, eq=False)
class BugHunt(Exercise):
    """A test is handed `correct`, then each of `bugs`. Those named in `quarry` must not pass it."""

    correct: Any
    bugs: Mapping[str, Any]
    quarry: Sequence[str]

    def judge(self, answer: Any) -> Verdict:
        error = attempt(answer, self.correct).error
        if isinstance(error, NotImplementedError):
            return UNWRITTEN
        if isinstance(error, AssertionError):
            sign = "Your test rejects correct code. Is its claim true? Does it allow for rounding "
            evidence = crashed(error, answer).message.partition("\n\n")[2]
            return failed(
                "false alarm",
                sign + "and the error of a step, and stop before any bodies meet?",
                evidence,
            )
        if error:
            return crashed(error, answer)

        caught = [name for name, bug in self.bugs.items() if attempt(answer, bug).error]
        missed = [name for name in self.quarry if name not in caught]
        score = f"It accepts correct code, and catches {len(caught)} of {len(self.bugs)} bugs."
        lines = [f"caught  {name}" for name in caught] + [f"MISSED  {name}" for name in missed]
        if not caught:
            sign = "Your test catches none of the bugs. Does it `assert` something about the very "
            sign += "argument that it is handed, with lopsided numbers and a tight tolerance?"
            return failed("cannot fail", sign, "\n".join(lines))
        if missed:
            sign = f"{score} But it misses {len(missed)} that a test of {self.tested} should catch."
            return failed("bug missed", sign, "\n".join(lines))
        return Verdict(PASSED, "\n\n".join([score, "\n".join(lines)]))
