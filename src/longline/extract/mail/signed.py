"""Unwrapping mail that S/MIME has packed together with its signature. The signature is not checked."""

from longline.errors import UnreadableError
from longline.extract.mail.model import ENCRYPTED_MAIL
from longline.messages import Message

_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")  # object identifiers, each with its tag and length
_PLAIN_DATA = bytes.fromhex("06092a864886f70d010701")
_OCTETS, _CONTENT, _CONSTRUCTED, _LONG_FORM = 0x04, 0xA0, 0x20, 0x80
_TYPE_BYTES = 20  # within which a PKCS #7 structure names its type


def signed_content(data: bytes) -> bytes:
    """Return the MIME part inside a PKCS #7 structure. Raises UnreadableError if that is encrypted."""
    if _SIGNED_DATA not in data[:_TYPE_BYTES]:
        raise UnreadableError(ENCRYPTED_MAIL)
    pieces, at, end = [], data.find(_PLAIN_DATA) + len(_PLAIN_DATA), len(data)
    # The content is one string of octets, or a nest of them.
    while at + 2 <= end and (tag := data[at]) in (_CONTENT, _OCTETS, _OCTETS | _CONSTRUCTED):
        length, at = data[at + 1], at + 2
        if length & _LONG_FORM:
            width = length - _LONG_FORM
            length, at = int.from_bytes(data[at : at + width]), at + width
        if tag == _OCTETS:
            pieces.append(data[at : at + length])
            at += length
        elif length:
            end = min(end, at + length)
    if not pieces:
        raise UnreadableError(
            Message("mail-signature-only", "it is a signature without the mail that was signed")
        )
    return b"".join(pieces)
