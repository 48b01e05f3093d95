"""Why the best match was refused, and where any one entry stands."""

from agent_toolkit.deciding.decision import Match, Standing
from agent_toolkit.records import Entry
from agent_toolkit.scoring.candidate import Candidate
from agent_toolkit.text.request import PATH

_MOST_LACKED = 6
_CHATTY = 0.1  # How far a task must lean towards small talk to be called that.


def refusal(ranked: list[Candidate]) -> str:
    if not ranked:
        return "no entry shares a word with the task"
    first = ranked[0]
    return f"{first.entry.id} came closest, but {_objection(first)}"


def excluded(entry: Entry, verdict: str) -> Standing:
    return Standing(Match.of(Candidate(entry), explain=True), None, verdict, [])


def standing(candidate: Candidate, place: int | None, choice: Candidate | None) -> Standing:
    if choice and choice.entry == candidate.entry:
        verdict = "it is the choice"
    elif not any(part.word for part in candidate.evidence()):
        verdict = "it shares no word with the task"
    elif choice:
        verdict = f"it scores {candidate.score:.3g}, and {choice.entry.id} {choice.score:.3g}"
    else:
        verdict = _objection(candidate)
    return Standing(Match.of(candidate, explain=True), place, verdict, _lacked(candidate))


def _objection(candidate: Candidate) -> str:
    """The plainest of the weaknesses that the fitted model weighs."""
    if not candidate.weighing:
        return "the task holds none of its triggers and tags"
    features = candidate.weighing.features
    if features and (features["addresses_assistant"] or features["task_chat"] > _CHATTY):
        return "the task reads as small talk"
    if features and features["answers_assistant"] and not features["has_order"]:
        return "the task reads as a reply"
    if candidate.weighing.document.summary.isdisjoint(candidate.weighing.query.own):
        return "its name and description hold no word of the task"
    if lacked := _lacked(candidate):
        return f"its name and description lack {', '.join(lacked)}"
    return "the words that they share say too little"


def _lacked(candidate: Candidate) -> list[str]:
    """The task's most telling words that the entry's summary does not have in any form."""
    weighing = candidate.weighing
    if not weighing:
        return []
    lacked = []
    for text, term in weighing.query.own.items():
        hit = weighing.hits.get(text)
        is_held = hit and hit.term.text in weighing.document.summary
        if not is_held and term.facts.setting != PATH:
            lacked.append(term)
    lacked.sort(key=lambda term: -term.weight)
    return [term.word for term in lacked[:_MOST_LACKED]]
