"""On generated settings files: writing twice equals once, and removing gives the file back."""

import json
import re
import tomllib

import pytest
from helpers import write
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_toolkit.hosts.inventory import USER, Item
from agent_toolkit.hosts.registry import host_named
from agent_toolkit.hosts.wiring import PARKING
from agent_toolkit.integrations.setup import wiring
from agent_toolkit.integrations.setup.ledger import Change
from agent_toolkit.integrations.setup.transaction import Transaction
from agent_toolkit.system import jsonc

TEXT = st.sampled_from(["x", "a b", "http://x/*y*/", '"]},', "#[t]", "é\u2028", "a = 1", ""])
SCALARS = TEXT | st.booleans() | st.integers(0, 9)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


def some_of(**members):
    """A table with any of these members, and others, in any order."""
    others = st.dictionaries(TEXT, VALUES, max_size=2)
    tables = st.builds(dict.__or__, others, st.fixed_dictionaries({}, optional=members))
    return tables.flatmap(lambda table: st.permutations(list(table.items()))).map(dict)


def list_of(items):
    return st.lists(items, max_size=2)


GROUPS = list_of(some_of(hooks=list_of(some_of(command=TEXT))))
SERVERS = some_of(docs=some_of(command=TEXT, args=list_of(TEXT), env=some_of()))
JSON_SETTINGS = some_of(
    hooks=some_of(
        UserPromptSubmit=GROUPS,
        BeforeAgent=GROUPS,
        events=some_of(UserPromptSubmit=GROUPS),
        enabled=st.booleans(),
    ),
    mcpServers=SERVERS,
    mcp=some_of(servers=SERVERS),
    permissions=some_of(allow=list_of(TEXT)),
    skillOverrides=some_of(sew=st.sampled_from(["on", "name-only"])),
    skills=some_of(disabled=list_of(TEXT)),
)
TOML_SETTINGS = some_of(
    mcp_servers=SERVERS,
    skills=some_of(config=list_of(some_of(name=TEXT, enabled=st.booleans()))),
    sandbox_mode=TEXT,
)
JSON_FILES = {
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/opencode.jsonc",
    "zcode": ".zcode/cli/config.json",
}


def as_jsonc(value, random):
    def gap():
        note = f"note {random.randrange(1000)}"
        return random.choice(["", "", " ", "\n", "\n\t", f' // {note} "}},\n', f"/* {note} ] */"])

    if isinstance(value, dict):
        parts = [f"{json.dumps(k)}{gap()}:{gap()}{as_jsonc(v, random)}" for k, v in value.items()]
        opening, closing = "{}"
    elif isinstance(value, list):
        parts = [as_jsonc(item, random) for item in value]
        opening, closing = "[]"
    else:
        return json.dumps(value, ensure_ascii=False)
    inside = ",".join(gap() + part + gap() for part in parts)
    if parts and random.random() < 0.3:
        inside += ","
    return opening + inside + gap() + closing


def as_toml(table, random, path=()):
    """Each table is written inline, as dotted keys or under a header, which may be implied."""
    lines, sections = [], []

    def note():
        return random.choice(["", "", f" # note {random.randrange(1000)}"])

    def dotted(keys):
        return ".".join(key if key.isidentifier() else json.dumps(key) for key in keys)

    def inline(value):
        if isinstance(value, dict):
            pairs = []
            for key, member in value.items():
                if isinstance(member, dict) and member and random.random() < 0.5:
                    pairs += [f"{dotted([key, k])} = {inline(v)}" for k, v in member.items()]
                else:
                    pairs.append(f"{dotted([key])} = {inline(member)}")
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, list) and random.random() < 0.5:
            return "[\n" + "".join(f"  {inline(item)},{note()}\n" for item in value) + "]"
        if isinstance(value, list):
            return "[" + ", ".join(map(inline, value)) + "]"
        if value == "#[t]":
            return '"""\n[mcp_servers.agent-toolkit]\n"""'
        return json.dumps(value, ensure_ascii=False)

    def place(keys, value):
        form = random.choice(["inline", "dotted", "header", "header"])
        name = dotted([*path, *keys])
        is_tables = isinstance(value, list) and value and all(isinstance(v, dict) for v in value)
        if isinstance(value, dict) and value and form == "dotted":
            for key, member in value.items():
                place([*keys, key], member)
        elif isinstance(value, dict) and form == "header":
            body = as_toml(value, random, (*path, *keys))
            if not body.startswith("[") or random.random() < 0.5:
                body = f"[{name}]{note()}\n{body}"
            sections.append(body)
        elif is_tables and form == "header":
            for item in value:
                sections.append(f"[[{name}]]{note()}\n{as_toml(item, random, (*path, *keys))}")
        else:
            lines.append(f"{dotted(keys)} = {inline(value)}{note()}\n")
            lines.append(random.choice(["", "", "\n", note() + "\n"]))

    for key, value in table.items():
        place([key], value)
    return "".join(lines + sections)


def park(host):
    changes = []
    for name in ("sew", "knit"):
        if edit := host.park(name, Item("skill", "", "", name, USER), keep_name=False):
            changes.append(Change(wiring.owner_of(host), *edit))
    transaction = Transaction()
    transaction.apply(changes)
    transaction.commit()
    return transaction.recorded(wiring.owner_of(host), PARKING)


def assert_round_trip(home, agent, file, text, loads):
    for path in home.rglob("*"):
        if path.is_file():
            path.unlink()
    host = host_named(agent)
    file = write(home / file, text)
    wiring.write(host, ["/library"], "", "")
    assert all(wiring.wired_entries(host).values())
    once = file.read_bytes()
    wiring.write(host, ["/library"], "", "")
    assert file.read_bytes() == once
    assert re.findall(r"note \d+", once.decode()) == re.findall(r"note \d+", text)
    park(host)
    wiring.remove(host)
    after = file.read_bytes().decode()
    assert loads(after) == loads(text)
    assert re.findall(r"note \d+", after) == re.findall(r"note \d+", text)
    return after


@pytest.mark.parametrize("agent", JSON_FILES)
@settings(max_examples=40)
@given(JSON_SETTINGS, st.randoms(use_true_random=True), st.sampled_from(["\n", "\r\n"]))
def test_json_with_comments(home, agent, document, random, line_end):
    text = as_jsonc(document, random).replace("\n", line_end)
    assert_round_trip(home, agent, JSON_FILES[agent], text, jsonc.loads)


@settings(max_examples=40)
@given(JSON_SETTINGS, st.sampled_from([None, 2, 4, "\t"]))
def test_json_as_programs_write_it_comes_back_byte_for_byte(home, document, indent):
    text = json.dumps(document, indent=indent) + "\n"
    assert assert_round_trip(home, "claude", JSON_FILES["claude"], text, json.loads) == text


@settings(max_examples=150)
@given(TOML_SETTINGS, st.randoms(use_true_random=True), st.sampled_from(["\n", "\r\n"]))
def test_toml_in_all_its_table_forms(home, document, random, line_end):
    text = as_toml(document, random).replace("\n", line_end)
    if random.random() < 0.3:
        text = text.rstrip()
    assert_round_trip(home, "codex", ".codex/config.toml", text, tomllib.loads)
