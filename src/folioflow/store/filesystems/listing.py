"""Listings that are complete, or else report what they could not read.

fsspec's `walk`, and the `find` and `glob` that are built on it, skip a folder whose listing fails. That would look
as if its files had been deleted.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fsspec.implementations.local import LocalFileSystem

from folioflow.store.filesystems.urls import AZURE, GCS, S3, has_scheme

Files = Iterator[tuple[str, dict[str, Any]]]
OnError = Callable[[str, OSError], None]
_S3_PAGE = 1000


def list_files(fs: Any, folder: str, depth: int | None = None, on_error: OnError | None = None) -> Files:
    """Yield the path and details of each file below a folder. A folder that does not exist has none.

    With `depth`, files more than that many levels down may be left out. Errors are raised, with one exception:
    if `on_error` is given, it is called for a remote subfolder that cannot be listed, and the listing continues.
    """
    if isinstance(fs, LocalFileSystem):
        yield from _list_local(fs, folder)
    elif has_scheme(fs, S3) and depth is None:
        yield from _list_s3(fs, folder)
    elif has_scheme(fs, (*GCS, *AZURE)):
        # These two have a `find` of their own: one flat listing, whose errors are raised.
        yield from sorted(fs.find(folder, detail=True).items())
    else:
        yield from _list_by_folder(fs, folder, depth, on_error)


def _list_local(fs: Any, folder: str) -> Files:
    def raise_unless_gone(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            raise error

    for parent, _, names in os.walk(folder, onerror=raise_unless_gone):
        start = Path(parent).as_posix().rstrip("/")
        for path in (f"{start}/{name}" for name in names):
            try:
                yield path, fs.info(path)
            except OSError as error:
                raise_unless_gone(error)


def _list_s3(fs: Any, folder: str) -> Files:
    bucket, _, prefix = folder.partition("/")
    query = {"Bucket": bucket, "Prefix": prefix and prefix + "/", "MaxKeys": _S3_PAGE}
    while True:
        page = fs.call_s3("list_objects_v2", **query)
        for item in page.get("Contents", []):
            yield f"{bucket}/{item['Key']}", {**item, "size": item["Size"], "type": "file"}
        if not page.get("IsTruncated"):
            return
        query["ContinuationToken"] = page["NextContinuationToken"]


def _list_by_folder(fs: Any, folder: str, depth: int | None, on_error: OnError | None) -> Files:
    try:
        entries = fs.ls(folder, detail=True)
    except FileNotFoundError:
        return
    for info in sorted(entries, key=lambda info: info["name"]):
        path = info["name"].rstrip("/")
        if info["type"] != "directory":
            yield info["name"], info
        elif depth != 1 and path != folder.rstrip("/"):
            try:
                yield from _list_by_folder(fs, path, depth and depth - 1, on_error)
            except OSError as error:
                if on_error is None:
                    raise
                on_error(path, error)
