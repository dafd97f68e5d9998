"""The `serve` and `demo` commands."""

import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.options import HomeOption, VerboseOption, open_home
from longline.cli.output import out, plain

if TYPE_CHECKING:
    from longline.web.server import Server

HostOption = Annotated[
    str | None, typer.Option(metavar="H", help="0.0.0.0 lets colleagues in; else loopback.")
]
PortOption = Annotated[int | None, typer.Option(metavar="N", min=0, max=65535, help="Else 8080; 0 for any.")]


def serve(
    context: typer.Context,
    host: HostOption = None,
    port: PortOption = None,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Serve the search site, the console and the API, and run the jobs."""
    from longline.web.server import Server

    server = Server(open_home(context, home), host, port)
    out.print(plain(f"Serving at {server.url}/", "bold"))
    for url in server.shared_urls:
        out.print(plain(f"Colleagues can open {url}/"))
    _print_console_link(server)
    _run(server)


def _print_console_link(server: "Server") -> None:
    if link := server.sign_in_url():
        out.print(
            "There is no admin yet. To use the console and make the first account, open this within a day:"
        )
        out.print(plain(f"  {link}"))
    else:
        out.print(plain(f"The console is at {server.url}/admin"))


def demo(host: HostOption = None, port: PortOption = None) -> None:
    """Try Longline out. It crawls a small invented web on this machine, and serves the search site."""
    from longline.cli.crawl import print_summary
    from longline.cli.progress import show_progress
    from longline.demo.topic import TOPIC, running_demo
    from longline.web.server import Server

    with running_demo() as (engine, duty_room):
        server = Server(engine, host, port, or_any_port=port is None)
        duty_room.server_url = server.url
        with show_progress() as progress:
            summary = engine.crawl(TOPIC, progress=progress)
        print_summary(summary)
        out.print()
        for url in (server.url, *server.shared_urls):
            out.print(plain(f"Open {url}/topics/{TOPIC}", "bold"))
        out.print("Try 集装箱, 封航 or reefer. Ctrl-C ends the demo and removes its data.")
        out.print(plain(f"To see tomorrow's news reach a chat group and a portal: {duty_room.url}"))
        _print_console_link(server)
        _run(server)


def _run(server: "Server") -> None:
    from longline.runner.control import STOP_SIGNALS

    for each in STOP_SIGNALS:  # they then act like Ctrl-C, which lets the clean-up run
        signal.signal(each, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.run()
