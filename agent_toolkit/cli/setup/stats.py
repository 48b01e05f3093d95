"""`toolkit stats` on the agents' conversations."""

import json
from collections.abc import Iterator
from datetime import date
from fnmatch import fnmatchcase

from agent_toolkit.catalog.locate import Origin, origin_for_agents
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Cell, Table, heading_row, styled
from agent_toolkit.cli.views.output import progress, show, show_json, warn
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.registry import all_hosts, host_named
from agent_toolkit.records import Json
from agent_toolkit.reports.transcripts import SkillUse, Usage, ids_by_name, read_usage
from agent_toolkit.router import Router
from agent_toolkit.system.clock import utc_text
from agent_toolkit.system.user import load_user_settings, settings_file
from agent_toolkit.text.display import plural, shorten, tilde

_MOST_SHOWN = 25
_LONGEST_NAME = 30


def run_stats(origin: Origin, as_json: bool) -> int:
    entries = []  # They tell skills from the agents' own commands.
    for each in dict.fromkeys([origin, origin_for_agents()]):
        try:
            entries += Router(each, progress).snapshot().entries
        except ToolkitError:
            continue  # The conversations say much without them.
    usage = read_usage(all_hosts(), ids_by_name(entries), progress)
    for path in usage.unreadable:
        warn(f"cannot read {tilde(path)}; skipped it")
    if not usage.skills and not any(history.last for history in usage.histories.values()):
        raise ToolkitError(
            "no agent has saved a conversation yet; for a log of decisions, "
            "name its file or set TOOLKIT_LOG"
        )
    ranked = dict(sorted(usage.skills.items(), key=_rank))
    muted = list(load_user_settings().mute)
    ignored = []
    for name, use in ranked.items():
        if use.is_ignored and not any(fnmatchcase(name, pattern) for pattern in muted):
            ignored.append(name)
    if as_json:
        show_json(_as_json(usage, ranked, ignored))
    else:
        show([*_summary_view(usage), *_skills_view(ranked), *_ignored_view(ignored, muted)])
    return 0


def _rank(item: tuple[str, SkillUse]) -> tuple[int, int, str]:
    name, use = item
    return -use.uses, -use.suggested, name


def _as_json(usage: Usage, ranked: dict[str, SkillUse], ignored: list[str]) -> Json:
    agents = []
    for name, history in usage.histories.items():
        agents.append(
            {"agent": name, "conversations": history.conversations, "prompts": history.prompts}
        )
    skills = []
    for name, use in ranked.items():
        last_used = None
        if use.last_used:
            last_used = utc_text(use.last_used)
        skills.append(
            {
                "id": name,
                "suggested": use.suggested,
                "loaded_after_suggestion": use.followed,
                "loaded_alone": use.alone,
                "typed": use.typed,
                "last_used": last_used,
            }
        )
    return {"agents": agents, "skills": skills, "always_ignored": ignored}


def _summary_view(usage: Usage) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    for name, history in usage.histories.items():
        if history.last:
            prompts = plural(history.prompts, "prompt")
            conversations = plural(history.conversations, "conversation")
            summary = f"{prompts} in {conversations} since {date.fromtimestamp(history.first)}"
            rows.append([styled(host_named(name).title, "bold"), summary])
    yield Table(rows, indent=0)
    yield ""


def _skills_view(ranked: dict[str, SkillUse]) -> Iterator[Block]:
    if not ranked:
        yield "No skill was suggested or used."
        return
    rows = [heading_row("Skill", "Suggested", "Then loaded", "Alone", "Typed", "Last used")]
    for name, use in list(ranked.items())[:_MOST_SHOWN]:
        counts = [f"{count:,}" for count in (use.suggested, use.followed, use.alone, use.typed)]
        last_used = str(date.fromtimestamp(use.last_used)) if use.last_used else "never"
        rows.append([shorten(name, _LONGEST_NAME), *counts, last_used])
    yield Table(rows, indent=0, numbers=(1, 2, 3, 4), clip=True)
    if len(ranked) > _MOST_SHOWN:
        yield styled(f"and {len(ranked) - _MOST_SHOWN:,} more; --json has them all", "dim")


def _ignored_view(ignored: list[str], muted: list[str]) -> Iterator[Block]:
    if not ignored:
        return
    yield ""
    yield styled(f"Suggested again and again, and never loaded: {', '.join(ignored)}", "yellow")
    yield f"To mute these suggestions, put this in {tilde(settings_file())}:"
    yield styled(json.dumps({"mute": muted + ignored}, ensure_ascii=False), COPYABLE)
