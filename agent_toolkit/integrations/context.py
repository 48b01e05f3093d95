"""The few lines that the hook adds to a prompt."""

import re

from agent_toolkit.deciding.decision import Decision, Match
from agent_toolkit.hosts.events import SUGGESTION
from agent_toolkit.hosts.host import Host
from agent_toolkit.integrations.agent_router import AgentRouter
from agent_toolkit.integrations.conversation import Conversation
from agent_toolkit.records import SKILL
from agent_toolkit.text.display import one_line, shorten

_MOST_RUNNERS_UP = 2
_MOST_PARTS = 3
_MOST_SERVERS = 3
_MOST_WORDS = 5
SKILL_FOLDER = "${CLAUDE_SKILL_DIR}"


class Advice:
    """Words a decision for one agent, leaving out what the conversation has already been told."""

    def __init__(self, agent: AgentRouter, host: Host, conversation: Conversation) -> None:
        self._view = agent.view
        self._router = agent.router
        self._host = host
        self._conversation = conversation

    def text(self, decision: Decision, choice: Match) -> str:
        """Empty if the choice is known. The runner-up does not take its place: it fits less."""
        conversation = self._conversation
        is_known = conversation.knows(*self._names(choice))
        conversation.add_suggestion(choice.id)
        if is_known or _is_typed(choice.id, decision.task):
            return ""
        lines = [f"{self._headline(decision, choice)} If it fits, {self._how_to_load(choice)}"]
        if choice.description and not decision.parts:
            lines.append(f'It describes itself as: "{shorten(choice.description, 160)}"')
        for part in decision.parts[:_MOST_PARTS]:
            if not conversation.knows(*self._names(part)):
                conversation.add_suggestion(part.id)
                lines.append(f'For "{shorten(part.words or "", 40)}": {self._how_to_load(part)}')
        for server in decision.mcp[:_MOST_SERVERS]:
            state = "configured." if server.configured else f"NOT configured. {server.note}"
            lines.append(shorten(f"It needs the MCP server {server.server}, which is {state}", 170))
        if not decision.parts:
            for match in decision.runners_up[:_MOST_RUNNERS_UP]:
                if not conversation.has_heard_of(*self._names(match)):
                    conversation.add_mention(match.id)
                    lines.append(f"Runner-up: {self._how_to_load(match)}")
        return "\n".join(map(one_line, lines))

    def _names(self, match: Match) -> tuple[str, str]:
        return match.id, self._view.names.get(match.path, match.id)

    def _headline(self, decision: Decision, choice: Match) -> str:
        why = decision.reason
        if choice.path in self._view.from_project:
            why = "it is this project's"
        elif choice.matched:
            why = f"matched: {', '.join(choice.matched[:_MOST_WORDS])}"
        name = shorten(choice.id, 80)
        sure = f"{choice.confidence:.0%} sure"
        return f"{SUGGESTION} {choice.kind} {name} ({shorten(why, 100)}; {sure})."

    def _how_to_load(self, match: Match) -> str:
        """By name only if this agent really has it; else in the way that asks the user nothing."""
        if name := self._view.names.get(match.path):
            return self._host.by_name(match.kind, name)
        file = self._router.file_of(match.path)
        if self._view.needs_reader(file):
            return f'call the tool {self._view.reader} with id "{file}"'
        if match.kind == SKILL and _mentions_its_folder(file):
            return f"read {file} (in it, {SKILL_FOLDER} is that file's folder)"
        return f"read {file}"


def _is_typed(name: str, task: str) -> bool:
    """Users load a skill in Codex as $name."""
    mention = f"${name}"
    return mention in task and bool(re.search(rf"{re.escape(mention)}(?![\w-])", task))


def _mentions_its_folder(file: str) -> bool:
    with open(file, "rb") as opened:
        return SKILL_FOLDER.encode() in opened.read()
