import pytest
from helpers import assert_one_line_error, decide, index_of, skill, toolkit, write

from agent_toolkit import build_index
from agent_toolkit.catalog.locate import origin_for_reading
from agent_toolkit.deciding.options import Options
from agent_toolkit.router import Router


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('\nexlude = ["a"]', "toolkit.toml:2: `exlude` is an unknown key; did you mean `exclude`?"),
        ("[gate]\n\nword = []", "toolkit.toml:3: `gate.word` is an unknown key"),
        ('model_url = "http://127.0.0.1:1"', "`model_url` is an unknown key"),
        ("exclude = 3", "toolkit.toml:1: `exclude` must be text"),
        ("\n\nexclude = [", "toolkit.toml:3: not valid TOML"),
        ('exclude =\xa0["a"]', "retype the no-break space"),
        ("exclude = [“a”]", "retype the left double quotation mark"),
        (
            '[tiers]\nlibrary = ["../up"]',
            "toolkit.toml:2: `tiers.library` must name folders inside",
        ),
        ('[[rules]]\nregex = "a"\nskill = "b"', "toolkit.toml:2: `rules.regex` is an unknown key"),
        ('[[rules]]\nskill = "a"\n[[rules]]\nskill = "b"', "put the catch-all last"),
        ('[mcp]\ntable = "../secret.csv"', "leads outside the catalog"),
    ],
)
def test_a_fault_names_the_key_and_the_line(catalog, text, said):
    write(catalog / "toolkit.toml", text)
    assert_one_line_error(toolkit("build-index"), said)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tier_folders(root, encoding):
    skill(root / "core/a")
    skill(root / "more/web/b")
    text = '[tiers]\r\ninstalled = "core/"\r\nlibrary = ["./more"]\r\n'
    write(root / "toolkit.toml", text.encode(encoding))
    build_index(root)
    found = [(r["id"], r["tier"], r["category"]) for r in index_of(root)["skills"]]
    assert found == [("a", "installed", "standalone"), ("b", "library", "web")]


def test_a_change_of_settings_counts_at_once(catalog):
    toolkit("build-index")
    assert decide("postgres")["choice"]["id"] == "tune-sql"
    write(catalog / "toolkit.toml", 'exclude = ["tune-*"]')
    assert decide("postgres")["choice"] is None


def test_the_users_settings_are_checked_too(catalog, home):
    write(home / ".config/agent-toolkit/settings.json", {"modle": "x"})
    assert_one_line_error(toolkit("route", "docker"), "settings.json", "`modle`")


@pytest.mark.parametrize("bad", ['regex = "a"\nskill = "b"', 'contains_any = ["a"]', "skill = 3"])
def test_a_bad_rule_stops_a_person_and_costs_an_agent_only_itself(catalog, bad):
    good = 'contains_any = ["whales"]\nskill = "dockerize"'
    write(catalog / "toolkit.toml", f"[[rules]]\n{good}\n[[rules]]\n{bad}\n[[rules]]\n{good}")
    assert_one_line_error(toolkit("route", "postgres"), "toolkit.toml:", "`rules.")
    router = Router(origin_for_reading())
    assert router.route("whales", Options(for_agent=True)).choice.id == "dockerize"
    assert router.route("slow postgres query", Options(for_agent=True)).choice.id == "tune-sql"
    assert router.notice.startswith(("toolkit.toml:4:", "toolkit.toml:5:"))
