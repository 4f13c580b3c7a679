"""Usage: python_names.py check|record

Lists the names and signatures of the installed Python package. `check` fails if a line of python.txt is no longer
offered, and `record` writes that file. A line is one thing that a program may rely on, so additions fail nothing.
"""

import dataclasses
import importlib
import inspect
import sys
import typing
from collections.abc import Callable, Iterator

import records

# The classes that programs make themselves. The others are results, to which a release may add fields.
CONSTRUCTED = "AsyncClient", "Board", "Client", "Goal"
# The special methods that the manual relies on.
PROTOCOLS = "__aenter__", "__array__", "__enter__", "_repr_html_", "_repr_svg_"


def signature(name: str, function: Callable[..., object]) -> Iterator[str]:
    """How a function may be called, and what it gives."""
    declared = inspect.signature(function)
    parameters = [each for each in declared.parameters.values() if each.name != "self"]
    required = [each.name for each in parameters if each.default is each.empty and each.kind is not each.VAR_KEYWORD]
    yield f"{name} requires ({', '.join(required)})"
    for position, parameter in enumerate(parameters):
        if parameter.kind is parameter.VAR_KEYWORD:
            [options] = typing.get_args(parameter.annotation)
            yield from (f"{name} takes {option}" for option in typing.get_type_hints(options))
            continue
        yield f"{name} takes {parameter.name}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} at {position}"
        if parameter.default is not parameter.empty:
            yield f"{name} defaults {parameter.name} to {parameter.default!r}"
    if inspect.iscoroutinefunction(function):
        yield f"{name} is awaited"
    if declared.return_annotation not in (declared.empty, None):
        yield from (f"{name} returns {kind}" for kind in kinds(declared.return_annotation))


def kinds(annotation: object) -> Iterator[str]:
    """The classes and the literal values that an annotation names, wherever they are defined."""
    origin = typing.get_origin(annotation)
    if origin is typing.Literal:
        yield from map(repr, typing.get_args(annotation))
        return
    if isinstance(cls := origin or annotation, type) and not cls.__name__.startswith(("_", "Union", "NoneType")):
        yield cls.__name__
    for inner in typing.get_args(annotation):
        yield from kinds(inner)


def members(name: str, cls: type) -> Iterator[str]:
    public_bases = (base for base in cls.__mro__[1:-1] if not base.__name__.startswith("_"))
    yield from (f"{name} is a {base.__name__}" for base in public_bases)
    if dataclasses.is_dataclass(cls):
        yield f"{name} is a dataclass"
    if name in CONSTRUCTED:
        yield from signature(name, cls)
    for field, annotation in typing.get_type_hints(cls).items():
        if not field.startswith("_"):
            yield from (f"{name}.{field} holds {kind}" for kind in kinds(annotation))
    # An error gets some of its attributes when it is made.
    for member in dir(cls("", "") if issubclass(cls, Exception) else cls):
        is_built_in = hasattr(Exception, member) or hasattr(tuple, member)
        if member in PROTOCOLS or not (member.startswith("_") or is_built_in):
            yield f"{name}.{member}"
            if not member.startswith("_") and inspect.isfunction(method := getattr(cls, member, None)):
                yield from signature(f"{name}.{member}", method)


def names() -> Iterator[str]:
    package = importlib.import_module("slided")
    for name in package.__all__:
        yield name
        value = getattr(package, name)
        if isinstance(value, type):
            yield from members(name, value)
        elif inspect.isroutine(value):
            yield from signature(name, value)
        else:
            yield from (f"{name} allows {kind}" for kind in kinds(value))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["check"]:
            sys.exit(not records.check({"python.txt": set(names())}))
        case ["record"]:
            records.write({"python.txt": set(names())})
        case _:
            sys.exit(__doc__)
