"""The engine in the interpreter's process: threads, signals, asyncio, forks, exits and settings. These need Linux."""

import asyncio
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BINARY, FARTHEST, HOPELESS, NEAR, PATIENCE, eventually, interpreter, run

import slided
from _slided import native

SOLVE = f"print(slided.solve({NEAR!r}).moves)"
# Each takes an hour, unless it is cancelled.
ENDLESS = {
    "solve": f"slided.solve({HOPELESS!r}, quality='optimal', time_limit=3600)",
    "solve_many": f"list(slided.solve_many([{HOPELESS!r}], time_limit=3600))",
    "verify_many": f"list(slided.verify_many([{HOPELESS!r}] * 3, [''] * 3, grade=True, time_limit=3600))",
    "distances": f"slided.distances([{HOPELESS!r}], time_limit=3600)",
    "training_set": "slided.training_set(5, 4, 99, min_distance=140, max_distance=140, time_limit=3600)",
    "asyncio": f"asyncio.run(slided.AsyncClient().solve({HOPELESS!r}, time_limit=3600))",
}


def worker_ticks(pid):
    """The processor time of the engine's workers."""
    ticks = 0
    for thread in os.listdir(f"/proc/{pid}/task"):
        try:
            with open(f"/proc/{pid}/task/{thread}/stat") as stat:
                name, _, rest = stat.read().rpartition(")")
        except OSError:
            continue
        ticks += sum(map(int, rest.split()[11:13])) if "(worker" in name else 0
    return ticks


def is_searching(pid):
    before = worker_ticks(pid)
    time.sleep(0.1)
    return worker_ticks(pid) > before


def test_the_wheel_carries_the_command():
    assert subprocess.check_output([BINARY, "--version"], text=True).split() == ["slided", slided.__version__]
    assert "31" in subprocess.check_output([BINARY, "solve", FARTHEST], text=True)
    statuses = [subprocess.call([BINARY, "check", board]) for board in ("2 1/3 0", "x")]
    assert statuses == [1, 2]


def test_ctrl_c_ends_the_command():
    command = BINARY, "solve", HOPELESS, "--quality=optimal", "--time-limit=1h"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        eventually(lambda: is_searching(process.pid))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 130


def test_a_call_starts_no_process_and_imports_neither_numpy_nor_grpcio():
    out = run(f"""
        import sys
        print(len(os.listdir("/proc/self/task")))
        print(slided.Board({NEAR!r}).after("LL"), next(slided.solve_many([{NEAR!r}])).moves, sep="\\n")
        print(open(f"/proc/self/task/{{os.getpid()}}/children").read(), {{"numpy", "grpc"}} & sys.modules.keys())
    """)
    assert out.splitlines() == ["1", "1 2 3/4 5 6/7 8 0", "LL", " set()"]


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_cancels_a_call_and_the_next_works(call):
    program = f"import asyncio\ntry: {ENDLESS[call]}\nexcept KeyboardInterrupt as kept: {SOLVE}; input()"
    with interpreter(program, env=os.environ | {"SLIDED_TABLE_MB": "0"}) as python:
        eventually(lambda: is_searching(python.pid))
        os.kill(python.pid, signal.SIGINT)
        assert python.stdout.readline() == "LL\n"
        eventually(lambda: not is_searching(python.pid))


@pytest.mark.parametrize("call", ["solve", "distances", "asyncio"])
def test_other_threads_run_during_a_call_and_the_interpreter_exits_in_the_middle_of_one(call):
    program = f"""
        import asyncio, threading, time
        threading.Thread(target=lambda: {ENDLESS[call]}, daemon=True).start()
        input()
        {SOLVE}
        # The thread wants the GIL back while the interpreter is being taken apart.
        class Slow:
            def __del__(self, sleep=time.sleep): sleep(0.3)
        slow = Slow()
    """
    with interpreter(program) as python:
        eventually(lambda: is_searching(python.pid))
        assert python.communicate("\n", timeout=PATIENCE) == ("LL\n", "")
    assert python.returncode == 0


def test_a_handler_of_the_exit_may_still_wait_for_a_call():
    out = run(f"""
        import atexit, threading
        thread = threading.Thread(target=lambda: print(slided.solve({HOPELESS!r}, time_limit=0.3).optimal), daemon=True)
        atexit.register(thread.join)
        {SOLVE}
        thread.start()
    """)
    assert out.split() == ["LL", "False"]


def test_an_exit_does_not_wait_for_tables(tmp_path):
    program = "while not any(each.state == 'building' for each in slided.get_info().table_sets): pass"
    run(program, env=os.environ | {"SLIDED_PREPARE": "5x5", "SLIDED_TABLE_DIR": str(tmp_path)})
    assert not list(tmp_path.glob("*.tables"))


def test_threads_share_the_engine():
    boards = slided.scramble(4, 3, count=64, distance=30, seed=1)
    with ThreadPoolExecutor(8) as pool:
        assert {each.length for each in pool.map(lambda board: slided.solve(board, quality="optimal"), boards)} == {30}
        assert {each[0] for each in pool.map(lambda board: slided.distances([board]), boards)} == {30}


def test_closing_a_client_cancels_its_calls():
    client, searching = slided.Client(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(client.solve, HOPELESS, time_limit=3600, on_progress=lambda _: searching.set())
        searching.wait()
        client.close()
        assert call.exception().reason == "CANCELLED"


def test_tasks_run_side_by_side_and_one_that_is_cancelled_ends_its_search():
    async def main():
        client, searching = slided.AsyncClient(), asyncio.Event()
        task = asyncio.create_task(client.solve(HOPELESS, time_limit=3600, on_progress=lambda _: searching.set()))
        await searching.wait()
        boards = await client.scramble(5, 5, count=100, seed=1)
        solutions = await asyncio.gather(*(client.solve(board, time_limit=0.05) for board in boards))
        verdicts = [each.verdict async for each in client.verify_many(boards, [each.moves for each in solutions])]
        assert verdicts == ["solved"] * 100
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    # Each run has an event loop of its own.
    asyncio.run(main())
    asyncio.run(main())
    eventually(lambda: not is_searching(os.getpid()))


def test_a_panic_is_an_exception_and_the_engine_goes_on():
    with pytest.raises(native.Failure) as caught:
        native.panic_for_tests()
    assert slided._errors.of_native(caught.value).reason == "INTERNAL"
    assert slided.solve(NEAR).moves == "LL"


@pytest.mark.parametrize(("method", "before"), [("fork", "pass"), ("fork", SOLVE), ("spawn", SOLVE)])
def test_worker_processes_solve_too(method, before):
    out = run(f"""
        import multiprocessing
        {before}
        with multiprocessing.get_context({method!r}).Pool(2) as pool:
            print(pool.apply(slided.solve, [{NEAR!r}]).moves, *pool.apply(slided.distances, [[{FARTHEST!r}]]))
        {SOLVE}
    """)
    assert out.split()[-3:] == ["LL", "31", "LL"]


def test_children_that_are_forked_from_a_busy_engine_have_their_own():
    out = run(f"""
        import asyncio, itertools, threading
        boards = slided.scramble(4, 3, count=40, distance=30, seed=1)
        def work():
            for seed in itertools.count():
                slided.distances(slided.scramble(4, 3, count=20, seed=seed))
                asyncio.run(slided.AsyncClient().solve({HOPELESS!r}, time_limit=0.002))
        import numpy
        threading.Thread(target=work, daemon=True).start()
        for board in boards:
            if not (child := os.fork()):
                solution = asyncio.run(slided.AsyncClient().solve({HOPELESS!r}, time_limit=0.005))
                os._exit(int(slided.distances([board])[0]))
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """)
    assert out.split() == ["30"] * 40


def test_an_iterator_goes_on_in_both_processes_after_a_fork():
    out = run(f"""
        solutions = slided.solve_many([{NEAR!r}, {HOPELESS!r}, {NEAR!r}], time_limit=0.2)
        next(solutions)
        if child := os.fork(): os.waitpid(child, 0)
        print(len(list(solutions)))
    """)
    assert out.split() == ["2", "2"]


def test_workers_build_a_set_once_and_hold_one_copy_of_it(tmp_path):
    program = """
        import faulthandler, logging, multiprocessing, sys, time

        def mapped_kib():
            lines = open("/proc/self/smaps").read().split("\\n")
            starts = [at for at, line in enumerate(lines) if line.endswith(".tables")]
            return sum(next(int(line.split()[1]) for line in lines[at:] if line.startswith("Pss:")) for at in starts)

        def work(barrier):
            # As a data loader's worker does, it takes over SIGBUS.
            faulthandler.enable()
            logging.basicConfig(stream=sys.stdout, level="DEBUG", format="%(message)s")
            os.environ["SLIDED_PREPARE"] = "5x3"
            while not mapped_kib() or any(each.state != "ready" for each in slided.get_info().table_sets):
                slided.get_info()
                time.sleep(0.05)
            assert slided.distances(slided.scramble(5, 3, count=9, distance=40, seed=1)).tolist() == [40] * 9
            barrier.wait()
            os.write(1, b"share %d\\n" % mapped_kib())
            barrier.wait()

        context = multiprocessing.get_context("fork")
        barrier = context.Barrier(4)
        workers = [context.Process(target=work, args=[barrier]) for _ in range(4)]
        for worker in workers: worker.start()
    """
    lines = run(program, env=os.environ | {"SLIDED_TABLE_DIR": str(tmp_path)}).splitlines()
    [file] = tmp_path.glob("*.tables")
    shares = [int(line.split()[1]) << 10 for line in lines if line.startswith("share")]
    assert sum("building full tables" in line for line in lines) == 1
    assert len(shares) == 4
    assert sum(shares) == pytest.approx(file.stat().st_size, rel=0.1)


def test_it_takes_the_engines_variables_and_no_others():
    variables = {"SLIDED_WORKERS": "3", "SLIDED_CACHE_MB": "5", "SLIDED_TLS_CERT": "absent", "PATH": ""}
    program = "info = slided.get_info(); print(info.workers, info.limits.cache_mb)"
    assert run(program, env=os.environ | variables) == "3 5\n"


@pytest.mark.parametrize("call", ["slided.get_info()", "slided.distances([[1, 2, 3, 0]])"])
def test_a_failure_to_start_has_its_cause(call):
    program = f"try: {call}\nexcept slided.UnavailableError as error: print(error)"
    assert "invalid value 'many'" in run(program, env=os.environ | {"SLIDED_WORKERS": "many"})


def test_warnings_go_to_the_logger(tmp_path):
    (tmp_path / "3x3-home-0-0-single-tile.tables").write_text("These are no tables at all.")
    program = f"""
        import logging, sys
        class Stop(logging.Handler):
            def emit(self, record): sys.exit(print(record.levelname, record.getMessage()))
        logging.getLogger("slided").addHandler(Stop())
        while True: slided.solve({FARTHEST!r})
    """
    out = run(program, env=os.environ | {"SLIDED_TABLE_DIR": str(tmp_path)})
    assert out.startswith("WARNING ")
    assert "not a slided table file" in out


def test_a_timeout_ends_a_search_and_any_limit_up_to_a_year_is_allowed():
    with pytest.raises(slided.TimeRanOutError) as caught:
        slided.Client(timeout=0.2).solve(HOPELESS, quality="optimal")
    assert caught.value.lower_bound
    assert slided.get_info().limits.max_time == 365 * 24 * 3600
