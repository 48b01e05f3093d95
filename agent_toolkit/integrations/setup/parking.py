"""Take skills out of the agents' listings with each agent's own switch, and bring them back."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from agent_toolkit.cache.lookup import suggestion
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import NAME_ONLY
from agent_toolkit.hosts.wiring import PARKING, PERMISSION
from agent_toolkit.integrations.setup import wiring
from agent_toolkit.integrations.setup.access import library_folders
from agent_toolkit.integrations.setup.ledger import Change
from agent_toolkit.integrations.setup.transaction import Transaction
from agent_toolkit.integrations.setup.wiring import Outcome, owner_of
from agent_toolkit.library.agent_skills import AgentSkill
from agent_toolkit.records import SKILL
from agent_toolkit.reports.listing_cost import Cost, cost_of, listed

# What takes effect when an agent invokes a skill, and not when it reads the file.
_NEEDS_INVOKING = re.compile(
    rb"^(?:(?:dis)?allowed-tools|context|model|hooks):|(?:^|\s)!`|\$\{CLAUDE_\w+\}", re.MULTILINE
)


class Plan(NamedTuple):
    """What parking would do in one agent."""

    host: Host
    changes: list[Change]
    ids: list[str]  # Of the skills in `changes`. Their names may differ between agents.
    impossible: list[str]  # Names that the agent has no switch for.
    before: Cost
    after: Cost


def is_named(skill: AgentSkill, names: list[str]) -> bool:
    return not {skill.name, skill.entry.id, skill.entry.name}.isdisjoint(names)


def plan_parking(
    host: Host, skills: list[AgentSkill], is_wanted: Callable[[AgentSkill], bool]
) -> Plan:
    owner = owner_of(host)
    changes, ids, impossible, remaining = [], [], [], []
    listing = listed(skills)
    for skill in listing:
        if skill.item.kind != SKILL or skill.is_parked or not is_wanted(skill):
            remaining.append(skill)
            continue
        edit = host.park(skill.name, skill.item, keep_name=False)
        if not edit:
            impossible.append(skill.name)
            remaining.append(skill)
            continue
        invocable = host.park(skill.name, skill.item, keep_name=True)
        if invocable and invocable != edit and _needs_invoking(skill):
            edit = invocable
            remaining.append(skill._replace(state=NAME_ONLY))
        change = Change(owner, *edit)
        changes.append(change._replace(skill=skill.name, skill_file=skill.item.file))
        ids.append(skill.entry.id or skill.name)
    rules = host.listing()
    return Plan(host, changes, ids, impossible, cost_of(listing, rules), cost_of(remaining, rules))


def park(plans: list[Plan]) -> Outcome:
    transaction = Transaction()
    granted = []
    for plan in plans:
        if transaction.apply(plan.changes):
            granted += _update_permissions(transaction, plan.host)
    return Outcome(transaction.commit(), [], granted)


def obstacle(host: Host) -> str:
    """What keeps parked skills from being suggested in an agent, if anything."""
    if not wiring.is_wired(host) and not wiring.calls_hook_by_plugin(host):
        return f"Run: toolkit setup {host.name} --write"
    return host.hook_obstacle()


def parked_in(hosts: list[Host]) -> dict[Host, list[Change]]:
    transaction = Transaction()
    return {host: transaction.recorded(owner_of(host), PARKING) for host in hosts}


def choose_parked(hosts: list[Host], names: list[str]) -> dict[Host, list[Change]]:
    """The parked skills with these names, or all of them."""
    parked = parked_in(hosts)
    if not names:
        return parked
    known: set[str] = set()
    chosen: dict[Host, list[Change]] = {host: [] for host in hosts}
    for host, changes in parked.items():
        for change in changes:
            spellings = {change.skill, os.path.basename(os.path.dirname(change.skill_file))}
            known |= spellings
            if not spellings.isdisjoint(names):
                chosen[host].append(change)
    for name in names:
        if name not in known:
            raise ToolkitError(f"{name} is not parked; `toolkit park` shows what is")
    return chosen


def unpark(chosen: dict[Host, list[Change]]) -> Outcome:
    transaction = Transaction()
    for host, changes in chosen.items():
        if changes:
            transaction.undo(changes)
            _update_permissions(transaction, host)
    return Outcome(transaction.commit(), [], [])


def check_names(names: list[str], skills: list[AgentSkill]) -> None:
    own = [skill for skill in skills if skill.item.kind == SKILL]
    for name in names:
        if not any(is_named(skill, [name]) for skill in own):
            raise ToolkitError(
                f"{name} is not among the personal or plugin skills of your agents; "
                + suggestion(name, [skill.name for skill in own])
            )


def _update_permissions(transaction: Transaction, host: Host) -> list[str]:
    """A parked skill is read from its file. An agent that is not set up gets that with setup."""
    if not transaction.recorded(owner_of(host), PERMISSION):
        return []
    return wiring.grant(transaction, host, library_folders(wiring.default_catalog()))


def _needs_invoking(skill: AgentSkill) -> bool:
    with open(skill.item.file, "rb") as file:
        return bool(_NEEDS_INVOKING.search(file.read()))
