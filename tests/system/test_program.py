import json
import shutil
import sys

import pytest
from helpers import run

from agent_toolkit.integrations.setup.invocation import our_hook
from agent_toolkit.system.program import POSIX, POWERSHELL, shell_line

SHELLS = {POSIX: ["sh", "-c"], POWERSHELL: ["pwsh", "-NoProfile", "-Command"]}


@pytest.mark.parametrize("shell", SHELLS)
def test_words_reach_the_program_as_they_are_and_a_failure_is_hidden(shell):
    if not shutil.which(SHELLS[shell][0]):
        pytest.skip(f"{shell} is not installed")
    words = ["a b", "it's", "it’s", "$HOME", "$(x); y & z", "C:\\Users\\x", "--agent"]
    echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    assert json.loads(run(*SHELLS[shell], shell_line(echo + words, shell)).stdout) == words
    assert run(*SHELLS[shell], shell_line(["/gone/toolkit", "hook"], shell)).returncode == 0


@pytest.mark.parametrize("shell", [POSIX, POWERSHELL])
def test_setup_knows_its_own_line_again(shell):
    words = ["C:\\Program Files\\R&D\\toolkit.exe", "hook", "--agent", "gemini"]
    call = our_hook({"command": shell_line(words, shell)})
    assert (call.unquoted(call.words), call.is_alone) == (words, True)
