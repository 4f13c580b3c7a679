"""The life of the private daemon. These tests find it through Linux's /proc."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BINARY, HOPELESS, NEAR, PATIENCE, daemons_of, eventually, interpreter, is_alive, run

import slided

SOLVE = f"print(slided.solve({NEAR!r}).moves)"
SEARCH = f"slided.solve({HOPELESS!r}, quality='optimal', time_limit=3600, on_progress=lambda _: print('searching'))"


def test_the_wheel_carries_the_command():
    assert subprocess.check_output([BINARY, "--version"], text=True).split() == ["slided", slided.__version__]


@pytest.mark.parametrize("ending", ["pass", "1 / 0", "os._exit(0)"])
def test_it_starts_with_the_first_call_and_ends_with_the_interpreter(ending):
    with interpreter(f"print(); input(); {SOLVE}; input(); {ending}") as python:
        python.stdout.readline()
        assert daemons_of(python.pid) == []
        print(file=python.stdin, flush=True)
        assert python.stdout.readline() == "LL\n"
        [daemon] = daemons_of(python.pid)
        _, err = python.communicate("\n", timeout=PATIENCE)
    assert "ResourceWarning" not in err
    eventually(lambda: not is_alive(daemon))


def test_it_ends_when_the_interpreter_is_killed_in_a_search():
    with interpreter(SEARCH) as python:
        python.stdout.readline()
        [daemon] = daemons_of(python.pid)
        python.kill()
    eventually(lambda: not is_alive(daemon))


def test_a_forked_child_does_not_keep_it_alive():
    with interpreter(f"{SOLVE}\nif not os.fork(): print('forked')\nos.read(0, 1)") as python:
        assert [python.stdout.readline(), python.stdout.readline()] == ["LL\n", "forked\n"]
        [daemon] = daemons_of(python.pid)
        python.kill()
        eventually(lambda: not is_alive(daemon))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_solve_too(method):
    out = run(f"""
        import multiprocessing, operator
        {SOLVE}
        with multiprocessing.get_context({method!r}).Pool(1) as pool:
            print(pool.apply(slided.solve, [{NEAR!r}]).moves)
        {SOLVE}
    """)
    assert out.split() == ["LL"] * 3


def test_threads_share_one_daemon():
    with ThreadPoolExecutor(8) as pool:
        assert {solution.moves for solution in pool.map(slided.solve, [NEAR] * 32)} == {"LL"}
    assert len(daemons_of(os.getpid())) == 1


def test_ctrl_c_ends_the_call_and_spares_the_daemon():
    with interpreter(f"try: {SEARCH}\nexcept KeyboardInterrupt: {SOLVE}\ninput()") as python:
        python.stdout.readline()
        before = daemons_of(python.pid)
        os.killpg(python.pid, signal.SIGINT)
        assert next(line for line in python.stdout if line != "searching\n").endswith("LL\n")
        assert daemons_of(python.pid) == before


def test_it_is_started_again_if_it_dies():
    solutions = slided.solve_many([NEAR] * 100)
    next(solutions)
    [daemon] = daemons_of(os.getpid())
    os.kill(daemon, signal.SIGKILL)
    assert [solution.moves for solution in solutions] == ["LL"] * 99


def test_it_takes_the_engines_variables_and_no_proxy():
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = "http://{}:{}".format(*refusing.getsockname())
        variables = {"SLIDED_WORKERS": "3", "SLIDED_TLS_CERT": "absent", "SLIDED_LOG_LEVEL": "off", "PATH": ""}
        variables |= {"grpc_proxy": proxy, "no_grpc_proxy": "", "no_proxy": ""}
        assert run("print(slided.get_info().workers)", env=os.environ | variables) == "3\n"


def test_a_failure_to_start_has_its_cause():
    program = "try: slided.get_info()\nexcept slided.UnavailableError as error: print(error)"
    assert "invalid value 'many'" in run(program, env=os.environ | {"SLIDED_WORKERS": "many"})


def test_it_refuses_other_clients():
    slided.get_info()
    with slided.Client(slided._daemon.ensure().address) as stranger, pytest.raises(slided.Error, match="token"):
        stranger.get_info()


def test_a_search_for_a_proof_has_the_command_lines_limit_unless_it_is_given_one():
    def limit(call):
        [request] = call.begin(slided._endpoint.private(slided._daemon.ensure()).time_limit)
        return request.time_limit.seconds

    calls = slided._calls
    assert limit(calls.solve(NEAR, quality="optimal")) == limit(calls.verify(NEAR, "", grade=True)) == 60
    assert limit(calls.solve(NEAR)) == limit(calls.hint(NEAR)) == 0
    assert limit(calls.solve(NEAR, quality="optimal", time_limit=86_400)) == 86_400 < slided.get_info().limits.max_time
