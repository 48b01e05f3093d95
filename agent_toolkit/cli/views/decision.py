"""A decision, for people."""

import os
import sys
from collections.abc import Iterator

from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, heading_row, styled
from agent_toolkit.deciding.decision import Decision, Match, Standing
from agent_toolkit.deciding.strategy import FIRST_MATCH
from agent_toolkit.records import Json
from agent_toolkit.text.display import shorten, tilde


def decision_view(decision: Decision, base: str) -> Iterator[Block]:
    if decision.choice:
        yield from _choice_view(decision, decision.choice, base)
    else:
        yield from _silence_view(decision)
    if decision.why:
        yield from _standing_view(decision.why)


def _silence_view(decision: Decision) -> Iterator[Block]:
    said = ""
    if decision.rules:
        said = " You taught that, for such a task."
    elif decision.reason != "nothing fits" and not decision.model_error:
        said = f" The model says: {decision.reason}"
    yield [("Nothing fits.", "bold yellow"), (said, "")]
    if decision.refusal:
        yield Table([[f"{decision.refusal}."]])
    if decision.nearest:
        yield from _others("Nearest misses", decision.nearest)
        yield from _explanations(decision.nearest)


def _standing_view(standing: Standing) -> Iterator[Block]:
    place = f"place {standing.place}" if standing.place else "not among the candidates"
    yield from ("", [(f"Where {standing.match.id} stands", "bold"), (f"  {place}", "dim")])
    rows: list[list[Cell]] = [[styled("Verdict", "dim"), standing.verdict]]
    if standing.lacks:
        rows.append([styled("Lacks", "dim"), ", ".join(standing.lacks)])
    yield Table(rows)
    if standing.match.explain:
        yield from _explanations([standing.match])


def _choice_view(decision: Decision, choice: Match, base: str) -> Iterator[Block]:
    facts = [choice.kind, choice.tier, choice.category, f"{choice.confidence:.0%} sure"]
    yield [(choice.id, "bold green"), ("  " + " · ".join(filter(None, facts)), "dim")]
    if choice.description:
        yield Table([[shorten(choice.description, 300)]])
    yield ""
    yield Table(list(_details(decision, choice, base)))
    if decision.parts:
        yield from ("", styled("Parts", "bold"))
        yield Table([[styled(part.id, "green"), f"“{part.words}”"] for part in decision.parts])
    yield from phases_view(choice.phases)
    yield from _others("Runners-up", decision.runners_up)
    yield from _explanations(decision.matches)


def location(path: str, base: str) -> str:
    """A path that opens from the working directory."""
    if base == os.path.realpath(os.curdir):
        return path
    path = os.path.join(base, path)
    return tilde(path) if sys.stdout.isatty() else path  # A program would not expand the ~.


def phases_view(phases: tuple[Json, ...]) -> Iterator[Block]:
    if phases:
        yield from ("", styled("Phases", "bold"))
    for number, phase in enumerate(phases, 1):
        owner = f"  {phase['owner_agent']}" if phase["owner_agent"] else ""
        yield [(f"  {number}. {phase['phase']}", "green"), (owner, "dim")]
        details = {"skills": ", ".join(phase["skills"]), "done when": phase["exit_criteria"]}
        yield Table(
            [[styled(key.ljust(9), "dim"), text] for key, text in details.items() if text], 5
        )


def _details(decision: Decision, choice: Match, base: str) -> Iterator[list[Cell]]:
    def row(label: str, value: Cell) -> list[Cell]:
        return [styled(label, "dim"), value]

    if choice.namespace:
        yield row("Invoke", styled(choice.namespace, COPYABLE))
    yield row("Read", styled(location(choice.path, base), COPYABLE))
    if choice.disable_model_invocation:
        yield row("Note", "only a person may invoke it")
    if choice.matched:
        yield row("Matched", ", ".join(choice.matched))
    if decision.rules:
        yield row("Rules", ", ".join(decision.rules))
    if decision.strategy != FIRST_MATCH or decision.model_error:
        yield row("Chosen by", f"{decision.strategy}: {decision.reason}")
    for server in decision.mcp:
        state = ("configured", "green") if server.configured else ("not configured", "yellow")
        note = f": {server.note}" if server.note and not server.configured else ""
        yield row("MCP", [(f"{server.server}, ", ""), state, (note, "")])


def _others(title: str, matches: list[Match]) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            match.id,
            styled(f"{match.confidence:.0%}", "dim"),
            styled(", ".join(match.matched), "dim"),
        ]
        for match in matches
    ]
    return ["", styled(title, "bold"), Table(rows, numbers=(1,), clip=True)] if rows else []


def _explanations(matches: list[Match]) -> Iterator[Block]:
    for match in matches:
        if match.explain is None:
            continue
        yield from ("", [(f"{match.id}  ", "bold"), (f"scores {match.score:g}", "dim")])
        rows = [heading_row("points", "word", "in", "")]
        rows += [
            [f"{part.points:.3f}", part.word or f"rule: {part.rule}", part.field, part.note]
            for part in match.explain
        ]
        yield Table(rows, numbers=(0,))
