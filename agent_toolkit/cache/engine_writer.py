"""Put profiles into the search engine."""

import marshal
import sys

import tantivy

from agent_toolkit.cache.engine import (
    EXAMPLES,
    FOCUS,
    KEYS,
    NAME,
    PASSING,
    PROFILE,
    SERIAL,
    SUMMARY,
    TERM_FIELDS,
    TOPIC,
)
from agent_toolkit.cache.keys import keys_of
from agent_toolkit.cache.profile import analyze
from agent_toolkit.records import Entry, Examples

# A body term is a topic, or the focus, when it is this share of the body.
_TOPIC_SHARE, _FOCUS_SHARE = 0.002, 0.008

Prepared = tuple[dict[str, str], bytes]


def prepare(entry: Entry, file: str, body: str, examples: Examples | None = None) -> Prepared:
    """All the work on a document that can be done in another process."""
    profile = analyze(entry, file, body, examples)
    counts, length = profile.terms, profile.lengths["body"]
    topic_from, focus_from = length * _TOPIC_SHARE, length * _FOCUS_SHARE
    in_usage = set(profile.usage.split())
    topics, focus, passing = [], [], []
    for term, count in counts.items():
        if count > topic_from:
            topics.append(term)
            if count > focus_from:
                focus.append(term)
        elif term in in_usage:
            topics.append(term)
        else:
            passing.append(term)
    fields = {
        NAME: profile.name,
        SUMMARY: f"{profile.name}{profile.description}{profile.labels}",
        EXAMPLES: profile.examples,
        FOCUS: " ".join(focus),
        TOPIC: " ".join(topics),
        PASSING: " ".join(passing),
        KEYS: " ".join(keys_of(entry)),
    }
    return fields, marshal.dumps((tuple(entry), *profile[1:]))


class EngineWriter:
    """Adds to the index in `folder`, or to a new one in memory."""

    def __init__(self, folder: str | None) -> None:
        _share_one_heap()
        builder = tantivy.SchemaBuilder()
        for field in (*TERM_FIELDS, KEYS):
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
        builder.add_integer_field(SERIAL, indexed=True, fast=True)
        builder.add_bytes_field(PROFILE, stored=True)
        self._index = tantivy.Index(builder.build(), folder)
        self._index.config_reader("manual")
        self._writer = self._index.writer(heap_size=200_000_000, num_threads=1)

    def add(self, serial: int, prepared: Prepared) -> None:
        fields, stored = prepared
        document = tantivy.Document()
        for field, text in fields.items():
            document.add_text(field, text)
        document.add_integer(SERIAL, serial)
        document.add_bytes(PROFILE, stored)
        self._writer.add_document(document)

    def remove(self, serial: int) -> None:
        self._writer.delete_documents_by_term(SERIAL, serial)

    def finish(self) -> tantivy.Index:
        self._writer.commit()
        self._writer.wait_merging_threads()
        self._index.reload()
        return self._index


def _share_one_heap() -> None:
    """glibc reserves 64 MiB for each of the engine's threads, which breaks under `ulimit -v`."""
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            import ctypes

            most_arenas = -8  # M_ARENA_MAX
            getattr(ctypes.CDLL(None), "mallopt", lambda *_: 0)(most_arenas, 1)
