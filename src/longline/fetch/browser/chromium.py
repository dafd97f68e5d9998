"""Finding and starting the Chromium, Chrome or Edge that the machine has."""

import asyncio
import os
import shutil
import sys
from contextlib import AsyncExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from longline.errors import SettingsError
from longline.messages import Message

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

NOT_INSTALLED = Message("browser-extra-missing", "that takes a browser: pip install 'longline[all]'")

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "msedge",
)
# Playwright knows where each system keeps these. None stands for the one that it can download.
_CHANNELS = ("chrome", "msedge", None)
# What Playwright's routing does not see, such as WebRTC or a preconnect, must not get out either.
_NO_NETWORK_ARGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]


class BrowserMissingError(SettingsError):
    """No browser is installed, or none can start."""


def is_installed() -> bool:
    """Return whether the extra `browser` is installed."""
    return find_spec("playwright") is not None


def program_on_path() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


class Chromium:
    """A browser process, which is started when it is first needed and again if it crashes."""

    def __init__(self, program: str | None) -> None:
        self._program = program
        self._running: Browser | None = None
        self._opened = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._problem: Message | None = None if is_installed() else NOT_INSTALLED

    async def running(self) -> "Browser":
        """Return the running browser. Raises BrowserMissingError with the remedy."""
        async with self._starting:
            if not (self._problem or (self._running and self._running.is_connected())):
                from playwright.async_api import async_playwright

                await self.close()
                self._running = await self._launch(await self._opened.enter_async_context(async_playwright()))
            if self._running is None:
                raise BrowserMissingError(self._problem)
            return self._running

    async def _launch(self, playwright: "Playwright") -> "Browser | None":
        from playwright.async_api import Error

        program = self._program or program_on_path()
        choices: list[dict[str, Any]] = [{"executable_path": program}] if program else []
        choices += [] if self._program else [{"channel": channel} for channel in _CHANNELS]
        causes = []
        for choice in choices:
            try:
                return await playwright.chromium.launch(
                    args=_NO_NETWORK_ARGS,
                    chromium_sandbox=sys.platform != "linux" or os.geteuid() != 0,  # root cannot have it
                    handle_sigint=False,
                    **choice,
                )
            except Error as error:
                causes.append(error.message.splitlines()[0])
        if program:
            self._problem = Message(
                "browser-cannot-start",
                "Chromium cannot start ({cause}); install it, or run: playwright install chromium",
                cause=causes[0],
            )
        else:
            self._problem = Message(
                "browser-not-found",
                "that takes Chromium, Chrome or Edge; to get one, run: playwright install chromium",
            )
        return None

    async def close(self) -> None:
        self._running = None
        await self._opened.aclose()
