"""From Python values to request messages. The service judges what they say, and this only whether they can be sent."""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import cache
from numbers import Real
from typing import Any, Literal, Protocol, TypeAlias

from _slided import native

from . import _labels
from ._errors import InvalidArgumentError, invalid, of_native
from ._move import Click, Move
from ._schema import Message, enum_numbers, message_class

Grouping: TypeAlias = Literal["none", "rows", "fringe", "split-fringe", "diagonals", "checkerboard"]
Layout: TypeAlias = Literal["blank-last", "blank-first", "spiral", "snake"]
Metric: TypeAlias = Literal["single-tile", "multi-tile"]
Notation: TypeAlias = Literal["tile-direction", "blank-direction", "tile-runs", "tile-numbers", "clicks", "none"]
Quality: TypeAlias = Literal["best", "optimal", "first"]


class _Array(Protocol):
    def tolist(self) -> Any: ...


class _Row(Protocol):
    @property
    def board(self) -> _Array: ...


BoardLike: TypeAlias = str | Sequence[int] | Sequence[Sequence[int]] | _Array | _Row
Moves: TypeAlias = str | Move | Click | Iterable[str] | Iterable[int] | Iterable[Move | Click]


@dataclass(frozen=True)
class Goal:
    """A goal whose tiles are interchangeable within groups. It takes `groups` or `grouping`."""

    board: BoardLike = "blank-last"
    """Any board, or the name of a layout."""
    _: KW_ONLY
    groups: BoardLike | None = None
    """A number for each cell, or in text a letter. A tile may end in any cell that has the same as its own."""
    grouping: Grouping | None = None
    """Groups by name, each of which leaves the blank's cell a group of its own."""


GoalLike: TypeAlias = BoardLike | Goal

# The longest time that a Duration holds, in seconds.
_MAX_SECONDS = 315_576_000_000


def build(name: str, /, **values: object) -> Message:
    """A message of the schema, with each value converted to its field's type. None leaves a field out."""
    message = message_class(name)()
    fill(message, values)
    return message


def fill(message: Message, values: Mapping[str, object]) -> None:
    setters = _setters(message.DESCRIPTOR)
    for key, value in values.items():
        if value is not None:
            try:
                setters[key](message, value)
            except InvalidArgumentError:
                raise
            except (TypeError, ValueError, OverflowError) as error:
                raise invalid(key, str(error)) from None


@cache
def _setters(descriptor: Any) -> dict[str, Callable[[Message, Any], None]]:
    return {field.name: _setter(field) for field in descriptor.fields}


def _setter(field: Any) -> Callable[[Message, Any], None]:
    key = field.name
    if field.enum_type:
        enum = field.enum_type.name
        return lambda message, word: setattr(message, key, _choice(enum, word))
    if field.message_type:
        fill_part = _FILL[field.message_type.name]
        return lambda message, value: fill_part(getattr(message, key), value)
    if field.type == field.TYPE_STRING:
        return lambda message, value: setattr(message, key, _text(value))
    return lambda message, value: setattr(message, key, value)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if (items := [value] if isinstance(value, Move | Click) else _as_list(value)) is None:
        raise TypeError(f"it must be text or a list, and is {reprlib.repr(value)}")
    # A move that says what moves means the same in every notation.
    return " ".join(
        f"tile {item.tile} {item.tile_direction}" if isinstance(item, Move | Click) else str(item) for item in items
    )


def _choice(enum: str, word: object) -> int:
    """The number of a word, which may be in either case and have `_` for `-`."""
    numbers = enum_numbers(enum)
    if number := numbers.get(text := str(word)) or numbers.get(text.strip().lower().replace("_", "-")):
        return number
    raise ValueError(f"{reprlib.repr(word)} is not one of {', '.join(numbers)}")


def seconds(time: object) -> float:
    if not (isinstance(time, float | int | Real) and float(time) >= 0):
        raise ValueError(f"it is {reprlib.repr(time)}, and must be a number of seconds from 0 up")
    return min(float(time), _MAX_SECONDS)


def _fill_duration(message: Message, time: object) -> None:
    message.FromNanoseconds(round(seconds(time) * 1e9))


def _fill_board(message: Message, board: object) -> None:
    message.SetInParent()
    # A Scramble or a table's row stands for its board.
    if hasattr(board, "board"):
        if setting := _labels.lost_setting(board):
            raise ValueError(f"it is a row whose {setting!r} would be lost. Give its board, and the rest as options")
        board = board.board
    if isinstance(board, str):
        message.text = board
    elif fill_message := getattr(type(board), "_fill_message", None):  # A Board.
        fill_message(board, message)
    else:
        tiles, size = _grid(board)
        message.tiles.extend(tiles)
        message.width, message.height = size or (0, 0)


def _fill_goal(message: Message, goal: object) -> None:
    if isinstance(goal, Goal):
        _fill_goal(message, goal.board)
        if isinstance(goal.groups, str):
            try:
                message.MergeFromString(native.read_groups(goal.groups))
            except native.Failure as failure:
                raise of_native(failure) from None
        elif goal.groups is not None:
            message.groups.extend(_grid(goal.groups)[0])
            if not message.groups:
                raise ValueError("there are no groups")
        if goal.grouping is not None:
            if message.grouping:
                raise ValueError("give groups or a grouping, not both")
            message.grouping = _choice("Grouping", goal.grouping)
    elif isinstance(goal, str) and goal.strip().replace("-", "").replace("_", "").isalpha():
        message.layout = _choice("Layout", "spiral" if goal.strip().lower() == "snail" else goal)
    else:
        _fill_board(message.board, goal)


_FILL: Mapping[str, Callable[[Message, Any], None]] = {
    "Duration": _fill_duration,
    "Board": _fill_board,
    "Goal": _fill_goal,
}


def _grid(value: object) -> tuple[list[int], tuple[int, int] | None]:
    """The numbers of a flat list or of a list of rows, and for rows their width and height."""
    items = _in_tile_order(value)
    if items is None:
        raise TypeError(f"it must be text, a list or an array, and is {reprlib.repr(value)}")
    if set(map(type, items)) <= {int}:
        return items, None
    rows = [row for row in map(_in_tile_order, items) if row is not None]
    if len(rows) < len(items):
        return [_whole(item) for item in items], None
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} cells, but the first has {len(rows[0])}")
    return [_whole(cell) for row in rows for cell in row], (len(rows[0]), len(rows))


def _in_tile_order(value: object) -> list[Any] | None:
    """The cells of a row, or the rows of a table. Where the columns have names, those give their order."""
    if type(value) is list or type(value) is tuple:
        return list(value)
    items = _as_list(value)
    columns = _labels.names(value) if items else None
    if not items or not columns:
        return items
    order = _labels.tile_order(columns)
    if _labels.is_table(value):
        return [[row[place] for place in order] for row in items]
    return [items[place] for place in order]


def _as_list(value: Any) -> list[Any] | None:
    """The items of anything that has them in an order. A dict's keys are not its items, and a set has no order."""
    # A DataFrame would otherwise give the names of its columns.
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    return (
        list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping | set | frozenset) else None
    )


def _whole(cell: Any) -> int:
    """Arrays that were read from a file often hold floats, and a line that was split holds digits."""
    if type(cell) is int:
        return cell
    with suppress(TypeError, ValueError):
        if math.isfinite(number := float(cell)) and number.is_integer():
            return int(number)
    raise ValueError(f"{reprlib.repr(cell)} is not a whole number. In a list or an array, the blank is 0")
