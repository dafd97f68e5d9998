"""The `login`, `preview`, `plugins` and `import-nutch` commands, which set a topic up for real sites."""

from pathlib import Path
from typing import Annotated

import typer

from longline.cli.options import (
    HomeOption,
    JsonOption,
    TopicArgument,
    VerboseOption,
    open_home,
    with_wildcards_expanded,
)
from longline.cli.output import counted, fail, out, plain, print_json, table

_DIFF_PREFIXES = {"same": ("  ", ""), "added": ("+ ", "green"), "dropped": ("- ", "red")}


def login(
    context: typer.Context,
    topic: TopicArgument,
    json: JsonOption = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Try the topic's logins, and show each step."""
    trials = open_home(context, home).try_logins(topic)
    if json:
        print_json(trials)
    for trial in () if json else trials:
        out.print(plain(trial.url, "bold"))
        for step in trial.steps:
            out.print(plain(f"  {step}"))
        if trial.problem:
            fail(f"the login failed: {trial.problem}")
        elif trial.is_proven:
            out.print("  Signed in.", style="green")
        else:
            out.print(
                "  Signed in, as far as can be seen. To be sure, set `check` or `success`.", style="green"
            )
        for remark in trial.remarks:
            out.print(plain(f"  Note: {remark}.", "yellow"))
    raise typer.Exit(int(any(trial.problem for trial in trials)))


def preview(
    context: typer.Context,
    topic: TopicArgument,
    source: Annotated[str, typer.Argument(metavar="URL|FILE")],
    json: JsonOption = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Show what the topic's rules do to a page. Nothing is stored."""
    found = open_home(context, home).preview(topic, source)
    if json:
        return print_json(found.to_dict())
    facts = {
        "page": f"{found.url} ({'as stored' if found.is_stored else 'read just now'})",
        "rules": ", ".join(map(str, found.rules)) or "none matches",
        "title": found.title,
        "date": found.date,
        "category": found.category,
        **{f"fields.{name}": str(value).removesuffix(".0") for name, value in found.fields.items()},
    }
    out.print(table(("", ""), [(name, fact) for name, fact in facts.items() if fact]))
    out.print()
    for text, change in found.blocks:
        prefix, style = _DIFF_PREFIXES[change]
        out.print(plain(prefix + text, style))
    for warning in found.warnings:
        out.print(plain(f"Warning: {warning}.", "yellow"))
    return None


def plugins(
    context: typer.Context,
    topic: Annotated[str | None, typer.Argument(metavar="[TOPIC]", help="Also show which it uses.")] = None,
    home: HomeOption = None,
) -> None:
    """List the installed plugins."""
    from longline.plugins.manager import enabled_in, installed, is_built_in

    used = enabled_in(open_home(context, home).home.topic(topic)) if topic else None
    rows = [
        (
            name,
            "built in" if is_built_in(name) else point.value,
            "" if used is None else "on" if name in used else "off",
        )
        for name, point in installed().items()
    ]
    out.print(table(("", "", ""), rows))


def import_nutch(
    context: typer.Context,
    topic: TopicArgument,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Seed lists, regex-urlfilter.txt, httpclient-auth.xml, or their folders."
        ),
    ],
    home: HomeOption = None,
) -> None:
    """Make a topic from a Nutch setup, and list what could not be carried over."""
    done = open_home(context, home).import_nutch(topic, with_wildcards_expanded(map(str, paths)))
    carried = (
        counted(done.seeds, "seed"),
        counted(done.filters, "URL filter"),
        counted(done.logins, "login"),
    )
    out.print(plain(f"Wrote {done.path}: {', '.join(carried)}.", "bold"))
    if done.secrets_path:
        out.print(plain(f"The passwords are in {done.secrets_path}. Try them with `longline login {topic}`."))
    if done.left_out:
        out.print("Not carried over:")
    for each in done.left_out:
        out.print(plain(f"  {each}"))
