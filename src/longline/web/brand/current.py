"""The site's name, logo and colour as they are now, which templates get as `site`."""

from zlib import crc32

from longline.messages import Message
from longline.settings.home import Home
from longline.settings.site import DEFAULT_NAME
from longline.web.brand.logos import Logo, load_logo

FILES_PATH = "/static/brand"


class Brand:
    """A home's [site] settings, with the logo that they name and the paths of the files made from them."""

    def __init__(self, home: Home) -> None:
        settings = home.last_valid_settings().site
        self.name, self.colour = settings.name, settings.colour
        loaded = load_logo(home.path / settings.logo) if settings.logo else None
        self.logo = loaded if isinstance(loaded, Logo) else None
        self.logo_problem = loaded if isinstance(loaded, Message) else None
        # Browsers keep an icon for as long as its address stays the same.
        self._version = crc32(f"{self.name} {self.colour} {self.logo and self.logo.checksum}".encode())

    def titled(self, title: str) -> str:
        """Return a page's or a feed's title with the site's name after it, unless it has that already."""
        return title if self.name in title.split(" – ") else " – ".join(filter(None, (title, self.name)))

    @property
    def initial(self) -> str:
        """The character that a drawn icon shows, or "" for Longline's own sign."""
        return "" if self.name == DEFAULT_NAME else next(filter(str.isalnum, self.name.upper()), "")

    @property
    def icon_logo(self) -> Logo | None:
        """The logo if it can serve as the icon too. Otherwise one is drawn."""
        return self.logo if self.logo and self.logo.suits_icon else None

    @property
    def icon_type(self) -> str:
        return self.icon_logo.media_type if self.icon_logo else "image/svg+xml"

    @property
    def icon_path(self) -> str:
        return f"{FILES_PATH}/icon?v={self._version:x}"

    @property
    def logo_path(self) -> str:
        return f"{FILES_PATH}/logo?v={self._version:x}"
