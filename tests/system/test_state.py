import os

from helpers import write

from agent_toolkit.system.state import read_state, state_file, write_state


def test_a_value_comes_back_unless_it_is_damaged():
    key = ("conversation", "../../odd \ud800 id")
    write_state(key, ({"a"}, 3))
    assert read_state(key) == ({"a"}, 3)
    write(state_file(key), b"damaged")
    assert read_state(key) is None


def test_old_values_are_cleared_away():
    write_state(("old",), 1)
    write_state(("recent",), 2)
    folder = os.path.dirname(state_file(("old",)))
    for file in (state_file(("old",)), os.path.join(folder, "cleared")):
        os.utime(file, (0, 0))
    write_state(("new",), 3)
    assert [read_state((name,)) for name in ("old", "recent", "new")] == [None, 2, 3]
