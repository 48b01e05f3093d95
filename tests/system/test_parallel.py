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


WITH_A_THREAD = """
import ctypes, os, time, tantivy, tempfile
from agent_toolkit.system.parallel import map_in_order

os.sched_getaffinity = lambda _: (0, 1)
libc = ctypes.CDLL(None)
with tempfile.TemporaryDirectory() as folder:
    kept = {start}
    deadline = time.time() + 5  # The engine starts with a second thread, which soon ends.
    for _ in range(2):
        time.sleep(0.1)
        while len(os.listdir("/proc/self/task")) > 2 and time.time() < deadline:
            time.sleep(0.01)
    print(set(map_in_order(lambda _: os.getpid(), range(500))) != {{os.getpid()}})
"""
NATIVE_THREAD = "libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)"
OPEN_INDEX = "tantivy.Index(tantivy.SchemaBuilder().add_text_field('a').build(), folder)"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(
    ("start", "forks"), [("None", True), (OPEN_INDEX, True), (NATIVE_THREAD, False)]
)
def test_nothing_forks_beside_a_thread_other_than_the_engines_watcher(start, forks):
    result = run(sys.executable, "-c", WITH_A_THREAD.format(start=start))
    assert (result.stdout, result.stderr) == (f"{forks}\n", "")
