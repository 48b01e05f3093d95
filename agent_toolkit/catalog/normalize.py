"""Turn a parsed file into an entry. Pure: no file is touched."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from agent_toolkit.catalog.header import ParsedFile
from agent_toolkit.catalog.layout import Place
from agent_toolkit.catalog.plain_yaml import Value
from agent_toolkit.records import AGENT, COMMAND, NO_CATEGORY, SKILL, WORKFLOW, Entry, Json
from agent_toolkit.text.stopwords import STOPWORDS

TAG_KEYS = ("tags",)
TRIGGER_KEYS = ("triggers", "trigger", "trigger_words", "trigger_keywords", "keywords")

_SEARCHED_CHARS = 8000
_LABELLED_WITHIN = 600  # Further down, the label belongs to a template or a table of fields.

_SEPARATOR = re.compile(r"[,;\n，、；]|(?<=\s)#(?=\w)")
_MCP_TOOL = re.compile(r"\bmcp__([A-Za-z0-9][\w-]*?)(?=__|[^\w-]|$)")
_NOT_PROSE = re.compile(r"#{1,6}\s|[-=*_]{3,}\s*$|!\[|\[!\[|</?\w[^>]*>\s*$")
# "Description:" at the start of a line, perhaps in bold or in a list; or a heading of that word.
_DESCRIPTION_LABEL = (
    r"(?im)^(?:[-*>] +|#+ +)?[*_]{0,2}description[*_]{0,2} *[:：](?:\*\*|__)?|^#+ +description *$"
)
_NEXT_LABEL = r"\n(?=(?:[-*>] +)?(?:\*\*|__)?[^\W\d][\w -]{0,24}(?:\*\*|__)?:[*_ ])"
_CODE_OR_COMMENT = re.compile(r"^```.*?(?:^```|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)


class Fields:
    """Frontmatter looked up by key in any spelling, at the top or nested under `metadata`."""

    def __init__(self, fields: dict[str, Value]) -> None:
        self.top = {_normalize_key(key): value for key, value in fields.items()}
        self.scopes = [self.top]
        nested = [self.top.get("metadata")]
        for scope in nested:  # Grows as it goes: shallow scopes come first.
            if isinstance(scope, dict):
                self.scopes.append({_normalize_key(key): value for key, value in scope.items()})
                nested += scope.values()

    def everywhere(self, *keys: str) -> list[Value]:
        return [scope[key] for key in keys for scope in self.scopes if key in scope]

    def text(self, key: str) -> str:
        return _text(self.top.get(key, ""))

    def points(self, key: str) -> str:
        """Text that may be written as a list of separate statements."""
        return "; ".join(filter(None, map(_text, _as_list(self.top.get(key, "")))))

    def first_item(self, *keys: str) -> str:
        items = (item for value in self.everywhere(*keys) for item in _leaves(value))
        return next(filter(None, map(_text, items)), "")

    def items(self, *keys: str) -> tuple[str, ...]:
        return _distinct(item for value in self.everywhere(*keys) for item in _items(value))


def normalize(place: Place, document: ParsedFile, digest: str) -> Entry:
    fields = Fields(document.fields)
    entry_id = place.id or fields.text("name") or "skill"
    if place.kind == WORKFLOW:
        entry_id = fields.text("id") or entry_id
    name = fields.text("name") or entry_id
    if place.kind == COMMAND:  # It is typed by its file's name, whatever the frontmatter says.
        name = entry_id
    tags = _labels(fields.items(*TAG_KEYS))
    triggers = _labels(fields.items(*TRIGGER_KEYS))
    entry = Entry(
        kind=place.kind,
        id=entry_id,
        path=place.path,
        name=name,
        description=stated_description(fields) or _described_in(document.body),
        tier=place.tier,
        namespace=_namespace(place, name),
        tags=tags,
        triggers=tuple(t for t in triggers if t not in tags and t not in STOPWORDS),
        digest=digest,
        manual=fields.text("disable_model_invocation").lower() in ("true", "yes", "on", "1"),
        servers=_servers(fields),
        server_note=fields.first_item("mcp_note"),
        plugin=place.plugin or "",
        source=place.source,
    )
    if place.kind == SKILL:
        category = fields.first_item("category", "domain") or place.category or NO_CATEGORY
        return entry._replace(category=category.lower())
    if place.kind in (AGENT, COMMAND):
        return entry._replace(model=fields.text("model") or None)
    phases = fields.top.get("phases") or []
    if not isinstance(phases, list):
        phases = list(_items(phases))
    return entry._replace(
        skills=fields.items("skills"),
        agents=fields.items("agents"),
        phases=tuple(map(_phase, phases)),
    )


def stated_description(fields: Fields) -> str:
    parts = fields.text("description"), fields.text("when_to_use")
    return " ".join(_distinct(parts))


def _namespace(place: Place, name: str) -> str | None:
    """A plugin's skill is invoked by its name, and a personal or project skill by its folder."""
    if place.plugin is None:
        return None
    if not place.plugin:
        if place.kind == AGENT:
            return name
        return place.id
    subfolders = place.id.rpartition(":")[0]
    if place.kind == AGENT and subfolders and name != place.id:
        return f"{place.plugin}:{subfolders}:{name}"
    return f"{place.plugin}:{name}"


def _phase(value: Value) -> Json:
    if not isinstance(value, dict):
        value = {"phase": value}
    fields = Fields(value)
    return {
        "phase": fields.text("phase") or fields.text("name"),
        "owner_agent": fields.text("owner_agent"),
        "skills": list(fields.items("skills")),
        "exit_criteria": fields.points("exit_criteria"),
        "failure_modes": fields.points("failure_modes"),
    }


def _servers(fields: Fields) -> tuple[str, ...]:
    names: list[str] = []
    for value in fields.everywhere("mcp_server", "mcp_servers", "mcpservers"):
        for item in _as_list(value):
            if isinstance(item, dict):  # Servers declared inline. The values may be secrets.
                names += item
            else:
                names += _items(item)
    tools = f"{fields.text('allowed_tools')} {fields.text('tools')}"
    return _distinct(names + _MCP_TOOL.findall(tools))


def _described_in(body: str) -> str:
    """What a "Description:" label introduces, or else the first paragraph."""
    prose = _CODE_OR_COMMENT.sub("", body[:_SEARCHED_CHARS])
    if label := re.search(_DESCRIPTION_LABEL, prose[:_LABELLED_WITHIN]):
        labelled = re.split(_NEXT_LABEL, prose[label.end() :].lstrip(), maxsplit=1)[0]
        if description := _first_paragraph(labelled):
            return description
    return _first_paragraph(prose)


def _first_paragraph(text: str) -> str:
    for paragraph in re.split(r"\n\s*\n", text):
        lines = [line.strip("> ") for line in paragraph.strip().split("\n")]
        if len(lines) == 2 and not lines[1].strip("=-"):
            continue  # An underlined heading.
        if prose := _text(" ".join(line for line in lines if not _NOT_PROSE.match(line))):
            return prose
    return ""


@lru_cache(maxsize=1000)
def _normalize_key(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def _text(value: Value) -> str:
    if isinstance(value, str):
        return " ".join(value.split())
    if isinstance(value, list):
        return " ".join(filter(None, map(_text, value)))
    return " ".join(f"{key}: {_text(item)}".rstrip(": ") for key, item in value.items())


def _leaves(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _leaves(list(value.values()))
    else:
        for item in value:
            yield from _leaves(item)


def _as_list(value: Value) -> list[Value]:
    if isinstance(value, list):
        return value
    return [value]


def _items(value: Value) -> list[str]:
    """The items of a list, or of comma-separated text."""
    if isinstance(value, str):
        items = _SEPARATOR.split(value.strip().strip("[]"))
    else:
        items = list(_leaves(value))
    return [_text(item).removeprefix("- ").strip("\"'“”‘’` ") for item in items]


def _labels(items: tuple[str, ...]) -> tuple[str, ...]:
    return _distinct(item.lower().lstrip("#") for item in items)


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, items)))
