"""API keys: the collection that belongs to each, and whether it is a review key."""

import hashlib
import hmac
import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from folioflow.core.errors import UsageError

NO_KEY = "the job API needs a key; set FOLIOFLOW_API_KEYS or PUBLIC_API_KEY, for instance to `openssl rand -hex 24`"


class Keys:
    def __init__(self, keys: Sequence[str], review_keys: Sequence[str] = ()) -> None:
        """The `review_keys` are among the `keys`."""
        if not keys:
            raise UsageError(NO_KEY)
        # Compare digests, which all have the same length, so that timing does not reveal a key's length.
        self._known = [(hashlib.sha256(key.encode()).digest(), _collection(key.encode())) for key in keys]
        self.reviewers = {self.collection_of(key.encode()) for key in review_keys}
        """The collections that belong to review keys."""

    def collection_of(self, key: bytes) -> str | None:
        """Return the key's collection, or None if the key is unknown. The comparison takes constant time."""
        digest = hashlib.sha256(key).digest()
        matches = [collection for known, collection in self._known if hmac.compare_digest(digest, known)]
        return matches[0] if matches else None


def _collection(key: bytes) -> str:
    """Derive a collection's name from a key. The name is stored and shown, so a slow hash protects the key."""
    return "api-" + hashlib.scrypt(key, salt=b"folioflow collection", n=2**14, r=8, p=1, dklen=8).hex()


def kept_key(file: Path) -> str:
    """Read the key from `file`, or create a random one there on first use.

    Jobs belong to their key, so a new key at every start would hide the earlier jobs.
    """
    if not (file.exists() and (key := file.read_text().strip())):
        key = secrets.token_hex(24)
        file.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as secret:
            secret.write(key + "\n")
    return key
