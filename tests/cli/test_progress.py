"""The progress bar, on a real pseudo-terminal."""

import contextlib
import os
import pty
import subprocess
import sys

import pytest

from tests.shared import ROOT

pytestmark = pytest.mark.slow

COUNT = "for item in progress.track([1, 2, 3], 'Counting [things]'): print(item)"
PLAN = "from function.main import cli; cli(['plan', *sys.argv[1:]])"
HIDE_CURSOR, SHOW_CURSOR, ERASE_LINE = "\x1b[?25l", "\x1b[?25h", "\x1b[2K"


def command(code, *arguments, delay=0):
    setup = f"import sys; from function.cli import progress; progress.DELAY_SECONDS = {delay}"
    return [sys.executable, "-c", f"{setup}\n{code}", *arguments]


def on_terminal(arguments):
    """Return standard output, which is a pipe, and what reached the terminal on standard error."""
    screen, terminal = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=terminal, env=environment, cwd=ROOT
    ) as run:
        os.close(terminal)
        shown = b""
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        return run.stdout.read().decode(), shown.decode()


def test_a_terminal_gets_a_bar_that_is_erased_and_output_stays_on_standard_output():
    output, shown = on_terminal(command(COUNT))

    assert output == "1\n2\n3\n"
    assert "Counting [things]" in shown
    assert "3/3" in shown
    assert shown.endswith(ERASE_LINE)


def test_a_run_that_ends_before_the_delay_shows_nothing():
    assert on_terminal(command(COUNT, delay=3600)) == ("1\n2\n3\n", "")


def test_a_pipe_gets_nothing_even_if_colour_is_forced():
    ended = subprocess.run(
        command(COUNT), capture_output=True, text=True, check=True, env=os.environ | {"FORCE_COLOR": "1"}
    )

    assert (ended.stdout, ended.stderr) == ("1\n2\n3\n", "")


def test_the_cursor_is_back_before_an_error_is_printed():
    _, shown = on_terminal(command("for item in progress.track([1], 'Counting'): raise ValueError"))

    assert shown.index(HIDE_CURSOR) < shown.index(SHOW_CURSOR) < shown.index("Traceback")


def test_only_the_outer_of_two_loops_has_a_bar():
    code = "for _ in progress.track([1], 'Outer'): print(*progress.track([1, 2], 'Inner'))"

    output, shown = on_terminal(command(code))

    assert (output, "Outer" in shown, "Inner" in shown) == ("1 2\n", True, False)


@pytest.mark.parametrize("options", [[], ["--from", "examples/shop/environment.yaml"]], ids=["plan", "from"])
def test_a_plan_shows_how_many_claims_have_settled(options):
    output, shown = on_terminal(command(PLAN, *options, "examples/shop"))

    assert "4/4" in shown
    assert "shop/checkout" in output
    assert "\x1b" not in output
