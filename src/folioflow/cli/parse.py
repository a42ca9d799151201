"""`folioflow parse`"""

import json
import os
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from folioflow.cli.console import KeepHeadersOption, PagesOption, PasswordOption, ReadChoice, ReadOption, say
from folioflow.config import option_help
from folioflow.core.printable import printable

if TYPE_CHECKING:
    from folioflow.cli.progress import ProgressBar
    from folioflow.config.options import ParseRequest
    from folioflow.config.settings import Settings
    from folioflow.flows.support.embedded_server import EmbeddedServer
    from folioflow.store.planning.checks import Plan
    from folioflow.store.summary import Summary

_PROBLEMS_SHOWN = 10


def parse(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Files, folders, globs or URLs.")],
    out: Annotated[str, typer.Option(metavar="DIR_OR_URL", help=option_help.OUT)],
    read: ReadOption = ReadChoice.auto,
    keep_headers: KeepHeadersOption = False,
    pages: PagesOption = None,
    password: PasswordOption = None,
    collection: Annotated[str, typer.Option(help=option_help.COLLECTION)] = "default",
    root: Annotated[str | None, typer.Option(help=option_help.ROOT)] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be done, and do nothing.")] = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help=option_help.RETRY_FAILED)] = False,
    reprocess: Annotated[bool, typer.Option("--reprocess", help=option_help.REPROCESS)] = False,
    delete_missing: Annotated[bool, typer.Option("--delete-missing", help=option_help.DELETE_MISSING)] = False,
    chunk_size: Annotated[int | None, typer.Option(min=16, help=option_help.CHUNK_SIZE)] = None,
    chunk_tokenizer: Annotated[str | None, typer.Option(metavar="ID_OR_PATH", help=option_help.CHUNK_TOKENIZER)] = None,
    searchable_pdf: Annotated[bool | None, typer.Option("--searchable-pdf", help=option_help.SEARCHABLE_PDF)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON on standard output.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show Prefect's logs.")] = False,
) -> None:
    """Parse PDFs and images into Markdown, JSON and Parquet, as a Prefect flow."""
    started = time.monotonic()
    import asyncio

    from folioflow.cli.progress import ProgressBar
    from folioflow.config.options import ParseRequest, validated
    from folioflow.config.settings import load_settings

    request = validated(
        ParseRequest,
        sources=sources,
        out=out,
        read=read.value,
        keep_headers=keep_headers,
        pages=pages,
        collection=collection,
        root=root,
        retry_failed=retry_failed,
        reprocess=reprocess,
        delete_missing=delete_missing,
    )
    settings = load_settings(
        password, chunk_size=chunk_size, chunk_tokenizer=chunk_tokenizer, searchable_pdf=searchable_pdf
    )
    with ProgressBar("looking for work") as bar, ExitStack() as stack:
        from folioflow.flows.support.embedded_server import server_if_needed

        # With a new output there is sure to be work, so Prefect can start before the plan is made.
        is_new = "://" not in out and not os.path.exists(os.path.expanduser(out))  # noqa: PTH110, PTH111
        server = stack.enter_context(server_if_needed()) if is_new and not dry_run else None
        from folioflow.store.migration import migrate
        from folioflow.store.summary import Summary

        plan = asyncio.run(_plan(request, settings))
        summary = Summary.before(plan)
        if (plan.work or plan.missing) and not dry_run:
            _run(plan, summary, bar, verbose, server)
        elif plan.unchanged and not dry_run:
            migrate(plan.tree)
    extra = _preview(plan, as_json) if dry_run else {}
    if delete_missing:
        extra["deleted"] = summary.deleted
    if summary.rechunked:
        extra["rechunked"] = summary.rechunked
    if summary.outdated_corrections:
        extra["outdated_corrections"] = summary.outdated_corrections
    if summary.metadata_updated:
        extra["metadata_updated"] = summary.metadata_updated
    seconds = time.monotonic() - started
    _report(summary, f"{seconds:.1f} s" + (". Nothing was done (--dry-run)" if dry_run else f". Results in {out}"))
    if as_json:
        print(json.dumps({**summary.counts(), "seconds": round(seconds, 2), **extra}))
    raise typer.Exit(0 if summary.succeeded else 1)


async def _plan(request: "ParseRequest", settings: "Settings") -> "Plan":
    from folioflow.parser.readers import open_readers
    from folioflow.store.planning.plan import make_plan

    async with open_readers(settings, request) as readers:
        return make_plan(request, settings, readers.pipeline)


def _preview(plan: "Plan", as_json: bool) -> dict[str, object]:
    actions = {
        "parse": [item.name for claims in plan.work for item in claims],
        "delete": [e.name for e in plan.missing],
    }
    for action, names in actions.items():
        for name in () if as_json else names:
            print(f"would {action} {printable(name)}")
    return {f"would_{action}": names for action, names in actions.items()}


def _run(plan: "Plan", summary: "Summary", bar: "ProgressBar", verbose: bool, server: "EmbeddedServer | None") -> None:
    from folioflow.flows.support.in_process import run_locally

    if not verbose:
        # The logs still reach the Prefect server; the summary says what went wrong.
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        # A line for each page that went well would only cost time. Its task run says as much.
        os.environ.setdefault("PREFECT_LOGGING_LOGGERS_PREFECT_TASK_RUNS_LEVEL", "WARNING")
    bar.name("starting Prefect")
    run_locally(plan, summary, lambda: bar.follow(summary), server)


def _report(summary: "Summary", ending: str) -> None:
    problems = sorted(summary.problems, key=lambda problem: (problem.earlier, problem.name))
    for problem in problems[:_PROBLEMS_SHOWN]:
        say(f"{problem.label}: {problem.name}: {problem.cause}")
    if len(problems) > _PROBLEMS_SHOWN:
        say(f"and {len(problems) - _PROBLEMS_SHOWN} more; see the error column of parquet/documents")
    if any(problem.earlier for problem in problems):
        say("--retry-failed tries the earlier ones again")
    say(f"{summary.headline()}; {ending}")
