"""The package against the schema that its wheel carries. A call, field or value that is added there fails these."""

import dataclasses
import inspect
import re
import typing

import pytest
from support import run

import slided
from slided import _move, _requests, _results
from slided._schema import SERVICE, enum_words, message_class

# The fields of requests that have no parameter.
NOT_OFFERED = {"summary_only"}
# The parameters that have no field.
CONVENIENCES = {"on_progress", "distance"}


def fields(name):
    return set(message_class(name).DESCRIPTOR.fields_by_name)


@pytest.mark.parametrize("method", list(SERVICE.methods), ids=lambda method: method.name)
def test_every_call_and_every_field_of_its_request_is_offered(method):
    name = re.sub("(?<=.)(?=[A-Z])", "_", method.name).lower().replace("_batch", "_many")
    for owner in slided, slided.Client(), slided.AsyncClient():
        parameters = set(inspect.signature(getattr(owner, name)).parameters)
        if not method.client_streaming:
            assert parameters - CONVENIENCES == fields(method.input_type.name) - NOT_OFFERED


@pytest.mark.parametrize("name", _results.CLASSES)
def test_every_field_of_a_reply_is_an_attribute(name):
    attributes = dataclasses.fields(_results.CLASSES[name])
    assert {_results.RENAMED.get(each.name, each.name) for each in attributes} == fields(name)


def test_a_goal_has_every_field_of_its_message():
    assert {each.name for each in dataclasses.fields(slided.Goal)} == fields("Goal") - {"layout"}


def test_every_literal_has_the_values_of_its_enum():
    literals = {name: getattr(_requests, name) for name in ("Grouping", "Layout", "Metric", "Notation", "Quality")}
    table = typing.get_type_hints(slided.TableSet)
    literals |= {"Direction": _move.Direction, "TableKind": table["kind"], "TableState": table["state"]}
    literals["Verdict"] = typing.get_type_hints(slided.Verification)["verdict"]
    for name, literal in literals.items():
        assert set(typing.get_args(literal)) == set(enum_words(name).values())


def test_the_public_names_are_those_in_all():
    assert {name for name in vars(slided) if not name.startswith("_")} == set(slided.__all__)


def test_a_programs_own_stubs_are_not_hidden(tmp_path):
    (tmp_path / "slided/v1").mkdir(parents=True)
    (tmp_path / "slided/v1/solver_pb2.py").write_text("print('mine')")
    assert run("import slided.v1.solver_pb2", cwd=tmp_path) == "mine\n"
