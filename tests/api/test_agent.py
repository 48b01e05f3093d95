"""Skills declared in code."""

import asyncio
from functools import partial
from typing import Annotated, Any, Literal, NewType, TypedDict

import pytest
import typeguard

from agent_toolkit import Agent, Model, ToolkitError, contains_any


def desk(**options):
    seen = []
    agent = Agent("desk", on_skill_chosen=seen.append, **options)

    @agent.skill("upper", "Shouts.")
    def upper(text: str):
        return text.upper()

    @agent.skill("lower", "Whispers.")
    def lower(text: "str"):
        return text.lower()

    @agent.skill("double", "Doubles.")
    def double(number: int):
        return number * 2

    return agent, seen


@pytest.mark.parametrize(
    "row",
    [
        # Predicate's answer, model configured, input; then result, strategy and model calls.
        ("upper", True, "Hi", "HI", "predicate", 0),
        ("lower", False, "Hi", "hi", "predicate", 0),
        (None, True, "Hi", "hi", "llm", 1),
        (None, True, 4, 8, "first-match", 0),
        (None, False, "Hi", "HI", "first-match", 0),
    ],
)
def test_each_row(model_server, row):
    answer, has_model, value, result, strategy, calls = row
    model_server.answer("lower")
    model = Model("m", model_server.url) if has_model else None
    agent, seen = desk(predicate=lambda _: answer, model=model)
    assert agent(value) == result
    assert ([choice.strategy for choice in seen], len(model_server.requests)) == ([strategy], calls)


def test_a_model_sees_only_fitting_skills_and_may_fail(model_server, caplog):
    model_server.answer("double")
    agent, seen = desk(model=Model("m", model_server.url))
    assert agent("Hi") == "HI"
    assert model_server.offered() == ["upper", "lower"]
    assert "named no candidate" in seen[0].reason
    assert "named no candidate" in caplog.text


def test_clear_errors():
    with pytest.raises(ToolkitError, match="no skill of desk takes this list"):
        desk()[0]([])
    with pytest.raises(ToolkitError, match="already has a skill named upper"):
        desk()[0].skill("upper", "Again.")(str.upper)
    with pytest.raises(ToolkitError, match="one argument"):
        desk()[0].skill("none", "Takes nothing.")(lambda: 1)
    with pytest.raises(ToolkitError, match="'nope', which is not declared"):
        desk(predicate=lambda _: "nope")[0]("Hi")
    with pytest.raises(ToolkitError, match="'double', which does not take this input"):
        desk(predicate=lambda _: "double")[0]("Hi")


class Ticket(TypedDict):
    title: str


@pytest.mark.parametrize(
    ("annotation", "fitting", "unfitting"),
    [
        (int | None, None, "1"),
        (float, 1, "1"),
        (list[str], ["a"], [1]),
        (dict[str, Any], {"a": 1}, {1: 1}),
        (tuple[int, str], (1, "a"), (1, 1)),
        (tuple[int, ...], (1, 2, 3), (1, "a")),
        (Literal["a"], "a", "b"),
        (Annotated[NewType("Id", int), "note"], 1, "1"),
        (Ticket, {"title": "x"}, {}),
        (Ticket, {"title": "x"}, {"title": 3}),
        (list[Ticket], [{"title": "x", "more": 1}], [{"title": "x"}, {"title": 3}]),
        (list["Ticket"], [{"title": "x"}], [1]),
    ],
)
def test_input_types(annotation, fitting, unfitting):
    def typed(value: annotation):
        pass

    agent = Agent("types")
    agent.skill("typed", "")(typed)
    agent.skill("rest", "")(lambda value: None)
    assert (agent.select(fitting), agent.select(unfitting)) == ("typed", "rest")


def test_other_users_of_typeguard_still_refuse_further_keys():
    desk()
    with pytest.raises(typeguard.TypeCheckError):
        typeguard.check_type({"title": "x", "more": 1}, Ticket)


def test_further_arguments_go_to_the_skill():
    agent = Agent("pad")
    agent.skill("pad", "")(lambda text, width, value=" ": text.rjust(width, value))
    assert agent("7", 3, value="0") == asyncio.run(agent.acall("7", 3, value="0")) == "007"


async def later(value):
    await asyncio.sleep(0)
    return value


def test_coroutines_as_predicate_callback_and_skill():
    seen = []

    async def note(choice):
        seen.append(await later(choice))

    agent = Agent("desk", predicate=later, on_skill_chosen=note)
    agent.skill("plain", "")(lambda text: text * 2)
    agent.skill("awaited", "")(later)
    assert asyncio.run(agent.acall("awaited")) == "awaited"
    assert asyncio.run(agent.acall("plain")) == "plainplain"
    assert asyncio.run(agent.aselect("plain")).strategy == "predicate"
    assert seen == ["awaited", "plain", "plain"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("role", ["predicate", "on_skill_chosen", "skill"])
def test_a_coroutine_in_a_synchronous_call_is_an_error(role):
    functions = {"skill": lambda text: text} | {role: later}
    function = functions.pop("skill")
    agent = Agent("desk", **functions)
    agent.skill("echo", "")(function)
    with pytest.raises(ToolkitError, match=f"{role}.* is a coroutine; use `await agent.acall"):
        agent("echo")


def test_the_loop_runs_on_while_the_model_is_asked(model_server):
    model_server.stalls = True
    agent, _ = desk(model=Model("m", model_server.url))

    async def main():
        call = asyncio.create_task(agent.aselect("Hi"))
        while not model_server.requests:
            await asyncio.sleep(0.01)
        assert not call.done()
        model_server.released.set()
        return await call

    assert "timed out" not in asyncio.run(main()).reason


def test_contains_any():
    assert contains_any("I was CHARGED", "refund", "charge")
    assert contains_any("Straße", ["strasse"])
    assert not contains_any("hello", "refund")


class Parcel:
    def __call__(self, parcel: "Parcel") -> "OnlyForTypeCheckers":  # noqa: F821
        return "called"


def weigh(unit, parcel: "Parcel", scale: "OnlyForTypeCheckers" = None):  # noqa: F821
    return unit


@pytest.mark.parametrize(("function", "result"), [(Parcel(), "called"), (partial(weigh, "g"), "g")])
def test_only_the_inputs_annotation_is_resolved(function, result):
    agent = Agent("post")
    agent.skill("handle", "Handles a parcel.")(function)
    assert agent(Parcel()) == result
    with pytest.raises(ToolkitError, match="takes this str"):
        agent("letter")
