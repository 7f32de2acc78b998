"""Showing the user a failure's cause, and keeping tracebacks for our own bugs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import click

from farshore.errors import FarshoreError

# Control characters but tab and newline, and those that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a manifest or a device, made unable to steer the terminal."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly, as it should after `| head`.
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if isinstance(cause, OSError) and cause.filename:
            raise click.ClickException(printable(f"{cause.filename}: {cause.strerror}")) from None
        if isinstance(cause, FarshoreError | OSError):
            raise click.ClickException(printable(str(cause))) from None
        raise
