"""The public names. Import them from `agent_toolkit`."""

from agent_toolkit.api.agent import Agent as Agent
from agent_toolkit.api.building import build_index as build_index
from agent_toolkit.api.building import check as check
from agent_toolkit.api.catalog import Catalog as Catalog
from agent_toolkit.deciding.decision import Decision as Decision
from agent_toolkit.deciding.decision import Match as Match
from agent_toolkit.deciding.decision import Server as Server
from agent_toolkit.deciding.decision import Standing as Standing
from agent_toolkit.deciding.model import Model as Model
from agent_toolkit.deciding.strategy import Choice as Choice
from agent_toolkit.deciding.strategy import contains_any as contains_any
from agent_toolkit.errors import ToolkitError as ToolkitError
from agent_toolkit.generated.build import Report as Report
from agent_toolkit.records import Entry as Entry
from agent_toolkit.records import Problem as Problem
from agent_toolkit.scoring.candidate import Evidence as Evidence
