"""The one object that the shell, the hook, MCP and Python all present."""

from typing import NamedTuple

from agent_toolkit.records import WORKFLOW, Json
from agent_toolkit.scoring.candidate import Candidate, Evidence

_DIGITS = 3
_ALWAYS_GIVEN = "kind id path tier namespace category description score confidence matched".split()
_REAL_CHANCE = 0.2  # The least confidence for a runner-up.


class Match(NamedTuple):
    kind: str
    id: str
    path: str
    tier: str | None
    namespace: str | None
    category: str | None
    description: str
    score: float
    confidence: float  # How often a choice with such evidence is right.
    matched: list[str]
    phases: tuple[Json, ...] = ()
    words: str | None = None  # For a part of a multi-domain task: that part's words.
    explain: list[Evidence] | None = None
    disable_model_invocation: bool = False

    @classmethod
    def of(cls, candidate: Candidate, explain: bool, words: str | None = None) -> "Match":
        entry, score = candidate.entry, round(candidate.score, _DIGITS)
        return cls(
            kind=entry.kind,
            id=entry.id,
            path=entry.path,
            tier=entry.tier,
            namespace=entry.namespace,
            category=entry.category,
            description=entry.description,
            score=score,
            confidence=round(candidate.confidence, 2),
            matched=candidate.matched(),
            phases=entry.phases,
            words=words,
            explain=_rounded(candidate.evidence(), score) if explain else None,
            disable_model_invocation=entry.manual,
        )

    def to_dict(self) -> Json:
        data: Json = {key: getattr(self, key) for key in _ALWAYS_GIVEN}
        if self.kind == WORKFLOW:
            data["phases"] = list(self.phases)
        if self.words is not None:
            data["words"] = self.words
        if self.explain is not None:
            data["explain"] = [
                {key: value for key, value in part._asdict().items() if value != ""}
                for part in self.explain
            ]
        if self.disable_model_invocation:
            data["disable_model_invocation"] = True
        return data


class Server(NamedTuple):
    server: str
    configured: bool
    note: str


class Standing(NamedTuple):
    """Where one entry stands for a task."""

    match: Match
    place: int | None  # None if it is not among the candidates.
    verdict: str
    lacks: list[str]  # Words of the task that its name, description and labels do not have.

    def to_dict(self) -> Json:
        return self.match.to_dict() | {
            "place": self.place,
            "verdict": self.verdict,
            "lacks": self.lacks,
        }


class Decision(NamedTuple):
    task: str
    strategy: str | None
    reason: str
    rules: list[str]
    choice: Match | None
    matches: list[Match]
    parts: list[Match]
    mcp: list[Server]
    nearest: list[Match] | None = None  # When asked for, and nothing fits: the nearest misses.
    model_error: str | None = None
    refusal: str | None = None  # With `nearest`: why the best match was not chosen.
    why: Standing | None = None

    @property
    def runners_up(self) -> list[Match]:
        """The other matches that have a real chance."""
        in_parts = {part.path for part in self.parts}
        others = [match for match in self.matches[1:] if match.path not in in_parts]
        return [match for match in others if match.confidence >= _REAL_CHANCE]

    def to_dict(self) -> Json:
        data = {
            "task": self.task,
            "strategy": self.strategy,
            "reason": self.reason,
            "rules": self.rules,
            "choice": self.choice and self.choice.to_dict(),
            "matches": [match.to_dict() for match in self.matches],
            "parts": [part.to_dict() for part in self.parts],
            "mcp": [server._asdict() for server in self.mcp],
        }
        if self.nearest is not None:
            data["nearest"] = [match.to_dict() for match in self.nearest]
        if self.refusal:
            data["refusal"] = self.refusal
        if self.why:
            data["why"] = self.why.to_dict()
        if self.model_error:
            data["model_error"] = self.model_error
        return data


def _rounded(evidence: list[Evidence], score: float) -> list[Evidence]:
    """The first part takes up the rounding, so that the parts add up to the score shown."""
    parts = [part._replace(points=round(part.points, _DIGITS)) for part in evidence]
    if parts:
        rest = sum(part.points for part in parts[1:])
        parts[0] = parts[0]._replace(points=round(score - rest, _DIGITS))
    return parts
