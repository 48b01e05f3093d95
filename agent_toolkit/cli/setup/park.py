"""`toolkit park`."""

import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date

from agent_toolkit.cli.setup.wire import chosen_hosts, describe, named_or_all_hosts
from agent_toolkit.cli.views.blocks import Block, Table, heading_row, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.inventory import LISTED
from agent_toolkit.hosts.registry import all_hosts
from agent_toolkit.integrations.setup import parking
from agent_toolkit.integrations.setup.ledger import Change
from agent_toolkit.integrations.setup.parking import Plan
from agent_toolkit.integrations.setup.wiring import Outcome
from agent_toolkit.library.agent_skills import AgentSkill, SkillReader
from agent_toolkit.records import Json
from agent_toolkit.reports.transcripts import ids_by_name, read_usage
from agent_toolkit.text.display import plural, tilde

_MOST_NAMED = 300
_IDLE_DAYS = 30
_DAY = 24 * 60 * 60


def run_park(names: list[str], agent: str | None, as_json: bool) -> int:
    skills = _skills_by_host(agent)
    parking.check_names(names, [skill for own in skills.values() for skill in own])
    plans = []
    for host, own in skills.items():
        plans.append(parking.plan_parking(host, own, lambda each: parking.is_named(each, names)))
    outcome = parking.park(plans)
    if not as_json:
        show(list(_plans_view(plans, "Parked")) or ["Nothing to park: no agent lists that."])
    _report(plans, outcome, as_json)
    if any(plan.impossible for plan in plans) and not any(plan.changes for plan in plans):
        return 1
    return 0


def run_park_unused(agent: str | None, is_confirmed: bool, as_json: bool) -> int:
    skills = _skills_by_host(agent)
    since = time.time() - _IDLE_DAYS * _DAY
    ids = ids_by_name(skill.entry for own in skills.values() for skill in own)
    usage = read_usage(all_hosts(), ids, progress, since)
    if usage.unreadable:
        raise ToolkitError(f"cannot read {usage.unreadable[0]}, so cannot tell what is unused")
    used = {name for name, use in usage.skills.items() if use.last_used >= since}
    active = [host for host in skills if usage.histories[host.name].last >= since]
    if not active:
        raise ToolkitError(
            f"no conversation of the last {_IDLE_DAYS} days was found, so there is no telling "
            "what is unused; name the skills: toolkit park ID…"
        )

    def is_idle(skill: AgentSkill) -> bool:
        return skill.state == LISTED and skill.entry.id not in used

    plans = [parking.plan_parking(host, skills[host], is_idle) for host in active]
    for host in skills:
        if skills[host] and host not in active:
            warn(f"{host.title} is left as it is: it has no recent conversation that we can read")
    has_changes = any(plan.changes for plan in plans)
    if as_json and not is_confirmed:
        show_json({"agents": [_plan_json(plan) for plan in plans], "done": []})
        return 0
    if not as_json:
        histories = [usage.histories[host.name] for host in active]
        start = max(since, min(history.first for history in histories))
        conversations = plural(sum(each.conversations for each in histories), "conversation")
        show([f"Going by {conversations} since {date.fromtimestamp(start)}."])
        show(list(_plans_view(plans, "Not used")) or ["Every skill that is listed was used."])
    if has_changes and not is_confirmed and not _confirms():
        warn("nothing was parked; add --yes to park them with no question")
        return 1
    _report(plans, parking.park(plans), as_json)
    return 0


def run_unpark(names: list[str], agent: str | None, as_json: bool) -> int:
    chosen = parking.choose_parked(named_or_all_hosts(agent), names)
    outcome = parking.unpark(chosen)
    by_host = _names_by_host(chosen)
    if as_json:
        agents = [{"agent": host.name, "unparked": own} for host, own in by_host.items()]
        show_json({"agents": agents, "done": _done(outcome, as_json)})
    else:
        show(list(_by_host_view(by_host, "Listed again")) or ["Nothing is parked."])
        show(_done(outcome, as_json))
    return 0


def run_show_parked(agent: str | None, as_json: bool) -> int:
    by_host = _names_by_host(parking.parked_in(named_or_all_hosts(agent)))
    if as_json:
        agents = [{"agent": host.name, "parked": own} for host, own in by_host.items()]
        show_json({"agents": agents, "done": []})
    else:
        nothing = "Nothing is parked. `toolkit park --unused` shows what could be."
        show(list(_by_host_view(by_host, "Parked")) or [nothing])
    return 0


def _names_by_host(parked: dict[Host, list[Change]]) -> dict[Host, list[str]]:
    names = {}
    for host, changes in parked.items():
        if changes:
            names[host] = [change.skill for change in changes]
    return names


def _skills_by_host(agent: str | None) -> dict[Host, list[AgentSkill]]:
    """Without the project's: the switches are the user's, and would hold in every project."""
    reader = SkillReader()
    return {host: reader.skills_of(host) for host in chosen_hosts(agent)}


def _confirms() -> bool:
    sys.stdout.flush()
    print("Park them? The hook still suggests them. [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not (sys.stdin.isatty() and answer.endswith("\n")):
        print(file=sys.stderr)
    return answer.strip().lower() in ("y", "yes")


def _report(plans: list[Plan], outcome: Outcome, as_json: bool) -> None:
    needed = [plan for plan in plans if plan.changes]
    if as_json:
        show_json({"agents": [_plan_json(plan) for plan in plans], "done": _done(outcome, as_json)})
    elif needed:
        show([*_done(outcome, as_json), "To bring them back: toolkit park --undo"])
    for plan in needed:
        if obstacle := parking.obstacle(plan.host):
            warn(f"nothing suggests the parked skills in {plan.host.title} yet. {obstacle}")


def _done(outcome: Outcome, as_json: bool) -> list[str]:
    lines = [describe(saved, str if as_json else tilde) for saved in outcome.saved]
    return lines + [f"Allowed {rule}" for rule in outcome.granted]


def _plan_json(plan: Plan) -> Json:
    return {
        "agent": plan.host.name,
        "parked": [change.skill for change in plan.changes],
        "cannot_park": plan.impossible,
        "characters_before": plan.before.characters,
        "characters_after": plan.after.characters,
    }


def _plans_view(plans: list[Plan], label: str) -> Iterator[Block]:
    ids: set[str] = set()
    rows = [heading_row("Agent", "Skills", "Tokens before", "After")]
    for plan in plans:
        if plan.changes:
            ids.update(plan.ids)
            counts = [f"{len(plan.changes):,}", f"{plan.before.tokens:,}"]
            after = styled(f"{plan.after.tokens:,}", "green")
            rows.append([plan.host.title, *counts, after])
    if ids:
        yield from _names_view(f"{label}:", ids)
        yield styled("The listing, which is in every conversation:", "bold")
        yield Table(rows, numbers=(1, 2, 3), clip=True)
    for plan in plans:
        if plan.impossible:
            yield from _names_view(f"Cannot be parked in {plan.host.title}:", plan.impossible)
            yield Table([[styled(plan.host.cannot_park, "yellow")]])


def _by_host_view(by_host: dict[Host, list[str]], label: str) -> Iterator[Block]:
    """Agents that have the same skills share one list."""
    titles = defaultdict(list)
    for host, names in by_host.items():
        titles[frozenset(names)].append(host.title)
    for group, hosts in titles.items():
        yield from _names_view(f"{label} in {', '.join(hosts)}:", group)


def _names_view(heading: str, names: Collection[str]) -> Iterator[Block]:
    yield styled(heading, "bold")
    text = ", ".join(sorted(names)[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        text += f" and {len(names) - _MOST_NAMED:,} more, which --json names"
    yield Table([[text]])
