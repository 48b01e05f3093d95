"""Reading and writing single files safely."""

import os
import time
from operator import attrgetter

from agent_toolkit.errors import ToolkitError, UnreadableError

StatSignature = tuple[int, int, int] | None

SAVE_AS_UTF8 = "save the file as UTF-8"

# A modification time can be set to anything, but only Windows has no time of last change.
_TIME_OF_CHANGE = "st_mtime_ns" if os.name == "nt" else "st_ctime_ns"
_CLOCK_TICK = 10_000_000  # File times lag the clock by up to this many nanoseconds.
_SECOND = 1_000_000_000

time_of_change = attrgetter(_TIME_OF_CHANGE)
signature_of = attrgetter("st_size", "st_mtime_ns", _TIME_OF_CHANGE)


def decode(data: bytes, errors: str = "strict") -> str:
    """Return the text with LF line ends: UTF-8, or what a byte-order mark says."""
    import webencodings  # Most routes decode nothing.

    try:
        text: str = webencodings.decode(data, webencodings.UTF8, errors)[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"not valid {error.encoding.upper()}"
        raise UnreadableError(cause, SAVE_AS_UTF8, line) from None
    if errors == "strict":
        _refuse_nul(text)
    return _with_plain_line_ends(text)


def decode_prose(data: bytes) -> tuple[str, bool]:
    """Like `decode`, but it takes Windows-1252 too, and says whether it did."""
    import charset_normalizer

    # With no threshold and no sample to judge, the first of these that decodes it is taken.
    found = charset_normalizer.from_bytes(
        data.removeprefix(b"\xef\xbb\xbf"),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=float("inf"),
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise UnreadableError("neither valid UTF-8 nor Windows-1252", SAVE_AS_UTF8)
    _refuse_nul(str(found))
    return _with_plain_line_ends(str(found)), found.encoding == "cp1252"


def _refuse_nul(text: str) -> None:
    if "\0" in text[:64]:
        raise UnreadableError("holds NUL bytes, so it is not UTF-8 text", SAVE_AS_UTF8)


def _with_plain_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_named(data: bytes, name: str) -> str:
    try:
        return decode(data)
    except UnreadableError as error:
        raise error.at(name) from None


def read_text(path: str) -> str:
    with open(path, "rb") as file:
        return decode_named(file.read(), path)


def stat_signature(path: str) -> StatSignature:
    """A cheap token that changes when the file or folder does; None if it is not there."""
    try:
        return signature_of(os.stat(path))
    except OSError:
        return None


def settled_time() -> int:
    """A moment before which no change is still to come, by the file system's clock."""
    return time.time_ns() - _CLOCK_TICK


def changed_since(signature: StatSignature, moment: int) -> bool:
    """Whether a file is gone or may have been touched after `moment`, in nanoseconds."""
    if signature is None:
        return True
    _, _, changed_at = signature
    if changed_at % _SECOND == 0:  # Some file systems count in steps of one or two seconds.
        changed_at += 2 * _SECOND
    return changed_at > moment


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it. Both are absolute and free of links."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def upward(folder: str) -> list[str]:
    """An absolute folder and its parents, nearest first."""
    parent = os.path.dirname(folder)
    if parent == folder:
        return [folder]
    return [folder, *upward(parent)]


def replace_files(contents: dict[str, bytes], new_mode: int = 0o666) -> None:
    """Write every file in full before replacing any, so a full disk changes nothing."""
    drafts: dict[str, str] = {}
    try:
        for path, data in contents.items():
            folder, name = os.path.split(path)
            os.makedirs(folder, exist_ok=True)
            draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
            with open(draft, "xb", opener=lambda at, flags: os.open(at, flags, new_mode)) as file:
                drafts[path] = draft
                if os.path.exists(path):
                    os.chmod(draft, os.stat(path).st_mode & 0o777)
                file.write(data)
        for path in list(drafts):
            os.replace(drafts[path], path)
            del drafts[path]
    except OSError as error:
        raise ToolkitError(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            os.unlink(draft)
