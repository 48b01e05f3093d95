import pytest
from helpers import add_filler, assert_one_line_error, decide, skill, toolkit


@pytest.mark.parametrize(
    ("task", "said"),
    [
        ("zorbix", "no entry shares a word with the task"),
        ("are you slow?", "tune-sql came closest, but the task reads as small talk"),
        ("ok, that was slow", "the task reads as a reply"),
        ("zorbix the flumox wugbb", "hold no word of the task"),
        ("zorbix wugcc wugdd wugff a story to write", "lack zorbix, wugcc"),
    ],
)
def test_explain_says_why_the_best_match_was_refused(catalog, task, said):
    skill(catalog / "library/kiln", "Fire pottery.", "Mind the flumox.")
    assert said in decide(task, "--explain")["refusal"]
    assert said in toolkit("route", task, "--explain").stdout
    assert "refusal" not in decide(task)


def test_why_shows_where_an_entry_stands(catalog):
    task = "speed up the slow postgres query in the container"
    assert decide(task, "--why", "tune-sql")["why"]["verdict"] == "it is the choice"
    decision = decide(task, "--why", "kit:dockerize")
    why = decision["why"]
    assert (decision["choice"]["id"], why["place"], why["matched"]) == (
        "tune-sql",
        2,
        ["container"],
    )
    assert "postgres" in why["lacks"]
    assert "container" not in why["lacks"]
    assert "and tune-sql" in why["verdict"]
    shown = toolkit("route", task, "--why", "dockerize").stdout
    assert "Where dockerize stands  place 2" in shown


def test_why_for_an_entry_that_is_out_of_the_running(catalog):
    add_filler(catalog, 30)

    def verdict(task, *more):
        why = decide(task, "--why", "dockerize", *more)["why"]
        assert why["place"] is None
        return why["verdict"]

    assert verdict("postgres") == "it shares no word with the task"
    assert verdict("docker", "--tier", "library") == "the options leave it out"
    assert verdict("don't use the dockerize skill") == "the task rules it out by name"
    assert_one_line_error(toolkit("route", "x", "--why", "dockerise"), "did you mean dockerize")
