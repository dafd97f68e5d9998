"""The `model` commands, which manage the home's embedding model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.options import HomeOption, JsonOption, open_home
from longline.cli.output import out, plain, print_json, table

if TYPE_CHECKING:
    from longline.engine import Longline
    from longline.maintenance.models.home_model import ModelState


def model(context: typer.Context, json: JsonOption = False, home: HomeOption = None) -> None:
    """Search and crawl by meaning, with a local embedding model. Alone, it is `model show`."""
    if context.invoked_subcommand is None:
        show(context, json, home)


def _open(context: typer.Context, home: Path | None) -> "Longline":
    return open_home(context, home or (context.parent or context).params["home"])


def get(
    context: typer.Context,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME or FOLDER]", help="Else a model for 50 languages, which is a 480 MB download."
        ),
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Such as https://hf-mirror.com; else $HF_ENDPOINT.")
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Fetch a model from Hugging Face or open a folder, turn it on, and make every topic's vectors."""
    from longline.cli.progress import INTERRUPTED, show_progress, stop_on_signal

    with stop_on_signal() as stop, show_progress() as progress:
        state = _open(context, home).model.get(source, mirror=mirror, progress=progress, stop=stop)
    if json:
        print_json(state)
    elif state.stopped:
        out.print("Stopped. The same command resumes.")
    else:
        _print_state(state)
    if state.stopped:
        raise typer.Exit(INTERRUPTED)


def show(context: typer.Context, json: JsonOption = False, home: HomeOption = None) -> None:
    """Show the model, and how far each topic's vectors are."""
    (print_json if json else _print_state)(_open(context, home).model.show())


def off(context: typer.Context, home: HomeOption = None) -> None:
    """Turn the model off, and delete its files."""
    _open(context, home).model.off()
    out.print("The model is off. Searches and crawls go by words alone.")


def _print_state(state: "ModelState") -> None:
    if state.device:
        device = "the processor" if state.device == "cpu" else "the GPU"
        out.print(plain(f"{state.name} is on: {state.size / 1e6:,.0f} MB, run by {device}.", "bold"))
    elif not state.problem:
        out.print(
            "No model is on, so searches and crawls go by words alone. `longline model get` fetches one."
        )
    for line in filter(None, [state.problem, state.warning]):
        out.print(plain(line, "yellow"))
    if state.topics:
        rows = [(name, each.made, each.waiting, each.in_part) for name, each in state.topics.items()]
        out.print(table(("topic", "with vectors", "waiting", "in part"), rows))
    if any(each.in_part for each in state.topics.values()):
        out.print("Meaning covers only parts of some long documents. Raise meaning.chunks to cover more.")
