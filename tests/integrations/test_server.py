"""The installed server, driven by the SDK's own client."""

import asyncio
import os
import re

from helpers import TOOLKIT, commit_all, decide, skill, toolkit, write
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from agent_toolkit.hosts.wiring import TOOLS


def talk(script, *arguments, client_name="test"):
    async def session():
        words = ["serve", *map(str, arguments)]
        server = StdioServerParameters(command=TOOLKIT, args=words, env=dict(os.environ))
        async with Client(
            server, client_info=Implementation(name=client_name, version="1")
        ) as client:
            await script(client)

    asyncio.run(session())


async def text(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("error: " if result.is_error else "") + result.content[0].text


def test_routing_and_a_rebuilt_index(catalog):
    async def script(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == list(TOOLS)
        assert all(tool.annotations.read_only_hint for tool in tools)
        result = await client.call_tool("route", {"task": "docker"})
        assert result.structured_content == decide("docker")
        assert '"choice":null' in await text(client, "route", task="fire pottery")
        skill(catalog / "library/kiln", "Fire pottery.")
        toolkit("build-index")
        assert '"id":"kiln"' in await text(client, "route", task="fire pottery")
        assert len(await text(client, "route", task="docker " * 100_000, top=10_000)) < 20_000

    talk(script, "-C", catalog)


def test_reading_stays_inside_the_skill(catalog, tmp_path):
    folder = catalog / "library/data/tune-sql"
    long = "".join(f"línea {number}\n" for number in range(6000))
    write(folder / "docs/long.md", long)
    secret = write(tmp_path / "secret.txt", "s3cret")
    for name in (".env", "ignored.txt"):
        write(folder / name, "s3cret")
    os.symlink(secret, folder / "link.txt")
    write(catalog / ".gitignore", "ignored.txt")
    skill(folder / "deploy", "s3cret deployment", **{"disable-model-invocation": True})
    commit_all(catalog)

    async def script(client):
        assert (await text(client, "read_skill", id="tune-sql")).endswith(":\n- docs/long.md")
        pages, offset = [], 0
        while offset is not None:
            page = await text(
                client, "read_skill_file", id="tune-sql", file="docs/long.md", offset=offset
            )
            more = re.search(r"\n\n\[There is more.*=(\d+)\.\]$", page)
            pages.append(page[: more.start()] if more else page)
            offset = int(more[1]) if more else None
        assert ("".join(pages), len(pages)) == (long, 4)
        outside = ["../../../../secret.txt", str(secret), "../../writing/release-notes/SKILL.md"]
        for file in [*outside, ".env", "ignored.txt", "link.txt", "deploy/SKILL.md"]:
            assert "refused" in await text(client, "read_skill_file", id="tune-sql", file=file)
        for name in [*outside, "deploy"]:
            assert (await text(client, "read_skill", id=name)).startswith("error: ")
        assert '"choice":null' in await text(client, "route", task="deploy")

    talk(script, "-C", catalog)


def test_the_working_directory_is_not_adopted(catalog):
    async def script(client):
        assert "no catalog here" in await text(client, "route", task="docker")

    talk(script)


def test_the_nearest_misses_and_browsing(catalog):
    skill(catalog / "library/data/manual", **{"disable-model-invocation": True})

    write(catalog / "library/writing/release-notes/SKILL.md", "Draft notes.\n\nInvite no guests.")

    async def script(client):
        task = "plan a wedding menu, the flowers and the seating of guests"
        result = (await client.call_tool("route", {"task": task})).structured_content
        assert result["choice"] is None
        assert result["nearest"][0]["id"] == "release-notes"
        assert "English" in result["advice"]
        assert "\ndata (1)\ndevops (1)\n" in await text(client, "list_skills")
        listed = await text(client, "list_skills", category="Data")
        assert listed == "tune-sql: Speed up slow Postgres queries with indexes."
        assert (await text(client, "list_skills", category="cooking")).startswith("error: ")

    talk(script, "-C", catalog)


def test_a_skills_folder_is_filled_in_and_its_file_is_an_id(catalog):
    file = skill(catalog / "library/kiln", body="See ${CLAUDE_SKILL_DIR}/cones.md")
    cones = write(file.parent / "cones.md", "Cone 6.")

    async def script(client):
        assert f"See {cones}" in await text(client, "read_skill", id=str(file))
        assert await text(client, "read_skill_file", id=str(file), file=str(cones)) == "Cone 6."

    talk(script, "-C", catalog)


def test_the_client_gets_its_own_view(home):
    skill(home / ".claude/skills/loom", "Weave cloth.")
    skill(".claude/skills/kiln", "Fire pottery in a kiln. SECRET", "SECRET", category="SECRET")
    write(".claude/settings.json", {"skillOverrides": {"loom": "off"}})

    async def script(client):
        assert '"choice":null' in await text(client, "route", task="weave cloth")
        assert "switched off" in await text(client, "read_skill", id="loom")
        replies = [
            await text(client, "route", task="fire pottery in a kiln"),
            await text(client, "read_skill", id="kiln"),
            await text(client, "list_skills"),
            await text(client, "list_skills", category="this-project"),
        ]
        assert all("invoke the skill kiln" in reply for reply in replies[:2])
        assert replies[3] == "kiln"
        assert "secret" not in "".join(replies).lower()

    talk(script, client_name="claude-code")
