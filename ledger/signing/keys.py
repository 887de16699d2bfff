"""The signing key's file: PEM, private to its owner, and holding two keys during a rotation."""

import os
import re
import tempfile
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ledger.errors import Unavailable
from ledger.signing.notes import Signer, Verifier

_PEM = re.compile(rb"-----BEGIN PRIVATE KEY-----.*?-----END PRIVATE KEY-----", re.DOTALL)


def write_private(path: Path, content: bytes) -> None:
    """Replace a file durably and at once, readable by its owner alone."""
    path = path.resolve()
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if path.exists() and os.name == "posix" and os.geteuid() == 0:
            # An administrator's rotation must leave the key with the service that owns it.
            os.chown(draft, path.stat().st_uid, path.stat().st_gid)
        Path(draft).replace(path)
        if os.name == "posix":
            folder = os.open(path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
    except OSError as error:
        raise Unavailable(f"{path}: cannot write the key: {error.strerror}") from None


class KeyFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> list[Ed25519PrivateKey]:
        try:
            blocks = _PEM.findall(self.path.read_bytes())
            keys = [serialization.load_pem_private_key(block, None) for block in blocks]
        except OSError as error:
            raise Unavailable(
                f"{self.path}: cannot read the signing key: {error.strerror}; name it with --key "
                "or PITLEDGER_KEY, or run `pitledger key recover` if it is lost"
            ) from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            keys = []
        if found := [key for key in keys if isinstance(key, Ed25519PrivateKey)]:
            return found
        raise Unavailable(f"{self.path}: this is not an Ed25519 key in PEM form; check --key")

    def write(self, keys: list[Ed25519PrivateKey]) -> None:
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        pems = (key.private_bytes(*form, serialization.NoEncryption()) for key in keys)
        write_private(self.path, b"".join(pems))

    def is_exposed(self) -> bool:
        return os.name == "posix" and bool(self.path.stat().st_mode & 0o077)

    def signer(self, wanted: Verifier) -> Signer:
        for key in self.read():
            if (signer := Signer(wanted.name, key)).verifier == wanted:
                return signer
        raise Unavailable(
            f"{self.path}: this is not the ledger's current signing key ({wanted.id.hex()}); "
            "name the right file with --key, or run `pitledger key recover` if it is lost"
        )
