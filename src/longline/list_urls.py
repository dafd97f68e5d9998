"""The addresses that Longline gives to what has none: the pages of a list's data, and items without a page.

Each is the address of the page that shows the list, with a fragment, so a reader who opens one sees that page.
"""

_LIST, _PAGE, _ITEM = "#list=", "&page=", "#item="


def first_data_page(page: str, list_id: int) -> str:
    """Return the address of the page of data from which each walk of a list starts."""
    return f"{page}{_LIST}{list_id:x}"


def later_data_page(other: str, number: int) -> str:
    """Return the address of one page of a list's data, given that of any other."""
    return f"{other if is_first_data_page(other) else other.rpartition(_PAGE)[0]}{_PAGE}{number}"


def is_first_data_page(url: str) -> bool:
    return _PAGE not in url.rpartition("#")[2]


def item_in_page(page: str, key: str) -> str:
    """Return the address of an item that opens within its list's page, as in a dialog."""
    return f"{page}{_ITEM}{key}"


def has_own_page(url: str) -> bool:
    """Return whether a browser would show the thing itself at this address."""
    return _ITEM not in url and _LIST not in url
