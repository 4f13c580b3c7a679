"""The protobuf messages, made at import from the schema that the native module was built with.

There are no generated stubs to fall behind the schema, or to tie the package to one release of protobuf. The pool is
the package's own, so a program may also load stubs that it generated itself.
"""

from functools import cache
from typing import Any, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from _slided import native

# The classes exist only at run time, so tests/test_schema.py checks the names that a type checker cannot.
Message: TypeAlias = Any

_POOL = descriptor_pool.DescriptorPool()
for _file in descriptor_pb2.FileDescriptorSet.FromString(native.DESCRIPTORS).file:
    _POOL.Add(_file)

SERVICE = _POOL.FindServiceByName("slided.v1.SolverService")


@cache
def message_class(name: str) -> type[Message]:
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"slided.v1.{name}"))


@cache
def reply_class(method: str) -> type[Message]:
    return message_class(SERVICE.methods_by_name[method].output_type.name)


@cache
def enum_words(name: str) -> dict[int, str]:
    """The values of an enum by number, as the command line writes them: LAYOUT_BLANK_LAST is "blank-last"."""
    unspecified, *values = _POOL.FindEnumTypeByName(f"slided.v1.{name}").values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower().replace("_", "-") for value in values}


@cache
def enum_numbers(name: str) -> dict[str, int]:
    """The numbers of an enum by its words."""
    return {word: number for number, word in enum_words(name).items()}
