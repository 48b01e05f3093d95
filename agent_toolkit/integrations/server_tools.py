"""What the MCP server's tools do for one agent: routing, and reading what it points to."""

import os
from collections import Counter

from agent_toolkit.cache.contents import bundled_files, bundled_text, text_of
from agent_toolkit.cache.lookup import entries_named, suggestion
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.catalog.locate import Origin
from agent_toolkit.deciding.decision import Decision, Match
from agent_toolkit.deciding.options import Options
from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts.registry import host_named
from agent_toolkit.integrations.agent_router import AgentRouter
from agent_toolkit.integrations.context import SKILL_FOLDER
from agent_toolkit.integrations.decision_log import record
from agent_toolkit.records import NO_CATEGORY, SKILL, Entry, Json
from agent_toolkit.system.files import upward
from agent_toolkit.text.display import one_line, shorten
from agent_toolkit.text.words import slug

# Claude Code warns at 10,000 tokens. Dense text has a token in about every 2.5 bytes.
PAGE_BYTES = 20_000
_MOST_MATCHES = 10
_MOST_FILES_LISTED = 50
_MOST_PHASES = 12
_PLUGIN_FOLDER = "${CLAUDE_PLUGIN_ROOT}"
_PROJECT_CATEGORY = "this-project"
_NOTHING_FITS = (
    "Nothing fits for sure. If one of `nearest` does, load it with `read_skill`. Else call `route` "
    "once more with a short English description of the need, in the field's usual words, or "
    "browse with `list_skills`. If nothing fits then, go on without a skill."
)


class Tools:
    def __init__(self, origin: Origin, host_name: str, options: Options, log: str) -> None:
        self._agent = AgentRouter(origin, host_name, os.getcwd())
        self._origin = origin
        self._host_name = host_name
        self._options = options
        self._log = log

    def route(self, task: str, top: int) -> Json:
        options = self._options._replace(top=min(max(top, 1), _MOST_MATCHES), nearest=True)
        decision = self._agent.route(task, options)
        if self._log:
            record(self._log, decision, self._origin)
        result = _trimmed(decision).to_dict()
        if not decision.choice:
            result["advice"] = _NOTHING_FITS
        elif by_name := self._by_name(decision.choice.kind, decision.choice.path):
            result["advice"] = f"You have it already: {by_name}."
        return result

    def list_skills(self, category: str, offset: int) -> str:
        entries = self._offered(self._agent.update().entries)
        if not category:
            counts = Counter(map(self._category_of, entries))
            lines = [f"{name} ({count})" for name, count in sorted(counts.items())]
            return _page("\n".join(["Call again with one of these categories:", *lines]), offset)
        ids = Counter(entry.id for entry in entries)
        lines = []
        for entry in entries:
            if slug(self._category_of(entry)) != slug(category):
                continue
            if entry.path in self._agent.view.from_project:
                lines.append(self._agent.view.names[entry.path])
            else:
                name = entry.id if ids[entry.id] == 1 else entry.path
                lines.append(one_line(f"{name}: {shorten(entry.description, 160)}"))
        if not lines:
            raise ToolkitError(f"no category is named {category}; call with none to see them")
        return _page("\n".join(sorted(lines)), offset)

    def read_skill(self, name: str, offset: int) -> str:
        snapshot, entry = self._find(name)
        text = _with_folders(text_of(snapshot, entry) or "", snapshot.file_of(entry.path))
        if files := bundled_files(snapshot, entry):
            listed = "".join(f"\n- {file}" for file in files[:_MOST_FILES_LISTED])
            text += f"\n\nBundled files ({len(files)}), for `read_skill_file`:{listed}"
        return _page(text, offset)

    def read_skill_file(self, name: str, file: str, offset: int) -> str:
        snapshot, entry = self._find(name)
        folder = os.path.dirname(snapshot.file_of(entry.path))
        for spelling in (folder, SKILL_FOLDER):  # As the skill's text gives it.
            file = file.removeprefix(f"{spelling}/")
        return _page(bundled_text(snapshot, entry, file), offset)

    def _find(self, name: str) -> tuple[Snapshot, Entry]:
        snapshot = self._agent.update()
        view = self._agent.view
        named = entries_named(snapshot, name)
        if not named and os.path.isabs(name):  # The hook gives the real file.
            file = os.path.realpath(name)
            named = [entry for entry in snapshot.entries if snapshot.files[entry.path] == file]
        if not named:
            known = [
                entry.id
                for entry in self._offered(snapshot.entries)
                if entry.path not in view.from_project
            ]
            raise ToolkitError(f"nothing is named {name}; {suggestion(name, known)}")
        offered = self._offered(named)
        if not offered:
            raise ToolkitError(f"{name} is switched off here, or may be invoked only by a person")
        offered = [entry for entry in offered if name in (entry.id, entry.namespace)] or offered
        if len(offered) > 1:
            paths = "".join(f"\n  {entry.path}" for entry in offered)
            raise ToolkitError(f"{name} is ambiguous; give one of these paths:{paths}")
        entry = offered[0]
        if entry.path in view.from_project:
            raise ToolkitError(f"it is this project's; {self._by_name(entry.kind, entry.path)}")
        snapshot, entry = self._agent.router.find(entry.path)
        if entry.manual:  # Its file has just changed.
            raise ToolkitError(f"{name} may be invoked only by a person")
        return snapshot, entry

    def _offered(self, entries: list[Entry]) -> list[Entry]:
        hidden = self._agent.view.hidden
        return [entry for entry in entries if not entry.manual and entry.path not in hidden]

    def _by_name(self, kind: str, path: str) -> str:
        if name := self._agent.view.names.get(path):
            return host_named(self._host_name).by_name(kind, name)
        return ""

    def _category_of(self, entry: Entry) -> str:
        if entry.path in self._agent.view.from_project:
            return _PROJECT_CATEGORY
        if entry.kind != SKILL:
            return f"{entry.kind}s"
        if entry.category and entry.category != NO_CATEGORY:
            return entry.category
        return entry.source or NO_CATEGORY


def _with_folders(text: str, file: str) -> str:
    """Fill in what Claude Code would if it invoked the skill."""
    folder = os.path.dirname(file)
    if _PLUGIN_FOLDER in text:
        for parent in upward(folder):
            if os.path.isdir(os.path.join(parent, ".claude-plugin")):
                text = text.replace(_PLUGIN_FOLDER, parent)
                break
    return text.replace(SKILL_FOLDER, folder)


def _page(text: str, offset: int) -> str:
    offset = max(offset, 0)
    page = text[offset:].encode()[:PAGE_BYTES].decode(errors="ignore")
    end = offset + len(page)
    if end >= len(text):
        return page
    return f"{page}\n\n[There is more: call again with offset={end}.]"


def _trimmed(decision: Decision) -> Decision:
    if decision.nearest:
        decision = decision._replace(nearest=list(map(_brief, decision.nearest)))
    return decision._replace(
        task=shorten(decision.task, 1000),
        choice=decision.choice and _brief(decision.choice),
        matches=list(map(_brief, decision.matches)),
        parts=list(map(_brief, decision.parts)),
    )


def _brief(match: Match) -> Match:
    phases = []
    for phase in match.phases[:_MOST_PHASES]:
        cut = {}
        for key, value in phase.items():
            cut[key] = shorten(value, 200) if isinstance(value, str) else value[:10]
        phases.append(cut)
    return match._replace(description=shorten(match.description, 500), phases=tuple(phases))
