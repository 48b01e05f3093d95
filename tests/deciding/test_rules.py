"""The seven rules, under both scorers and on catalogs of every size."""

import pytest
from helpers import add_filler, chosen, markdown, skill, small_catalog, write

from agent_toolkit import Catalog


def add_specialists(root):
    library = root / "library"
    skill(library / "software-development/rest", "Design HTTP endpoints.", triggers=["api"])
    skill(library / "software-development/native", "Build programs.", triggers=["c++", ".net"])
    skill(library / "web/runtime", "Run scripts on servers.", triggers=["node.js"])
    skill(library / "ops/rotate", "Replace old secrets.", triggers=["rotate the signing keys"])
    skill(library / "ops/orchestrate", "Deploy workloads.", tags=["kubernetes", "helm"])
    skill(library / "web/charts", "Deploy workloads.", tags=["kubernetes"])


def add_reviewers(root):
    markdown(root / "plugins/kit/agents/zc-gate.md", description="Gives the final verdict.")
    markdown(root / "plugins/kit/agents/security-auditor.md", description="Finds security holes.")
    skill(root / "library/cybersecurity/audit-buckets", "Audit S3 buckets.", tags=["s3", "bucket"])
    skill(root / "library/cloud/buckets", "Create an S3 bucket.", tags=["s3", "bucket", "policy"])
    skill(root / "library/cybersecurity/phish", "Simulate phishing.", tags=["phishing"])
    phases = [{"phase": "Decompose", "owner_agent": "zc-gate"}]
    markdown(root / "workflows/multi-agent-master.md", when_to_use="Several jobs.", phases=phases)


@pytest.fixture(scope="module")
def roots(tmp_path_factory):
    made = {size: tmp_path_factory.mktemp(size) for size in ("3", "9", "small", "big")}
    for size, root in made.items():
        small_catalog(root)
        if size != "3":
            add_specialists(root)
        if size in ("small", "big"):
            add_reviewers(root)
    add_filler(made["big"], 280)
    return made


@pytest.fixture(params=["full", "triggers"])
def scorer(request):
    return request.param


@pytest.fixture(params=["small", "big"])
def route(request, roots, scorer):
    catalog = Catalog(roots[request.param])
    return lambda task: catalog.route(task, scorer=scorer)


@pytest.mark.parametrize("size", ["3", "9", "big"])
def test_a_task_that_holds_one_skills_trigger_goes_to_it(roots, scorer, size):
    catalog = Catalog(roots[size])
    for task, expected in {
        "docker": "dockerize",
        "could you help my colleague with Docker before tomorrow's meeting?": "dockerize",
        "the warehouse team says that postgres keeps misbehaving": "tune-sql",
        "write the changelog": "release-notes",
    }.items():
        assert chosen(catalog.route(task, scorer=scorer)) == expected


def test_rule_1_word_boundary(route):
    assert chosen(route("design the API")) == "rest"
    assert chosen(route("it grew rapidly")) is None
    assert route("port this to C++").choice.matched[0] == "c++"
    assert chosen(route("upgrade to .NET")) == "native"
    assert chosen(route("install node.js.")) == "runtime"


def test_rule_2_more_triggers_rank_higher(route):
    assert [m.id for m in route("kubernetes with helm").matches] == ["orchestrate", "charts"]


@pytest.mark.parametrize(("category", "expected"), [("web", "charts"), ("ops", "orchestrate")])
def test_rule_3_a_named_category_lifts_its_skills(route, category, expected):
    decision = route(f"kubernetes {category}")
    assert (chosen(decision), decision.rules) == (expected, ["category"])


def test_rule_3_with_spaces_for_hyphens(route):
    assert "category" in route("an api for software development").rules


def test_rule_4_reviewers_come_before_raw_score(route):
    assert chosen(route("create an s3 bucket policy")) == "buckets"
    decision = route("audit the s3 bucket policy")
    assert (chosen(decision), decision.rules) == ("audit-buckets", ["gate"])
    assert chosen(route("review the security of this")) == "security-auditor"


def test_rule_4_with_no_reviewer_in_evidence_the_gate_agent_is_chosen(route):
    for task in ("is this done?", "please review my docker setup", "verify the phishing run"):
        assert chosen(route(task)) == "zc-gate"


def test_rule_4_needs_a_whole_gate_word(route):
    decision = route("investigate the docker gateway preview")
    assert (chosen(decision), decision.rules) == ("dockerize", [])


MULTI = "shrink the docker container image and tune the slow query in postgres"


def test_rule_5_multi_domain(route):
    decision = route(MULTI)
    assert (chosen(decision), decision.rules) == ("multi-agent-master", ["multi-domain"])
    assert decision.choice.phases[0]["phase"] == "Decompose"
    words = {part.id: part.words for part in decision.parts}
    assert words.keys() == {"dockerize", "tune-sql"}
    assert "docker" in words["dockerize"]
    assert "docker" not in words["tune-sql"]


def test_rule_5_needs_words_of_its_own_for_each_part(route):
    assert route("create an s3 bucket and an s3 bucket policy").parts == []
    assert route("shrink the docker container image and review it").parts == []


def test_rule_5_without_the_workflow(roots, scorer):
    decision = Catalog(roots["3"]).route(MULTI, scorer=scorer)
    assert decision.choice.kind == "skill"
    assert len(decision.parts) == 2


def test_rule_6_fallback(route):
    decision = route("our keys for signing: rotate them")
    assert (chosen(decision), decision.rules) == ("rotate", ["fallback"])
    assert route("rotate the signing keys").rules == []


@pytest.mark.parametrize("task", ["hello!", "yes, go ahead", "how long should I boil an egg?"])
def test_rule_7_no_match(route, task):
    decision = route(task)
    assert (decision.choice, decision.strategy, decision.matches) == (None, None, [])


def test_the_published_arithmetic(roots):
    matches = Catalog(roots["9"]).route("helm kubernetes ops", scorer="triggers").matches
    assert [(m.id, m.score) for m in matches] == [("orchestrate", 3), ("rotate", 1), ("charts", 1)]


def test_ties_go_to_installed_and_then_by_path(root, scorer):
    for folder in [f"library/zq{number:03}" for number in range(150)] + [
        "plugins/kit/skills/zq999"
    ]:
        skill(root / folder, "Fire pottery.", triggers=["kiln"])
    decision = Catalog(root).route("kiln", scorer=scorer, top=3, nearest=True)
    assert [m.id for m in decision.matches or decision.nearest] == ["zq999", "zq000", "zq001"]


def test_gate_words_and_reviewers_can_be_set(catalog, scorer):
    markdown(catalog / "plugins/kit/agents/judge.md", description="Decides.")
    write(catalog / "toolkit.toml", '[gate]\nwords = ["prüfe"]\nagent = "judge"')
    assert chosen(Catalog().route("Prüfe docker", scorer=scorer)) == "judge"
    assert chosen(Catalog().route("review docker", scorer=scorer)) == "dockerize"


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        ("docker", "it is the best match"),
        (MULTI, "the task has 2 parts in different categories"),
        ("audit the s3 bucket policy", "the task asks for a review"),
        ("hello", "nothing fits"),
    ],
)
def test_the_reason(route, task, reason):
    assert route(task).reason == reason


def test_rule_5_needs_two_categories(root, scorer):
    skill(root / "library/same/a", "Fire pottery.", triggers=["kiln", "glaze"])
    skill(root / "library/same/b", "Bake bread.", triggers=["dough", "yeast"])
    skill(root / "library/other/c", "Fire drills.", triggers=["glaze"])
    assert (
        Catalog(root).route("glaze the kiln and knead the yeast dough", scorer=scorer).parts == []
    )


def test_rule_5_gives_the_workflow_the_sum_and_the_mean_of_its_parts(route):
    decision = route(MULTI)
    choice, parts = decision.choice, decision.parts
    assert choice.score == pytest.approx(sum(part.score for part in parts), abs=0.01)
    assert choice.confidence == pytest.approx(sum(p.confidence for p in parts) / 2, abs=0.01)
    assert set(choice.matched) == {word for part in parts for word in part.matched[:2]}
    assert not {match.id for match in decision.runners_up} & {part.id for part in parts}


def test_rule_5_leaves_statements_and_long_tasks_alone(roots):
    catalog = Catalog(roots["small"])
    assert catalog.route("the docker image is big and the postgres query is slow").parts == []
    assert catalog.route(MULTI + " " * 3 + "so " * 200).parts == []
    padded = f"{MULTI}, the zorbix flumox of wugbb wugcc wugdd wugff wugjj wugkk is bad"
    assert catalog.route(padded).parts == []


def test_rule_4_reads_a_gate_word_as_a_request_only_where_it_opens_a_clause(roots):
    catalog = Catalog(roots["small"])
    for task in ("do a quick review of docker", "build docker, then verify it"):
        assert catalog.route(task).rules == ["gate"]
    for task in (
        "the review of docker",
        "review-bot needs docker",
        "docker review",
        "`review` docker",
    ):
        assert "gate" not in catalog.route(task).rules
    assert catalog.route("is this done?").choice.confidence == 0.5


def test_rule_3_adds_a_twentieth(roots):
    choice = Catalog(roots["small"]).route("kubernetes web", explain=True).choice
    points = {part.rule: part.points for part in choice.explain if part.rule}
    before = choice.score - points["category"] - points.get("reading", 0)
    assert points["category"] == pytest.approx(before / 20, abs=0.002)


@pytest.mark.parametrize("narrowed", [{"category": "data"}, {"tier": "installed"}])
def test_a_filter_finds_an_entry_behind_many_better_ones(root, scorer, narrowed):
    for number in range(40):
        skill(root / f"library/other/kiln-{number}", f"Kiln {number}00.", triggers=["kiln"])
    skill(root / "plugins/kit/skills/weak", "Blorf.", category="data", triggers=["kiln"])
    decision = Catalog(root).route("kiln", scorer=scorer, nearest=True, **narrowed)
    assert [match.id for match in decision.matches or decision.nearest] == ["weak"]


def test_more_points_are_surer_under_triggers(roots):
    first, second = (
        Catalog(roots["9"]).route("helm kubernetes", scorer="triggers", explain=True).matches
    )
    assert 1 > first.confidence > second.confidence > 0
    assert {(part.word, part.field) for part in first.explain} == {
        ("helm", "tags"),
        ("kubernetes", "tags"),
    }
