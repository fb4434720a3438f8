"""Running a Jinja template that came from a file: in a sandbox, and within limits."""

import json
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, NoReturn

from jinja2 import Template, nodes, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from minibpe.errors import MinibpeError

LONGEST_OUTPUT = 100_000_000
SECONDS = 10.0
# The largest number that `**` may make.
MOST_BITS = 100_000
# A name that no template can spell, and so none can set.
_DEADLINE = "the deadline"


def run_template(source: str, **variables: Any) -> str:
    variables[_DEADLINE] = time.monotonic() + SECONDS
    parts, size = [], 0
    try:
        for part in _compile(source).generate(variables):
            parts.append(part)
            if (size := size + len(part)) > LONGEST_OUTPUT:
                _refuse(f"it wrote over {LONGEST_OUTPUT:,} characters")
    except Exception as error:  # a template can fail in any way
        raise MinibpeError(f"The chat template failed: {error}") from None
    return "".join(parts)


def _refuse(reason: str) -> NoReturn:
    raise ValueError(reason)


def _check_the_time(context: Context) -> None:
    if time.monotonic() > context[_DEADLINE]:
        _refuse(f"it ran for over {SECONDS:g} s")


@pass_context
def _timed(context: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        _check_the_time(context)
        yield item


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(["*", "**"])

    def call(self, context: Context, function: Any, /, *arguments: Any, **options: Any) -> Any:
        _check_the_time(context)
        return super().call(context, function, *arguments, **options)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        match operator, left, right:
            case "**", int(), int() if left.bit_length() * right > MOST_BITS:
                _refuse(f"it made a number of over {MOST_BITS:,} bits")
            case ("*", str() | list() as items, int(n)) | ("*", int(n), str() | list() as items):
                if len(items) * n > LONGEST_OUTPUT:
                    _refuse(f"it repeated something to a length of over {LONGEST_OUTPUT:,}")
        return super().call_binop(context, operator, left, right)


@lru_cache(maxsize=16)
def _compile(source: str) -> Template:
    """With the settings and helpers that `transformers` gives a template."""
    sandbox = _Sandbox(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
    sandbox.filters["tojson"] = lambda value, **how: json.dumps(
        value, **{"ensure_ascii": False} | how
    )
    sandbox.filters["timed"] = _timed
    sandbox.globals["raise_exception"] = _refuse
    sandbox.globals["strftime_now"] = lambda form: datetime.now().strftime(form)
    tree = sandbox.parse(source)
    # A loop that writes and calls nothing would otherwise never look at the clock.
    for loop in list(tree.find_all(nodes.For)):
        loop.iter = nodes.Filter(loop.iter, "timed", [], [], None, None, lineno=loop.lineno)
    tree.set_environment(sandbox)
    return sandbox.from_string(tree)
