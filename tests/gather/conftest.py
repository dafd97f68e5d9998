import pytest

from longline.fetch.browser import chromium
from tests.support.boards import Board


@pytest.fixture
def board(serve):
    return Board(serve)


@pytest.fixture
def browser_starts(monkeypatch):
    """Gets an entry each time that a page asks for the browser."""
    starts, running = [], chromium.Chromium.running
    monkeypatch.setattr(chromium.Chromium, "running", lambda self: starts.append(1) or running(self))
    return starts


@pytest.fixture
def core_install(monkeypatch):
    """Makes this process see neither the browser nor OCR."""
    monkeypatch.setattr(chromium, "find_spec", lambda _: None)
    monkeypatch.setattr("longline.extract.ocr.is_available", lambda: False)
