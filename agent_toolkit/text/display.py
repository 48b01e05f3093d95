"""Users' text, made fit to show."""

import os

# Control characters and bidirectional overrides, which a terminal would obey.
_UNSAFE = [*range(32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_DEFUSED = {code: "\ufffd" for code in _UNSAFE if chr(code) not in "\n\t"}


def defuse(text: str) -> str:
    return text.translate(_DEFUSED)


def one_line(text: str) -> str:
    """Spaces stay as they are, since the text may hold a path."""
    return defuse(" ".join(text.replace("\t", " ").splitlines()).strip())


def shorten(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    cut = text.rfind(" ", most * 3 // 4, most)
    return text[: cut if cut > 0 else most - 1].rstrip(" ,;:.") + "…"


def tilde(path: str) -> str:
    """A path for people, with ~ for the home folder."""
    home = os.path.expanduser("~").rstrip(os.sep)
    if home and (path + os.sep).startswith(home + os.sep):
        return "~" + path[len(home) :]
    return path


def plural(count: int, noun: str) -> str:
    many = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else many}"
