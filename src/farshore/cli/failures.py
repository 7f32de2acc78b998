"""Shows the user a failure's cause, and keeps tracebacks for our own bugs."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from farshore.core.errors import FarshoreError, printable, root_cause


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = root_cause(error)
        if isinstance(cause, BrokenPipeError):
            raise cause from None  # click ends quietly, as it should after `| head`.
        if isinstance(cause, OSError) and cause.filename:
            raise click.ClickException(printable(f"{cause.filename}: {cause.strerror}")) from None
        if isinstance(cause, FarshoreError | OSError):
            raise click.ClickException(printable(str(cause))) from None
        raise
