"""The exceptions, and the one mapping from failures to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from google.rpc import code_pb2  # type: ignore[import-untyped]

from _slided import native

from ._schema import Message


# A dataclass, so that a failed item makes a row of a DataFrame as its neighbours do.
@dataclass(eq=False)
class Error(Exception):
    """A call failed."""

    reason: str
    """The service's reason, such as "UNSOLVABLE", or the name of the gRPC code if it gave none."""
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
    """The engine could not be started, the daemon could not be reached, or either stayed overloaded."""


def invalid(field: str, cause: str) -> InvalidArgumentError:
    return InvalidArgumentError("INVALID_ARGUMENT", f"{field}: {cause}")


def of_item(error: Message) -> Error:
    """The exception for a failed item of a batch."""
    facts = {field.name: value for field, value in error.ListFields()}
    if error.HasField("proof_time_left"):
        facts["proof_time_left"] = error.proof_time_left.ToJsonString()
    return of_failure(error.code, error.reason, error.message, facts)


def of_failure(code: int, reason: str, message: str, facts: Mapping[str, str]) -> Error:
    """The exception for a failed call, given its gRPC code and the parts of its ErrorInfo."""
    match code:
        case code_pb2.INVALID_ARGUMENT:
            return InvalidArgumentError(reason, message)
        case code_pb2.FAILED_PRECONDITION:
            return UnsolvableError(reason, message)
        case code_pb2.UNAVAILABLE | code_pb2.RESOURCE_EXHAUSTED:
            return UnavailableError(reason, message)
        case code_pb2.DEADLINE_EXCEEDED:
            error = TimeRanOutError("TIME_RAN_OUT", message)
            error.lower_bound = int(facts["lower_bound"]) if "lower_bound" in facts else None
            error.best_length = int(facts["best_length"]) if "best_length" in facts else None
            error.best_moves = facts.get("best_moves")
            error.proof_time_left = float(facts["proof_time_left"][:-1]) if "proof_time_left" in facts else None
            return error
        case _:
            return Error(reason, message)


NATIVE = native.Failure, native.StartError


def of_native(failure: Exception) -> Error:
    """The exception for one of `NATIVE`."""
    if isinstance(failure, native.StartError):
        return UnavailableError("UNAVAILABLE", f"the engine did not start: {failure}")
    return of_failure(*failure.args)
