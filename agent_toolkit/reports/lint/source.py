"""An entry with its file's text, for problems that need a line number."""

import re
from typing import NamedTuple

from agent_toolkit.records import Entry, Problem


class Source(NamedTuple):
    entry: Entry
    text: str

    def line_of(self, pattern: str) -> int:
        found = re.search(pattern, self.text, re.IGNORECASE | re.MULTILINE)
        if not found:
            return 1
        return self.text.count("\n", 0, found.start()) + 1

    def at_key(self, key: str, severity: str, rule: str, cause: str, fix: str) -> Problem:
        return Problem(self.entry.path, self.line_of(rf"^{key} *:"), severity, rule, cause, fix)
