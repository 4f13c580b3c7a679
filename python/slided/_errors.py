"""The exceptions, and the one mapping from statuses to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]

from ._schema import Message


# A dataclass, so that a failed item makes a row of a DataFrame as its neighbours do.
@dataclass(eq=False)
class Error(Exception):
    """A call failed."""

    reason: str
    """The daemon's reason, such as "UNSOLVABLE", or the name of the gRPC code if it gave none."""
    message: str
    """The cause, in words."""

    def __post_init__(self) -> None:
        self.partial: Sequence[Any] = ()
        """What `scramble` or `list_solutions` had received before the failure."""

    def __str__(self) -> str:
        return self.message


class InvalidArgumentError(Error, ValueError):
    """A board, goal, move or option is malformed, or past a limit."""


class UnsolvableError(Error):
    """No moves take the board to its goal."""


class TimeRanOutError(Error):
    """The time limit or the client's timeout came first. The attributes say how far a search for a solution got."""

    lower_bound: int | None = None
    best_length: int | None = None
    best_moves: str | None = None
    proof_time_left: float | None = None


class UnavailableError(Error):
    """The daemon could not be started or reached, or it stayed overloaded through every retry."""


def invalid(field: str, cause: str) -> InvalidArgumentError:
    return InvalidArgumentError("INVALID_ARGUMENT", f"{field}: {cause}")


def of_item(error: Message) -> Error:
    """The exception for a failed item of a batch."""
    code = next(code for code in grpc.StatusCode if code.value[0] == error.code)
    return _exception(code, error.reason, error.message, {})


def of_status(code: grpc.StatusCode, message: str, trailers: Mapping[str, Any]) -> Error:
    """The exception for a failed call."""
    info = error_details_pb2.ErrorInfo()
    for detail in status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b"")).details:
        detail.Unpack(info)
    return _exception(code, info.reason or code.name, message or f"the call failed with {code.name}", info.metadata)


def _exception(code: grpc.StatusCode, reason: str, message: str, facts: Mapping[str, str]) -> Error:
    match code:
        case grpc.StatusCode.INVALID_ARGUMENT:
            return InvalidArgumentError(reason, message)
        case grpc.StatusCode.FAILED_PRECONDITION:
            return UnsolvableError(reason, message)
        case grpc.StatusCode.UNAVAILABLE | grpc.StatusCode.RESOURCE_EXHAUSTED:
            return UnavailableError(reason, message)
        case grpc.StatusCode.DEADLINE_EXCEEDED:
            error = TimeRanOutError("TIME_RAN_OUT", message)
            error.lower_bound = int(facts["lower_bound"]) if "lower_bound" in facts else None
            error.best_length = int(facts["best_length"]) if "best_length" in facts else None
            error.best_moves = facts.get("best_moves")
            error.proof_time_left = float(facts["proof_time_left"][:-1]) if "proof_time_left" in facts else None
            return error
        case _:
            return Error(reason, message)
