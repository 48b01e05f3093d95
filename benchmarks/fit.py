"""Fit every constant in agent_toolkit/routing/constants.py, on the tuning half of the suites."""

import random
import shutil
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
import suites
from fit_ranking import fit_ranking, fit_semantic
from scipy.optimize import minimize

from agent_toolkit.deciding.options import TRIGGERS, Options
from agent_toolkit.scoring import constants
from agent_toolkit.scoring.candidate import Scope, best_first
from agent_toolkit.scoring.query import ends_of
from agent_toolkit.scoring.ranker import Ranker
from agent_toolkit.scoring.semantic import Meanings
from agent_toolkit.system.progress import no_progress
from agent_toolkit.system.user import UserSettings
from agent_toolkit.text.words import words

# Suites differ greatly in size; these keep the small one from being drowned out.
RANKING_WEIGHT = {"original": 5, "authors": 1, "toole": 0.6}
SILENCE_WEIGHT = {"original": 12, "authors": 1, "toole": 2}
SMALL_CATALOGS, TASKS_EACH = 36, 30
# How much worse a wrong answer to a non-task is than silence where the choice would be right.
COST_OF_SPEAKING = 0.6


class Trial(NamedTuple):
    catalog: Path
    task: str
    expected: tuple
    weight: float


class Example(NamedTuple):
    contest: object
    expected: tuple
    weight: float

    def expects(self, candidate):
        return candidate.entry.path in self.expected

    @property
    def leader(self):
        return best_first(self.contest.candidates)[0]


def tuning(data, cases):
    return list(filter(data.is_for_tuning, cases))


def whole_suites(data, weights):
    return [
        Trial(data.catalog(name), case.task, case.expected, weight)
        for name, weight in weights.items()
        for case in tuning(data, data.single_answer(name))
    ]


def non_tasks(data):
    chat = tuning(data, data.cases("no-task.jsonl"))
    trials = [Trial(data.catalog(name), c.task, (), 2) for name in SILENCE_WEIGHT for c in chat]
    off_topic = [c for c in tuning(data, data.cases("original/tasks.jsonl")) if not c.expected]
    return trials + [Trial(data.catalog("original"), case.task, (), 12) for case in off_topic]


def crowded_catalog(data):
    """Accidental matches grow with a catalog, so `original` is also tried amid 14,000 others."""
    folder = data.scratch / "crowded"
    if not folder.exists():
        shutil.copytree(data.catalog("original"), folder, ignore=shutil.ignore_patterns(".git"))
        shutil.copytree(data.catalog("large") / "library", folder / "library" / "crowd")
    trials = [trial._replace(catalog=folder) for trial in whole_suites(data, {"original": 12})]
    return trials + [
        Trial(folder, c.task, (), 3) for c in tuning(data, data.cases("no-task.jsonl"))
    ]


def small_catalogs(data):
    """Catalogs of 5 to 60 skills, some without bodies, with their own tasks and with strangers'.

    Terse forms of both are added, so that length is not taken for the sign of a real task.
    """
    rng = random.Random(0)
    pools = {name: tuning(data, data.single_answer(name)) for name in SILENCE_WEIGHT}
    chat = tuning(data, data.cases("no-task.jsonl"))
    trials = []
    for number in range(SMALL_CATALOGS):
        name = ("authors", "original", "authors", "toole")[number % 4]
        paths = sorted({case.expected[0] for case in pools[name]})
        chosen = set(rng.sample(paths, (5, 15, 60)[number % 3]))
        folder = data.scratch / f"small-{number}"
        for path in chosen:
            text = (data.catalog(name) / path).read_text(encoding="utf-8")
            if number % 5 < 2:
                text = text.partition("\n---")[0] + "\n---\n"
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        own = [case for case in pools[name] if chosen & set(case.expected)]
        foreign = [case for other in pools if other != name for case in pools[other]]
        for case in rng.sample(own, min(TASKS_EACH, len(own))):
            trials.append(Trial(folder, case.task, case.expected, 1))
            trials.append(Trial(folder, _terse(data, folder, case, rng), case.expected, 0.5))
        for case in rng.sample(foreign, TASKS_EACH):
            trials.append(Trial(folder, case.task, (), 0.5))
            trials.append(Trial(folder, " ".join(words(case.task)[:3]), (), 0.25))
        trials += [Trial(folder, case.task, (), 0.5) for case in rng.sample(chat, TASKS_EACH)]
    return trials


def _terse(data, folder, case, rng):
    """Three of the task's words, two of them from the skill's description if it has them."""
    entries = data.router(folder).snapshot().entries
    described = {w for e in entries if e.path in case.expected for w in words(e.description)}
    own = list(dict.fromkeys(words(case.task)))
    kept = {*[word for word in own if word in described][:2], *rng.sample(own, min(1, len(own)))}
    return " ".join(word for word in own if word in kept)


def weigh(data, trials, semantic):
    rankers = {}
    for catalog in {trial.catalog for trial in trials}:
        snapshot = data.router(catalog).snapshot()
        model = UserSettings().embedding_model
        meanings = Meanings(snapshot, model, no_progress) if semantic else None
        rankers[catalog] = Ranker(snapshot.engine, Scope(), meanings)
    examples = [
        Example(rankers[trial.catalog].weigh(ends_of(trial.task)), trial.expected, trial.weight)
        for trial in trials
    ]
    return [example for example in examples if example.contest.candidates]


def logistic(rows):
    """Each row is features, outcome and weight."""
    names = list(rows[0][0])
    x = np.array([[1, *features.values()] for features, _, _ in rows], float)
    y, weight = (np.array([row[at] for row in rows], float) for at in (1, 2))

    def loss(w):
        z = x @ w
        gradient = x.T @ (weight * (1 / (1 + np.exp(-z)) - y)) + 2 * np.r_[0, w[1:]]
        return weight @ (np.logaddexp(0, z) - y * z) + w[1:] @ w[1:], gradient

    found = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B")
    return dict(zip(["bias", *names], found.x, strict=True))


def fit_silence(examples):
    """Tell right choices from answers to non-tasks. Wrong choices are lost either way."""
    rows = [
        (e.leader.features, bool(e.expected), e.weight * (1 if e.expected else COST_OF_SPEAKING))
        for e in examples
        if not e.expected or e.expects(e.leader)
    ]
    return logistic(rows)


def fit_confidence(examples):
    made = [example for example in examples if example.leader.fits]
    return logistic([(e.leader.confidence_features, e.expects(e.leader), e.weight) for e in made])


def fit_triggers(data, trials):
    rows = []
    for trial in trials:
        choice = data.router(trial.catalog).route(trial.task, Options(scorer=TRIGGERS)).choice
        if choice:
            features = {"points": log(max(choice.score, 1))}
            rows.append((features, choice.path in trial.expected, trial.weight))
    return logistic(rows)


def adopt(name, values):
    """Later steps see what earlier ones fitted."""
    table = getattr(constants, name)
    table.clear()
    table.update({key: round(float(value), 2) for key, value in values.items()})
    print(name, table, flush=True)


def write_constants():
    lines = [f'"""{constants.__doc__}"""', ""]
    for name, table in vars(constants).items():
        if name.isupper():
            lines += [f"{name} = {{", *(f'    "{k}": {v},' for k, v in table.items()), "}"]
    Path(constants.__file__).write_text("\n".join([*lines, ""]), encoding="utf-8")


def main():
    arguments = suites.parser(__doc__).parse_args()
    with suites.opened(arguments.data, arguments.scratch) as data:
        ranked = whole_suites(data, RANKING_WEIGHT)
        adopt("RANKING", fit_ranking(weigh(data, ranked, semantic=False)))
        adopt("SEMANTIC", fit_semantic(weigh(data, ranked, semantic=True)))
        trials = whole_suites(data, SILENCE_WEIGHT) + non_tasks(data)
        trials += crowded_catalog(data) + small_catalogs(data)
        for prefix in ("", "SEMANTIC_"):
            examples = weigh(data, trials, semantic=bool(prefix))
            adopt(f"{prefix}FIT", fit_silence(examples))
            adopt(f"{prefix}CONFIDENCE", fit_confidence(examples))
        adopt("TRIGGERS_CONFIDENCE", fit_triggers(data, trials))
    write_constants()


if __name__ == "__main__":
    main()
