"""Find what a person typed in the message that an agent hands its hook."""

import re

# How agents begin the messages that they write themselves. In lower case.
_MACHINE_OPENINGS = (
    "this session is being continued from",
    "another language model started to solve",
    "your task is to create a detailed summary of",
    "continue from where you left off.",
    "please continue the conversation from where",
    "caveat: the messages below were generated",
    "base directory for this skill:",
    "launching skill:",
    "unknown skill:",
    "# agents.md instructions",
    "system: please continue",
)
_HOOK_REPORT = (
    r"(?:Stop|Notification|Setup|(?:Pre|Post|Before|After|Session|Subagent|Task|Teammate|User"
    r"|Permission)[A-Z])[\w:]* hook (?:feedback|blocking error|additional context|success|error):"
)
# A label in brackets, such as [Scheduled task], has a word of each kind. [System design] has not.
_LABEL_SENDERS = frozenset("system subagent teammate scheduled automated background task".split())
_LABEL_NEWS = frozenset(
    """notification message reminder note notice alert event context instruction instructions
    prompt task run result update completed finished""".split()
)
# Notes on a line of their own, or before the typed words.
_NOTE = r"(?m)^[ \t]*\[(?:Request interrupted|Image(?=[:\]]| #?\d)|Pasted text)[^\]\n]{0,300}\]"
_EDITOR_CONTEXT_END = "## My request for Codex:"
_ATTACHED, _ATTACHED_END = "--- Content from referenced files ---", "--- End of content ---"

# A tag's name is judged by its words, so that one we have not seen is treated like its kin.
_OPENING_TAG = r"<([A-Za-z][\w-]{0,60})(\s[^<>]{0,1000})?>"
_OF_A_PERSON = frozenset(["query", "request", "pasted", "paste", "error", "log", "logs", "trace"])
_OF_CONTEXT = frozenset(
    """reminder context ide editor attached attachment attachments selection environment datetime
    instruction instructions system files tabs diagnostics additional""".split()
)
# Of those words, the ones with which people do not tag the parts of their own prompts.
_CONTEXT_BY_ITSELF = frozenset(["system", "reminder", "attachment", "attachments", "selection"])
_OF_A_PROMPT = frozenset(
    """my user task goal question prompt problem bug feature description statement report
    requirements input output format""".split()
)
_OF_A_MACHINE = frozenset(
    """message teammate subagent agent channel command bash shell skill hook aborted
    interrupted snapshot tick heartbeat wake webhook scheduled""".split()
)
_SENDERS = (" from=", " source=", " sender=")
_DELIVERED = (" sent ", " arrived", "received ")
_PERSON, _CONTEXT, _MACHINE, _UNKNOWN, _MARKUP = "person", "context", "machine", "unknown", "markup"
_SYSTEM_FOLDERS = ("/tmp", "/var", "/etc", "/usr", "/home", "/boot", "/mnt", "/opt", "/proc")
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
        is_one_word = tag[1].isalnum()
        author = _author_of(tag)
        if not closing and _continues_sentence(after):  # "<my-button> is not rendered"
            author = _MARKUP
        elif is_one_word and _continues_sentence(rest) and "\n" not in before + inside:
            author = _MARKUP  # "<message>hi</message> is refused"
        if author == _MACHINE and (is_first or (_is_preamble(before) and not is_one_word)):
            return ""  # What follows such a block is the agent's advice on it.
        if author == _PERSON and is_first:
            text = inside + rest
        elif author in (_CONTEXT, _UNKNOWN) and is_first:
            text = rest
        elif closing and (author == _CONTEXT or (author == _MACHINE and not is_one_word)):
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
    if words <= _CONTEXT_BY_ITSELF or (words & _OF_CONTEXT and len(words) > 1):
        return _CONTEXT
    if words & _OF_A_MACHINE:
        return _MACHINE
    if len(words) == 1 or words <= _OF_A_PROMPT:
        return _MARKUP
    return _UNKNOWN  # HTML has no such names, and people seldom begin with one.


def _continues_sentence(text: str) -> bool:
    return text.startswith(" ") and text[1:2].islower()


def _is_preamble(text: str) -> bool:
    """An agent may introduce another's message with a line of its own."""
    line = text.strip()
    is_one_line = "\n" not in line and text.endswith("\n")
    return is_one_line and line.endswith(":") and any(verb in line for verb in _DELIVERED)


def _is_slash_command(text: str) -> bool:
    """A prompt may start with a path instead, as in "/var/log is full"."""
    first = text.split(maxsplit=1)[0]
    if not first.startswith("/") or first in _SYSTEM_FOLDERS:
        return False
    if first.endswith((".html", ".php", ".json", ".xml", ".txt")):
        return False
    return not any(character in first[1:] for character in "/?")


def _is_from_the_agent(text: str) -> bool:
    opening = text[:100]
    if opening.lower().startswith(_MACHINE_OPENINGS):
        return True
    if opening.startswith("---\nname:"):  # A skill's text, or some other YAML.
        return "\ndescription:" in text and "\n---" in text
    if opening.startswith("["):
        return _is_machine_label(opening[1:].partition("]")[0])
    return " hook " in opening and bool(re.match(_HOOK_REPORT, opening))


def _is_machine_label(label: str) -> bool:
    first, *others = label.lower().partition(":")[0].replace("-", " ").split() or [""]
    if others[:1] == ["from"]:
        return first in _LABEL_NEWS
    if others:
        return first in _LABEL_SENDERS and not _LABEL_NEWS.isdisjoint(others)
    return first in _LABEL_SENDERS - {"task", "background"}  # People head their prompts with these.
