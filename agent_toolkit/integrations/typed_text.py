"""Find what a person typed in the message that an agent hands its hook."""

import re

# How agents begin the messages that they write themselves. In lower case.
_MACHINE_OPENINGS = (
    "this session is being continued from",
    "another language model started to solve",
    "your task is to create a detailed summary of",
    "continue from where you left off",
    "please continue the conversation from where",
    "caveat: the messages below were generated",
    "base directory for this skill:",
    "launching skill:",
    "unknown skill:",
    "---\nname:",
    "# agents.md instructions",
    "[system ",
    "[system]",
    "[subagent",
    "[scheduled",
    "[automated",
    "system: please continue",
)
_HOOK_REPORT = r"[A-Z][\w:]+ hook (?:feedback|blocking error|additional context|success|error):"
# Notes on a line of their own, or before the typed words.
_NOTE = r"(?m)^[ \t]*\[(?:Request interrupted|Image\b|Pasted text)[^\]\n]{0,300}\]"
_EDITOR_CONTEXT_END = "## My request for Codex:"
_ATTACHED, _ATTACHED_END = "--- Content from referenced files ---", "--- End of content ---"

# A tag's name is judged by its words, so that one we have not seen is treated like its kin.
_OPENING_TAG = r"<([A-Za-z][\w-]{0,60})(\s[^<>]{0,1000})?>"
_OF_A_PERSON = frozenset(["query", "request", "pasted", "paste", "error", "log", "logs", "trace"])
_OF_CONTEXT = frozenset(
    """reminder context ide editor attached attachment attachments selection environment datetime
    instruction instructions system""".split()
)
_OF_A_MACHINE = frozenset(
    """message teammate subagent agent channel command bash shell skill hook aborted
    interrupted snapshot tick heartbeat wake webhook scheduled""".split()
)
_SENDERS = (" from=", " source=", " sender=")
_DELIVERED = (" sent ", " arrived", "received ")
_PERSON, _CONTEXT, _MACHINE, _UNKNOWN, _MARKUP = "person", "context", "machine", "unknown", "markup"
_MOST_TAGS = 100  # A message with more is a pasted page.


def typed_text(prompt: str) -> str:
    """Empty if no person typed anything, or if they typed one of the agent's commands."""
    text = _without_attachments(prompt.replace("\r\n", "\n"))
    if "<" in text:
        text = _without_wrappers(text)
    if "[" in text:
        text = re.sub(_NOTE, "", text)
    text = text.strip()
    if not text or _is_slash_command(text) or _is_from_the_agent(text):
        return ""
    return text


def _without_attachments(text: str) -> str:
    if text.lstrip().startswith("# Context from my IDE"):
        text = text.replace("## My request:", _EDITOR_CONTEXT_END)
    text = text.rpartition(_EDITOR_CONTEXT_END)[2]
    typed, _, attached = text.partition(_ATTACHED)
    if _ATTACHED_END in attached:
        typed += attached.rpartition(_ATTACHED_END)[2]
    return typed


def _without_wrappers(text: str) -> str:
    opening_tag = re.compile(_OPENING_TAG)
    position = 0
    for _ in range(_MOST_TAGS):
        tag = opening_tag.search(text, position)
        if not tag:
            break
        before, after = text[: tag.start()], text[tag.end() :]
        inside, closing, rest = after.partition(f"</{tag[1]}>")
        if tag[0].endswith("/>"):
            inside, closing, rest = "", "/>", after
        is_first = not before.strip()
        author = _author_of(tag)
        if author == _MACHINE and (is_first or _is_preamble(before)):
            return ""  # What follows such a block is the agent's advice on it.
        if author == _PERSON and is_first:
            text = inside + rest
        elif author in (_CONTEXT, _UNKNOWN) and is_first:
            text = rest
        elif author in (_CONTEXT, _MACHINE) and closing and not tag[1].isalnum():
            text = before + rest
        else:  # People structure their prompts with tags, and paste markup.
            position = tag.end()
    return text


def _author_of(tag: re.Match[str]) -> str:
    words = set(tag[1].lower().replace("_", "-").split("-"))
    if "notification" in words or any(sender in tag[0] for sender in _SENDERS):
        return _MACHINE
    if words & _OF_A_PERSON or words == {"user", "message"}:
        return _PERSON
    if words == {"system"} or (words & _OF_CONTEXT and len(words) > 1):
        return _CONTEXT
    if words & _OF_A_MACHINE:
        return _MACHINE
    if len(words) > 1:  # HTML has no such names, and people seldom begin with one.
        return _UNKNOWN
    return _MARKUP


def _is_preamble(text: str) -> bool:
    """An agent may introduce another's message with a line of its own."""
    line = text.strip()
    is_one_line = "\n" not in line and text.endswith("\n")
    return is_one_line and line.endswith(":") and any(verb in line for verb in _DELIVERED)


def _is_slash_command(text: str) -> bool:
    """A prompt may start with a path instead, as in "/var/log is full"."""
    first = text.split(maxsplit=1)[0]
    return first.startswith("/") and "/" not in first[1:]


def _is_from_the_agent(text: str) -> bool:
    opening = text[:100]
    if opening.lower().startswith(_MACHINE_OPENINGS):
        return True
    return " hook " in opening and bool(re.match(_HOOK_REPORT, opening))
