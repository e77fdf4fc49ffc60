"""Released names keep working. Lines may be added to interface.txt, and none may change.

`python tests/test_interface.py` prints today's lines.
"""

import inspect
from dataclasses import fields
from pathlib import Path

import nbody_lesson as nb
from nbody_lesson import exercises, views
from nbody_lesson.engine.chaos import Lyapunov
from nbody_lesson.engine.mergers import Merger


class Named(str):
    __repr__ = str.__str__


def signature(function):
    """Names, kinds and defaults. Annotations are no part of the promise."""
    parameters = [
        p.replace(
            annotation=p.empty,
            default=Named(p.default.__name__)
            if callable(p.default) and p.default is not p.empty
            else p.default,
        )
        for p in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters))


def describe(prefix, thing):
    yield prefix + (signature(thing) if callable(thing) else "")
    if inspect.isclass(thing):
        yield from (f"{prefix}.{field.name}" for field in fields(thing))
        for name, member in inspect.getmembers(thing):
            if not name.startswith("_") and (inspect.isroutine(member) or type(member) is property):
                yield from describe(f"{prefix}.{name}", member)


def interface():
    for prefix, module in [("nb", nb), ("views", views), ("exercises", exercises)]:
        for name in module.__all__:
            yield from describe(f"{prefix}.{name}", getattr(module, name))
    for name, thing in vars(nb.scenarios).items():
        ours = name.isupper() or getattr(thing, "__module__", "") == nb.scenarios.__name__
        if ours and not name.startswith("_"):
            yield from describe(f"scenarios.{name}", thing)
    for result in (Lyapunov, Merger):
        yield from describe(result.__name__, result)
    for lesson, names in exercises.LESSONS.items():
        for name in names:
            yield f"{lesson}: {name}{signature(exercises.get(name).reference)}"


def test_the_public_interface_is_as_released():
    pinned = Path(__file__).with_name("interface.txt").read_text(encoding="utf-8")
    assert list(interface()) == pinned.splitlines()


if __name__ == "__main__":
    print(*interface(), sep="\n")
