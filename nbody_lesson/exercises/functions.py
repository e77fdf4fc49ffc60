"""Checking a function by its results, and recognising a mistake by the results that it gives."""

import copy
import inspect
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from .base import UNWRITTEN, Exercise, Verdict, crashed, failed
from .values import close, misshapen, numbers, shown

Case = tuple[Any, ...]  # the arguments of one call
Row = tuple[str, str, dict[str, Any]]  # a mistake's name, its sign, and the settings that make it


@dataclass(frozen=True)
class Mistake:
    """A known way to be wrong. `variant` makes it, and `sign` says what it looks like.

    Variants that are partials of one function, with different keywords, are tried in pairs too.
    """

    name: str
    sign: str
    variant: Callable[..., Any]


@dataclass(frozen=True)
class Outcome:
    """What came of one call."""

    value: Any
    error: Exception | None
    printed: str
    changed: list[int]  # the arguments that are no longer what they were

    @property
    def infinite(self) -> bool:
        """Python raises on a division by zero, where NumPy gives NaN or infinity."""
        if self.error:
            return isinstance(self.error, ZeroDivisionError)
        return self.value is not None and not np.isfinite(numbers(self.value)).all()


def attempt(function: Callable[..., Any], *case: Any) -> Outcome:
    """Call a function on a copy of the arguments, quietly."""
    arguments, value, error = copy.deepcopy(case), None, None
    with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(action="ignore"):
        try:
            value = function(*arguments)
            value = list(value) if isinstance(value, Iterator) else value
        except Exception as raised:
            error = raised
    pairs = enumerate(zip(map(numbers, arguments), map(numbers, case), strict=True))
    changed = [k for k, (after, before) in pairs if after.tobytes() != before.tobytes()]
    return Outcome(value, error, printed.getvalue(), changed)


def without_result(outcome: Outcome, answer: Any, evidence: str = "") -> Verdict | None:
    """The verdict on a call that raised, or that returned nothing."""
    if isinstance(outcome.error, NotImplementedError):
        return UNWRITTEN
    if outcome.error:
        return crashed(outcome.error, answer, evidence)
    if outcome.value is None:
        aside = " Printing a value does not hand it to the caller." if outcome.printed else ""
        return failed("nothing returned", f"The function returns nothing.{aside}", evidence)
    return None


@dataclass(frozen=True, kw_only=True, eq=False)
class FunctionExercise(Exercise):
    """A function that must agree with the reference on every case."""

    cases: Sequence[Case]  # the simplest first
    mistakes: Sequence[Mistake]
    tolerance: float = 1e-9
    canonical: Callable[[Any], Any] = lambda result: result  # takes out what may rightly vary

    def judge(self, answer: Any) -> Verdict:
        outcomes = [attempt(answer, *case) for case in self.cases]
        if any(isinstance(outcome.error, NotImplementedError) for outcome in outcomes):
            return UNWRITTEN
        for case, outcome in zip(self.cases, outcomes, strict=True):
            if outcome.changed:
                name = list(inspect.signature(self.reference).parameters)[outcome.changed[0]]
                return failed(
                    "inputs changed",
                    f"After the call, the caller's own `{name}` is no longer what it was. "
                    "On an array or a list, `+=` and assignment to an item work in place.",
                    self._evidence(case, outcome),
                )
        for case, outcome in zip(self.cases, outcomes, strict=True):
            if not self._right(case, outcome):
                return self._known(case, outcome, outcomes) or self._general(answer, case, outcome)
        return self.passed()

    def _right(self, case: Case, outcome: Outcome) -> bool:
        expected = attempt(self.reference, *case)
        return not misshapen(outcome.value, expected.value) and self._alike(outcome, expected)

    def _alike(self, *outcomes: Outcome) -> bool:
        mine, other = (x if x.error else attempt(self.canonical, x.value) for x in outcomes)
        if other.infinite:
            return mine.infinite
        if other.error:
            return type(mine.error) is type(other.error)
        return close(mine.value, other.value, self.tolerance)

    def _known(self, case: Case, outcome: Outcome, outcomes: list[Outcome]) -> Verdict | None:
        """Look for a mistake, or two, that would give these very results on every case."""
        if all(each.infinite for each in outcomes):
            return None  # too many mistakes look like that
        # A mistake may also crash on an odd case, such as an empty list. That is no alibi.
        telling = [
            (each, mine)
            for each, mine in zip(self.cases, outcomes, strict=True)
            if mine is outcome or mine.value is not None or mine.infinite
        ]
        for mistakes, variant in _suspects(self.mistakes):
            if all(self._alike(mine, attempt(variant, *each)) for each, mine in telling):
                signs = " Also: ".join(mistake.sign for mistake in mistakes)
                name = " and ".join(mistake.name for mistake in mistakes)
                return failed(name, signs, self._evidence(case, outcome))
        return None

    def _general(self, answer: Any, case: Case, outcome: Outcome) -> Verdict:
        """The mistakes that any function can make."""
        evidence, expected = self._evidence(case, outcome), self.reference(*case)
        in_floats = tuple(x.astype(float) if isinstance(x, np.ndarray) else x for x in case)
        if self._right(case, attempt(answer, *in_floats)):
            sign = "Right for arrays of floats, but not for the same numbers in integer arrays. "
            return failed("integer arrays", sign + "Those cannot hold a fraction.", evidence)
        if verdict := without_result(outcome, answer, evidence):
            return verdict
        if difference := misshapen(outcome.value, expected):
            return failed(*difference, evidence)
        if outcome.infinite:
            sign = (
                "The result holds NaN or infinity: a division by zero, or the root of a negative?"
            )
            return failed("NaN", sign, evidence)
        sign = "The result is wrong, in a way that this check does not recognise."
        got, wanted = numbers(outcome.value), numbers(expected)
        if close(got, wanted, 1e-4):
            sign += " It is very close. Has something been rounded?"
        elif got.shape == wanted.shape and wanted.any():
            factor = got @ wanted / (wanted @ wanted)
            if close(got, factor * wanted):
                sign += f" Here it is {factor:.6g} times the truth."
        return failed(None, f"{sign} Try this case by hand.", evidence)

    def _evidence(self, case: Case, outcome: Outcome) -> str:
        lines = list(zip(inspect.signature(self.reference).parameters, case, strict=True))
        lines = [(f"{name} =", value) for name, value in lines]
        lines.append(("expected", self.reference(*case)))
        lines.append(("got", outcome.error or outcome.value))
        width = max(len(name) for name, _ in lines)
        evidence = "\n".join(f"{name:>{width}} {shown(value)}" for name, value in lines)
        return evidence + (f"\n\nIt printed:\n{outcome.printed[:1000]}" if outcome.printed else "")


def _suspects(
    mistakes: Sequence[Mistake],
) -> Iterator[tuple[tuple[Mistake, ...], Callable[..., Any]]]:
    for mistake in mistakes:
        yield (mistake,), mistake.variant
    for pair in combinations(mistakes, 2):
        a, b = (mistake.variant for mistake in pair)
        if not (isinstance(a, partial) and isinstance(b, partial)):
            continue
        if a.func is b.func and a.keywords.keys().isdisjoint(b.keywords):
            yield pair, partial(a, **b.keywords)


def flaws(flawed: Callable[..., Any], *rows: Row) -> list[Mistake]:
    """Mistakes that are settings of one function."""
    return [Mistake(name, sign, partial(flawed, **settings)) for name, sign, settings in rows]


@dataclass(frozen=True, kw_only=True, eq=False)
class PropertyExercise(Exercise):
    """An answer with no single right result. `fault` returns what is wrong with it, or None."""

    fault: Callable[[Any], Verdict | None]

    def judge(self, answer: Any) -> Verdict:
        outcome = attempt(lambda: self.fault(answer) or self.passed())
        return without_result(outcome, answer) or outcome.value
