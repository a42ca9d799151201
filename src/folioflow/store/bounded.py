"""Going through any number of things in bounded memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def scratch_database(table: str) -> sqlite3.Connection:
    """One table, which spills to a temporary file once it outgrows a few megabytes. Threads must take turns."""
    database = sqlite3.connect("", check_same_thread=False)
    database.execute("pragma journal_mode = off")
    database.execute(f"create table {table}")
    return database


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
