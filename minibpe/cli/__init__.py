"""The `minibpe` command."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from minibpe.cli.arguments import parse
from minibpe.display.escaping import one_line
from minibpe.errors import MinibpeError


def _say(message: object, *_: Any, **__: Any) -> None:
    print(f"minibpe: {one_line(str(message))}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 everywhere. A terminal gets what it can show.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    arguments = parse(list(sys.argv[1:] if argv is None else argv))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _say
            arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would complain again while it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MinibpeError, OSError) as error:
        _say(error)
        return 1
    except MemoryError as error:
        error.__traceback__ = None  # it holds on to what filled the memory
        _say("ran out of memory. Give it less at a time, such as a large file in parts.")
        return 1
    except KeyboardInterrupt:
        _say("interrupted.")
        return 130
    return 0
