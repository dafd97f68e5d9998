import pytest

from tests.support.homes import Harbour
from tests.support.sites import Site, page


@pytest.fixture(scope="module")
def library(request, tmp_path_factory):
    """A topic of the module's PAGES, crawled once."""
    pages = request.module.PAGES
    site = Site({"/": page("Index", links=list(pages)), **pages})
    with Harbour(tmp_path_factory.mktemp("home")) as engine:
        engine.run(site.url)
        engine.site = site
        yield engine
    site.close()
