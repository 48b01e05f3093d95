"""What the user typed after `toolkit add`: `owner/repo`, a git URL or a folder."""

import os
import re
from typing import NamedTuple

from agent_toolkit.catalog.layout import is_skill_file
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.sources import Source
from agent_toolkit.text.display import tilde

_URL = re.compile(r"(https?|ssh|git|file)://.+|([\w.-]+@[\w.-]+|[\w.-]{2,}):(?!:|//).+")
_HOST_AND_PATH = re.compile(r"[\w-]+(\.[\w-]+)+/[^/]+/.+")
_OWNER_AND_REPOSITORY = re.compile(r"\w[\w-]*/[\w.-]+")
# What a browser shows for a folder or a file on GitHub or GitLab.
_PAGE = re.compile(r"(https?://[^/]+/[^/]+/.+?)(?:/-)?/(?:tree|blob)/([^/]+)/?(.*)")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")


class Address(NamedTuple):
    """It has a `url` or a `folder`. A page's URL also names a `ref`, and perhaps a `path`."""

    url: str = ""
    folder: str = ""
    ref: str = ""
    path: str = ""

    def name(self, parts: int = 1) -> str:
        """The address's last parts, made fit to name a source."""
        whole = shown(self.url or self.folder).rstrip("/").removesuffix(".git").rstrip("/")
        last = "-".join(re.split(r"[/\\:]", whole)[-parts:])
        return re.sub(r"[^\w.-]+", "-", last).strip(".-")[:100]


def parse_address(text: str) -> Address:
    text = text.strip()
    folder = os.path.expanduser(text)
    if os.path.isfile(folder) and is_skill_file(os.path.basename(folder)):
        folder = os.path.dirname(os.path.abspath(folder))
    if os.path.isdir(folder):
        folder = os.path.realpath(folder)
        if _is_bare_repository(folder):
            return Address(url=folder)
        return Address(folder=folder)
    text = text.rstrip("/")
    if _OWNER_AND_REPOSITORY.fullmatch(text) and not os.path.exists(text):
        return Address(url=f"https://github.com/{text.removesuffix('.git')}.git")
    if _HOST_AND_PATH.fullmatch(text):
        text = f"https://{text}"
    if text.startswith(("http://", "https://")):
        text = re.split(r"[?#]", text)[0].rstrip("/")
    if page := _PAGE.fullmatch(text):
        return Address(url=page[1], ref=page[2], path=page[3])
    if _URL.fullmatch(text) and not text.startswith("-"):
        return Address(url=text)
    raise ToolkitError(f"{shown(text)} is not a folder, a git URL or an owner/repo on GitHub")


def is_same_repository(url: str, other: str) -> bool:
    return shown(url).removesuffix(".git") == shown(other).removesuffix(".git")


def place_of(source: Source) -> str:
    """Where a source comes from, for people."""
    return shown(source.url) or tilde(source.folder)


def shown(text: str) -> str:
    """The text without the user names and tokens that its URLs hold."""
    return _CREDENTIALS.sub("", text)


def _is_bare_repository(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))
