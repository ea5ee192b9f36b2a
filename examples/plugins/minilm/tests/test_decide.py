"""These run on the real weights: first run `engine-plugin-minilm download`."""

import json
import re
from typing import Any

import pytest

from minilm import plugin_pb2 as wire
from minilm.service import run

TEAMS = ["billing and refunds", "service outage", "password reset"]


def call(state: object, model: str = "", **question: object) -> wire.Result:
    questions = [{"choice": True, "options": TEAMS, "match": ""} | question]
    args = json.dumps({"model": model, "state": state, "questions": questions})
    return run(wire.Call(action="decide", args=args.encode()), lambda: True)


def ask(state: object, **question: Any) -> Any:
    return json.loads(call(state, **question).value)["answers"][0]


def test_picks_by_meaning_from_nested_state() -> None:
    got = ask({"tickets": [{"text": "I forgot my login credentials", "note": None}]})
    assert got["index"] == 2
    assert got["probability"] == got["probabilities"][2] > 0.7


def test_reads_the_match_words() -> None:
    assert ask(None, match="I want a refund")["index"] == 0


def test_an_unrelated_state_is_undecided() -> None:
    got = ask("How tall do giraffes grow?")
    assert got["index"] is None
    assert got["probability"] + sum(got["probabilities"]) == pytest.approx(1)


def test_twins_share_their_probability() -> None:
    assert ask("Save", options=["Save", "Save"])["probability"] <= 0.5


def test_a_statement_is_undecided() -> None:
    assert ask("It rains", choice=False, options=None, match="It rains")["index"] is None


def test_an_empty_state_is_undecided() -> None:
    assert ask({"ticket": " "})["index"] is None


def test_a_long_state_is_refused_instead_of_cut() -> None:
    failure = call("refund " * 600).failure
    assert (failure.status, failure.code) == ("failed", "too_long")


def test_the_version_names_the_revision() -> None:
    assert re.fullmatch(r"Xenova/all-MiniLM-L6-v2@[0-9a-f]{40}", json.loads(call("refund").value)["version"])


def test_missing_weights_name_the_remedy() -> None:
    assert "engine-plugin-minilm download nobody/nothing" in call("refund", model="nobody/nothing").failure.message
