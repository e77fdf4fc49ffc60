"""A progress bar that appears only when the work has taken a second."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

PATIENCE = 1.0  # seconds


@contextmanager
def progress(total: int, unit: str, show: bool = True) -> Iterator[Callable[[int], None]]:
    """Yield a function to be told how much has been done so far."""
    began, bar = time.perf_counter(), None

    def report(done: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(done - bar.n)
        elif show and done < total and time.perf_counter() - began > PATIENCE:
            from tqdm.auto import tqdm  # here, because it loads the widgets

            bar = stack.enter_context(tqdm(total=total, initial=done, unit=unit, leave=False))

    with ExitStack() as stack:
        yield report
