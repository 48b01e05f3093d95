"""Files as people write them."""

import os
import sys
import unicodedata

import pytest
from helpers import commit_all, git, index_of, skill, toolkit, write

from agent_toolkit import Catalog, build_index

CLEAN = "---\nname: brew\ndescription: Brühe Kaffee.\ntags: [beans, milk]\n---\n# Steps\n\nGrind.\n"


def read(root, content):
    write(root / "library/brew/SKILL.md", content)
    report = build_index(root)
    return next(iter(index_of(root)["skills"]), None), report


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
    ],
)
def test_encoding_and_line_ends_change_nothing(root, content):
    clean, _ = read(root, CLEAN)
    record, report = read(root, content)
    assert (record, report.files, report.problems) == (clean, [], [])


@pytest.mark.parametrize(
    "content",
    [
        "\n\n" + CLEAN,
        "<!-- a licence -->\n" + CLEAN,
        CLEAN.replace("---\n", "---  \n"),
        CLEAN.replace("description", "Description").replace("tags", "TAGS"),
        CLEAN.replace("[beans, milk]", "Beans, Milk, beans"),
        CLEAN.replace("[beans, milk]", "#beans #milk"),
        CLEAN.replace("[beans, milk]", "[beans, milk"),
        CLEAN.replace("[beans, milk]", "[“beans”, “milk”]"),
        CLEAN.replace("[beans, milk]", "\n\t- beans\n\t- milk"),
        CLEAN.replace("tags:", "metadata:\n  tool:\n    tags:"),
        CLEAN.replace("tags:", "metadata:\n  note: a: b\n  tags:"),
        CLEAN.replace("tags:", "argument-hint: [cup] [size]\ntags:"),
        CLEAN.replace("name: brew", "name: brew\nstray words"),
        CLEAN.replace("description: ", "description:"),
        CLEAN.replace("description: ", "description:\u00a0"),
        CLEAN.replace("description: ", " description: "),
        CLEAN.replace("description: ", 'description: "'),
        CLEAN.replace("description: Brühe ", "description: >-\n  Brühe\n  "),
        CLEAN.replace("description: Brühe ", "description: Brühe\n"),
        CLEAN.replace("\n---\n#", "\n\n#"),
        CLEAN.removeprefix("---\n"),
    ],
)
def test_other_ways_to_type_the_same_header(root, content):
    record, report = read(root, content)
    assert report.ok
    assert (record["name"], record["description"]) == ("brew", "Brühe Kaffee.")
    assert record["tags"] == ["beans", "milk"]


@pytest.mark.parametrize(
    "typed",
    [
        "Brew it. Use when: it is morning.",
        "`brew` recipes.",
        "[Beta] Brew it.",
        "*Strong* coffee.",
        "!important Brew it.",
        "@barista brews.",
        '"Flat white" and more.',
        "Brew order #12 again.",
    ],
)
def test_a_value_that_is_not_yaml_is_kept_as_text_and_reported(root, typed):
    record, report = read(root, CLEAN.replace("Brühe Kaffee.", typed))
    assert (record["description"], record["tags"]) == (typed, ["beans", "milk"])
    assert [(p.line, p.severity) for p in report.problems] == [(3, "warning")]


def test_normalizing(root):
    header = (
        "tags: [no, on, 3.10, 007]\ntrigger-words: Latte, the, 3.10\nmetadata:\n  Keywords: [Mocha]"
    )
    record, _ = read(
        root, f"---\n{header}\n  domain: Kitchen\n---\n# Title\n\nFirst\nlines.\n\nMore."
    )
    assert record["tags"] == ["no", "on", "3.10", "007"]
    assert record["triggers"] == ["latte", "mocha"]
    assert (record["name"], record["category"]) == ("brew", "kitchen")
    assert record["description"] == "First lines."


def test_dashes_in_a_value_and_when_to_use(root):
    record, _ = read(
        root, '---\ndescription: "Cut at --- marks."\nwhen_to_use: For decks.\n---\n---\n'
    )
    assert record["description"] == "Cut at --- marks. For decks."


def alias_bomb():
    lines = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "---\nk0: &k0 boom\n" + "\n".join(lines) + "\n---\n"


UNREADABLE = {
    "empty": lambda: " \n",
    "merge conflict": lambda: "---\n<<<<<<< a\nname: x\n=======\nname: y\n>>>>>>> b\n---\n",
    "UTF-8": lambda: CLEAN.encode() + b"\x81",
    "NUL": lambda: CLEAN.replace("ü", "u").encode("utf-16-le"),
    "2 MiB": lambda: CLEAN + "x" * 50_000_000,
    "64 KiB": lambda: f"---\ndescription: {'x' * 70_000}\n---\n",
    "aliases": alias_bomb,
    "20 levels": lambda: f"---\ntags: {'[' * 10_000}{']' * 10_000}\n---\n",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_is_left_out_is_named_and_the_rest_are_indexed(catalog, cause):
    write(catalog / "library/bad/SKILL.md", UNREADABLE[cause]())
    cap = ["sh", "-c", 'ulimit -v 524288; exec "$0" "$@"'] if sys.platform == "linux" else []
    for command in ("build-index", "check"):
        result = toolkit(command, wrapper=cap)
        assert result.returncode == 1
        assert result.stderr.startswith("library/bad/SKILL.md:")
        assert cause in result.stderr
    assert index_of(catalog)["counts"]["skills_total"] == 3


def paths(root):
    return {record["path"]: record for record in index_of(root)["skills"]}


def test_tiers_categories_and_repeated_ids(root):
    skill(root / "plugins/kit/skills/backup", name="save-it")
    skill(root / "library/home/disk/backup")
    write(root / "library/backup/skill.md", "Copies files.")
    build_index(root)
    assert [
        (r["id"], r["tier"], r["category"], r.get("namespace")) for r in paths(root).values()
    ] == [
        ("backup", "installed", "standalone", "kit:save-it"),
        ("backup", "library", "standalone", None),
        ("backup", "library", "home", None),
    ]


def test_a_repository_with_neither_tier(root):
    for folder in ("skills/a", "skills/web/b", "skills/vendor", "vendor/pkg/skills/c"):
        skill(root / folder)
    build_index(root)
    found = [(r["id"], r["tier"], r["category"]) for r in paths(root).values()]
    assert found == [
        ("a", "library", "standalone"),
        ("vendor", "library", "standalone"),
        ("b", "library", "web"),
    ]


def test_what_is_not_scanned(root):
    for name in ("kept", "tracked", "ignored", ".archive/old", "x/node_modules/dep", "drafts/new"):
        skill(root / "library" / name)
    write(root / "toolkit.toml", 'exclude = ["library/drafts"]')
    write(root / ".gitignore", "ignored\ntracked\n")
    commit_all(root)
    git(root, "add", "-f", "library/tracked")
    build_index(root)
    assert list(paths(root)) == ["library/kept/SKILL.md", "library/tracked/SKILL.md"]


def test_a_skill_outside_the_tiers_does_not_vanish_unnoticed(catalog):
    skill(catalog / "skills/stray")
    assert [p.path for p in build_index().problems] == ["skills/stray/SKILL.md"]


def test_paths_are_stored_in_nfc_and_still_open(root):
    skill(root / "library" / unicodedata.normalize("NFD", "café"), "Roasts beans.")
    build_index(root)
    assert list(paths(root)) == ["library/café/SKILL.md"]
    assert "Roasts beans." in Catalog(root).read("café")


@pytest.mark.parametrize("staged", [False, True])
def test_links(root, tmp_path, staged):
    skill(root / "library/real")
    skill(root / "shelf/linked")
    skill(tmp_path / "secret")
    targets = {"again": "real", "linked": "../shelf/linked", "out": "../../secret"}
    targets |= {"absolute": tmp_path / "secret", "dangling": "gone", "loop": "loop", "up": ".."}
    for name, target in targets.items():
        os.symlink(target, root / "library" / name)
    commit_all(root)
    report = build_index(root, staged=staged)
    assert list(paths(root)) == ["library/linked/SKILL.md", "library/real/SKILL.md"]
    reported = [problem.path.removeprefix("library/") for problem in report.problems]
    assert reported == ["absolute", "dangling", "loop", "out", "up"]


def test_windows_1252_is_read_with_the_right_letters_and_a_warning(root):
    text = CLEAN + "Don’t burn it.\n"
    clean, _ = read(root, text)
    record, report = read(root, text.encode("cp1252"))
    assert (record, report.ok) == (clean, True)
    assert [(p.rule, p.line) for p in report.problems] == [("encoding", 3)]
    assert Catalog(root).read("brew") == text


@pytest.mark.parametrize(
    ("typed", "description", "line"),
    [
        ("Posts it\n  to the #coffee channel.", "Posts it to the #coffee channel.", 3),
        ("\n  Posts it to\n  #coffee daily.", "Posts it to #coffee daily.", 3),
        ("Posts it\n  in C # every day.", "Posts it in C", 4),
    ],
)
def test_a_hash_that_cuts_a_description_is_reported(root, typed, description, line):
    record, report = read(root, CLEAN.replace("Brühe Kaffee.", typed))
    assert record["description"] == description
    assert [(p.line, "#" in p.cause) for p in report.problems] == [(line, True)]


@pytest.mark.parametrize("typed", ['"To #coffee."', ">\n  To #coffee.", "In C#.\n# A comment."])
def test_a_hash_that_cuts_nothing_is_not(root, typed):
    assert read(root, CLEAN.replace("Brühe Kaffee.", typed))[1].problems == []


@pytest.mark.parametrize(
    "labelled",
    [
        "**Name:** brew\n\n**Description:** Brews\ncoffee.",
        "- **Name**: brew\n- **Description**: Brews coffee.\n- **Version**: 2",
        "By us.\n\nDescription: Brews coffee.\nAuthor: someone",
        "By us.\n\n## Description\n\nBrews coffee.\n\n## Steps",
    ],
)
def test_a_labelled_description_without_frontmatter(root, labelled):
    record, _ = read(root, f"# Brew\n\n{labelled}\n\nGrind.\n")
    assert record["description"] == "Brews coffee."
