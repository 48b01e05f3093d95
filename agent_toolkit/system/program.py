"""How to start this installation of the command again."""

import os
import sys

POSIX, POWERSHELL = "sh", "PowerShell"

# The modules below are imported late, since the hook imports this one and calls none of it.


def absolute_command() -> list[str]:
    import shutil
    import sysconfig

    script = shutil.which("toolkit", path=sysconfig.get_path("scripts"))
    if script:
        return [script]
    # With -P, a folder named agent_toolkit in the working directory is not imported.
    return [sys.executable, "-P", "-m", "agent_toolkit"]


def typed_command() -> list[str]:
    """What the user can type. pre-commit puts us on the PATH only while its hook runs."""
    import shutil

    if shutil.which("toolkit") and not os.environ.get("PRE_COMMIT"):
        return ["toolkit"]
    return absolute_command()


def shell_line(words: list[str], shell: str) -> str:
    """A hook's command. It succeeds even if the program is gone, so it never blocks a prompt."""
    import shlex

    if shell == POSIX:
        return f"{shlex.join(words)} || true"
    quoted = " ".join(_quote_for_powershell(word) for word in words)
    return f"& {quoted}; exit 0"


def _quote_for_powershell(word: str) -> str:
    if word.replace("-", "").replace("_", "").isalnum():
        return word
    for quote in "'‘’‚‛":  # PowerShell ends a string at a typographic quote too.
        word = word.replace(quote, quote * 2)
    return f"'{word}'"
