"""The progress bar of `folioflow parse`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from folioflow.store.summary import Summary


@contextmanager
def progress_bar(summary: Summary) -> Iterator[Callable[[], None]]:
    """Follows the summary, on a terminal only. Call what it yields once the work has started."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda: None
        return
    bar = Progress(SpinnerColumn(), BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn(), console=console)
    row = bar.add_task("starting Prefect", total=None)

    def draw() -> Progress:
        if bar.tasks[0].total is not None:
            done = f"{summary.outcomes.total()}/{summary.documents} documents, {summary.pages} pages"
            bar.update(row, completed=summary.progress, description=done)
        return bar

    with Live(get_renderable=draw, console=console, transient=True, redirect_stdout=False):
        yield lambda: bar.update(row, total=summary.documents)
