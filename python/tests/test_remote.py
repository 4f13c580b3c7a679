"""Both clients on a daemon of their own: addresses, tokens, TLS, deadlines, retries and cancelling."""

import asyncio
import inspect
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
import trustme
from support import HOPELESS, NEAR, SOLVED, UNSOLVABLE, eventually, interpreter, play, serve

import slided


@pytest.fixture(params=["blocking", "asyncio"])
def call(request):
    """Makes one call on a new client, of each kind in turn."""

    def blocking(method, *arguments, client, **options):
        with slided.Client(**client) as opened:
            result = getattr(opened, method)(*arguments, **options)
            return list(result) if inspect.isgenerator(result) else result

    async def awaited(method, *arguments, client, **options):
        async with slided.AsyncClient(**client) as opened:
            result = getattr(opened, method)(*arguments, **options)
            return [each async for each in result] if inspect.isasyncgen(result) else await result

    if request.param == "blocking":
        return blocking
    return lambda *arguments, **options: asyncio.run(awaited(*arguments, **options))


def test_an_address_may_be_written_in_several_ways(call, server):
    for address in server.address, f"http://{server.address}/", f"dns:///{server.address}", None:
        assert call("solve", NEAR, client={"address": address}).moves == "LL"
    with pytest.raises(slided.UnsolvableError):
        call("solve", UNSOLVABLE, client={"address": server.address})


def test_tokens_and_mutual_tls(call, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca")
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert")
    certificate.private_key_pem.write_to_path(tmp_path / "key")
    (tmp_path / "tokens").write_text("secret\n")
    files = {"tls-cert": "cert", "tls-key": "key", "tls-client-ca": "ca", "token-file": "tokens"}
    with serve(tmp_path, *(f"--{flag}={tmp_path / name}" for flag, name in files.items())) as server:
        good = {"address": f"https://{server.address}", "token": "secret\n"}
        good |= {f"tls_{name}": tmp_path / name for name in ("ca", "cert", "key")}
        assert call("solve", NEAR, client=good).moves == "LL"
        assert len(call("solve_many", [NEAR] * 2, client=good | {"address": server.address})) == 2
        with pytest.raises(slided.Error, match="token") as caught:
            call("solve_many", [NEAR], return_exceptions=True, client=good | {"token": "wrong"})
        assert caught.value.reason == "UNAUTHENTICATED"
        for missing in {"tls_ca": None}, {"tls_cert": None, "tls_key": None}:
            with pytest.raises(slided.UnavailableError):
                call("get_info", client=good | missing | {"retries": 0})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"token": "secret"}, "address: a token or TLS needs one"),
        ({"address": ""}, "address: it is empty"),
        ({"address": "http://127.0.0.1:1", "tls_ca": "ca"}, "TLS needs https"),
        ({"address": "127.0.0.1:1", "tls_cert": "cert"}, "tls_key"),
        ({"address": "127.0.0.1:1", "token": "two words"}, "token: it must be printable"),
        ({"address": "http://user:secret@127.0.0.1:1"}, "^address: it takes no user name or password. Give a token$"),
        ({"timeout": 0}, "timeout: it is 0"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(slided.InvalidArgumentError, match=cause):
        slided.Client(**settings)


def test_the_timeout_ends_a_search(call, server):
    with pytest.raises(slided.TimeRanOutError):
        call("solve", HOPELESS, quality="optimal", client={"address": server.address, "timeout": 0.3})


def test_the_timeout_is_not_shared_among_hard_boards(call, server):
    boards = slided.scramble(7, 7, count=4, seed=1)
    options = {"quality": "optimal", "time_limit": 0.3, "return_exceptions": True}
    errors = call("solve_many", boards, client={"address": server.address, "timeout": 1.2}, **options)
    assert all("The limit was 300ms" in str(error) for error in errors)


def test_many_answers_are_graded(call, server):
    graded = call("verify_many", [NEAR] * 9, ["LL", "DULL", "R"] * 3, grade=True, client={"address": server.address})
    assert [each.excess for each in graded] == [0, 2, None] * 3


def test_a_daemon_that_is_not_there_is_named(call):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*refusing.getsockname())
        with pytest.raises(slided.UnavailableError, match=f"{address} is unavailable"):
            call("solve_many", [NEAR], return_exceptions=True, client={"address": address, "retries": 1})


@contextmanager
def unreliable(server, failures):
    """A proxy that ends its first calls, each after some replies and with a code. Gives its address and its requests."""
    seen = []

    class Proxy(grpc.GenericRpcHandler):
        def service(self, details):
            def relay(requests, context):
                seen.append(requests := list(requests))
                replies = list(channel.stream_stream(details.method)(iter(requests)))
                count, code = failures.pop(0) if failures else (None, None)
                yield from replies[:count]
                if code:
                    context.abort(code, "a replica was lost")

            return grpc.stream_stream_rpc_method_handler(relay) if "Solver" in details.method else None

    with grpc.insecure_channel(server.address) as channel, ThreadPoolExecutor(2) as pool:
        proxy = grpc.server(pool, [Proxy()])
        port = proxy.add_insecure_port("127.0.0.1:0")
        proxy.start()
        try:
            yield f"127.0.0.1:{port}", seen
        finally:
            proxy.stop(None).wait()


LOST, OVERLOADED = grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_stream_that_breaks_is_repeated_whole(call, server):
    with unreliable(server, [(0, OVERLOADED), (2, LOST)]) as (address, _):
        assert call("scramble", 3, 3, count=5, seed=1, client={"address": address}) == slided.scramble(
            3, 3, count=5, seed=1
        )


def test_a_batch_that_breaks_goes_on_with_the_rest(call, server):
    boards = [each.board for each in slided.scramble(3, 3, count=10, seed=1)]
    with unreliable(server, [(3, LOST)] * 2) as (address, seen):
        solutions = call("solve_many", boards, quality="first", client={"address": address, "retries": 0})
    assert {play(board, solution.moves) for board, solution in zip(boards, solutions, strict=True)} == {SOLVED}
    assert len(seen) >= 3


def test_retries_are_bounded_and_only_for_what_may_pass(call, server):
    for code, attempts in (LOST, 2), (grpc.StatusCode.INTERNAL, 1):
        with unreliable(server, [(0, code)] * 5) as (address, seen), pytest.raises(slided.Error, match="was lost"):
            call("check", NEAR, client={"address": address, "retries": 1})
        assert len(seen) == attempts


@pytest.mark.parametrize("statement", ["client.solve(board, **long)", "list(client.solve_many([board], **long))"])
def test_ctrl_c_cancels_the_search(tmp_path, statement):
    with (
        serve(tmp_path, "--max-time=1h") as server,
        interpreter(f"""
            client, board, long = slided.Client({server.address!r}), {HOPELESS!r}, dict(time_limit=3600)
            try: {statement}
            except KeyboardInterrupt as kept: print("interrupted"); input()
        """) as python,
    ):
        eventually(lambda: server.metric("slided_admitted_jobs"))
        os.kill(python.pid, signal.SIGINT)
        assert python.stdout.readline() == "interrupted\n"
        eventually(lambda: not server.metric("slided_admitted_jobs"))


def test_cancelling_a_task_cancels_its_search_while_others_go_on(tmp_path):
    async def main(server):
        async with slided.AsyncClient(server.address) as client:
            searching = asyncio.Event()
            task = asyncio.create_task(client.solve(HOPELESS, time_limit=3600, on_progress=lambda _: searching.set()))
            await searching.wait()
            assert {each.moves for each in await asyncio.gather(*(client.solve(NEAR) for _ in range(20)))} == {"LL"}
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            await asyncio.to_thread(eventually, lambda: not server.metric("slided_admitted_jobs"))

    with serve(tmp_path, "--max-time=1h") as server:
        asyncio.run(main(server))


def test_an_async_source_may_wait_for_the_answers_to_its_boards():
    async def main():
        answers = asyncio.Queue()

        async def boards():
            yield NEAR
            yield play(NEAR, (await answers.get()).moves)

        async with slided.AsyncClient() as client:
            async for solution in client.solve_many(boards()):
                answers.put_nowait(solution)
        return answers.get_nowait().length

    assert asyncio.run(main()) == 0
