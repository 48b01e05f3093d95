"""Draw docs/route.svg from what the installed command prints on a terminal."""

import io
import os
import subprocess
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from agent_toolkit.system.program import absolute_command

PROJECT = Path(__file__).resolve().parents[1]
WIDTH = 80
TASKS = (
    "this postgres query takes 9s, but don't touch the schema",
    "my k8s pod keeps restarting",
    "ok, now rename that variable",
)


def on_terminal(*arguments: str) -> str:
    ours, theirs = os.openpty()
    env = os.environ | {"COLUMNS": str(WIDTH), "TERM": "xterm-256color", "NO_COLOR": ""}
    command = [*absolute_command(), *arguments]
    subprocess.run(command, stdout=theirs, stderr=theirs, cwd=PROJECT, env=env)
    return os.read(ours, 1 << 16).decode().replace("\r\n", "\n")


if __name__ == "__main__":
    console = Console(file=io.StringIO(), record=True, width=WIDTH + 6)
    for task in TASKS:
        console.print(Text(f'$ toolkit route "{task}"', "bold"))
        console.print(Text.from_ansi(on_terminal("route", task)))
    picture = console.export_svg(title="toolkit route", theme=MONOKAI, unique_id="route")
    # The picture must not fetch fonts from elsewhere.
    start, end = picture.index("@font-face"), picture.index(".route-matrix")
    picture = (picture[:start] + picture[end:]).replace("<text ", '<text xml:space="preserve" ')
    (PROJECT / "docs" / "route.svg").write_text(picture, encoding="utf-8")
