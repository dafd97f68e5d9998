"""The `longline` command: its subcommands, and how it reports errors."""

import os
import sys
from typing import Annotated

import typer

from longline.cli import (
    backup,
    crawl,
    files,
    keep,
    lists,
    mcp,
    model,
    notify,
    rows,
    search,
    serve,
    sites,
    status,
    suggest,
    topic,
    users,
)
from longline.cli.log_lines import show_warnings
from longline.cli.options import HomeOption, VerboseOption
from longline.cli.output import choose_encodings, fail, out
from longline.errors import LonglineError
from longline.runner.tuning import tune_process

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
app.command()(crawl.crawl)
app.command()(files.add)
app.command()(files.sync)
app.command()(files.remove)
app.command(context_settings={"ignore_unknown_options": True})(search.search)
app.command(context_settings={"ignore_unknown_options": True})(rows.rows)
app.command()(serve.serve)
app.command()(notify.notify)
app.command()(mcp.mcp)
app.command()(status.status)
app.command()(status.why)
app.command()(lists.lists)
app.command()(status.report)
app.command()(search.export)
app.command()(search.evaluate)
app.command()(crawl.reindex)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(backup.move)
app.command()(sites.login)
app.command()(sites.preview)
app.command()(sites.plugins)
app.command()(sites.import_nutch)
app.command()(serve.demo)

topics = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Make a topic, and teach it.")
for command in (
    topic.new,
    topic.test,
    topic.mark,
    keep.keep_list,
    topic.review,
    suggest.keywords,
    suggest.seeds,
    suggest.categories,
    topic.blacklist,
    topic.delete,
):
    topics.command()(command)
app.add_typer(topics, name="topic")

models = typer.Typer(rich_markup_mode=None, callback=model.model, invoke_without_command=True)
for model_command in (model.get, model.show, model.off):
    models.command()(model_command)
app.add_typer(models, name="model")

accounts = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Make accounts, and reset passwords."
)
for account_command in (users.add, users.reset, users.remove, users.token):
    accounts.command()(account_command)
accounts.command("list")(users.list_users)
app.add_typer(accounts, name="user")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out.print(f"longline {version('longline')}")
        raise typer.Exit


@app.callback()
def longline(
    verbose: VerboseOption = False,
    home: HomeOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Longline: a search engine for one subject. Give it seeds and keywords; it crawls and serves."""


def _prepare_process() -> None:
    # Looking for pydantic's plugins reads every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    tune_process()
    show_warnings()
    choose_encodings()


def main() -> None:
    """Run the command line. An error that the user can act on is printed as one line, with status 1."""
    _prepare_process()
    try:
        app(prog_name="longline", windows_expand_args=False)  # or a query's * would become file names
    except LonglineError as error:
        fail(error)
        sys.exit(1)
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
        sys.exit(1)
