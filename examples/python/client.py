"""Usage: python client.py [ADDRESS]. Streams a solution, follows hints, and meets an unsolvable board."""

import sys
from pathlib import Path

import grpc
from google.rpc.error_details_pb2 import ErrorInfo  # type: ignore[import-untyped]
from grpc_status import rpc_status
from slided.v1.puzzle_pb2 import NOTATION_TILE_NUMBERS, Board
from slided.v1.solver_pb2 import HintRequest, SolveRequest
from slided.v1.solver_pb2_grpc import SolverServiceStub

SERVICE_CONFIG = Path(__file__).parent / "../../deploy/service-config.json"
TIMEOUT_SECONDS = 30


def solve(solver: SolverServiceStub, board: Board) -> None:
    try:
        for reply in solver.Solve(SolveRequest(board=board), timeout=TIMEOUT_SECONDS):
            match reply.WhichOneof("event"):
                case "progress":
                    print(f"at least {reply.progress.lower_bound} moves", file=sys.stderr)
                case "move":
                    print(f"move {reply.move.number}: tile {reply.move.tile}")
                case "summary":
                    quality = "optimal" if reply.summary.optimal else "the best found"
                    print(f"{reply.summary.moves} is {quality}")
    except grpc.RpcError as error:
        if reason(error) != "UNSOLVABLE":
            raise
        print(f"unsolvable: {error.details()}")


def reason(error: grpc.RpcError) -> str:
    """The ErrorInfo reason, which is empty if the error did not come from the daemon."""
    info = ErrorInfo()
    if isinstance(error, grpc.Call) and (status := rpc_status.from_call(error)):
        for detail in status.details:
            detail.Unpack(info)
    return str(info.reason)


def follow_hints(solver: SolverServiceStub, board: Board) -> None:
    request = HintRequest(board=board, notation=NOTATION_TILE_NUMBERS)
    while (hint := solver.Hint(request, timeout=TIMEOUT_SECONDS)).HasField("move"):
        print(f"hint: tile {hint.move.tile}, {hint.summary.length} to go")
        tiles = request.board.tiles
        blank, cell = list(tiles).index(0), list(tiles).index(hint.move.tile)
        tiles[blank], tiles[cell] = hint.move.tile, 0
        # With the plan passed on, any replica carries on from where the last one stopped.
        request.plan, request.played = hint.summary.moves, str(hint.move.tile)


def main() -> None:
    address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
    with grpc.insecure_channel(address, [("grpc.service_config", SERVICE_CONFIG.read_text())]) as channel:
        solver = SolverServiceStub(channel)
        board = Board(width=3, height=3, tiles=[4, 1, 3, 7, 2, 6, 0, 5, 8])
        solve(solver, board)
        follow_hints(solver, board)
        solve(solver, Board(text="1 2 3/4 5 6/8 7 0"))


if __name__ == "__main__":
    main()
