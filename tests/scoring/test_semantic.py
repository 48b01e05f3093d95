"""Uses the real default model, which is downloaded once."""

import json

import pytest
from helpers import assert_one_line_error, chosen, skill, toolkit, write

from agent_toolkit import Catalog
from agent_toolkit.scoring.semantic.embedder import DownloadError, Embedder
from agent_toolkit.system.user import UserSettings


@pytest.fixture(scope="module")
def embedder():
    try:
        return Embedder(UserSettings().embedding_model)
    except DownloadError as error:
        pytest.skip(str(error))


def test_meaning_finds_what_words_miss(catalog, embedder):
    skill(catalog / "library/pets", "Advice on veterinary care for sick dogs and cats.")
    task = "my labrador keeps vomiting, which medicine would the animal clinic give him"
    before = Catalog().route(task)
    decision = Catalog().route(task, semantic=True, explain=True)
    assert (chosen(before), chosen(decision)) == (None, "pets")
    assert "semantic" in [part.rule for part in decision.choice.explain]
    assert Catalog().route(task) == before
    assert chosen(Catalog().route("thanks a lot", semantic=True)) is None


def test_only_new_text_is_embedded(catalog, embedder, monkeypatch):
    Catalog().route("docker", semantic=True)
    skill(catalog / "library/kiln", "Fire pottery.")
    seen, embed = [], Embedder.embed
    monkeypatch.setattr(
        Embedder, "embed", lambda self, text: seen.append(text) or embed(self, text)
    )
    Catalog().route("docker", semantic=True)
    assert set(seen) == {"kiln: Fire pottery.", "docker"}


def test_a_model_in_a_folder(catalog, embedder, tmp_path):
    env = {"TOOLKIT_EMBEDDING_MODEL": embedder.weights.rpartition("onnx/")[0], "HF_HUB_OFFLINE": 1}
    assert toolkit("route", "postgres", "--semantic", env=env).stdout.startswith("tune-sql")
    env["TOOLKIT_EMBEDDING_MODEL"] = tmp_path
    assert_one_line_error(toolkit("route", "x", "--semantic", env=env), "model.onnx")


def test_examples_count_in_meaning(catalog, embedder):
    skill(catalog / "library/zorbix", "Runs the flumox procedure.")

    def points():
        standing = json.loads(
            toolkit("route", "my labrador is ill", "--semantic", "--why", "zorbix", "--json").stdout
        )["why"]
        return sum(part["points"] for part in standing["explain"] if part.get("rule") == "semantic")

    before = points()
    line = {"path": "library/zorbix/SKILL.md", "tasks": ["the dog keeps vomiting"]}
    write(catalog / "routing/examples.jsonl", line)
    assert points() > before + 0.2


def test_a_batch(catalog, embedder):
    result = toolkit("route", "--batch", "-", "--semantic", stdin='{"task": "postgres"}')
    assert json.loads(result.stdout)["choice"]["id"] == "tune-sql"
