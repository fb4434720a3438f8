"""Running a learner's function so that a crash or an endless loop becomes a result."""

import copy
import io
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from types import FrameType
from typing import Any

# Counting lines works on every system and gives the same verdict on a busy machine.
MAX_LINES = 1_000_000
# For loops whose lines get slower as they go.
MAX_CPU_SECONDS = 5.0


class _TooLong(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        return super().write(text) if self.tell() < 500 else len(text)


@dataclass(frozen=True)
class Attempt:
    result: Any = None
    error: BaseException | None = None
    endless: bool = False
    changed_arguments: bool = False
    printed: str = ""

    def describe_error(self) -> str:
        frames = traceback.extract_tb(self.error.__traceback__ if self.error else None)
        theirs = [frame for frame in frames[1:] if frame.filename == frames[1].filename]
        where = f", at: {theirs[-1].line}" if theirs and theirs[-1].line else ""
        return f"{type(self.error).__name__}: {self.error}{where}"


def attempt(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Attempt:
    lines = 0
    deadline = time.thread_time() + MAX_CPU_SECONDS

    def count_line(_frame: FrameType, _event: str, _argument: Any) -> Any:
        nonlocal lines
        lines += 1
        if lines > MAX_LINES or (lines % 512 == 0 and time.thread_time() > deadline):
            raise _TooLong
        return count_line

    copies, printed, debugger = copy.deepcopy(arguments), _Printed(), sys.gettrace()
    try:
        with redirect_stdout(printed):
            sys.settrace(count_line)
            try:
                result = function(*copies)
            finally:
                sys.settrace(debugger)
    except _TooLong:
        return Attempt(endless=True, printed=printed.getvalue())
    except (Exception, SystemExit) as error:
        return Attempt(error=error, printed=printed.getvalue())
    if type(result).__module__ == "numpy":  # as good as the list or the number that it holds
        result = result.tolist()
    return Attempt(result, changed_arguments=copies != arguments, printed=printed.getvalue())
