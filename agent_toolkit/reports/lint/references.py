"""Names and links that lead nowhere."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent_toolkit.cache.lookup import entries_named
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.records import AGENT, ERROR, SKILL, WARNING, Problem
from agent_toolkit.reports.lint.source import Source
from agent_toolkit.settings import SETTINGS_FILE, Settings
from agent_toolkit.system.files import is_inside

_CODE = re.compile(r"^[ \t]*(```+|~~~+)[\s\S]*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.MULTILINE)
_LINK = re.compile(r"\]\((?:<([^<>\n]{1,300})>|([^()<>\s]{1,300}))(?: \"[^\"\n]{0,200}\")?\)")
# A URL, an anchor, an absolute path, or a placeholder.
_NOT_A_RELATIVE_FILE = re.compile(r"^(?:[a-zA-Z][\w+.-]*:|[#/~])|[{}$*…]|\.\.\.|^[^./]*$")


def dead_links(source: Source, base: str) -> Iterator[Problem]:
    if "](" not in source.text:
        return
    prose = _CODE.sub(lambda code: "\n" * code[0].count("\n"), source.text)
    seen = set()
    line, counted = 1, 0
    for link in _LINK.finditer(prose):
        target = unquote((link[1] or link[2]).partition("#")[0].partition("?")[0])
        if not target or target in seen or _NOT_A_RELATIVE_FILE.search(target) or "\0" in target:
            continue
        seen.add(target)
        path = os.path.normpath(os.path.join(os.path.dirname(source.file), target))
        if (base and not is_inside(path, base)) or not os.path.exists(path):
            line, counted = line + prose.count("\n", counted, link.start()), link.start()
            cause = f"the link to {target} leads to no file in the catalog"
            fix = "add the file, or mend the link"
            yield Problem(source.entry.path, line, WARNING, "dead-link", cause, fix)


def workflow_problems(source: Source, snapshot: Snapshot) -> Iterator[Problem]:
    entry = source.entry
    named = {
        SKILL: [*entry.skills, *(skill for phase in entry.phases for skill in phase["skills"])],
        AGENT: [*entry.agents, *(phase["owner_agent"] for phase in entry.phases)],
    }
    for kind, names in named.items():
        for name in filter(None, dict.fromkeys(names)):
            if not any(found.kind == kind for found in entries_named(snapshot, name)):
                line = source.line_of(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
                cause = f"no {kind} is named {name}"
                yield Problem(
                    entry.path, line, ERROR, "reference", cause, "add it, or mend the name"
                )


def settings_problems(snapshot: Snapshot, text: str) -> Iterator[Problem]:
    settings, defaults = snapshot.settings, Settings()
    names = {skill: WARNING for skill, _, _ in settings.servers}
    chosen = {*settings.gate_reviewers, settings.gate_agent, settings.multi_domain_workflow}
    chosen -= {*defaults.gate_reviewers, defaults.multi_domain_workflow}
    names |= dict.fromkeys([*sorted(chosen), *(skill for _, skill in settings.rules)], ERROR)
    for name, severity in names.items():
        if not entries_named(snapshot, name):
            line = text.count("\n", 0, max(text.find(name), 0)) + 1
            cause, fix = f"nothing is named {name}", "add it, or mend the name"
            yield Problem(SETTINGS_FILE, line, severity, "reference", cause, fix)
