"""Cache records: a task's result as JSON, with a checksum, so that any damage makes it a miss."""

import hashlib
import json
from itertools import islice

from folioflow.store.tree import Tree

FORMAT_VERSION = 1


def record_path(folder: str, key: str) -> str:
    return f"{folder}/{key[:2]}/{key}.json"


def read_record(tree: Tree, key: str) -> str | None:
    try:
        record = json.loads((tree.cache / key).read() or "")
        result: str = record["result"]
        return result if record == _record(key, result) else None
    except (ValueError, KeyError, TypeError):
        return None


def write_record(tree: Tree, key: str, result: str) -> None:
    tree.write(tree.cache / key, json.dumps(_record(key, result)).encode(), durable=False)


def list_records(tree: Tree, most: int) -> set[str] | None:
    """Return the keys of all records, or None if there are too many."""
    keys = {path[len(tree.cache.path) + 1 :] for path, _ in islice(tree.cache.stream(), most)}
    return keys if len(keys) < most else None


def _record(key: str, result: str) -> dict[str, object]:
    return {
        "format_version": FORMAT_VERSION,
        "sha256": hashlib.sha256((key + result).encode()).hexdigest(),
        "result": result,
    }
