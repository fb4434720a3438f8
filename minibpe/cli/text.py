"""The commands for your own text."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from itertools import chain, cycle

import minibpe
from minibpe.data.vocabularies import MODELS, bundled_name
from minibpe.display.escaping import one_line, to_csv, to_table
from minibpe.display.pieces import readable
from minibpe.display.style import count
from minibpe.errors import MinibpeError
from minibpe.files import UnreadableError, require_folder_of
from minibpe.models.tokenizer import AnyTokenizer
from minibpe.reader import Options, documents_at, text_at, would_read

TRAINERS: dict[str, Callable[..., AnyTokenizer]] = {
    "char-bpe": minibpe.CharBPE.train,
    "byte-bpe": minibpe.ByteBPE.train,
    "wordpiece": minibpe.WordPiece.train,
    "unigram": minibpe.Unigram.train,
}
# Black on pale blue, orange, green and pink.
_COLOURS = [f"\x1b[38;5;16;48;5;{number}m" for number in (153, 223, 151, 218)]
_FORMS = {"tokens": ",", "unknown_rate": ".2%", "cost": ",.6g", "documents_that_fit": ".1%"}


def _reading(file: str, arguments: Namespace) -> Options:
    return Options(file, arguments.column, arguments.encoding, arguments.keep_crlf, "terminal")


def _load(name: str, pattern: str | None) -> AnyTokenizer:
    return (
        minibpe.load(name) if pattern is None or bundled_name(name) else minibpe.load(name, pattern)
    )


def train(arguments: Namespace) -> None:
    output, files = arguments.output, arguments.files
    options = {name: value for name in ("pattern", "digits") if (value := getattr(arguments, name))}
    if arguments.algorithm != "byte-bpe" and (options or arguments.format == "tiktoken"):
        raise MinibpeError("--pattern, --digits and --format tiktoken are for byte-bpe only.")
    if arguments.format == "huggingface" and output.is_dir():
        output /= "tokenizer.json"
    require_folder_of(output)
    if any(would_read(file, output) for file in files):
        raise MinibpeError(f"{output} is one of the files to read. Choose another --output.")

    documents = chain.from_iterable(documents_at(_reading(file, arguments)) for file in files)
    try:
        tokenizer = TRAINERS[arguments.algorithm](
            documents, arguments.vocab_size, special_tokens=arguments.special_token, **options
        )
    except UnreadableError:
        raise
    except MinibpeError as error:
        raise MinibpeError(f"Cannot train on {', '.join(files)}: {error}") from None
    tokenizer.save(output, arguments.format)
    done = f"Wrote {output}: {arguments.algorithm}, {count(tokenizer.vocab_size, 'token')}."
    # An output that is no file may be standard output itself.
    print(one_line(done), file=sys.stdout if output.is_file() else sys.stderr)


def encode(arguments: Namespace) -> None:
    tokenizer = _load(arguments.tokenizer, arguments.pattern)
    if arguments.file == "-" and sys.stdin.isatty():
        print("Type some text, then Ctrl+D (on Windows, Ctrl+Z and Enter).", file=sys.stderr)
    ids = tokenizer.encode(text_at(_reading(arguments.file, arguments)), arguments.special)
    pieces = {id: readable(tokenizer.piece(id)) for id in set(ids)}
    if arguments.json:
        shown = [pieces[id] for id in ids]
        print(
            json.dumps(
                {"ids": ids, "pieces": shown, "count": len(ids), "tokenizer": arguments.tokenizer}
            )
        )
    elif (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    ):
        sys.stdout.writelines(_coloured([pieces[id] for id in ids]))
        print(f"\n{count(len(ids), 'token')}")
    else:
        sys.stdout.writelines(f"{id}\t{pieces[id]}\n" for id in ids)


def _coloured(pieces: list[str]) -> Iterator[str]:
    for piece, colour in zip(pieces, cycle(_COLOURS)):
        yield f"{colour}{piece}\x1b[0m" + ("\n" if piece.endswith(("↵", "<0x0A>")) else " ")


def compare(arguments: Namespace) -> None:
    tokenizers = {
        name: _load(name, arguments.pattern) for name in arguments.tokenizer or MODELS.values()
    }
    texts = {file: documents_at(_reading(file, arguments)) for file in arguments.files}
    table = minibpe.compare(texts, tokenizers, price=arguments.price, context=arguments.context)
    records = table.to_dict("records")
    if arguments.csv:
        rows = [[round(v, 9) if isinstance(v, float) else v for v in r.values()] for r in records]
        print(to_csv([list(table.columns), *rows]), end="")
        return
    for file in texts:
        header = [name for name in table.columns if name != "text"]
        cells = [
            [r["tokenizer"], *(format(r[name], _FORMS.get(name, ".2f")) for name in header[1:])]
            for r in records
            if r["text"] == file
        ]
        print(
            one_line(file),
            to_table([[name.replace("_", " ") for name in header], *cells]),
            "",
            sep="\n",
        )
    if lossy := dict.fromkeys(r["tokenizer"] for r in records if r["unknown_rate"] > 0):
        print(
            one_line(
                "Some text is lost as unknown tokens, so these are not as cheap as they look: "
                f"{', '.join(lossy)}."
            )
        )
