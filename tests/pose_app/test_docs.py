"""The manual's examples work, its links lead somewhere, and its reference matches the product."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from bench.page import pages
from pose_app.cli.commands import app
from pose_app.outputs.joint_csv import COLUMNS
from tests.support.command import pose
from tests.support.ros.docs import documented_settings

ROOT = Path(__file__).parents[2]
FILES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = {file.name: file.read_text(encoding="utf-8") for file in FILES}
COMMANDS = typer.main.get_command(app).commands
COMMANDS = COMMANDS | {"hand record": COMMANDS["hand"].commands["record"]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def pose_lines(page):
    """The arguments of each `pose` command in the page's examples."""
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("pose ")]


@pytest.mark.parametrize(
    "name", ["first-result.md", "one-camera.md", "several-cameras.md", "avatars-and-files.md"]
)
def test_the_commands_for_the_tests_footage_write_their_outputs(name, footage):
    ran = 0
    for line in pose_lines(PAGES[name]):
        outputs = re.findall(r"-o (\S+)", " ".join(line))
        inputs = [word for word in line if re.search(r"\.[a-z]\w+$", word) and word not in outputs]
        if line[0] == "tags" or (outputs and inputs and all(Path(each).exists() for each in inputs)):
            pose(*line)
            assert all(Path(output).stat().st_size > 1000 for output in outputs)
            ran += 1
    assert ran


@pytest.mark.parametrize("line", pose_lines("".join(PAGES.values())), ids=" ".join)
def test_a_command_parses(line):
    words = 2 if line[:2] == ["hand", "record"] else 1
    name = " ".join(line[:words])
    assert not COMMANDS[name].make_context(name, line[words:]).args


@pytest.mark.parametrize("code", blocks(PAGES["python.md"], "python"), ids=lambda code: code.split()[1])
def test_a_python_example_prints_numbers(code, footage, capsys):
    exec(code, {})
    printed = capsys.readouterr().out
    assert printed.startswith("1 goal") if "scene.goals" in code else re.search(r"[1-9]", printed)


def test_the_reference_is_current():
    page = runpy.run_path(str(ROOT / "tools/write_reference.py"))["page"]
    assert PAGES["settings.md"] == page(), "Run make docs."


def test_the_figures_are_those_of_the_benchmarks():
    for path, page in pages().items():
        assert PAGES[path.name] == page, "Run make docs."


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_options_are_those_documented(name):
    real = {each.opts[0] for each in COMMANDS[name].params if each.param_type_name == "option"}
    rows = (row for row in documented_settings() if name in row[3].partition(";")[0].split(", "))
    assert real <= {f"--{row[0].replace('_', '-')}" for row in rows}


def test_no_page_names_an_option_that_is_gone():
    real = {
        name for c in COMMANDS.values() for each in c.params for name in (*each.opts, *each.secondary_opts)
    }
    for name, page in PAGES.items():
        named = set(re.findall(r"`(--[a-z][a-z-]*[a-z])\b(?![-=])", page)) - {"--show-args"}
        assert name == "CHANGELOG.md" or named <= real, name


def test_every_link_leads_somewhere():
    for file in FILES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[file.name]):
            assert (file.parent / target).exists(), (file.name, target)
            headings = re.findall(r"^#+ (.*)", PAGES.get(Path(target).name or file.name, ""), re.MULTILINE)
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            assert not anchor or anchor in anchors, (file.name, target, anchor)


def test_the_source_names_only_pages_that_exist():
    for folder in ("src", "launch", "bench", "tools"):
        for file in (ROOT / folder).rglob("*.py"):
            assert set(re.findall(r"docs/([\w-]+\.md)", file.read_text(encoding="utf-8"))) <= set(PAGES), file


def test_every_angle_is_documented():
    for column in COLUMNS:
        if column.endswith("_deg"):
            joint, angle = column.split("_")[-3:-1]
            assert re.search(rf"^\| .*`{joint}`.*`{angle}`", PAGES["avatars-and-files.md"], re.MULTILINE), (
                column
            )
