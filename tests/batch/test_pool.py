import os
import time
from contextlib import closing

import pytest

from cas_annotators.errors import InputError
from cas_annotators.workers import pool as pooling
from cas_annotators.workers.pool import Lost, Pool, usable_cores

# Its setup and its jobs are Python expressions.
WORKER = """
import os, re, sys, time
from cas_annotators.workers.pool import serve
serve(lambda setup: eval(setup) or (lambda job: eval(job)))
"""


@pytest.fixture
def answers(tmp_path, monkeypatch):
    (tmp_path / "evaluator.py").write_text(WORKER)
    monkeypatch.syspath_prepend(tmp_path)

    def run(jobs, setup="None", size=1, timeout=30, ahead=100):
        with closing(Pool("evaluator", setup, size=size, timeout=timeout)) as pool:
            yield from pool.map(enumerate(jobs), lambda tag, answer: answer, ahead=ahead)

    return run


def test_answers_come_in_order_and_jobs_are_taken_lazily(answers):
    jobs = iter(["time.sleep(0.3)", None, *map(str, range(50))])
    results = answers(jobs, size=2, ahead=5)
    assert next(results) is None
    assert jobs.__length_hint__() > 40
    assert list(results) == [None, *range(50)]


def test_a_worker_is_kept_and_ends_with_the_pool(answers):
    first, second = answers(["os.getpid()"] * 2)
    assert first == second
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


@pytest.mark.parametrize(
    ("job", "reason"),
    [
        ("os.kill(os.getpid(), 9)", "was lost with its worker process (Killed"),
        ("{}['Jane Roe has angina']", "was lost with its worker process (exit status 1)"),
        ("re.match('(a+)+b', 'a' * 99)", "took longer than the limit of 1 s"),
    ],
)
def test_a_worker_that_dies_or_hangs_costs_one_job(answers, capfd, job, reason):
    before, lost, after = answers(["1", job, "2"], timeout=1)
    assert (before, type(lost), after) == (1, Lost, 2)
    assert lost.reason.startswith(reason)
    assert capfd.readouterr() == ("", "")


def test_a_worker_has_its_next_job_before_it_answers(answers, tmp_path):
    done = tmp_path / "done"
    results = answers(["0", f"open({str(done)!r}, 'w').close()", "2"])
    assert next(results) == 0
    deadline = time.monotonic() + 30
    while not done.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert list(results) == [None, 2]


def test_a_long_job_does_not_wait_in_the_pipe_of_a_hung_worker(answers):
    lost, length = answers(["time.sleep(99)", f"len({'a' * 200_000!r})"], timeout=1)
    assert (type(lost), length) == (Lost, 200_000)


def test_what_a_worker_prints_goes_nowhere(answers, capfd):
    assert list(answers(["print('angina', flush=True) or os.write(2, b'angina')"])) == [6]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("setup", "message"), [("__import__('absent')", "absent"), ("os._exit(3)", "exit status 3")])
def test_workers_that_cannot_load_end_the_run(answers, setup, message):
    with pytest.raises(InputError, match=message):
        list(answers(["1"] * 100, setup))


@pytest.mark.parametrize(("quota", "cores"), [("max 100000\n", 64), ("150000 100000\n", 2), ("9900000 100000\n", 64)])
def test_a_container_s_quota_bounds_the_cores(tmp_path, monkeypatch, quota, cores):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(pooling, "_CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    assert usable_cores() == cores
