"""The commit hashes and ids that a workspace knows, which redaction leaves alone."""

import sqlite3
import threading
from pathlib import Path

_MIN_HASH_LENGTH = 7
_IS_KNOWN = (
    "SELECT 1 FROM items WHERE lower_id = ?1"
    " UNION ALL SELECT 1 FROM commits WHERE ?2 AND sha >= ?1 AND sha < ?1 || 'g' LIMIT 1"
)


class KnownNames:
    """A `keep` for `redact`, which asks about a word only once it has found that it looks random.

    It reads the index on a connection of its own, so that pure code can use it from any thread.
    """

    def __init__(self, cache_dir: Path, operator: str) -> None:
        self._cache_dir, self._known = cache_dir, {operator}
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def __contains__(self, word: object) -> bool:
        if word not in self._known and isinstance(word, str) and self._in_index(word.lower()):
            self._known.add(word)
        return word in self._known

    def _in_index(self, word: str) -> bool:
        from gembawalk.trackers.index.index import path_in

        could_be_a_hash = len(word) >= _MIN_HASH_LENGTH and not word.strip("0123456789abcdef")
        with self._lock:
            try:
                if self._connection is None:
                    address = f"{path_in(self._cache_dir).absolute().as_uri()}?mode=ro"
                    self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
                return bool(self._connection.execute(_IS_KNOWN, (word, could_be_a_hash)).fetchall())
            except sqlite3.DatabaseError:  # there is no index yet, so nothing is known
                return False

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
