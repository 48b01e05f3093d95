import sys

import pytest
from helpers import run

PROGRAM = """
from agent_toolkit.catalog.header import parse
from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.parallel import map_in_order

try:
    list(map_in_order(parse, ["Some text."] * {others} + [""]))
except ToolkitError as error:
    print(error)
"""


@pytest.mark.parametrize("others", [0, 400])
def test_an_error_in_a_worker_keeps_its_message(others):
    # In a process of its own: the test runner has threads, and so would never fork.
    result = run(sys.executable, "-c", PROGRAM.format(others=others))
    assert result.stdout == "the file is empty; write it or delete it\n"


KILLING = """
import os, signal
from agent_toolkit.system.parallel import map_in_order

def square(number, parent=os.getpid()):
    if number == 200 and os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return number * number

print(list(map_in_order(square, range(500))) == [number * number for number in range(500)])
"""


def test_the_work_of_a_killed_worker_is_done_again():
    result = run(sys.executable, "-W", "error", "-c", KILLING)
    assert (result.stdout, result.stderr) == ("True\n", "")
