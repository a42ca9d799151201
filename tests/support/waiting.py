import asyncio
import time

PATIENCE = 90


def wait_until(condition, patience=PATIENCE, pause=0.02):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)


async def until(condition):
    await asyncio.to_thread(wait_until, condition)
