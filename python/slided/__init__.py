"""Checks and solves sliding-tile puzzles, optimally or by a deadline.

>>> import slided
>>> slided.solve("8 6 7/2 5 4/3 0 1").length
31

The functions use an engine in this process, which the first call starts. `Client` and `AsyncClient` have the same
calls, but for those on arrays, on that engine or on any daemon.
"""

import pkgutil as _pkgutil

from _slided import native as _native

from ._arrays import TrainingSet, distances, optimal_moves, training_set
from ._board import Board
from ._client import AsyncClient, Client
from ._errors import Error, InvalidArgumentError, TimeRanOutError, UnavailableError, UnsolvableError
from ._move import Cell, Click, Move
from ._requests import BoardLike, Goal, GoalLike, Metric, Notation, Quality
from ._results import (
    Check,
    Conversion,
    Hint,
    Info,
    Limits,
    ListedSolution,
    Loss,
    Memory,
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
    "Hint", "Info", "InvalidArgumentError", "Limits", "ListedSolution", "Loss", "Memory", "Metric", "Move", "Notation",
    "PartResult", "Progress", "Quality", "RatedClick", "RatedMove", "Scramble", "Solution", "TableChecksum", "TableSet",
    "TimeRanOutError", "TrainingSet", "UnavailableError", "UnsolvableError", "Verification", "check", "check_many",
    "convert_moves", "distances", "get_info", "hint", "list_solutions", "optimal_moves", "render", "scramble",
    "search_part", "solve", "solve_many", "training_set", "verify", "verify_many",
]  # fmt: skip
__version__ = _native.VERSION
# Stubs that a program generated from the schema are in `slided.v1`, which this package must not hide.
__path__ = _pkgutil.extend_path(__path__, __name__)

_in_process = Client()
check = _in_process.check
check_many = _in_process.check_many
convert_moves = _in_process.convert_moves
get_info = _in_process.get_info
hint = _in_process.hint
list_solutions = _in_process.list_solutions
render = _in_process.render
scramble = _in_process.scramble
search_part = _in_process.search_part
solve = _in_process.solve
solve_many = _in_process.solve_many
verify = _in_process.verify
verify_many = _in_process.verify_many

# Tracebacks and pickles then hold the public names, and not those of the modules behind them.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
