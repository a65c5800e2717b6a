"""What a command says when it fails, and the status that it exits with."""

import errno
import io
import os
import sys
import traceback
from contextlib import suppress

import click

from function.cli.output import Exit, printable_lines

# EBADF is a stream that was opened only for reading.
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def report(error: BaseException) -> Exit:
    """Explain a failure on standard error, if that can still be written, and return its status."""
    status, message = _explained(error)
    with suppress(OSError):
        click.echo(printable_lines(message), err=True, nl=False)
    _drop_unwritten()
    return status


def _explained(error: BaseException) -> tuple[Exit, str]:
    match error:
        case click.ClickException():
            error.show(shown := io.StringIO())
            return Exit.USAGE if isinstance(error, click.UsageError) else Exit.NEEDS_MENDING, shown.getvalue()
        case KeyboardInterrupt():
            return Exit.INTERRUPTED, ""
        case BrokenPipeError():
            return Exit.CLOSED_PIPE, ""
        case OSError() if error.errno in _CANNOT_WRITE:
            return Exit.CANNOT_WRITE, f"Error: cannot write {error.filename or 'output'}: {error.strerror}\n"
    trace = "".join(traceback.format_exception(error))
    return Exit.FAULT, f"{trace}Error: this is a fault in Holdfast. Please report it, with the lines above.\n"


def _drop_unwritten() -> None:
    """The interpreter flushes both streams as it exits, and if that fails it replaces the status with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
