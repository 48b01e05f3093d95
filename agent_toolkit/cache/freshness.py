"""Tell whether the files have changed since a snapshot was made.

A snapshot's watched paths come in two parts. The first is compared before every answer. The
second, which only a large catalog has, can wait until nothing fits or until the next route.
"""

import marshal
import os

from agent_toolkit.cache.snapshot import Stored
from agent_toolkit.system.files import signature_of

_SAME, _CHANGED = b"0", b"1"
_LOCK_FILE = "freshness.lock"  # Held while the second part is compared; not empty if it differed.


class FileCheck:
    """Compares in this process."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored

    def finds_change(self, thorough: bool) -> bool:
        """Call it once. With `thorough`, no path waits."""
        if self._differs_from(0):
            return True
        deferred_at = self._stored.manifest.deferred_at
        return thorough and deferred_at > 0 and self._differs_from(deferred_at)

    def _differs_from(self, offset: int) -> bool:
        present, signatures, absent = marshal.loads(memoryview(self._stored.watched)[offset:])
        try:
            if list(map(signature_of, map(os.stat, present))) != signatures:
                return True
        except OSError:
            return True
        return any(map(os.path.exists, absent))


class ForkedFileCheck(FileCheck):
    """Compares in a child process while this one ranks, for a program that routes once and ends.

    The child may outlive the answer. It then leaves word of a change for the next route.
    """

    def __init__(self, stored: Stored, waits: bool) -> None:
        """With `waits`, a comparison that an earlier route left running is waited for."""
        super().__init__(stored)
        self._pipe, writing = os.pipe()
        try:
            self._child = os.fork()
            if self._child == 0:
                try:
                    self._compare(writing, waits)
                finally:
                    os._exit(0)
        except OSError:
            pass  # The pipe stays empty, and this process compares instead.
        os.close(writing)

    def finds_change(self, thorough: bool) -> bool:
        is_large = self._stored.manifest.deferred_at > 0
        answer = os.read(self._pipe, 1)
        if answer == _SAME and is_large and thorough:
            answer = os.read(self._pipe, 1)
        os.close(self._pipe)
        if not answer:
            return super().finds_change(thorough=True)
        if not is_large:
            try:  # noqa: SIM105, as contextlib is slow to import.
                os.waitpid(self._child, 0)
            except ChildProcessError:
                pass
        return answer == _CHANGED

    def _compare(self, pipe: int, waits: bool) -> None:
        os.closerange(0, 3)  # Whoever reads our output must not wait for the child.
        manifest = self._stored.manifest
        if self._differs_from(0):
            os.write(pipe, _CHANGED)
            return
        if not manifest.deferred_at:
            os.write(pipe, _SAME)
            return
        import fcntl

        os.setsid()  # Ctrl-Z must not stop it with the lock in hand.
        path = os.path.join(self._stored.folder, _LOCK_FILE)
        lock = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
        is_taken = False
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if waits:
                fcntl.flock(lock, fcntl.LOCK_EX)
            else:
                is_taken = True
        if os.fstat(lock).st_size:
            os.write(pipe, _CHANGED)
            return
        os.write(pipe, _SAME)
        if is_taken:
            return
        if not waits:
            os.nice(10)  # Nobody is waiting for the rest.
        if self._differs_from(manifest.deferred_at):
            os.write(lock, _CHANGED)
            os.write(pipe, _CHANGED)
        else:
            os.write(pipe, _SAME)
