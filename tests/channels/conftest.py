import pytest
import trustme

from tests.support.receivers import JsonReceiver


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(autouse=True)
def hook(authority, monkeypatch, tmp_path):
    """A webhook that also plays every https host, so that no request of these tests leaves the machine."""
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with JsonReceiver(authority=authority) as receiver:
        for name in ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"):
            monkeypatch.setenv(name, str(tmp_path / "authority.pem"))
        monkeypatch.setenv("https_proxy", receiver.url)
        yield receiver
