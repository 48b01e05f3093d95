"""Read a prompt as a person would: what is prose and what is not, and what it rules out.

It works word by word, since compiling patterns for all this would cost more than the reading.
"""

from typing import NamedTuple

# Where a word stands, from the place that tells most about the request to the one that tells least.
SETTINGS = "prose", "error", "code", "file_type", "file_name", "pasted", "path"
PROSE, ERROR, CODE, FILE_TYPE, FILE_NAME, PASTED, PATH = SETTINGS

_PUNCTUATION = "\"'“”‘’()[]{}<>,;:!?*`"
_PASTED_STARTS = ("  ", "\t", "$", ">", "[", "{", "<", "#", "|", "❯", "➜")
_LEVELS = ("ERROR", "WARN", "INFO", "DEBUG", "FAIL", "FATAL", "Traceback")
_ERROR_MARKS = ("error", "exception", "fatal", "fail", "panic", "traceback", "denied", "refused")
_FRAMES = ("at ", 'File "')  # Lines of a stack trace.
_LONGEST_FILE_TYPE = 7
# Any edit names such a file, so its type says nothing about what is wanted.
_SOURCE_TYPES = frozenset("c cc cpp cs go h java js jsx kt mjs php py rb rs swift ts tsx".split())

# "Don't refactor" is an order, and "the tests don't pass" is not: only these may stand before one.
_BEFORE_AN_ORDER = frozenset("also and but just now ok okay please pls so then".split())
_PROHIBITIONS = (
    *("don't", "dont", "do not", "never", "no need to", "no need for", "let's not", "stop using"),
    *("i don't want", "i do not want", "we don't want", "i don't need", "we don't need"),
)
_NOT_PROHIBITED = frozenset("forget get have hesitate know mind see think understand you".split())
_RESUMES = frozenset("but instead just only then - – —".split())

_KINDS = frozenset("skill agent subagent workflow command".split())
_ASKING = frozenset("activate apply call follow invoke load run try use using".split())
_MEANS = frozenset(["via", "with"])
_DETERMINERS = frozenset("the my our your that".split())
_COMPLAINTS = frozenset(
    "annoying disable enough irrelevant keeps mute stop suggested suggesting useless wrong".split()
)
_LONGEST_NAME = 5  # In words.


class Span(NamedTuple):
    text: str
    setting: str


class Name(NamedTuple):
    text: str
    kind: str  # Empty for any.


class Request(NamedTuple):
    lines: list[str]  # The lines that the user wrote, less what they rule out.
    spans: list[Span]
    asked_for: list[Name]  # What may be the name of an entry that is wanted, the longest first.
    refused: list[str]  # What may be the name of one that is forbidden or complained about.


def read_request(text: str) -> Request:
    request = Request([], [], [], [])
    for number, block in enumerate(text.split("```")):
        is_fenced = number % 2 == 1 and "\n" in text
        for line in block.split("\n"):
            tokens = line.split()
            if is_fenced or ("\n" in text and _is_pasted(line)):
                is_error = any(mark in line.lower() for mark in _ERROR_MARKS)
                is_error = is_error or line.lstrip().startswith(_FRAMES)
                _add_spans(request.spans, tokens, ERROR if is_error else PASTED)
            elif tokens:
                wanted = _wanted(tokens, request)
                request.lines.append(" ".join(wanted))
                _add_spans(request.spans, wanted, PROSE)
    request.asked_for.sort(key=lambda name: len(name.text), reverse=True)
    return request


def _is_pasted(line: str) -> bool:
    """Whether a program wrote it: a prompt, a quote, a time stamp, a level or an indented trace."""
    if line.startswith(_PASTED_STARTS) or line.startswith(_LEVELS):
        return True
    after_digits = line.lstrip("0123456789")
    has_number = 2 <= len(line) - len(after_digits) <= 4
    return has_number and after_digits[:1] in "-/:" and after_digits[1:2].isdigit()


def _add_spans(spans: list[Span], tokens: list[str], setting: str) -> None:
    plain: list[str] = []
    is_quoted = False
    for token in tokens:
        own = [] if token.isalpha() and not is_quoted else _special(token, is_quoted, setting)
        is_quoted ^= token.count("`") % 2 == 1
        if not own:
            plain.append(token)
            continue
        spans += [Span(" ".join(plain), setting), *own]
        plain = []
    spans.append(Span(" ".join(plain), setting))


def _special(token: str, is_quoted: bool, setting: str) -> list[Span]:
    """The spans of a path, a file's name or a piece of code; nothing for an ordinary word."""
    bare = token.rstrip(_PUNCTUATION + ".").lstrip(_PUNCTUATION)
    name, _, file_type = bare.partition(":")[0].rpartition(".")
    is_file = len(name) > 1 and file_type[:1].isalpha() and file_type.isalnum()
    is_file = is_file and len(file_type) <= _LONGEST_FILE_TYPE and file_type.islower()
    if "://" in bare or bare.startswith("www."):
        return [Span(token, PATH)]
    if ("/" in bare or "\\" in bare) and bare.isascii():
        is_rooted = bare.startswith((".", "~", "@")) or bare[1:3] == ":\\" or bare.endswith("/")
        if is_file and setting == PROSE and file_type not in _SOURCE_TYPES:
            return [Span(name, PATH), Span(file_type, FILE_TYPE)]
        if is_file or is_rooted or (bare.count("/") > 1 and bare.startswith("/")):
            return [Span(token, PATH)]
    if setting != PROSE:
        return []
    if is_file:
        own = FILE_NAME if file_type in _SOURCE_TYPES else FILE_TYPE
        return [Span(f"{name}.", FILE_NAME), Span(file_type, own)]
    if is_quoted or "`" in token or "_" in bare or "=" in bare or "()" in token:
        return [Span(token, CODE)]
    return []


def _wanted(tokens: list[str], request: Request) -> list[str]:
    """A line's tokens less those that it rules out. The names that it gives go into `request`."""
    words = [token.lower().replace("’", "'").strip(_PUNCTUATION + ".") for token in tokens]
    ruled_out: set[int] = set()
    start = 0
    for at, token in enumerate(tokens):
        if token[-1] in ",;:.!?)" or at == len(tokens) - 1:
            ruled_out.update(_ruled_out(words, start, at + 1))
            start = at + 1
    for at in range(len(words)):
        names = _names_ending_at(words, at)
        if at in ruled_out:
            request.refused.extend(names)
        elif names:
            request.asked_for.extend(_asked_for(words, at, names))
    kept = []
    for at, token in enumerate(tokens):
        if at not in ruled_out:
            kept.append(token)
        elif at + 1 not in ruled_out:
            kept.append(";")
    return kept


def _ruled_out(words: list[str], start: int, end: int) -> list[int]:
    """The positions in one clause of what is forbidden, done without or complained about."""
    clause = words[start:end]
    if (
        "skill" in clause[1:]
        and not _COMPLAINTS.isdisjoint(clause)
        and (_ASKING | _MEANS).isdisjoint(clause)
    ):
        return list(range(start, end))
    found = []
    is_ruling_out = False
    for at, word in enumerate(clause):
        if word in _RESUMES:
            is_ruling_out = False
        is_ruling_out = is_ruling_out or _opens_exclusion(clause, at)
        if is_ruling_out:
            found.append(start + at)
    return found


def _opens_exclusion(clause: list[str], at: int) -> bool:
    word, following = clause[at], clause[at + 1 : at + 2]
    if word == "without":
        return "skill" in clause[at : at + _LONGEST_NAME] or "".join(following).endswith("ing")
    if (word, *following) in (("instead", "of"), ("rather", "than")):
        return at > 0  # At the start of a clause, what is wanted may follow with no comma.
    if at and clause[at - 1] not in _BEFORE_AN_ORDER:
        return False
    rest = " ".join(clause[at : at + 6])
    for prohibition in _PROHIBITIONS:
        if rest.startswith(f"{prohibition} "):
            verb = rest[len(prohibition) :].split()[0]
            return verb not in _NOT_PROHIBITED and not verb.endswith(("ed", "s"))
    return False


def _names_ending_at(words: list[str], at: int) -> list[str]:
    """The ways in which the words up to here may spell a name: "the PDF forms skill", "/deploy"."""
    word = words[at]
    if words[at + 1 : at + 2] and words[at + 1] in _KINDS and word not in _DETERMINERS:
        firsts = range(max(at + 1 - _LONGEST_NAME, 0), at + 1)
        return ["-".join(words[first : at + 1]) for first in firsts]
    is_joined = "-" in word[1:] or ":" in word
    if is_joined or word[:1] in ("/", "$") or (at and words[at - 1] == "skill"):
        return [word]
    return []


def _asked_for(words: list[str], at: int, names: list[str]) -> list[Name]:
    """A name that is only mentioned, as in "edit the deploy skill", is not asked for."""
    said_kind = _KINDS.intersection(words[max(at - 1, 0) : at + 2])
    asking = _ASKING | _MEANS if said_kind else _ASKING
    # People call anything a skill, but "run the build command" is no call for a skill named build.
    kind = "" if "skill" in said_kind else "".join(sorted(said_kind)[:1]).removeprefix("sub")
    asked = []
    for name in names:
        first = at
        while "-".join(words[first : at + 1]) != name:
            first -= 1
        before = [w for w in words[max(first - 3, 0) : first] if w not in _DETERMINERS | _KINDS]
        has_sigil = name.startswith(("/", "$")) and "-" in name and "/" not in name[1:]
        if has_sigil or (before and before[-1] in asking):
            asked.append(Name(name, kind))
    return asked
