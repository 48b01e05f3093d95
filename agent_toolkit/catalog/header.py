"""Split a file into frontmatter and body, and read the frontmatter as people write it."""

import re
import textwrap
from typing import NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from agent_toolkit.catalog.plain_yaml import Value, load
from agent_toolkit.errors import UnreadableError

MAX_HEADER_BYTES = 64 * 1024
MAX_REPAIR_DEPTH = 4

_FENCES = YAMLHandler(fm_boundary=re.compile(r"^-{3,}[^\S\n]*$", re.MULTILINE))
_PREAMBLE = re.compile(r"(?:[\s\ufeff\u200b]+|<!--.*?-->)*+", re.DOTALL)
_KEY = re.compile(r"""["']?([^\W\d][\w .-]{0,60}?)["']?[^\S\n]*[:：](?!//)""")
_KNOWN_KEY = re.compile(r"^[ \t]*(?:name|description)[ \t]*:", re.MULTILINE | re.IGNORECASE)
_HEADER_END = re.compile(r"\n[^\S\n]*(?:-{3,}|\.\.\.)?[^\S\n]*\n")  # Where a fence is missing.
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
# YAML reads "fixes #12" as "fixes" and a comment. Nobody who types that means it.
_HASH_IN_TEXT = re.compile(
    r"""^(?:description|when_to_use|tags|triggers): +(?![ "'|>\[])[^\n]*?(?<= )#\w""",
    re.MULTILINE | re.IGNORECASE,
)
# A description without quotes, with the indented lines that continue it.
_PLAIN_DESCRIPTION = re.compile(
    r"""^(?:description|when_to_use):(?: *\n)? ++(?!["'|>\[{#-]).*(?:\n+ +.*)*""",
    re.MULTILINE | re.IGNORECASE,
)
_QUOTE_IT = "put the value in quotes"


class Guess(NamedTuple):
    line: int
    cause: str
    fix: str


class ParsedFile(NamedTuple):
    fields: dict[str, Value]
    body: str
    guesses: list[Guess]


def parse(text: str) -> ParsedFile:
    """Read a file's text. Raises UnreadableError where no reading can be trusted."""
    if not text.strip():
        raise UnreadableError("the file is empty", "write it or delete it")
    start = 0
    if preamble := _PREAMBLE.match(text):
        start = preamble.end()
    first_line = text.count("\n", 0, start) + 1
    guesses: list[Guess] = []
    header, body = _split(text[start:], first_line, guesses)
    if len(header.encode()) > MAX_HEADER_BYTES:
        raise UnreadableError("the frontmatter is over 64 KiB", "move text to the body", first_line)
    if conflict := _conflict_in(header or body[:8]):
        line = first_line + header.count("\n", 0, conflict.start())
        raise UnreadableError("a merge conflict in the frontmatter", "resolve it", line)
    return ParsedFile(_read_mapping(header, first_line, guesses), body, guesses)


def _conflict_in(text: str) -> re.Match[str] | None:
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return None  # Much quicker than the search.
    return _CONFLICT.search(text)


def _split(text: str, line: int, guesses: list[Guess]) -> tuple[str, str]:
    if _FENCES.detect(text):
        try:
            return _FENCES.split(text)
        except ValueError:
            guesses.append(Guess(line, "the frontmatter is never closed", "end it with a --- line"))
            header, *body = _HEADER_END.split(text.lstrip("-"), maxsplit=1)
            return header, "".join(body)
    opening, *rest = _HEADER_END.split(text, maxsplit=1)
    if _KNOWN_KEY.search(opening):
        guesses.append(Guess(line, "the frontmatter has no opening ---", "start the file with it"))
        return opening, "".join(rest)
    return "", text


def _valid_mapping(text: str, line: int, guesses: list[Guess]) -> dict[str, Value] | None:
    if _has_hash_in_text(text):
        return None
    try:
        value, repeated = load(text, line)
    except yaml.YAMLError:
        return None
    if value and not isinstance(value, dict):
        return None
    guesses += [_repeated(key, at) for key, at in repeated]
    guesses += _cuts_by_comments(text, line)
    if isinstance(value, dict):
        return value
    return {}


def _has_hash_in_text(text: str) -> bool:
    if "#" not in text:
        return False
    if _HASH_IN_TEXT.search(text):
        return True
    return any(re.search(r" #\w", plain) for plain in _PLAIN_DESCRIPTION.findall(text))


def _cuts_by_comments(text: str, line: int) -> list[Guess]:
    """A # with a space after it may well be a comment, so YAML's reading stands."""
    if "#" not in text:
        return []
    guesses = []
    for plain in _PLAIN_DESCRIPTION.finditer(text):
        if comment := re.search(r"\S +#", plain[0]):
            at = line + text.count("\n", 0, plain.start() + comment.start())
            cause = "a # starts a comment, so the description is cut there"
            guesses.append(Guess(at, cause, "put the value in quotes, or move the comment"))
    return guesses


def _repeated(key: str, line: int) -> Guess:
    return Guess(line, f"`{key}` is given twice, and the last one counts", "keep one")


def _read_mapping(text: str, line: int, guesses: list[Guess], depth: int = 0) -> dict[str, Value]:
    """Read it whole if it is YAML; else key by key, so that a bad line costs only itself."""
    if (fields := _valid_mapping(text, line, guesses)) is not None:
        return fields
    fields, known_guesses = {}, len(guesses)
    for offset, block in _blocks(text):
        read = _valid_mapping(block, line + offset, guesses)
        if read is None:
            read = _repair(block, line + offset, guesses, depth)
        guesses += [_repeated(key, line + offset) for key in read if key in fields]
        fields.update(read)
    if len(guesses) == known_guesses:
        cause = "the frontmatter is not valid YAML, and was read key by key"
        guesses.append(Guess(line, cause, "indent with plain spaces, and line the keys up"))
    return fields


def _blocks(text: str) -> list[tuple[int, str]]:
    """Each key at the left margin with the lines that belong to it, and its line offset."""
    blocks: list[tuple[int, list[str]]] = []
    lines = textwrap.dedent(text.replace("\u00a0", " ").expandtabs(2)).split("\n")
    for offset, line in enumerate(lines):
        if not blocks or _KEY.match(line) or _strays_from(line, blocks[-1][1][0]):
            blocks.append((offset, []))
        blocks[-1][1].append(line)
    return [(offset, "\n".join(block)) for offset, block in blocks]


def _strays_from(line: str, opening: str) -> bool:
    """Whether a line is no part of the key above. Only prose wraps to the left margin."""
    if _KNOWN_KEY.match(line) and opening.partition(":")[2].strip(" |>-+"):
        return True
    return line[:1] not in " -]}#" and not opening.lower().startswith(("description", "when"))


def _repair(block: str, line: int, guesses: list[Guess], depth: int) -> dict[str, Value]:
    block = block.strip()
    key = _KEY.match(block)
    if not key:
        guesses.append(Guess(line, "not a `key: value` line, so it was skipped", "mend or drop it"))
        return {}
    name, rest = key[1], block[key.end() :]
    inline, _, below = rest.partition("\n")
    opens_block = not inline.strip()
    if opens_block and depth < MAX_REPAIR_DEPTH and _opens_mapping(name, below):
        return {name: _read_mapping(below, line + 1, guesses, depth + 1)}
    cause = f"`{name}` is not valid YAML, and was read as text"
    if _has_hash_in_text(block):
        cause = f"YAML cuts `{name}` at the #, and so do agents; it was read whole"
    guesses.append(Guess(line, cause, _QUOTE_IT))
    if opens_block and below.lstrip().startswith("-"):
        return {name: [_as_text(item) for item in re.split(r"(?m)^ *- *", below) if item.strip()]}
    return {name: _as_text(re.sub(r"\A *[|>][-+]? *\n", "", rest))}


def _opens_mapping(name: str, below: str) -> bool:
    lines = (line.strip() for line in below.split("\n"))
    first = next((line for line in lines if line[:1] not in "#"), "")
    return name.lower() != "description" and bool(_KEY.match(first))


def _as_text(raw: str) -> str:
    text = " ".join(raw.split())
    if text[:1] in ('"', "'"):
        if len(text) > 1 and text[-1] == text[0]:
            return text[1:-1]
        if text.count(text[0]) % 2:
            return text[1:]
    return text
