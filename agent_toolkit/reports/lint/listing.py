"""The room that agents give to the list of their skills."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from agent_toolkit.hosts.host import Listing
from agent_toolkit.hosts.registry import all_hosts, host_named
from agent_toolkit.records import COMMAND, INSTALLED, SKILL, WARNING, Entry, Problem
from agent_toolkit.reports.lint.facts import Facts


def listing_problems(entries: list[Entry], facts: Mapping[str, Facts]) -> Iterator[Problem]:
    """Each plugin is judged alone, since people install only some of a marketplace."""
    by_plugin = defaultdict(list)
    for entry in entries:
        if entry.kind in (SKILL, COMMAND) and entry.tier == INSTALLED and not entry.manual:
            by_plugin[entry.plugin].append(entry)
    if not by_plugin:
        return
    listings = {host.title: host.listing() for host in all_hosts()}
    longest = host_named("claude").listing().longest_description
    for plugin, listed in by_plugin.items():
        for entry in listed:
            if len(entry.description) > longest:
                line = facts[entry.path].description_line
                cause = (
                    f"Claude Code cuts `description` with `when_to_use` at {longest:,} characters"
                )
                yield Problem(entry.path, line, WARNING, "listing", cause, "shorten them")
        for title, listing in listings.items():
            if problem := _overflow(plugin, listed, title, listing):
                yield problem
                break


def _overflow(plugin: str, listed: list[Entry], agent: str, listing: Listing) -> Problem | None:
    if listing.budget is None:
        return None
    room = listing.budget - listing.reserved
    size = sum(_size(entry, listing) for entry in listed)
    if size <= room:
        return None
    whose = "installed skills"
    if plugin:
        whose = f"skills of the plugin {plugin}"
    cause = (
        f"the {len(listed)} {whose} take {size:,} characters to list, this one the most; "
        f"past about {room:,}, {agent} drops {listing.drops}"
    )
    largest = max(listed, key=lambda entry: _size(entry, listing))
    fix = "move seldom used skills to the library; `toolkit stats` shows which"
    return Problem(largest.path, 1, WARNING, "listing", cause, fix)


def _size(entry: Entry, listing: Listing) -> int:
    name = len(entry.namespace or entry.id)
    if not listing.shows_descriptions:
        return name + len(entry.path)
    return name + min(len(entry.description), listing.longest_description)
