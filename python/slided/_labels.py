"""What the names in a table or a row say about its board. Where they allow two readings, it is refused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from ._errors import invalid

T = TypeVar("T")

# The last number in a name, with the text before and after it.
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")
# The names of what makes another puzzle of the same board.
_SETTING = re.compile(
    r".*(goal|target).*|final|end|desired|destination|metric|grouping|groups|size|width|height|rows|cols", re.IGNORECASE
)
# The rows of one table all have the same names, so few need to be remembered.
_CACHED_HEADERS = 16


def names(value: Any) -> tuple[str, ...] | None:
    """The names of a table's columns or of a row's cells, if they have any."""
    labels: Iterable[object] | None
    if hasattr(value, "_fields"):  # A named tuple.
        labels = value._fields
    elif hasattr(value, "keys"):  # A pandas Series or DataFrame, or a row from a database.
        labels = value.keys()
    elif hasattr(value, "columns"):  # Another library's DataFrame.
        labels = value.columns
    else:
        labels = _record_names(value)
    return None if labels is None else tuple(str(label).strip() for label in labels)


def _record_names(value: object) -> tuple[str, ...] | None:
    """NumPy has the names of a record's fields in its type."""
    return getattr(getattr(value, "dtype", None), "names", None)


def rows(name: str, values: Iterable[T]) -> Iterable[T]:
    """The boards of a collection. Those of a DataFrame are its rows, where iterating would give its columns' names."""
    if isinstance(values, str):
        raise invalid(name, "it is one text. Give a list, or the lines of a file")
    if isinstance(values, Mapping):
        raise invalid(name, "it is a dict. Give its values() or its keys(), whichever are meant")
    if hasattr(values, "columns"):
        return _rows_of_table(name, values)
    return values


def _rows_of_table(name: str, table: Any) -> Iterable[Any]:
    if not hasattr(table, "to_numpy"):
        raise invalid(name, "it is a table with no to_numpy(). Give one column, an array or a DataFrame")
    columns = names(table) or ()
    if "board" in columns:
        raise invalid(name, "it is a whole table. Give one column, such as frame.board")
    try:
        order = tile_order(columns)
    except ValueError as error:
        raise invalid(name, str(error)) from None
    array: Iterable[Any] = table.to_numpy()[:, list(order)]
    return array


def is_table(value: Any) -> bool:
    """Whether something with names is a DataFrame or an array of records, and not one row of those."""
    dimensions = len(getattr(value, "shape", ()))
    return dimensions == 2 or (dimensions == 1 and _record_names(value) is not None)


def lost_setting(row: object) -> str | None:
    """The name of something in a row that matters to its puzzle, and that its `board` alone does not have."""
    fields = names(row) or (name for name in dir(row) if not name.startswith("_"))
    return next(filter(_SETTING.fullmatch, fields), None)


@lru_cache(_CACHED_HEADERS)
def tile_order(columns: tuple[str, ...]) -> tuple[int, ...]:
    """The places of some columns of tiles, from a board's first cell to its last.

    Those with one name and a number, such as t0, t1, t10 and t2, go by their numbers. Any others stay as they stand.
    """
    # For each name without its number, the numbers and the places of its columns.
    families: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for place, column in enumerate(columns):
        if match := _NUMBERED.fullmatch(column):
            families[f"{match[1]}#{match[3]}"].append((int(match[2]), place))
    runs = {name: members for name, members in families.items() if len(members) > 1}
    in_runs = {place for members in runs.values() for _, place in members}

    if runs and (others := [column for place, column in enumerate(columns) if place not in in_runs]):
        raise ValueError(f"the column {others[0]!r} stands beside numbered ones. Select only the columns of tiles")
    for name, members in runs.items():
        if len({number for number, _ in members}) < len(members):
            raise ValueError(f"two columns such as {columns[members[0][1]]!r} have the same number")
        if members == sorted(members):
            continue
        # Bare numbers may be no more than where the columns once stood, and several names have no order among them.
        if name == "#" or len(runs) > 1:
            raise ValueError(
                f"the columns such as {columns[members[0][1]]!r} are not in the order of their numbers. "
                "Put them in that order, or give a plain array to have them read as they stand"
            )
        return tuple(place for _, place in sorted(members))
    return tuple(range(len(columns)))
