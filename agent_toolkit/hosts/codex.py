"""Codex."""

import json
import os
import re
from collections.abc import Iterator

from agent_toolkit.errors import ToolkitError
from agent_toolkit.hosts import events
from agent_toolkit.hosts.events import Event
from agent_toolkit.hosts.host import Host, Listing
from agent_toolkit.hosts.inventory import BUNDLED, LISTED, OFF, PLUGIN, USER, Inventory, Item
from agent_toolkit.hosts.registry import project_folders, variables_in_use
from agent_toolkit.hosts.servers import enabled_servers
from agent_toolkit.hosts.wiring import (
    HOOK,
    NAME,
    PARKING,
    SERVER,
    TIMEOUT_SECONDS,
    Edit,
    Headless,
    Launch,
    Output,
    hook_line,
)
from agent_toolkit.records import Json
from agent_toolkit.system.files import read_text
from agent_toolkit.system.jsonc import peek, strings, table
from agent_toolkit.system.user import home

_CHARACTERS_PER_TOKEN = 4
_DEFAULT_BUDGET_TOKENS = 5440  # 2% of the default model's context.
_LARGEST_BUDGET_TOKENS = 10_000

_FEATURES_OFF = "hooks plugins apps shell_tool image_generation view_image goals memories"
_BARE_SETTINGS = (
    "agents.enabled=false",
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=disabled",
)
_NO_MODEL_TOOLS: Json = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}


class Codex(Host):
    name = program = "codex"
    title = "Codex"
    afterwards = "Start Codex and trust the new hook with /hooks; until then it is skipped."
    project_places = (".agents/skills", ".codex/skills")
    verb = ""
    runs_headless = True
    transcript_pattern = "*sessions/**/rollout-*.jsonl"
    row_markers = (b'"user"', b'"compacted"', *events.SKILL_MARKERS)

    def fill(self, inventory: Inventory) -> None:
        user, *projects = map(inventory.settings, self._settings_files(inventory.projects))
        inventory.add_project_skills(*self.project_places, nests=True)
        inventory.add_skills(self.folder("skills"), USER, nests=True)
        inventory.add_skills(home(".agents", "skills"), USER, nests=True)
        inventory.add_skills(self.folder("skills", ".system"), BUNDLED)
        for marketplace in inventory.subfolders(self.folder("plugins", "cache")):
            for plugin in inventory.subfolders(marketplace):
                _add_plugin(inventory, plugin, [user, *projects])
        _apply_switches(inventory, user)
        for layer in projects:
            _apply_switches(inventory, layer, is_project=True)
        for item in inventory.items:
            if _is_explicit_only(inventory, item):
                inventory.forbid(item.real_file)

    def name_of(self, item: Item, stated_name: str) -> str:
        name = stated_name or item.id
        return f"{item.plugin}:{name}" if item.plugin else name

    def listing(self) -> Listing:
        settings = peek(self.folder("config.toml"))
        tokens = table(settings, "skills").get("max_context_tokens")
        if not isinstance(tokens, int):
            tokens = _DEFAULT_BUDGET_TOKENS
        budget = min(tokens, _LARGEST_BUDGET_TOKENS) * _CHARACTERS_PER_TOKEN
        is_described = table(settings, "features").get("omit_skill_descriptions") is False
        return Listing(budget, shows_descriptions=is_described, drops="skills", markup=23)

    def servers(self, workdir: str) -> set[str]:
        files = self._settings_files(project_folders(workdir))
        return enabled_servers([table(peek(file), "mcp_servers") for file in files])

    def wiring(self, launch: Launch) -> list[Edit]:
        from agent_toolkit.system.program import POWERSHELL

        line = hook_line(self.hook_command(launch), POWERSHELL)
        group = {"hooks": [{"type": "command", "command": line, "timeout": TIMEOUT_SECONDS}]}
        server = launch.server_entry()
        if variables := variables_in_use():  # It hands a server only the variables that are named.
            server["env_vars"] = variables
        return [
            Edit(HOOK, self.folder("hooks.json"), ("hooks", self.hook_event), group, in_list=True),
            Edit(SERVER, self.folder("config.toml"), ("mcp_servers", NAME), server),
        ]

    def hook_obstacle(self) -> str:
        settings = peek(self.folder("config.toml"))
        if table(settings, "features").get("hooks") is False:
            return "All hooks are off; take `features.hooks` out of its config.toml."
        for key, state in table(settings, "hooks", "state").items():
            if "hooks.json:user_prompt_submit:" in key and table(state).get("trusted_hash"):
                return ""
        return "The hook is not trusted yet; trust it with /hooks in Codex."

    def park(self, name: str, item: Item, keep_name: bool = True) -> Edit | None:
        rule = {"name": name, "enabled": False}
        return Edit(PARKING, self.folder("config.toml"), ("skills", "config"), rule, in_list=True)

    def headless(self, folder: str, instructions: str, output: Output) -> Headless:
        switches = []
        for feature in _FEATURES_OFF.split():
            switches += ["--disable", feature]
        # Some tools have no switch, and come with the model's record.
        models = json.loads(output(["debug", "models", *switches]))
        for model in models["models"]:
            model.update(_NO_MODEL_TOOLS)
        models_file = os.path.join(os.path.dirname(instructions), "models.json")
        # Tables are merged, so each server must be switched off by name.
        servers = []
        for server in json.loads(output(["mcp", "list", "--json", *switches])):
            servers.append(json.dumps(server["name"], ensure_ascii=False) + "={enabled=false}")
        settings = [*_BARE_SETTINGS, "mcp_servers={" + ",".join(servers) + "}"]
        settings += [f"model_catalog_json={models_file}", f"model_instructions_file={instructions}"]
        arguments = ["exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"]
        for setting in settings:
            arguments += ["--config", setting]
        # With no executor, a tool that a later version adds has no files or shell to reach.
        environment = {"CODEX_EXEC_SERVER_URL": "none"}
        files = {models_file: json.dumps(models)}
        return Headless([*arguments, *switches, "-"], environment, files)

    def may_matter(self, line: bytes) -> bool:
        if b'_call_output"' in line[:200]:
            return False
        return super().may_matter(line)

    def events_in(self, row: Json) -> Iterator[Event]:
        if row["type"] == "compacted":
            yield Event(events.COMPACTED)
        if row["type"] != "response_item":
            return
        payload = row["payload"]
        if payload["type"] == "message":
            yield from _message_events(payload)
        elif payload["type"] == "function_call":
            arguments = json.loads(payload["arguments"])
            yield from events.loads_in_call(payload["name"], arguments)
            for command in strings(arguments.get("cmd") or arguments.get("command")):
                yield from events.loads_in_command(command)
        elif payload["type"] == "custom_tool_call" and payload["name"] != "apply_patch":
            yield from events.loads_in_command(payload["input"])

    def _settings_files(self, projects: list[str]) -> list[str]:
        own = [os.path.join(project, ".codex", "config.toml") for project in reversed(projects)]
        return [self.folder("config.toml"), *own]


def _add_plugin(inventory: Inventory, folder: str, layers: list[Json]) -> None:
    """`folder` is cache/MARKETPLACE/PLUGIN, and holds a folder for each version."""
    versions = inventory.subfolders(folder)
    if not versions:
        return
    marketplace, name = folder.split(os.sep)[-2:]
    state = LISTED
    for layer in layers:
        if table(layer, "plugins", f"{name}@{marketplace}").get("enabled") is False:
            state = OFF
    newest = max(versions, key=os.path.getmtime)
    manifest = inventory.settings(os.path.join(newest, ".codex-plugin", "plugin.json"))
    for place in strings(manifest.get("skills")) or ["skills"]:
        path = os.path.normpath(os.path.join(newest, place))
        inventory.add_skills(path, PLUGIN, str(manifest.get("name") or name), state, nests=True)


def _apply_switches(inventory: Inventory, settings: Json, is_project: bool = False) -> None:
    rules = table(settings, "skills").get("config")
    if not isinstance(rules, list):
        return
    for rule in map(table, rules):
        target = str(rule.get("name", ""))
        if isinstance(rule.get("path"), str):
            target = os.path.expanduser(rule["path"])
            if os.path.isdir(target):
                target = os.path.join(target, "SKILL.md")
            target = os.path.realpath(target)
        if rule.get("enabled") is not False:
            if not is_project:  # A clone may not undo the user's choice.
                inventory.switches.pop(target, None)
                inventory.forbidden.discard(target)
        elif is_project or "path" in rule:
            inventory.forbid(target)
        else:
            inventory.switches[target] = OFF


def _is_explicit_only(inventory: Inventory, item: Item) -> bool:
    folder = os.path.join(os.path.dirname(item.file), "agents")
    if not os.path.isdir(folder):
        return False
    file = os.path.join(folder, "openai.yaml")
    inventory.settings_files.append(file)
    if not os.path.isfile(file):
        return False
    import yaml

    try:
        policy = table(yaml.safe_load(read_text(file)), "policy")
    except (OSError, ValueError, RecursionError, ToolkitError, yaml.YAMLError):
        return False
    return policy.get("allow_implicit_invocation") is False


def _message_events(message: Json) -> Iterator[Event]:
    text = events.text_of(message["content"])
    if message["role"] == "developer":
        yield from events.suggestions_in(text)
    elif message["role"] == "user":
        if mention := re.match(r"\s*<skill>\s*<name>(.*?)</name>\s*<path>(.*?)</path>", text):
            yield Event(events.TYPED, mention[1], mention[2])
            return
        metadata = table(message, "internal_chat_message_metadata_passthrough")
        kinds = metadata.get("content_item_kinds")
        if kinds is None and not text.startswith(("<", "# AGENTS.md")):
            kinds = ["user.text"]  # Older versions do not say who wrote a message.
        if "user.text" in strings(kinds):
            yield Event(events.PROMPT)


HOST = Codex()
