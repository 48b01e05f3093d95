"""Fit every number in agent_toolkit/scoring/constants.py.

It uses the tuning half of the suites, and the conversations. For each fold of the conversations'
projects it also leaves constants that never saw them in the scratch folder, for accuracy.py.
"""

import random
import textwrap
from math import log
from pathlib import Path

import one_thread  # noqa: F401

# isort: split
import numpy as np
import suites
import trials
from evidence import Evidence, scorers
from fit_models import Fit
from fit_ranking import fit_meaning, fit_ranking
from sklearn.linear_model import LogisticRegression

from agent_toolkit.deciding.options import TRIGGERS, Options
from agent_toolkit.scoring import constants
from agent_toolkit.scoring.task import Task

# Where the bars stand is a choice between two kinds of error, made on the folds' figures.
BARS = {
    "fit": -1.2,  # The log-odds from which a caller gets an answer.
    "fit_with_examples": -0.5,  # Examples are in everyday words, and so is small talk.
    "unasked": 0.55,  # The hook's confidence floor.
    "with_examples": 0.27,  # Examples find more calls, and the hook spends that on being surer.
}


def fit_scores(data):
    """The first stage never sees the conversations, so it is the same in every fold."""
    rng, used = random.Random(1), []
    for name in trials.SUITES:
        used += trials.labelled(data, name, data.catalog(name))
        for share in (1, 0.5):
            own = trials.labelled(data, name, data.with_examples(name, share))
            used += [t._replace(weight=t.weight / 2) for t in rng.sample(own, min(len(own), 700))]
    constants.RANKING.update(_rounded(fit_ranking(_rankings(data, used), used)))


def fit_meanings(data):
    used = [t for name in trials.SUITES for t in trials.labelled(data, name, data.catalog(name))]
    constants.MEANING.update(_rounded(fit_meaning(_rankings(data, used), used, "closeness")))
    used += [
        t for name in trials.SUITES for t in trials.labelled(data, name, data.with_examples(name))
    ]
    used = [trial._replace(is_semantic=True) for trial in used]
    constants.SEMANTIC.update(_rounded(fit_meaning(_rankings(data, used), used, "similarity")))


def fit_triggers(data, used):
    points, right = [], []
    for trial in used:
        if trial.suite in (*trials.SUITES, trials.CHAT) and trial.catalog.name in trials.SUITES:
            router = data.router(trial.catalog)
            if choice := router.route(trial.task, Options(scorer=TRIGGERS), look=False).choice:
                points.append([log(max(choice.score, 1))])
                right.append(choice.path in trial.expected)
    found = LogisticRegression().fit(points, right)
    weights = {"bias": found.intercept_[0], "points": found.coef_[0, 0]}
    constants.TRIGGERS_CONFIDENCE.update(_rounded(weights))


def write_constants(fit, file):
    tables = {
        "RANKING": constants.RANKING,
        "MEANING": constants.MEANING,
        "SEMANTIC": constants.SEMANTIC,
        "TRIGGERS_CONFIDENCE": constants.TRIGGERS_CONFIDENCE,
        "BARS": BARS,
        "CONFIDENCE": _rounded(fit.confidence(BARS["fit"])),
        "PROBES": {name: tuple(values.tolist()) for name, values in fit.probes.items()},
        "WORDING": fit.wording,
        "ORDER": fit.order,
        "FIT": fit.fit,
        "UNASKED": fit.unasked,
    }
    lines = [f'"""{constants.__doc__}"""', "", "# fmt: off"]
    for name, table in tables.items():
        kind = "float" if isinstance(next(iter(table.values())), float) else "object"
        kind = "tuple[int, ...]" if name == "PROBES" else kind
        text = f"{name}: dict[str, {kind}] = {table!r}".replace("'", '"')
        lines += ["", *textwrap.wrap(text, 100, subsequent_indent="    ", break_on_hyphens=False)]
    Path(file).write_text("\n".join([*lines, ""]), encoding="utf-8")


def write_folds(data, evidence):
    for fold in range(suites.FOLDS):
        write_constants(
            Fit(evidence, evidence.column("fold") != fold), data.constants_without(fold)
        )


def _rankings(data, used):
    scorer_of = scorers(data)
    return [scorer_of(trial).weigh(Task(trial.task)) for trial in used]


def _rounded(values):
    return {name: round(float(value), 2) for name, value in values.items()}


def main():
    parser = suites.parser(__doc__)
    parser.add_argument("--models-only", action="store_true", help="keep the weights of the words")
    arguments = parser.parse_args()
    with suites.opened(arguments.data, arguments.scratch) as data:
        if not arguments.models_only:
            fit_scores(data)
            fit_meanings(data)
        used = trials.all_trials(data)
        fit_triggers(data, used)
        evidence = Evidence(data, used)
        write_folds(data, evidence)
        write_constants(Fit(evidence, np.ones(len(evidence.trials), bool)), constants.__file__)


if __name__ == "__main__":
    main()
