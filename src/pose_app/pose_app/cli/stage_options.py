"""Turns the stages' settings into a command's options."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from pose_app.options import Stages
from pose_core.settings import Description, kind_of

Command = Callable[..., None]

_METAVARS = {int: "N", float: "NUMBER", str: "TEXT", tuple: "TEXT"}


def with_settings(stages: Stages) -> Callable[[Command], Command]:
    """Replaces a command's `**settings` by one option for each setting. Only typed ones are passed on."""

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        # By name, since stages share some settings.
        options = {setting[0]: _option(*setting) for stage in stages for setting in stage.describe()}
        context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
        wants_context = any(parameter.name == context.name for parameter in own)
        parameters = [*own, *options.values(), *[context] * (not wants_context)]

        @wraps(command)
        def run(**values: Any) -> None:
            source = (values["context"] if wants_context else values.pop("context")).get_parameter_source
            for name in options:
                if source(name).name == "DEFAULT":
                    del values[name]
            command(**values)

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _option(name: str, default: Any, description: Description) -> inspect.Parameter:
    kind: Any = kind_of(default)
    words, metavar = description.help, "|".join(description.choices) or _METAVARS.get(kind)
    if kind is tuple:
        kind, default, words = list[str], list(default) or None, f"{words} May be repeated."
    option = typer.Option(help=words, metavar=metavar, show_default=bool(default))
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind | None, option]
    )
