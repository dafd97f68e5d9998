"""Naming the cause of a failed delivery, from an exception or an HTTP status."""

import socket
import ssl
from collections.abc import Iterator

from longline.errors import DeliveryError
from longline.messages import Message, joined


def from_status(status: int, retry_after: str | None, refusal: DeliveryError | None = None) -> DeliveryError:
    """Return the error for an HTTP status that is no success, with the refusal in its body if there is one."""
    from longline.fetch import failures  # it loads aiohttp

    failure = failures.from_status(status, retry_after)
    causes, pause = [failure.decision.reason], failure.retry_after or 0.0
    if status < 400:
        causes.append(
            Message("channel-redirects", "redirects are not followed: give the address that it leads to")
        )
    elif refusal:
        causes.append(Message.of(refusal))
        pause = max(pause, refusal.retry_after)
    return DeliveryError(joined(causes), pause)


def from_exception(error: BaseException, seconds: float) -> DeliveryError:
    """Return the error for an exception of requests or smtplib, whose own words may hold the address."""
    from longline.fetch import failures

    chain = list(_chain(error))
    if any(type(each).__name__ == "ProxyError" for each in chain):  # requests and urllib3 have one each
        return DeliveryError(
            Message("channel-proxy-failed", "the proxy cannot be reached, or refused to connect")
        )
    for each in chain:
        match each:
            case ssl.SSLCertVerificationError(verify_message=detail):
                detail = detail.partition(",")[0]  # the rest names the host
                cause = Message(
                    "tls-unverified", "its TLS certificate cannot be verified ({detail})", detail=detail
                )
            case ssl.SSLError():
                cause = Message(
                    "tls-handshake-failed", "the TLS handshake failed ({detail})", detail=each.reason
                )
            case socket.gaierror():
                cause = Message("channel-host-unknown", "the server's name does not resolve")
            case TimeoutError() | OSError(errno=int()):
                cause = failures.from_error(each, seconds).decision.reason
            case _ if isinstance(each, ConnectionError) or type(each).__name__ == "SMTPServerDisconnected":
                cause = Message("connection-closed", "the server closed the connection without an answer")
            case _:
                continue
        return DeliveryError(cause)
    return DeliveryError(
        Message("fetch-request-failed", "the request could not be made ({error})", error=type(error).__name__)
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an exception's causes, the first one first, and then itself."""
    if error:
        wrapped = next(
            (each for each in error.args if isinstance(each, BaseException)), None
        )  # as urllib3 does
        yield from _chain(error.__cause__ or error.__context__ or wrapped)
        yield error
