"""Turning network errors and error statuses into a `Failure`: a reason, and whether to try again."""

import re
import ssl
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

import aiohttp

from longline.fetch.guard import PrivateAddressError, not_public
from longline.fetch.proxy import ProxyRefusalError
from longline.fetch.results import Failure
from longline.messages import Message
from longline.model import Decision, Outcome
from longline.system.socket_errors import socket_error_words

DEFAULT_PAUSE = 5.0  # seconds, after a 429 that names no time
MAX_PAUSE = 24 * 3600.0  # so that a mistaken Retry-After cannot shut a host out for good

NOT_HTTP = Message("fetch-not-http", "only http and https addresses can be fetched")

# OpenSSL's X509_V_ERR codes, Windows' CERT_E_UNTRUSTEDROOT and CERT_E_CHAINING, and macOS's errSecNotTrusted.
_UNKNOWN_ISSUER = (2, 18, 19, 20, 21, 0x800B0109, 0x800B010A, -67843)
_OUTDATED = re.compile("PROTOCOL|LEGACY|TOO_SMALL|HANDSHAKE_FAILURE|SIGNATURE_TYPE")


def server_answered(status: int) -> Message:
    """Return the message that names a status by its number alone."""
    return Message("http-status", "the server answered {status}", status=status)


def tells_of_status(message: Message, status: int) -> bool:
    """Return whether a message, or one nested in it, says that a server or a proxy answered with `status`."""
    if message.code in ("http-status", "http-status-with-phrase", "proxy-status"):
        return bool(message.parameters["status"] == status)
    return any(
        tells_of_status(each, status) for each in message.parameters.values() if isinstance(each, Message)
    )


def from_status(status: int, retry_after: str | None) -> Failure:
    """Return the failure for an HTTP error status, with the pause that its Retry-After header asks for."""
    try:
        reason = Message(
            "http-status-with-phrase",
            "the server answered {status} {phrase}",
            status=status,
            phrase=HTTPStatus(status).phrase,
        )
    except ValueError:
        reason = server_answered(status)
    if status in (404, 410):
        return Failure(Decision(Outcome.NOT_FOUND, reason), status)
    is_overloaded = status in (429, 503)
    pause = _seconds(retry_after) if is_overloaded and retry_after else None
    return Failure(
        Decision(Outcome.HTTP_ERROR, reason),
        status,
        transient=status in (408, 429) or status >= 500,
        host_at_fault=is_overloaded,
        retry_after=DEFAULT_PAUSE if pause is None and status == 429 else pause,
    )


def _seconds(retry_after: str) -> float | None:
    """Parse a Retry-After header, which holds either seconds or a date."""
    if retry_after.strip().isdecimal():
        return min(float(retry_after), MAX_PAUSE)
    with suppress(ValueError, OverflowError):
        if moment := parsedate_tz(retry_after):
            return min(max(0.0, mktime_tz(moment) - time.time()), MAX_PAUSE)
    return None


def from_error(error: Exception, timeout: float) -> Failure:
    """Return the failure for an exception that a request raised."""
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    if isinstance(cause, PrivateAddressError) or "allow_networks" in str(cause):
        # With several addresses to try, the connector merges their errors into one OSError.
        first = str(cause).removeprefix("Multiple exceptions: ").partition(", ")[0]
        refusal = not_public(first.partition(" ")[0])
        reason = refusal if refusal == first else Message.of(first)
        return Failure(Decision(Outcome.PRIVATE_ADDRESS, reason), requested=False)
    is_permanent = isinstance(error, aiohttp.ClientSSLError | ssl.SSLError | ValueError)
    return Failure(
        Decision(Outcome.UNREACHABLE, _describe(error, timeout)),
        transient=not is_permanent,
        host_at_fault=isinstance(error, aiohttp.ClientConnectorError | ProxyRefusalError | TimeoutError),
    )


def _describe(error: Exception, timeout: float) -> Message:
    # aiohttp's own messages are not used for proxies: they hold the proxy's password.
    match error:
        case TimeoutError():
            return Message(
                "fetch-timed-out", "no full answer within {seconds} s", seconds=format(timeout, "g")
            )
        case aiohttp.ClientHttpProxyError():
            return Message("proxy-status", "the proxy answered {status}", status=error.status)
        case ProxyRefusalError():
            return Message.of(error)
        case aiohttp.ClientProxyConnectionError():
            proxy = f"{error.host}:{error.port}"
            return Message("proxy-unreachable", "the proxy {proxy} cannot be reached", proxy=proxy)
        case aiohttp.ClientConnectorCertificateError():
            return _describe_certificate(error.certificate_error)
        case aiohttp.ClientSSLError():
            return _describe_handshake(error.os_error)
        case aiohttp.ClientConnectorDNSError():
            return Message("dns-unresolved", "the name {host} does not resolve", host=error.host)
        case OSError(errno=int()):
            return _describe_connection(socket_error_words(error))
        case aiohttp.ClientPayloadError():
            return Message("response-cut-off", "the answer was cut off or damaged")
        case aiohttp.ClientResponseError():
            return Message("response-not-http", "the answer is not valid HTTP")
        case aiohttp.ClientConnectionError():
            return Message("connection-closed", "the server closed the connection without an answer")
    return Message(
        "fetch-request-failed", "the request could not be made ({error})", error=type(error).__name__
    )


def _describe_connection(cause: str) -> Message:
    if cause == "connection refused":  # the commonest of the system's words, and so worth translating
        return Message("connection-refused", "the connection failed (connection refused)")
    return Message("connection-failed", "the connection failed ({cause})", cause=cause)


def _describe_certificate(error: Exception) -> Message:
    detail = str(getattr(error, "verify_message", error))
    if getattr(error, "verify_code", None) in _UNKNOWN_ISSUER:
        return Message(
            "tls-unknown-issuer",
            "its TLS certificate cannot be verified ({detail}); "
            "it lacks an intermediate certificate or has its own authority: see crawl.ca_files",
            detail=detail,
        )
    return Message("tls-unverified", "its TLS certificate cannot be verified ({detail})", detail=detail)


def _describe_handshake(error: OSError) -> Message:
    detail = str(getattr(error, "reason", error))
    if _OUTDATED.search(detail):
        return Message(
            "tls-outdated",
            "the TLS handshake failed ({detail}); its TLS may be outdated: see crawl.legacy_tls",
            detail=detail,
        )
    return Message("tls-handshake-failed", "the TLS handshake failed ({detail})", detail=detail)
