"""The search engine: it keeps the profiles and finds those worth scoring.

Tantivy's own BM25 counts deleted documents, so a cache that was updated would rank differently
from a fresh one. Queries therefore use constant whole-number scores, and counts are of live
documents only.
"""

import marshal
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import tantivy
from tantivy import Occur, Query

from agent_toolkit.cache.keys import key
from agent_toolkit.cache.profile import Profile
from agent_toolkit.records import KINDS, Entry

# Where a term occurs, from the most telling place to the least.
TERM_FIELDS = "name", "summary", "examples", "focus", "topic", "passing"
NAME, SUMMARY, EXAMPLES, FOCUS, TOPIC, PASSING = TERM_FIELDS
# Every term of a document is either a topic or said in passing, so this field is not stored.
ANYWHERE = "any"
KEYS, SERIAL, PROFILE = "keys", "serial", "profile"

Clause = tuple[str, str, int]  # A field, a term and the points that a match earns.


class Engine:
    """Documents go by serial number; `order[serial]` is each one's place among ties."""

    def __init__(self, index: tantivy.Index, order: bytes) -> None:
        self._schema = index.schema
        self._searcher = index.searcher()
        self._order = memoryview(order).cast("I")
        self._addresses: dict[int, tantivy.DocAddress] = {}
        self.size = self._searcher.num_docs
        self.files: dict[str, str] = {}  # By path, for each profile that was read.
        stored = sum(self._searcher.doc_freq(KEYS, key("kind", kind)) for kind in KINDS)
        self._has_deleted = stored > self.size
        self.count = lru_cache(maxsize=100_000)(self._count)
        self.vocabulary = lru_cache(maxsize=200)(self._vocabulary)
        self._clause = lru_cache(maxsize=50_000)(self._scored)

    def search(
        self,
        clauses: Iterable[Clause],
        most: int,
        required: Sequence[str] = (),
        excluded: Sequence[str] = (),
    ) -> list[int]:
        """The best matches that have every `required` key and no `excluded` one."""
        stored = _in_stored_fields(clauses)
        query = Query.boolean_query([(Occur.Should, self._clause(*each)) for each in stored])
        if required or excluded:
            filters = [(Occur.Must, self._clause(KEYS, key, 0)) for key in required]
            filters += [(Occur.MustNot, self._clause(KEYS, key, 0)) for key in excluded]
            query = Query.boolean_query([(Occur.Must, query), *filters])
        limit = most * 2
        hits = self._searcher.search(query, limit, count=False).hits
        # The engine breaks ties by storage order, so fetch all that tie with the last one kept.
        while len(hits) == limit and hits[-1][0] == hits[most - 1][0]:
            limit *= 8
            hits = self._searcher.search(query, limit, count=False).hits
        addresses = [address for _, address in hits]
        serials: list[Any] = self._searcher.fast_field_values(SERIAL, addresses)
        self._addresses.update(zip(serials, addresses, strict=True))
        keys = {at: (-hit[0], self._order[at]) for at, hit in zip(serials, hits, strict=True)}
        return sorted(keys, key=keys.__getitem__)[:most]

    def profile(self, serial: int) -> Profile:
        """The profile of a document that `search` returned."""
        stored: Any = self._searcher.doc(self._addresses[serial]).get_first(PROFILE)
        entry, *fields = marshal.loads(stored)
        profile = Profile(Entry(*entry), *fields)
        self.files[profile.entry.path] = profile.file
        return profile

    def all_profiles(self) -> Iterator[Profile]:
        """In the order of ties."""
        clauses = [(KEYS, key("kind", kind), 1) for kind in KINDS]
        return map(self.profile, self.search(clauses, self.size))

    def _count(self, field: str, term: str) -> int:
        if field == ANYWHERE:
            return self._count(TOPIC, term) + self._count(PASSING, term)
        holders = self._searcher.doc_freq(field, term)
        if not holders or not self._has_deleted:
            return holders
        result: Any = self._searcher.search(self._scored(field, term, 1), 1)
        return int(result.count)

    def _vocabulary(self, prefix: str) -> list[str]:
        """Terms of names and summaries, possibly with some that only deleted documents had."""
        return sorted(term for term, _ in self._searcher.terms_with_prefix(SUMMARY, prefix))

    def _scored(self, field: str, term: str, points: int) -> Query:
        return Query.const_score_query(Query.term_query(self._schema, field, term, "basic"), points)


def _in_stored_fields(clauses: Iterable[Clause]) -> list[Clause]:
    points_by_place: dict[tuple[str, str], int] = {}
    for field, term, points in clauses:
        fields = [field]
        if field == ANYWHERE:
            fields = [TOPIC, PASSING]
        for each in fields:
            points_by_place[each, term] = points_by_place.get((each, term), 0) + points
    return [(field, term, points) for (field, term), points in points_by_place.items()]
