import os
import sys
import time

import pytest
from helpers import run, skill, write

from agent_toolkit.cache.snapshot import folder_for
from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.integrations import background
from agent_toolkit.integrations.last_error import last_error
from agent_toolkit.router import Router

# A route forks, so it runs in a process that has no threads.
IMPATIENT_ROUTE = """
import sys
from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.deciding.options import Options
from agent_toolkit.errors import ToolkitError
from agent_toolkit.integrations import background

background._PATIENCE_SECONDS = 0
router = background.BackgroundRouter(origin_for_agents(sys.argv[1]))
try:
    print(router.route(sys.argv[2], Options()).choice.id)
except ToolkitError as error:
    print(error)
"""


@pytest.fixture
def busy(monkeypatch):
    """Pretend that a long rebuild is under way."""
    monkeypatch.setattr(background, "_PATIENCE_SECONDS", 0)
    return lambda origin: write(os.path.join(folder_for(origin), "building"), "")


def test_during_a_rebuild_only_unchanged_skills_are_offered(catalog, busy):
    origin = origin_for_agents(str(catalog))
    time.sleep(0.05)  # Files from the last tick of the clock count as changed.
    Router(origin).snapshot()
    busy(origin)
    skill(catalog / "library/data/tune-sql", "Slow postgres queries.", triggers=["postgres"])
    assert run(sys.executable, "-c", IMPATIENT_ROUTE, catalog, "docker").stdout == "dockerize\n"
    assert "being built" in run(sys.executable, "-c", IMPATIENT_ROUTE, catalog, "postgres").stdout


def test_a_new_project_has_the_users_skills_while_its_own_are_read(home, root, busy):
    skill(home / ".claude/skills/kiln")
    Router(origin_for_agents()).snapshot()
    origin = origin_for_agents()._replace(project=str(root))
    busy(origin)
    assert [entry.id for entry in background.BackgroundRouter(origin).snapshot().entries] == [
        "kiln"
    ]


def test_a_model_that_cannot_be_loaded_is_reported_and_not_waited_for(catalog, tmp_path):
    snapshot = Router(origin_for_agents(str(catalog))).snapshot()
    assert not background.has_vectors(snapshot, str(tmp_path))
    for _ in range(600):
        if last_error():
            break
        time.sleep(0.1)
    assert str(tmp_path) in last_error().message
