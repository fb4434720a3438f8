"""`minibpe compare` on chat logs and repositories."""

import csv
import gzip
import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from minibpe import load
from minibpe.cli import main
from tests.support import hub_file, need, unavailable

ARGUMENTS = json.dumps({"query": "the white whale " * 500})
TOOLS = [{"type": "function", "function": {"name": "search", "description": "Looks it up"}}]
CALL = {"id": "1", "type": "function", "function": {"name": "search", "arguments": ARGUMENTS}}
PLAIN = {
    "messages": [{"role": "user", "content": "Où?"}, {"role": "assistant", "content": "At sea."}]
}
WITH_TOOLS = {
    "tools": TOOLS,
    "messages": [
        {"role": "user", "content": "Find it."},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "1", "content": "Found."},
        {"role": "assistant", "content": "Here it is."},
    ],
}
TEMPLATE = (
    "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{{ m.content or '' }}{% for c in m.tool_calls %}{{ c.function | tojson }}{% endfor %}"
    "<|im_end|>{% endfor %}{{ '<|im_start|>assistant\n' if add_generation_prompt }}"
)


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    """The rows of the CSV, and what went to standard error."""
    monkeypatch.chdir(tmp_path)

    def compare(words, status=0):
        assert main(["compare", *words.split(), "--csv"]) == status
        out, err = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), err

    return compare


def log(*records):
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")


def test_a_log_is_counted_as_transformers_renders_it(compare):
    load("smollm2").with_stages(chat_template=TEMPLATE).save("model", format="transformers")
    apply = need("transformers").AutoTokenizer.from_pretrained("model").apply_chat_template
    sent, whole = (
        [
            len(
                apply(r["messages"][:end], r.get("tools"), add_generation_prompt=bool(end))[
                    "input_ids"
                ]
            )
            for r in (PLAIN, WITH_TOOLS)
        ]
        for end in (-1, None)
    )
    log(PLAIN, WITH_TOOLS)
    (row,), notes = compare(
        "log.jsonl --chat --tokenizer model --price 2 --output-price 10 --context 100"
    )
    written = sum(whole) - sum(sent)
    assert row["count"] == "exact" and "minibpe" not in notes
    assert [int(row[key]) for key in ("input_tokens", "output_tokens", "longest")] == [
        sum(sent),
        written,
        whole[1],
    ]
    assert float(row["cost"]) == pytest.approx((2 * sum(sent) + 10 * written) / 1e6)
    assert (row["conversations"], row["conversations_that_fit"]) == ("2", "1")


def test_a_published_template_with_content_in_parts(compare):
    repository = "HuggingFaceTB/SmolLM3-3B"
    hub_file(repository, "chat_template.jinja")
    reference = need("transformers").AutoTokenizer.from_pretrained(repository)
    expected = reference.apply_chat_template(
        PLAIN["messages"][:1], TOOLS, add_generation_prompt=True
    )
    log(
        {
            "tools": TOOLS,
            "messages": [{"role": "user", "content": [{"type": "text", "text": "Où?"}]}],
        }
    )
    (row,), _ = compare(f"log.jsonl --chat --tokenizer {repository}")
    assert (int(row["input_tokens"]), row["output_tokens"]) == (len(expected["input_ids"]), "0")


def test_with_no_published_framing_the_count_is_an_estimate(compare, tiktoken):
    encode = tiktoken.get_encoding("o200k_base").encode
    log(PLAIN)
    (row,), notes = compare("log.jsonl --chat --tokenizer gpt-4o")
    assert int(row["input_tokens"]) == 3 + len(encode("user")) + len(encode("Où?")) + 3
    assert (int(row["output_tokens"]), row["count"]) == (len(encode("At sea.")), "estimate")
    assert "no published chat template" in notes


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("gpt-4o", "no published"),
        ("smollm2", "no place for tool calls"),
        ("mistral-7b-v0.1", "take turns"),
    ],
)
def test_tool_calls_are_counted_even_where_the_template_has_no_place_for_them(compare, name, why):
    log(PLAIN, WITH_TOOLS)
    (row,), notes = compare(f"log.jsonl --chat --tokenizer {name} --context 1000")
    assert int(row["input_tokens"]) > len(load(name).encode(ARGUMENTS)) > 1000
    assert (row["count"], row["conversations_that_fit"]) == ("estimate", "1") and why in notes


def test_a_picture_and_an_answer_outside_the_messages_are_named(compare):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 9000}}
    log(PLAIN, {"messages": [{"role": "user", "content": [picture]}], "response": "A whale."})
    (row,), notes = compare("log.jsonl --chat --tokenizer smollm2")
    assert row["count"] == "estimate" and int(row["input_tokens"]) < 100
    assert (
        "'image_url' is no text" in notes
        and "from line 2" in notes
        and "'response' is not counted" in notes
    )


LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in (PLAIN, WITH_TOOLS))
FORMS = {
    "windows": ("\n" + LINES + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "wide": LINES.encode("utf-16"),
    "packed": gzip.compress(LINES.encode()),
    "list": json.dumps([PLAIN, WITH_TOOLS]).encode(),
    "indented": json.dumps([PLAIN, WITH_TOOLS], indent=2).encode(),
    "batch": "\n".join(json.dumps({"body": record}) for record in (PLAIN, WITH_TOOLS)).encode(),
    "bare": (json.dumps(PLAIN["messages"]) + "\n" + json.dumps(WITH_TOOLS)).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_log_gives_the_same_count(compare, form):
    log(PLAIN, WITH_TOOLS)
    expected, _ = compare("log.jsonl --chat --tokenizer gpt2")
    Path("log.jsonl").write_bytes(FORMS[form])
    assert compare("log.jsonl --chat --tokenizer gpt2")[0] == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"messages": [{"role": ', "line 3 is cut off"),
        ('{"text": "a"}', "line 3 has no list of 'messages'"),
        ('{"messages": [{"content": "a"}]}', "line 3 has no 'role' in message 1"),
        ('{"messages": [{"role": "user"}]}', "line 3 has no 'content'"),
        (json.dumps(PLAIN | {"tools": "search"}), "line 3 has 'tools' that"),
    ],
)
def test_a_bad_record_names_its_file_and_line(compare, line, message):
    Path("log.jsonl").write_text(f"{LINES}\n{line}\n{LINES}", encoding="utf-8")
    assert f"log.jsonl: {message}" in compare("log.jsonl --chat", status=1)[1]


def test_the_longest_conversations_are_listed_and_a_log_is_recognised(compare, capsys):
    log(PLAIN, WITH_TOOLS)
    assert "looks like a chat log" in compare("log.jsonl --column content --tokenizer gpt2")[1]
    main(["compare", "log.jsonl", "--chat", "--tokenizer", "gpt2"])
    longest = capsys.readouterr().out.partition("The longest")[2]
    assert 0 < longest.index("line 2") < longest.index("line 1")


FILES = {
    ".gitignore": "*.log\nbuild/\n/top.txt\n!keep.log\n!build/back.txt\n",
    "a.log": "no", "keep.log": "yes", "top.txt": "no", "build/back.txt": "no", "build/b/c.py": "no",
    "src/.gitignore": "!b.log\r\n*.tmp\r\n", "src/b.log": "yes", "src/c.tmp": "no",
    "src/top.txt": "yes",
    "src/d.log": "no", ".github/ci.yml": "on: push", "package.json": '{"a": "b", "c": "d"}',
    "table.csv": "a,b\n1,2,3\n", "big.py": "x = 1\n" * 99, "empty.py": "", "poetry.lock": "yes",
}  # fmt: skip


@pytest.fixture
def repository(compare):
    if not shutil.which("git"):
        unavailable("git is not on the PATH")
    subprocess.run(["git", "init", "-q", "repo"], check=True)
    for name, text in FILES.items():
        Path("repo", name).parent.mkdir(parents=True, exist_ok=True)
        Path("repo", name).write_bytes(text.encode())


@pytest.mark.parametrize("folder", ["repo", "repo/src"])
def test_a_repository_has_the_files_that_git_sees(compare, repository, folder, tiktoken):
    command = ["git", "-c", "core.excludesFile=", "ls-files", "--others", "--exclude-standard"]
    listed = subprocess.check_output(command, cwd=folder, text=True).split()
    encode = tiktoken.get_encoding("o200k_base").encode
    expected = {name: len(encode(Path(folder, name).read_text())) for name in listed}
    rows, _ = compare(f"{folder} --repo --by-file --tokenizer gpt-4o")
    assert {row["file"]: int(row["gpt-4o"]) for row in rows} == expected
    assert [int(row["gpt-4o"]) for row in rows] == sorted(expected.values(), reverse=True)
    assert compare(f"{folder} --repo --tokenizer gpt-4o")[0][0]["tokens"] == str(
        sum(expected.values())
    )


def test_what_a_repository_leaves_out_is_counted(compare, repository):
    Path("repo/logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    Path("repo/link").symlink_to(Path("repo").resolve())
    _, notes = compare("repo --repo --exclude *.lock --exclude .github/ --tokenizer gpt2")
    for said in (
        "6 files, ignored by git",
        "2 files, excluded",
        "1 file, not readable as text",
        "1 file, not a plain",
    ):
        assert f"left out {said}" in notes
    assert "looks like a repository" in compare("repo/src --tokenizer gpt2")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("repo --exclude a", "--exclude goes with --repo"),
        ("repo --output-price 0", "--output-price goes with --chat"),
        ("repo --repo --chat", "does not go with"),
        ("repo/big.py --repo", "a repository is a folder"),
        ("repo --chat", "Is a directory"),
        ("absent --chat", "No such file"),
    ],
)
def test_options_that_cannot_work_are_refused(compare, repository, words, message):
    assert message in compare(f"{words} --tokenizer gpt2", status=1)[1]
