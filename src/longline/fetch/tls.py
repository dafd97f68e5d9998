"""TLS contexts: the system's trust, and those for sites with their own certificate authority or outdated TLS."""

import os
import ssl
import sys
import warnings
from functools import cache
from pathlib import Path

from longline.errors import SettingsError
from longline.messages import Message, about
from longline.settings.topic import CrawlSettings
from longline.urls import site_of

_LEGACY_SERVER_CONNECT = 0x4  # the ssl module names it from Python 3.12


def _asks_system() -> bool:
    """Tell whether the system verifies certificates, and not OpenSSL.

    Windows gets most authorities only when it is asked about them, and macOS shows OpenSSL none.
    """
    is_named = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return sys.platform in ("win32", "darwin") and not is_named


def new_context() -> ssl.SSLContext:
    """Return a context that trusts what the system does, or else the authorities in SSL_CERT_FILE."""
    if not _asks_system():
        return ssl.create_default_context()
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@cache
def usual_trust() -> ssl.SSLContext | bool:
    """Return aiohttp's `ssl` option for a site with no settings of its own."""
    return new_context() if _asks_system() else True


def contexts_by_site(settings: CrawlSettings, home: Path) -> dict[str, ssl.SSLContext]:
    """Return a context for each site in `ca_files` or `legacy_tls`. Each still verifies certificates."""
    contexts = {site_of(url): new_context() for url in settings.legacy_tls}
    # Only OpenSSL takes an intermediate or a site's own certificate for an authority.
    contexts |= {site_of(url): ssl.create_default_context() for url in settings.ca_files}
    for url, name in settings.ca_files.items():
        _trust(contexts[site_of(url)], home / Path(name).expanduser())
    for url in settings.legacy_tls:
        context = contexts[site_of(url)]
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.options |= _LEGACY_SERVER_CONNECT
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            context.minimum_version = ssl.TLSVersion.TLSv1
    return contexts


def _trust(context: ssl.SSLContext, path: Path) -> None:
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so that the missing intermediate is enough
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # by which Python 3.13 refuses many home-made authorities
    try:
        data = path.read_bytes()
        is_pem = b"-----BEGIN" in data
        context.load_verify_locations(cadata=data.decode("ascii", "ignore") if is_pem else data)
    except (ssl.SSLError, ValueError):
        cause = Message("tls-no-certificate", "{path} holds no certificate in PEM or DER form", path=path)
        raise SettingsError(about("crawl.ca_files", cause)) from None
    except OSError as error:
        raise SettingsError(about("crawl.ca_files", about(path, error.strerror))) from None
