"""The `notify` command."""

import typer

from longline.cli.options import HomeOption, JsonOption, TopicArgument, VerboseOption, open_home
from longline.cli.output import counted, err, out, plain, print_json


def notify(
    context: typer.Context,
    topic: TopicArgument,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Send now what the topic's subscriptions have waiting, digests too."""
    from longline.cli.progress import INTERRUPTED, stop_on_signal

    engine = open_home(context, home)
    with stop_on_signal() as stop:
        summary = engine.notify(topic, stop=stop)
    for failure in summary.failures:
        err.print(plain("failed:", "bold red"), plain(failure))
    if as_json:
        print_json(summary)
    elif summary.messages or summary.failures:
        out.print(f"Sent {counted(summary.items, 'item')} in {counted(summary.messages, 'message')}.")
    elif engine.subscriptions(topic):
        out.print("Nothing waits to be sent.")
    else:
        out.print(
            "The topic has no subscriptions. Add [[subscriptions]] to its file, or subscribe on a results page."
        )
    raise typer.Exit(INTERRUPTED if stop.is_set() else int(bool(summary.failures)))
