"""The examples of docs/command.md and docs/python.md work, and their tables match the product."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from pose_app.cli.commands import app
from pose_app.outputs.joint_csv import COLUMNS
from tests.support.command import pose

DOCS = Path(__file__).parents[2] / "docs"
COMMAND, PYTHON = ((DOCS / name).read_text() for name in ("command.md", "python.md"))
COMMANDS = typer.main.get_command(app).commands


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.mark.parametrize("line", "".join(blocks(COMMAND, "sh")).splitlines())
def test_a_command_writes_its_outputs(line, footage):
    pose(*shlex.split(line)[1:])
    assert all(Path(output).stat().st_size > 1000 for output in re.findall(r"-o (\S+)", line))


@pytest.mark.parametrize("line", re.findall(r"^\| `(pose .*?)`", COMMAND, re.MULTILINE))
def test_a_command_in_a_table_parses(line):
    _, name, *arguments = shlex.split(line)
    assert not COMMANDS[name].make_context(name, arguments).args


@pytest.mark.parametrize("code", blocks(PYTHON, "python"), ids=lambda code: code.split()[1])
def test_a_python_example_prints_numbers(code, footage, capsys):
    exec(code, {})
    assert re.search(r"[1-9]", capsys.readouterr().out)


def test_the_options_are_those_documented():
    def plain(options):
        return {option.replace("--no-", "--") for option in options if option.startswith("--")} - {"--help"}

    real = [name for command in COMMANDS.values() for option in command.params for name in option.opts]
    assert plain(real) == plain(re.findall(r"--[a-z][a-z-]+", COMMAND))


def test_every_angle_is_documented():
    for column in COLUMNS:
        if column.endswith("_deg"):
            joint, angle = column.split("_")[-3:-1]
            assert re.search(rf"^\| .*`{joint}`.*`{angle}`", COMMAND, re.MULTILINE), column
