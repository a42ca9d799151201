"""Worker processes with a time limit. PDFium is not thread-safe, and a bad file can crash or hang it.

They are plain subprocesses because `multiprocessing` would import the caller's script again in each one,
and because its pools cannot lose one worker without failing the jobs of all.
"""

import asyncio
import atexit
import faulthandler
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any, TypeVar, cast

from folioflow.core.errors import CrashError, FolioflowError, describe
from folioflow.core.scratch import writing_to_scratch

T = TypeVar("T")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
# OpenVINO keeps its own kernels. The second cache of its library would add 50 MB.
# The models' buffers are freed for each scan, and glibc gets them back faster in huge pages.
_MEMORY = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "0", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
# A page makes many objects that all live until it is done, so garbage is collected after each job instead.
_OBJECTS_PER_COLLECTION = 100_000


class _Worker:
    def __init__(self, *preparations: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from folioflow.parser.workers import serve; serve()", *preparations],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **_MEMORY, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C must reach only the parent, which then stops its workers.
            start_new_session=True,
        )

    def call(self, job: Callable[[], T], timeout: float) -> T:
        assert self.process.stdin and self.process.stdout
        started = time.monotonic()
        try:
            self.process.stdin.write(pickle.dumps((job, timeout)))
            self.process.stdin.flush()
            succeeded, outcome = pickle.load(self.process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.stop()
            if time.monotonic() - started >= timeout:
                raise FolioflowError(f"stopped at the time limit of {timeout:g} s (FOLIOFLOW_PAGE_TIMEOUT)") from None
            raise CrashError(f"the worker process crashed with status {self.process.returncode}") from None
        if not succeeded:
            raise outcome
        return cast(T, outcome)

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


class WorkerPool:
    """Runs functions in workers. It is tied to no event loop, so its loaded models serve every run in a process."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="folioflow-worker")
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def start_one(self, *preparations: str) -> None:
        """Start a worker before it is needed. It first imports each `module`, or calls each `module:function`."""
        with self._lock:
            self._idle.append(_Worker(*preparations))

    async def run(self, limit: float, function: Callable[..., T], *args: Any) -> T:
        """Call a module-level function in a worker for at most `limit` seconds. Cancelling kills that worker alone."""
        busy: list[_Worker] = []
        cancelled = threading.Event()

        def call() -> T:
            with self._lock:
                if cancelled.is_set():
                    raise CrashError("cancelled")
                busy.append(self._take_idle() or _Worker())
            try:
                return busy[0].call(partial(function, *args), limit)
            finally:
                with self._lock:
                    worker = busy.pop()
                    if cancelled.is_set():
                        worker.stop()
                    else:
                        self._idle.append(worker)

        try:
            return await asyncio.wrap_future(self._threads.submit(call))
        except asyncio.CancelledError:
            with self._lock:
                cancelled.set()
                for worker in busy:
                    worker.process.kill()
            raise

    def call_if_idle(self, limit: float, job: Callable[[], T]) -> T:
        """Call a function in a worker that is already there and idle, and block. Raises `FolioflowError` if none is."""
        with self._lock:
            worker = self._take_idle()
        if not worker:
            raise FolioflowError("no worker is idle")
        try:
            return worker.call(job, limit)
        finally:
            with self._lock:
                self._idle.append(worker)

    def _take_idle(self) -> _Worker | None:
        # The last one used has the document open and the models loaded.
        while self._idle:
            if (worker := self._idle.pop()).process.poll() is None:
                return worker
        return None

    def close(self) -> None:
        self._threads.shutdown()
        while self._idle:
            self._idle.pop().stop()


@cache
def shared_pool(size: int) -> WorkerPool:
    pool = WorkerPool(size)
    atexit.register(pool.close)
    return pool


if hasattr(os, "register_at_fork"):
    # A forked child inherits the pool's pipes but not its threads.
    os.register_at_fork(after_in_child=shared_pool.cache_clear)


def serve() -> None:
    """Run the calls that arrive on standard input, until the parent closes it or dies. This is a worker's main loop."""
    replies = os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_WRONLY)
    # Whatever a library prints must not get mixed into the replies.
    os.dup2(silence, 1)
    for name in sys.argv[1:]:
        if callable(preparation := resolve_name(name)):
            preparation()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    with suppress(EOFError, BrokenPipeError):
        while True:
            job, timeout = pickle.load(sys.stdin.buffer)
            # This watchdog is a C thread, so it fires while native code hangs, and after the parent is gone.
            faulthandler.dump_traceback_later(timeout, exit=True, file=silence)
            try:
                # Scratch files are all that a worker writes.
                with writing_to_scratch():
                    outcome = (True, job())
            except Exception as error:
                outcome = (False, error if isinstance(error, FolioflowError) else FolioflowError(describe(error)))
            faulthandler.cancel_dump_traceback_later()
            replies.write(pickle.dumps(outcome))
            replies.flush()
            gc.collect(1)
    os._exit(0)
