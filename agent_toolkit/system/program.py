"""How to start this installation of the command again."""

import os
import shutil
import sys
import sysconfig


def absolute_command() -> list[str]:
    script = shutil.which("toolkit", path=sysconfig.get_path("scripts"))
    # With -P, a folder named agent_toolkit in the working directory is not imported.
    return [script] if script else [sys.executable, "-P", "-m", "agent_toolkit"]


def typed_command() -> list[str]:
    """What the user can type. pre-commit puts us on the PATH only while its hook runs."""
    is_on_path = shutil.which("toolkit") and not os.environ.get("PRE_COMMIT")
    return ["toolkit"] if is_on_path else absolute_command()
