"""What the constants are fitted on: tasks and prompts, each put to catalogs of many shapes."""

import random
import zlib
from pathlib import Path
from typing import NamedTuple

import suites

from agent_toolkit.integrations.typed_text import typed_text
from agent_toolkit.text.words import terms, words

SUITES = ("original", "authors", "toole")
# A task that an entry answers, one that is meant for another catalog, and small talk.
TASK, FOREIGN, CHAT = "task", "foreign", "chat"
CALL, OTHER, REPLY = TURNS = "call", "other", "reply"
# Suites differ greatly in size; these keep the small one from being drowned out.
SUITE_WEIGHT = {"original": 4, "authors": 1, "toole": 1}
# Skills that no turn of the conversations calls for, to put beside those that some do.
SPECIALISTS = {"original": "library/cyber-", "authors": "library/nvidia-skills/"}
# Embedding a catalog is slow, so --semantic is tried on these only.
SEMANTIC = {f"{name}{form}" for name in (*SUITES, "conversations") for form in ("", "-examples-1")}
SEMANTIC |= {"toole-examples-0.5", "original-spare-1", *(f"small-{n}" for n in range(48))}
SEMANTIC |= {f"fitted-{number}" for number in range(16)}


class Trial(NamedTuple):
    catalog: Path
    task: str
    kind: str
    suite: str
    fold: int  # Trials of one project, author or task share one.
    expected: tuple = ()
    acceptable: tuple = ()
    weight: float = 1
    is_semantic: bool = False
    turn: tuple = ()  # Which conversation, and which of its turns.


def all_trials(data):
    rng = random.Random(0)
    trials = whole_suites(data, rng) + small_catalogs(data, rng) + conversations(data, rng)
    semantic = [t for t in trials if t.catalog.name in SEMANTIC and rng.random() < 0.4]
    return trials + [trial._replace(is_semantic=True) for trial in semantic]


def labelled(data, name, catalog):
    """The tuning half of a suite."""
    trials = []
    for case in filter(data.is_for_tuning, data.single_answer(name)):
        group = suites.author_of(case) if name == "authors" else case.task
        trials.append(
            Trial(
                catalog, case.task, TASK, name, _fold(group), case.expected, (), SUITE_WEIGHT[name]
            )
        )
    return trials


def examples_as_tasks(data, name, count, rng):
    """Put to a catalog that lacks them, examples are tasks in everyday words for every skill."""
    trials = []
    for row in data.rows(f"{name}/examples.jsonl"):
        words_alone = " ".join(rng.sample(row["words"], min(2, len(row["words"]))))
        for task in [*row["tasks"], words_alone]:
            trial = Trial(data.catalog(name), task, TASK, "examples", _fold(row["path"]))
            trials.append(trial._replace(expected=(row["path"],), weight=0.4))
    return rng.sample(trials, count)


def spare_examples(data, name, count, rng, share=1):
    """One example of a skill, put to a catalog that has its others."""
    catalog = data.subset(f"{name}-spare-{share}", {name: None}, share, spare=True)
    trials = []
    for row in data.rows(f"{name}/examples.jsonl"):
        trial = Trial(catalog, suites.spare_example(row), TASK, "examples", _fold(row["path"]))
        trials.append(trial._replace(expected=(row["path"],), weight=0.6))
    return rng.sample(trials, min(count, len(trials)))


def small_talk(data, catalog, weight):
    cases = filter(data.is_for_tuning, data.cases("no-task.jsonl"))
    return [Trial(catalog, c.task, CHAT, CHAT, _fold(c.task), weight=weight) for c in cases]


def whole_suites(data, rng):
    trials = []
    for name in SUITES:
        plain = labelled(data, name, data.catalog(name))
        trials += plain + labelled(data, name, data.with_examples(name))
        trials += _some(labelled(data, name, data.with_examples(name, 0.5)), 0.7, rng)
        trials += [_terse(data, trial, rng) for trial in _some(plain, 0.3, rng)]
        trials += examples_as_tasks(data, name, 400 if name == "toole" else 1100, rng)
        trials += spare_examples(data, name, 900, rng) + spare_examples(data, name, 900, rng, 0.5)
        trials += small_talk(data, data.catalog(name), 1) + small_talk(
            data, data.with_examples(name), 1
        )
    trials += examples_as_tasks(data, "conversations", 700, rng)
    # ToolE's tasks are about shopping, travel and the like, and `original` is not.
    for trial in _some(labelled(data, "toole", None), 0.3, rng):
        trials.append(
            Trial(
                data.catalog("original"), trial.task, FOREIGN, "elsewhere", trial.fold, weight=0.3
            )
        )
    off_topic = [c for c in data.cases("original/tasks.jsonl") if not c.expected]
    for case in filter(data.is_for_tuning, off_topic):
        for catalog in (data.catalog("original"), data.with_examples("original")):
            trials.append(Trial(catalog, case.task, CHAT, "original", _fold(case.task), weight=4))
    # Chance matches grow with a catalog, so `original` is also tried amid 14,000 other skills.
    crowded = data.subset("crowded", {"large": None, "original": None})
    return trials + labelled(data, "original", crowded) + small_talk(data, crowded, 2)


def small_catalogs(data, rng):
    """Catalogs of 3 to 60 skills, with their own tasks and with strangers'."""
    pools = {name: labelled(data, name, None) for name in SUITES}
    needless = _needless(data)
    trials = []
    for number in range(48):
        name = ("authors", "original", "authors", "toole")[number % 4]
        paths = sorted({trial.expected[0] for trial in pools[name]})
        chosen = set(rng.sample(paths, (3, 8, 12, 20, 60)[number % 5]))
        has_examples, has_bodies = number % 7 < 2, number % 3 == 0
        folder = data.subset(f"small-{number}", {name: sorted(chosen)}, has_examples, has_bodies)
        own = [trial for trial in pools[name] if chosen.intersection(trial.expected)]
        if not has_examples:
            written = examples_as_tasks(data, name, 1000, rng)
            own += [trial for trial in written if chosen.intersection(trial.expected)]
        for trial in rng.sample(own, min(30, len(own))):
            trial = trial._replace(catalog=folder, suite="small", weight=min(trial.weight, 1))
            trials += [trial, _terse(data, trial, rng)]
        foreign = [trial for other in pools if other != name for trial in pools[other]]
        for trial in rng.sample(foreign, 25):
            trial = Trial(folder, trial.task, FOREIGN, "small", trial.fold, weight=0.5)
            trials += [trial, trial._replace(task=" ".join(words(trial.task)[:3]), weight=0.25)]
        trials += rng.sample(small_talk(data, folder, 0.5), 20)
        trials += _near_misses(data, folder, needless + foreign, rng)
    return trials


def conversations(data, rng):
    name = "conversations"
    trials = turns(data, data.catalog(name)) + turns(data, data.with_examples(name))
    trials += _some(turns(data, data.with_examples(name, 0.5)), 0.3, rng)
    for label, folder in parts_of_the_catalog(data, rng, "fitted", 16).items():
        trials += _some(turns(data, folder), 0.15 if "skills" in label else 0.4, rng)
    for number in range(3):  # Where the right skill is often missing, and its rivals are not.
        half = data.subset(f"half-{number}", {name: sorted(_some(data.skills(name), 0.5, rng))})
        trials += _some(turns(data, half), 0.5, rng)
    specialists = {suite: data.skills(suite, prefix) for suite, prefix in SPECIALISTS.items()}
    for share in (0, 1):
        mixed = data.subset(f"mixed-{share}", {name: None} | specialists, share)
        trials += _some(turns(data, mixed), 0.5, rng)
    # The labels say nothing of other catalogs, except that a reply needs no skill.
    crowded = data.subset("crowded", {"large": None, "original": None})
    for catalog in [*map(data.catalog, SUITES), data.with_examples("original"), crowded]:
        for trial in _some(_needless(data), 0.5, rng):
            weight = 1.7 if trial.kind == REPLY else 0.3
            trials.append(trial._replace(catalog=catalog, suite="elsewhere", weight=weight))
    return trials


def parts_of_the_catalog(data, rng, label, count):
    """Each category of `conversations` alone, and `count` handfuls of its skills."""
    name = "conversations"
    paths = data.skills(name)
    parts = {}
    for category in sorted({path.split("/")[1] for path in paths}):
        parts[category] = data.subset(
            f"only-{category}", {name: data.skills(name, f"library/{category}/")}
        )
    # Chosen evenly, a handful would seldom hold a skill that people call for.
    called = {
        name for c in data.conversations for t in c["turns"] for name in t.get("expected", ())
    }
    popular = [path for path in paths if path.split("/")[-2] in called]
    for number in range(count):
        size = (10, 10, 30)[number % 3]
        chosen = sorted({*rng.sample(popular, size // 2), *rng.sample(paths, size // 2)})
        folder = data.subset(f"{label}-{number}", {name: chosen}, number % 5 == 4, number % 2 == 0)
        parts[f"{len(chosen)} skills, {number}"] = folder
    return parts


def turns(data, catalog):
    """Each typed turn, with the labels that this catalog has."""
    paths = {e.id: e.path for e in data.router(catalog).snapshot().entries}
    trials = []
    for number, conversation in enumerate(data.conversations):
        fold = data.fold_of(conversation["project"])
        for at, turn in enumerate(conversation["turns"]):
            if turn["kind"] in TURNS:
                expected, acceptable = (
                    tuple(paths[name] for name in turn.get(key, ()) if name in paths)
                    for key in ("expected", "acceptable")
                )
                trial = Trial(
                    catalog,
                    typed_text(turn["task"]),
                    turn["kind"],
                    "conversations",
                    fold,
                    expected,
                    acceptable,
                )
                trials.append(trial._replace(turn=(number, at)))
    return [trial for trial in trials if trial.task]


def _needless(data):
    """The turns that call for no skill."""
    found = turns(data, data.catalog("conversations"))
    return [trial for trial in found if not trial.expected + trial.acceptable]


def _near_misses(data, catalog, strangers, rng):
    """Prompts for no entry of a small catalog that share a word with a name or a trigger."""
    telling = set()
    for entry in data.router(catalog).snapshot().entries:
        telling.update(terms(" ".join([entry.id, *entry.triggers, *entry.tags])))
    found = []
    for trial in rng.sample(strangers, 400):
        if len(found) < 25 and not telling.isdisjoint(terms(trial.task[:300])):
            kind = FOREIGN if trial.kind == TASK else trial.kind
            found.append(Trial(catalog, trial.task, kind, "small", trial.fold, weight=0.5))
    return found


def _terse(data, trial, rng):
    """Three of the task's words, so that length is not taken for the sign of a real task."""
    entries = data.router(trial.catalog).snapshot().entries
    described = {w for e in entries if e.path in trial.expected for w in words(e.description)}
    own = list(dict.fromkeys(words(trial.task)))
    shared = [word for word in own if word in described]
    kept = {*rng.sample(shared, min(2, len(shared))), *rng.sample(own, min(1, len(own)))}
    task = " ".join(_mistyped(word, rng) for word in own if word in kept)
    return trial._replace(task=task, suite="terse", weight=0.4)


def _mistyped(word, rng):
    if len(word) < 6 or rng.random() > 0.1:
        return word
    at = rng.randrange(1, len(word) - 2)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _some(trials, share, rng):
    return rng.sample(trials, round(len(trials) * share))


def _fold(text):
    return zlib.adler32(text.encode()) % suites.FOLDS
