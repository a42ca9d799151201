"""The counts and problems of one run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from folioflow.core.document import Status
from folioflow.core.errors import UNREADABLE_ADVICE
from folioflow.store.planning.checks import Plan
from folioflow.store.planning.manifest import Entry

Outcome = Status | Literal["unchanged"]
OUTCOMES: tuple[Outcome, ...] = ("completed", "partial", "refused", "failed", "unchanged")
STATES = ("waiting", "running", "done", "cached", "failed", "refused")


@dataclass(frozen=True)
class Problem:
    name: str
    status: str
    cause: str
    earlier: bool = False
    """An earlier run had this problem, and this run did not try the document again."""

    @property
    def label(self) -> str:
        return f"{self.status} earlier" if self.earlier else self.status


@dataclass
class Summary:
    documents: int = 0
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    pages: int = 0
    pages_cached: int = 0
    pages_unreadable: int = 0
    vlm_requests: int = 0
    deleted: int = 0
    rechunked: int = 0
    metadata_updated: int = 0
    outdated_corrections: int = 0
    running: int = 0
    pages_found: int = 0
    steps: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Page and region-batch tasks, by their name and one of `STATES`."""
    progress: float = 0.0
    """Documents done, counting the finished share of those under way."""

    @classmethod
    def before(cls, plan: Plan) -> "Summary":
        """Start a summary with what the plan already knows: unchanged documents and listing errors."""
        summary = cls(documents=sum(map(len, plan.work)) + len(plan.listing.errors))
        summary.add_unchanged(plan.unchanged)
        for path, cause in plan.listing.errors:
            held = "; nothing was deleted" if plan.request.delete_missing else ""
            summary.count(path, "failed", f"it could not be listed ({cause}){held}")
        summary.progress = summary.outcomes.total()
        return summary

    def add_unchanged(self, entries: Sequence[Entry]) -> None:
        """Add documents that were not counted yet, and that need no work."""
        self.documents += len(entries)
        self.progress += len(entries)
        for entry in entries:
            self.count(entry.name, "unchanged", entry.error, earlier=entry.status)

    def count(self, name: str, outcome: Outcome, cause: str | None, earlier: str | None = None) -> None:
        self.outcomes[outcome] += 1
        if cause:
            self.problems.append(Problem(name, earlier or outcome, cause, earlier=outcome == "unchanged"))

    @property
    def succeeded(self) -> bool:
        return not (self.outcomes["partial"] or self.outcomes["refused"] or self.outcomes["failed"])

    def counts(self) -> dict[str, int]:
        outcomes: dict[str, int] = {outcome: self.outcomes[outcome] for outcome in OUTCOMES}
        work = {"pages": self.pages, "pages_cached": self.pages_cached, "vlm_requests": self.vlm_requests}
        return {"documents": self.documents, **outcomes, **work}

    def tally(self) -> dict[str, dict[str, int]]:
        """Count documents, pages and region batches by state. Unchanged counts as cached, and partial as failed."""
        ended = self.outcomes
        waiting, failed = self.documents - ended.total() - self.running, ended["failed"] + ended["partial"]
        documents = (waiting, self.running, ended["completed"], ended["unchanged"], failed, ended["refused"])
        pages, batches = ({state: self.steps[step, state] for state in STATES} for step in ("page", "region-batch"))
        pages["waiting"] = max(0, self.pages_found - sum(pages.values()))
        return {"documents": dict(zip(STATES, documents, strict=True)), "pages": pages, "region batches": batches}

    def headline(self) -> str:
        tally = ", ".join(f"{self.outcomes[outcome]} {outcome}" for outcome in OUTCOMES if self.outcomes[outcome])
        parts = [_counted(self.documents, "document") + (f": {tally}" if tally else "")]
        if self.pages:
            parts.append(f"{_counted(self.pages, 'page')}, {self.pages_cached} from the cache")
        if self.pages_unreadable:
            parts.append(f"unreadable text on {_counted(self.pages_unreadable, 'page')} ({UNREADABLE_ADVICE})")
        if self.vlm_requests:
            parts.append(_counted(self.vlm_requests, "VLM request"))
        if self.rechunked:
            parts.append(f"{self.rechunked} re-chunked")
        if self.metadata_updated:
            parts.append(f"{self.metadata_updated} with new metadata")
        if self.outdated_corrections:
            parts.append(f"{_counted(self.outdated_corrections, 'correction')} no longer applied (see folioflow view)")
        if self.deleted:
            parts.append(f"{self.deleted} deleted")
        return "; ".join(parts)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)
