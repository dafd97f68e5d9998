import pytest

from tests.support.receivers import JsonReceiver


@pytest.fixture
def hook():
    with JsonReceiver() as receiver:
        yield receiver
