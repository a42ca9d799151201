"""What a run shows in the Prefect UI."""

from uuid import UUID

from prefect.artifacts import acreate_markdown_artifact, acreate_progress_artifact, aupdate_progress_artifact

from folioflow.formats.escaping import inline
from folioflow.store.summary import Summary

_PROBLEMS_SHOWN = 200


async def start_progress() -> UUID:
    return await acreate_progress_artifact(0.0, key="folioflow-progress", description="Documents done")


async def show_progress(artifact: UUID, summary: Summary) -> None:
    percent = 100 * summary.progress / summary.documents if summary.documents else 100
    await aupdate_progress_artifact(artifact, round(min(100.0, percent), 1), description=summary.headline())


async def show_summary(summary: Summary) -> None:
    lines = [summary.headline()]
    if summary.problems:
        lines += ["", "| Document | Outcome | Cause |", "| --- | --- | --- |"]
        for problem in summary.problems[:_PROBLEMS_SHOWN]:
            cells = (inline(text).replace("|", "\\|") for text in (problem.name, problem.label, problem.cause))
            lines.append(f"| {' | '.join(cells)} |")
    if len(summary.problems) > _PROBLEMS_SHOWN:
        lines += ["", f"And {len(summary.problems) - _PROBLEMS_SHOWN} more; the `documents` table has them all."]
    await acreate_markdown_artifact("\n".join(lines), key="folioflow-summary", description="What the run did")
