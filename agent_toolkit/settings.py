"""A catalog's settings, as `toolkit.toml` gives them."""

from typing import NamedTuple

from agent_toolkit.records import Entry

SETTINGS_FILE = "toolkit.toml"
INDEX_FILE = "INDEX.json"
GATE_WORDS = ("audit", "verify", "validate", "check this", "is this done", "review", "qa", "gate")


class Settings(NamedTuple):
    """Plain tuples and text only, so that the search cache can hold a copy."""

    installed: tuple[str, ...] = ("plugins/*/skills",)
    library: tuple[str, ...] = ("library",)
    exclude: tuple[str, ...] = ()
    gate_words: tuple[str, ...] = GATE_WORDS
    gate_reviewers: tuple[str, ...] = ("security-auditor", "zc-gate")
    gate_agent: str = "zc-gate"
    multi_domain_workflow: str = "multi-agent-master"
    rules: tuple[tuple[tuple[str, ...], str], ...] = ()  # Words (none: catch-all) and a skill.
    servers: tuple[tuple[str, str, str], ...] = ()  # Skill, MCP server and note.
    lint_disable: tuple[str, ...] = ()
    server_table: str = ""

    def servers_for(self, entry: Entry) -> dict[str, str]:
        """The MCP servers that an entry needs, each with its note."""
        if not entry.servers and not self.servers:
            return {}
        needed = dict.fromkeys(entry.servers, entry.server_note)
        for skill, server, note in self.servers:
            if skill in (entry.id, entry.name, entry.namespace, entry.path):
                needed[server] = note or needed.get(server, "")
        return needed
