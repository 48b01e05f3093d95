"""Rule 4: what counts as a request for review, and who counts as a reviewer."""

from functools import cached_property

from agent_toolkit.records import SKILL, Entry
from agent_toolkit.scoring.task import Task
from agent_toolkit.settings import Settings
from agent_toolkit.text.phrases import Haystack, normalize
from agent_toolkit.text.words import terms, words

VERIFICATION = "verification"

# What may stand before a gate word that is itself the request: "I need you to do a quick review".
_LEAD_IN = frozenset(
    """ahead carefully conduct double final first full get give go help independent
    independently like need needs next perform quick quickly run thorough thoroughly time want
    """.split()
)
# Nouns that the stemmer does not bring back to their verb.
_OTHER_FORMS = {"verify": "verification", "audit": "auditor"}


class Gate:
    def __init__(self, settings: Settings) -> None:
        self.words = [normalize(word) for word in settings.gate_words]
        self._named = {*settings.gate_reviewers, settings.gate_agent}

    @cached_property
    def terms(self) -> frozenset[str]:
        """The one-word gate words in all their forms."""
        single = [word for word in self.words if " " not in word]
        return frozenset(terms(" ".join(f"{word} {_OTHER_FORMS.get(word, '')}" for word in single)))

    def is_in(self, haystack: Haystack) -> bool:
        return any(map(haystack.holds, self.words))

    def is_the_request(self, task: Task) -> bool:
        """Whether a gate word opens one of the clauses that the user wrote."""
        return self.is_in(task.haystack) and any(map(self._opens, task.clauses))

    def _opens(self, clause: str) -> bool:
        haystack = Haystack(clause)
        for word in self.words:
            if (at := haystack.find(word)) >= 0:
                before, after = haystack.text[:at], haystack.text[at + len(word) :]
                is_noun = before.endswith(("the ", "our ", "my ", "this ", "these ", "their "))
                is_token = before[-1:] in ("-", "/", ".", "`") or after[:1] in ("-", "/", "(", "`")
                if not is_noun and not is_token and _LEAD_IN.issuperset(words(before)):
                    return True
        return False

    def is_declared_reviewer(self, entry: Entry) -> bool:
        """Named in the settings, or a skill of the category or tag `verification`."""
        is_verification = entry.kind == SKILL and VERIFICATION in (entry.category, *entry.tags)
        return is_verification or entry.id in self._named

    def is_reviewer(self, entry: Entry) -> bool:
        if self.is_declared_reviewer(entry):
            return True
        return entry.kind == SKILL and not self.terms.isdisjoint(terms(f"{entry.id} {entry.name}"))
