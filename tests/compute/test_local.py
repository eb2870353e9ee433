import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from geonb.compute.local import local_executor, map_tasks
from geonb.errors import GeonbError


@pytest.fixture(params=["serial", "threads", "processes"])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(2) as pool:
            yield pool
    else:
        yield local_executor(2) if request.param == "processes" else None


def test_results_keep_their_order_and_progress_counts_up(executor):
    seen = []
    results = map_tasks(
        abs, range(0, -6, -1), executor=executor, progress=lambda *n: seen.append(n)
    )

    assert results == [0, 1, 2, 3, 4, 5]
    assert seen == [(done, 6) for done in range(1, 7)]
    assert map_tasks(abs, [], executor=executor) == []


def test_order_holds_when_the_first_task_finishes_last():
    second_done = threading.Event()

    def task(item):
        assert item or second_done.wait(30)
        return item

    with ThreadPoolExecutor(2) as pool:
        results = map_tasks(task, [0, 1], executor=pool, progress=lambda *_: second_done.set())
    assert results == [0, 1]


def test_tasks_get_one_blas_thread_and_the_caller_keeps_its_own(executor):
    def threads(matrix):
        return {pool["num_threads"] for pool in threadpool_info()}

    if not threadpool_info():
        pytest.skip("this BLAS does not report its threads")
    with threadpool_limits(2):
        before = threads(None)
        assert map_tasks(threads, [np.eye(2)] * 3, executor=executor) == [{1}] * 3
        assert threads(None) == before


def test_a_task_s_exception_reaches_the_caller(executor):
    with pytest.raises(ValueError, match="invalid literal"):
        map_tasks(int, ["1", "x"], executor=executor)


def test_an_interrupt_cancels_what_is_queued():
    started, release = [], threading.Event()

    def task(item):
        started.append(item)
        return item == 0 or release.wait(30)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            map_tasks(task, range(20), executor=pool, progress=interrupt)
        release.set()
    assert started in ([0], [0, 1])


def test_a_crashed_worker_is_reported_and_the_same_executor_works_again():
    executor = local_executor(2)
    with pytest.raises(GeonbError, match="worker process stopped"):
        map_tasks(os._exit, [1, 1, 1], executor=executor)

    assert os.getpid() not in map_tasks(lambda _: os.getpid(), range(2), executor=executor)


def test_no_workers_is_an_error():
    with pytest.raises(GeonbError, match="0 workers"):
        local_executor(0)
