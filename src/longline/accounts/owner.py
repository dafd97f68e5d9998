"""The owner: whoever can read the home's secret, and so has seen the link that `serve` prints."""

import os
import secrets
from contextlib import suppress
from hashlib import sha256

from itsdangerous import BadSignature, TimestampSigner

from longline.settings.home import Home

LINK_SECONDS = 24 * 3600
SESSION_SECONDS = 30 * 24 * 3600


class Owner:
    def __init__(self, home: Home) -> None:
        secret = _secret(home)
        self._links = TimestampSigner(secret, "sign-in", digest_method=sha256)
        self._sessions = TimestampSigner(secret, "session", digest_method=sha256)
        # Browsers share cookies among a host's ports, so each home names its own.
        self.cookie_name = f"longline-{sha256(os.fsencode(home.path)).hexdigest()[:8]}"

    def new_token(self) -> str:
        return self._links.sign("owner").decode()

    def new_session(self) -> str:
        return self._sessions.sign("owner").decode()

    def accepts_token(self, token: str) -> bool:
        return _is_valid(self._links, token, LINK_SECONDS)

    def accepts_session(self, session: str) -> bool:
        return _is_valid(self._sessions, session, SESSION_SECONDS)


def _is_valid(signer: TimestampSigner, signed: str, seconds: int) -> bool:
    try:
        return signer.unsign(signed.encode(errors="replace"), max_age=seconds) == b"owner"
    except BadSignature:
        return False


def _secret(home: Home) -> bytes:
    path = home.make_data_folder() / "secret"
    with suppress(FileNotFoundError):
        if secret := path.read_bytes():
            return secret
    secret = secrets.token_hex(32).encode()
    path.touch(mode=0o600)
    path.write_bytes(secret)
    return secret
