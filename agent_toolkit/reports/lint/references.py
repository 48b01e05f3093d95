"""Names and links that lead nowhere."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent_toolkit.cache.contents import text_of
from agent_toolkit.cache.lookup import entries_named
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.records import AGENT, ERROR, SKILL, WARNING, Entry, Problem
from agent_toolkit.reports.lint.source import Source
from agent_toolkit.settings import SETTINGS_FILE, Settings
from agent_toolkit.system.files import is_inside

_CODE = re.compile(r"^[ \t]*(```+|~~~+)[\s\S]*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.MULTILINE)
_LINK = re.compile(r"\]\((?:<([^<>\n]{1,300})>|([^()<>\s]{1,300}))(?: \"[^\"\n]{0,200}\")?\)")
# A URL, an anchor, an absolute path, or a placeholder.
_NOT_A_RELATIVE_FILE = re.compile(r"^(?:[a-zA-Z][\w+.-]*:|[#/~])|[{}$*…\0]|\.\.\.|^[^./]*$")
_MEND_THE_NAME = "add it, or mend the name"


def relative_links(text: str) -> list[tuple[str, int]]:
    """Each file that is linked to outside code, with the line of the first link."""
    if not any(map(_target_of, _LINK.finditer(text))):
        return []  # Most files have none, and blanking their code is slow.
    prose = _CODE.sub(lambda code: "\n" * code[0].count("\n"), text)
    lines: dict[str, int] = {}
    line, counted = 1, 0
    for link in _LINK.finditer(prose):
        if target := _target_of(link):
            line += prose.count("\n", counted, link.start())
            counted = link.start()
            lines.setdefault(target, line)
    return list(lines.items())


def _target_of(link: re.Match[str]) -> str:
    target = unquote((link[1] or link[2]).partition("#")[0].partition("?")[0])
    if _NOT_A_RELATIVE_FILE.search(target):
        return ""
    return target


def dead_links(snapshot: Snapshot, entry: Entry, links: list[tuple[str, int]]) -> Iterator[Problem]:
    base = snapshot.origin.base
    for target, line in links:
        folder = os.path.dirname(snapshot.files[entry.path])
        path = os.path.normpath(os.path.join(folder, target))
        if (base and not is_inside(path, base)) or not os.path.exists(path):
            cause = f"the link to {target} leads to no file in the catalog"
            fix = "add the file, or mend the link"
            yield Problem(entry.path, line, WARNING, "dead-link", cause, fix)


def workflow_problems(snapshot: Snapshot, entry: Entry) -> Iterator[Problem]:
    named = {SKILL: list(entry.skills), AGENT: list(entry.agents)}
    for phase in entry.phases:
        named[SKILL] += phase["skills"]
        named[AGENT].append(phase["owner_agent"])
    for kind, names in named.items():
        for name in filter(None, dict.fromkeys(names)):
            if not any(found.kind == kind for found in entries_named(snapshot, name)):
                source = Source(entry, text_of(snapshot, entry) or "")
                line = source.line_of(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
                cause = f"no {kind} is named {name}"
                yield Problem(entry.path, line, ERROR, "reference", cause, _MEND_THE_NAME)


def settings_problems(snapshot: Snapshot, text: str) -> Iterator[Problem]:
    settings, defaults = snapshot.settings, Settings()
    severities = {skill: WARNING for skill, _, _ in settings.servers}
    chosen = {*settings.gate_reviewers, settings.gate_agent, settings.multi_domain_workflow}
    chosen -= {*defaults.gate_reviewers, defaults.multi_domain_workflow}
    chosen.update(skill for _, skill in settings.rules)
    severities.update(dict.fromkeys(chosen, ERROR))
    for name, severity in severities.items():
        if not entries_named(snapshot, name):
            line = text.count("\n", 0, max(text.find(name), 0)) + 1
            cause = f"nothing is named {name}"
            yield Problem(SETTINGS_FILE, line, severity, "reference", cause, _MEND_THE_NAME)
