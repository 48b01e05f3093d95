"""From a typed prompt to the hook's reply."""

import os

from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.deciding.options import Options
from agent_toolkit.hosts.registry import host_named, workdir_for_event
from agent_toolkit.integrations.agent_router import AgentRouter
from agent_toolkit.integrations.background import BackgroundRouter, has_vectors
from agent_toolkit.records import Json
from agent_toolkit.system.user import home, load_user_settings

_MATCHES = 3  # The choice and its runners-up.


def reply_to(prompt: str, event: Json, host_name: str, folder: str | None) -> Json | None:
    origin = origin_for_agents(folder)
    user = load_user_settings()
    workdir = workdir_for_event(event, host_name)
    if os.path.isdir(workdir):
        os.chdir(workdir)  # Its settings decide which MCP servers the agent has.
    agent = AgentRouter(origin, host_name, os.getcwd(), BackgroundRouter)
    options = Options(top=_MATCHES, unasked=True, floor=user.min_confidence, muted=user.mute)
    if user.semantic and has_vectors(agent.update(), user.embedding_model):
        options = options._replace(embedding_model=user.embedding_model)
    decision = agent.route(prompt, options)
    if user.log and not os.environ.get("TOOLKIT_PROBE"):
        from agent_toolkit.integrations.decision_log import record
        from agent_toolkit.integrations.last_error import record_trouble

        if trouble := record(home(user.log), decision, origin):
            record_trouble(trouble)
    if not decision.choice:
        return None
    # Most prompts get no suggestion, and need none of this.
    from agent_toolkit.integrations.context import Advice
    from agent_toolkit.integrations.conversation import Conversation

    host = host_named(host_name)
    conversation = Conversation(host, str(event.get("session_id") or ""))
    conversation.catch_up(host.transcript_of(event))
    text = Advice(agent, host, conversation).text(decision, decision.choice)
    conversation.save()
    return host.reply(text) if text else None
