import pytest

from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.addresses import Address, parse_address, shown
from agent_toolkit.library.sources import Source

GITHUB = "https://github.com/acme/kit"


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("acme/kit", Address(f"{GITHUB}.git")),
        (" acme/kit.git/ ", Address(f"{GITHUB}.git")),
        ("github.com/acme/kit", Address(GITHUB)),
        (f"{GITHUB}/?tab=readme#top", Address(GITHUB)),
        (f"{GITHUB}/tree/v2/skills/pdf", Address(GITHUB, ref="v2", path="skills/pdf")),
        (f"{GITHUB}/blob/v2/pdf/SKILL.md", Address(GITHUB, ref="v2", path="pdf/SKILL.md")),
        ("https://example.com/a/b/kit/-/tree/v2", Address("https://example.com/a/b/kit", ref="v2")),
        ("git@example.com:acme/kit.git", Address("git@example.com:acme/kit.git")),
        ("ssh://git@example.com:22/kit", Address("ssh://git@example.com:22/kit")),
        ("file:///srv/kit/.git", Address("file:///srv/kit/.git")),
    ],
)
def test_addresses_as_people_paste_them(text, address):
    assert parse_address(text) == address
    assert address.name() == "kit"


@pytest.mark.parametrize(
    "text", ["", "kit", "./no/such", "~/nowhere", "../a", "ext::sh -c id", "-oX=y:z", "ftp://a/b"]
)
def test_what_is_no_address(text):
    with pytest.raises(ToolkitError, match="is not a folder, a git URL or an owner/repo"):
        parse_address(text)


def test_a_folder_wins_over_a_repository_of_that_name(tmp_path, monkeypatch):
    (tmp_path / "acme/My Kit").mkdir(parents=True)
    (tmp_path / "acme/kit").mkdir()
    monkeypatch.chdir(tmp_path)
    assert parse_address("acme/kit") == Address(folder=str(tmp_path / "acme/kit"))
    assert parse_address("acme/My Kit/").name() == "My-Kit"


def test_credentials_are_not_shown():
    assert shown("see https://me:t@k@example.com/a@b") == "see https://example.com/a@b"


@pytest.mark.parametrize(
    ("pattern", "included"),
    [
        ("pdf", True),
        ("P*", True),
        ("office", True),
        ("./skills/office/", True),
        ("skills/*/pdf", True),
        ("skills/office/pdf/SKILL.md", True),
        ("pd", False),
        ("s*.md", True),
        ("office/xlsx", False),
    ],
)
def test_only(pattern, included):
    source = Source("kit", "/kit", only=("other", pattern))
    assert source.includes("pdf", "skills/office/pdf/SKILL.md") == included
