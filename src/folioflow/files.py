"""Files in a folder or a bucket, through fsspec.

Only calls that take a literal path are used. `cat`, `get` and `rm` would read "[draft]" in a name as a pattern.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from folioflow.errors import UsageError

_LISTING_PAGE = 1000


@dataclass(frozen=True)
class Location:
    fs: Any
    path: str

    @classmethod
    def of(cls, url: str | os.PathLike[str]) -> "Location":
        url = os.fspath(url)
        if "://" not in url or url.startswith("file://"):
            # Links are left as they are: a name is what the user sees, not where it leads.
            expanded = os.path.expanduser(url.removeprefix("file://"))  # noqa: PTH111  (Path's fails on ~draft.pdf)
            path = os.path.normpath(Path(expanded).absolute())
            return cls(LocalFileSystem(), Path(path).as_posix())
        protocol = url.partition("://")[0]
        try:
            # A listing kept from an earlier call would hide what has changed since.
            fs = fsspec.filesystem(protocol, use_listings_cache=False)
        except (ValueError, ImportError) as error:
            raise UsageError(f"{url}: {error}") from None
        return cls(fs, fs._strip_protocol(url).rstrip("/"))

    @property
    def is_local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    @property
    def url(self) -> str:
        return self.path if self.is_local else str(self.fs.unstrip_protocol(self.path))

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return Location(self.fs, self.path.rpartition("/")[0] or "/")

    def __truediv__(self, name: str) -> "Location":
        return Location(self.fs, f"{self.path.rstrip('/')}/{name}")

    def below(self, root: "Location") -> str | None:
        """The path from the root down to here, or None if this is not under it."""
        prefix = root.url.rstrip("/") + "/"
        return self.url[len(prefix) :] if self.url.startswith(prefix) else None

    def info(self) -> dict[str, Any] | None:
        """None means that it is known not to exist. Any other failure is raised."""
        try:
            return dict(self.fs.info(self.path))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read(self) -> bytes | None:
        try:
            return bytes(self.fs.cat_file(self.path))
        except FileNotFoundError:
            return None

    def write(self, data: bytes, staging: "Location") -> None:
        """All at once: an object appears whole, and a local file is renamed into place from the staging folder."""
        if not self.is_local:
            self.fs.pipe_file(self.path, data)
            return
        draft = Path(staging.path, uuid.uuid4().hex)
        for folder in (draft.parent, Path(self.path).parent):
            folder.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)

    def create(self, data: bytes) -> None:
        """Raises an OSError if it exists. Of several who try at once, one succeeds."""
        if not self.is_local:
            self.fs.pipe_file(self.path, data, mode="create")
            return
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        with Path(self.path).open("xb") as file:
            file.write(data)

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            self.fs.rm_file(self.path)

    def files(self) -> list["Location"]:
        """All files below this folder, at any depth."""
        return [Location(self.fs, path) for path in self.fs.find(self.path) if not path.endswith("/")]

    def stream(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The same with their details. Of a folder or an S3 bucket, only a part is in memory at a time."""
        if self.is_local:
            for parent, _, names in os.walk(self.path):
                files = (Location.of(Path(parent, name)) for name in names)
                yield from ((file.path, info) for file in files if (info := file.info()))
        elif "s3" in self.fs.protocol:
            bucket, _, prefix = self.path.partition("/")
            query = {"Bucket": bucket, "Prefix": prefix and prefix + "/", "MaxKeys": _LISTING_PAGE}
            while True:
                page = self.fs.call_s3("list_objects_v2", **query)
                for item in page.get("Contents", []):
                    yield f"{bucket}/{item['Key']}", {**item, "size": item["Size"], "type": "file"}
                if not page.get("IsTruncated"):
                    return
                query["ContinuationToken"] = page["NextContinuationToken"]
        else:
            yield from self.fs.find(self.path, detail=True).items()
