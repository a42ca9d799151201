"""The paths of all files in an output."""

from dataclasses import dataclass
from functools import cached_property
from typing import IO

from folioflow.core.errors import UsageError
from folioflow.store.filesystems.urls import READ_ONLY, has_scheme
from folioflow.store.inputs import DEFAULT_COLLECTION
from folioflow.store.locations import Location

STATE_FOLDER = ".folioflow"
RESULT_FOLDERS = ("markdown", "json", "figures", "parquet", "delta", "searchable", "collections")
CONTENT_TABLES = ("pages", "blocks", "chunks")


@dataclass(frozen=True)
class Tree:
    """One collection in an output. The cache, the inbox and the locks are shared by all collections."""

    out: Location
    collection: str = DEFAULT_COLLECTION

    def __post_init__(self) -> None:
        if has_scheme(self.out.fs, READ_ONLY):
            raise UsageError(f"{self.out.url} can only be a source; results go to a folder, S3, GCS or Azure")

    @property
    def base(self) -> Location:
        return self.out if self.collection == DEFAULT_COLLECTION else self.out / "collections" / self.collection

    @property
    def manifest(self) -> Location:
        return self.out / STATE_FOLDER / "manifest" / self.collection

    @property
    def cache(self) -> Location:
        return self.out / STATE_FOLDER / "cache"

    @property
    def usage(self) -> Location:
        return self.out / STATE_FOLDER / "usage"

    @property
    def inbox(self) -> Location:
        return self.out / STATE_FOLDER / "inbox"

    @property
    def compacting(self) -> Location:
        return self.out / STATE_FOLDER / "compacting" / f"{self.collection}.json"

    @property
    def format_marker(self) -> Location:
        return self.out / STATE_FOLDER / "formats" / f"{self.collection}.json"

    @property
    def corrections(self) -> Location:
        return self.out / STATE_FOLDER / "corrections" / self.collection / "records"

    @property
    def uncorrected(self) -> Location:
        return self.corrections.parent / "uncorrected"

    def lock(self, doc_id: str) -> Location:
        return self.out / STATE_FOLDER / "locks" / f"{doc_id}.json"

    def collections(self) -> list["Tree"]:
        """Return a tree for each collection in this output that has a manifest."""
        folder = self.manifest.parent
        paths = folder.fs.ls(folder.path, detail=False) if folder.info() else []
        return [Tree(self.out, path.rstrip("/").rpartition("/")[2]) for path in sorted(paths)]

    def markdown(self, name: str) -> Location:
        return self.base / "markdown" / f"{name}.md"

    def json(self, name: str) -> Location:
        return self.base / "json" / f"{name}.json"

    def table(self, table: str, doc_id: str) -> Location:
        return self.base / "parquet" / table / f"{doc_id}.parquet"

    def delta(self, table: str) -> Location:
        return self.base / "delta" / table

    def searchable(self, name: str) -> Location:
        return self.base / "searchable" / f"{name}.pdf"

    def figures(self, doc_id: str) -> Location:
        return self.base / "figures" / doc_id

    def contents(self, doc_id: str, name: str) -> list[Location]:
        """Return the files of a parsed document, except its figures and its `documents` row."""
        return [self.markdown(name), self.json(name), *(self.table(table, doc_id) for table in CONTENT_TABLES)]

    def write(self, target: Location, data: bytes | IO[bytes], durable: bool = True) -> None:
        """Write a file whole. One that a power loss may damage or remove at no cost need not be `durable`."""
        target.write(data, self._staging, durable)

    def create(self, target: Location, data: bytes, durable: bool = True) -> bool:
        """Write the file unless it exists, and say whether it now holds `data`, which must tell writers apart."""
        return target.create(data, self._staging, durable)

    @cached_property
    def _staging(self) -> Location:
        return self.out / STATE_FOLDER / "staging"
