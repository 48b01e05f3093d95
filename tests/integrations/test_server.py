"""The installed server, driven by the SDK's own client."""

import asyncio
import os
import re

from helpers import TOOLKIT, commit_all, decide, skill, toolkit, write
from mcp import Client, StdioServerParameters


def talk(script, *arguments):
    async def session():
        words = ["serve", *map(str, arguments)]
        server = StdioServerParameters(command=TOOLKIT, args=words, env=dict(os.environ))
        async with Client(server) as client:
            await script(client)

    asyncio.run(session())


async def text(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("error: " if result.is_error else "") + result.content[0].text


def test_routing_and_a_rebuilt_index(catalog):
    async def script(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["route", "read_skill", "read_skill_file"]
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
