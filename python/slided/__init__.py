"""Checks and solves sliding-tile puzzles, optimally or by a deadline.

>>> import slided
>>> slided.solve("8 6 7/2 5 4/3 0 1").length
31

The functions use a private daemon, which the first call starts and which ends with the interpreter. `Client` and
`AsyncClient` have the same calls, on any daemon.
"""

import pkgutil as _pkgutil
from importlib import metadata as _metadata

from ._board import Board
from ._client import AsyncClient, Client
from ._errors import Error, InvalidArgumentError, TimeRanOutError, UnavailableError, UnsolvableError
from ._requests import BoardLike, Goal, GoalLike, Metric, Notation, Quality
from ._results import (
    Cell,
    Check,
    Click,
    Conversion,
    Hint,
    Info,
    Limits,
    ListedSolution,
    Loss,
    Memory,
    Move,
    PartResult,
    Progress,
    RatedClick,
    RatedMove,
    Scramble,
    Solution,
    TableChecksum,
    TableSet,
    Verification,
)

__all__ = [
    "AsyncClient", "Board", "BoardLike", "Cell", "Check", "Click", "Client", "Conversion", "Error", "Goal", "GoalLike",
    "Hint", "Info", "InvalidArgumentError", "Limits", "ListedSolution", "Loss", "Memory", "Metric", "Move",
    "Notation",
    "PartResult", "Progress", "Quality", "RatedClick", "RatedMove", "Scramble", "Solution", "TableChecksum",
    "TableSet", "TimeRanOutError", "UnavailableError", "UnsolvableError", "Verification", "check", "check_many",
    "convert_moves", "get_info", "hint", "list_solutions", "render", "scramble", "search_part", "solve", "solve_many",
    "verify",
]  # fmt: skip
__version__ = _metadata.version("slided")
# Stubs that a program generated from the schema are in `slided.v1`, which this package must not hide.
__path__ = _pkgutil.extend_path(__path__, __name__)

_private = Client()
check = _private.check
check_many = _private.check_many
convert_moves = _private.convert_moves
get_info = _private.get_info
hint = _private.hint
list_solutions = _private.list_solutions
render = _private.render
scramble = _private.scramble
search_part = _private.search_part
solve = _private.solve
solve_many = _private.solve_many
verify = _private.verify

# Tracebacks and pickles then hold the public names, and not those of the modules behind them.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
