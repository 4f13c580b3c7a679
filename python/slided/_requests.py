"""From Python values to request messages. The daemon judges what they say, and this only whether they can be sent."""

import math
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Literal, Protocol, TypeAlias

from . import _labels
from ._errors import InvalidArgumentError, invalid
from ._schema import Message, enum_number, enum_words, message_class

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
Moves: TypeAlias = str | Iterable[str] | Iterable[int]


@dataclass(frozen=True)
class Goal:
    """A goal whose tiles are interchangeable within groups. It takes `groups` or `grouping`."""

    board: BoardLike = "blank-last"
    """Any board, or the name of a layout."""
    _: KW_ONLY
    groups: BoardLike | None = None
    """A number for each cell. The goal is reached when every cell holds a tile whose own cell has the same number."""
    grouping: Grouping | None = None
    """Groups by name, each of which leaves the blank's cell a group of its own."""


GoalLike: TypeAlias = BoardLike | Goal

# The longest time that a Duration holds, in seconds.
_MAX_SECONDS = 315_576_000_000


def build(name: str, /, **values: object) -> Message:
    """A message of the schema, with each value converted to its field's type. None leaves a field out."""
    message = message_class(name)()
    for key, value in values.items():
        if value is not None:
            try:
                _set(message, key, value)
            except InvalidArgumentError:
                raise
            except (TypeError, ValueError, OverflowError) as error:
                raise invalid(key, str(error)) from None
    return message


def _set(message: Message, key: str, value: Any) -> None:
    field = message.DESCRIPTOR.fields_by_name[key]
    if field.enum_type:
        setattr(message, key, _choice(field.enum_type.name, value))
    elif field.message_type:
        _FILL[field.message_type.name](getattr(message, key), value)
    elif field.type == field.TYPE_STRING and not isinstance(value, str):
        if (items := _as_list(value)) is None:
            raise TypeError(f"it must be text or a list, and is {reprlib.repr(value)}")
        setattr(message, key, " ".join(map(str, items)))
    else:
        setattr(message, key, value)


def _choice(enum: str, word: object) -> int:
    if number := enum_number(enum, word):
        return number
    raise ValueError(f"{reprlib.repr(word)} is not one of {', '.join(enum_words(enum).values())}")


def _fill_duration(message: Message, seconds: Any) -> None:
    if not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise ValueError(f"it is {reprlib.repr(seconds)}, and must be a number of seconds from 0 up")
    message.FromNanoseconds(round(min(float(seconds), _MAX_SECONDS) * 1e9))


def _fill_board(message: Message, board: object) -> None:
    message.SetInParent()
    # A Scramble or a table's row stands for its board.
    if hasattr(board, "board"):
        if setting := _labels.lost_setting(board):
            raise ValueError(f"it is a row whose {setting!r} would be lost. Give its board, and the rest as options")
        board = board.board
    if isinstance(board, str):
        message.text = board
    else:
        tiles, size = _grid(board)
        message.tiles.extend(tiles)
        message.width, message.height = size or (0, 0)


def _fill_goal(message: Message, goal: object) -> None:
    if isinstance(goal, Goal):
        _fill_goal(message, goal.board)
        if goal.groups is not None:
            cells = re.findall(r"[^\s,/]+", goal.groups) if isinstance(goal.groups, str) else goal.groups
            message.groups.extend(_grid(cells)[0])
            if not message.groups:
                raise ValueError("there are no groups")
        if goal.grouping is not None:
            message.grouping = _choice("Grouping", goal.grouping)
    elif isinstance(goal, str) and goal.strip().replace("-", "").replace("_", "").isalpha():
        message.layout = _choice("Layout", "spiral" if goal.strip().lower() == "snail" else goal)
    else:
        _fill_board(message.board, goal)


_FILL: Mapping[str, Any] = {"Duration": _fill_duration, "Board": _fill_board, "Goal": _fill_goal}


def _grid(value: object) -> tuple[list[int], tuple[int, int] | None]:
    """The numbers of a flat list or of a list of rows, and for rows their width and height."""
    items = _in_tile_order(value)
    if items is None:
        raise TypeError(f"it must be text, a list or an array, and is {reprlib.repr(value)}")
    if all(type(item) is int for item in items):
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
