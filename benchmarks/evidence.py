"""Run the product over the trials, and keep what the models see of each finalist as arrays."""

from functools import cache

import numpy as np

from agent_toolkit.deciding.rules import shortlist
from agent_toolkit.scoring import constants
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.confidence import FINALISTS, finalists_of
from agent_toolkit.scoring.features import TaskView, features_of, probed_vectors
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.semantic.embeddings import Embeddings
from agent_toolkit.scoring.task import Task
from agent_toolkit.system.parallel import map_in_order
from agent_toolkit.system.progress import no_progress
from agent_toolkit.system.user import UserSettings


def scorers(data):
    """A function from a trial to its scorer, with the constants as they are now."""

    @cache
    def scorer(catalog, is_semantic):
        snapshot = data.router(catalog).snapshot()
        embeddings = None
        if is_semantic:
            embeddings = Embeddings(snapshot, UserSettings().embedding_model, no_progress)
        return FullScorer(snapshot, Scope(), embeddings)

    return lambda trial: scorer(trial.catalog, trial.is_semantic)


class Evidence:
    """Arrays have a row for each trial with a candidate, and a column for each finalist."""

    def __init__(self, data, trials):
        constants.PROBES.clear()  # They are fitted on these vectors, and applied to them later.
        scorer_of = scorers(data)

        def look(trial):
            return _arrays(finalists_of(shortlist(Task(trial.task), scorer_of(trial))))

        # The embedding model's threads would not survive a fork.
        by_words = [trial for trial in trials if not trial.is_semantic]
        by_meaning = [trial for trial in trials if trial.is_semantic]
        for trial in by_words:
            scorer_of(trial)
        found = [*map_in_order(look, by_words), *map(look, by_meaning)]
        self.all_trials = by_words + by_meaning
        self.trials = [t for t, row in zip(self.all_trials, found, strict=True) if row]
        paths, names, values, self.function_words, vectors = zip(*filter(None, found), strict=True)
        self.paths = paths
        self.is_present = _stacked([np.ones(len(row)) for row in paths]) > 0
        self.features = dict(zip(names[0], np.moveaxis(_stacked(values), 2, 0), strict=True))
        self.vectors = {
            name: _stacked([np.array([each[name] for each in row]) for row in vectors])
            for name in vectors[0][0]
        }
        pairs = list(zip(self.trials, paths, strict=True))
        self.is_expected = _stacked([np.isin(row, t.expected) for t, row in pairs]) > 0
        self.is_fitting = self.is_expected | (
            _stacked([np.isin(row, t.acceptable) for t, row in pairs]) > 0
        )

    def column(self, field):
        return np.array([getattr(trial, field) for trial in self.trials])


def _arrays(finalists):
    if not finalists:
        return None
    rows = features_of(finalists)
    weighings = [candidate.weighing for candidate in finalists]
    view = TaskView(weighings[0].query)
    return (
        [candidate.entry.path for candidate in finalists],
        tuple(rows[0]),
        np.array([list(row.values()) for row in rows], np.float32),
        view.function_words,
        [
            {
                name: _unit(vector)
                for name, vector in probed_vectors(each, view.clause_for(each)[0]).items()
            }
            for each in weighings
        ],
    )


def _unit(vector):
    return (np.array(vector.values) / (vector.length or 1)).astype(np.float16)


def _stacked(rows):
    """Rows with fewer finalists are filled with zeros."""
    stacked = np.zeros((len(rows), FINALISTS, *rows[0].shape[1:]), rows[0].dtype)
    for at, row in enumerate(rows):
        stacked[at, : len(row)] = row
    return stacked
