"""A parallel map over threads.

Kernels release the GIL and run on plain threads. Unlike numba's `parallel=True`, that compiles
quickly, survives a fork, and lets KeyboardInterrupt through between tasks.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import count
from threading import Event

import numba

# Only the main thread receives KeyboardInterrupt; this event forwards it to the workers.
_interrupted = Event()


def get_thread_count() -> int:
    """The number of threads, as set by `NUMBA_NUM_THREADS` or `numba.set_num_threads`."""
    return int(numba.get_num_threads())


@cache
def _get_executor(n_threads: int, process_id: int) -> ThreadPoolExecutor:
    # Keyed by `process_id`, since a forked child inherits the executor but not its threads.
    return ThreadPoolExecutor(n_threads - 1, "textdyn", numba.set_num_threads, (1,))


def map_parallel[Task, Output](
    function: Callable[[Task], Output], tasks: Iterable[Task]
) -> list[Output]:
    """`[function(task) for task in tasks]`, on the calling thread and the worker threads.

    Unlike in `Executor.map`, the caller takes tasks too, so sub-millisecond tasks do not wait for
    a thread to wake. Calls may be nested. An interrupt waits for the innermost running tasks, so
    keep those under a second.
    """
    if _interrupted.is_set():
        raise KeyboardInterrupt
    tasks = list(tasks)
    if len(tasks) < 2 or (n_threads := get_thread_count()) == 1:
        return [function(task) for task in tasks]
    indices = count()
    outputs: dict[int, Output] = {}
    errors: dict[int, Exception] = {}

    def run_tasks() -> None:
        while not errors and (index := next(indices)) < len(tasks):
            if _interrupted.is_set():
                raise KeyboardInterrupt
            try:
                outputs[index] = function(tasks[index])
            except Exception as error:
                errors[index] = error

    executor = _get_executor(n_threads, os.getpid())
    futures = [executor.submit(run_tasks) for _ in range(min(n_threads, len(tasks)) - 1)]
    try:
        run_tasks()
        for future in _cancel_pending(futures):
            future.result()
    except KeyboardInterrupt:
        _interrupted.set()
        try:
            wait(_cancel_pending(futures))
        finally:
            _interrupted.clear()
        raise
    if errors:
        raise errors[min(errors)]
    return [outputs.pop(index) for index in range(len(tasks))]


def _cancel_pending(futures: list[Future[None]]) -> list[Future[None]]:
    """Return the futures that have started. A pending one may be queued behind an outer call."""
    return [future for future in futures if not future.cancel()]


def split_range(total: int, size: int) -> list[tuple[int, int]]:
    """Split `range(total)` into (start, stop) pairs of at most `size` items."""
    size = max(1, size)
    return [(start, min(start + size, total)) for start in range(0, total, size)]
