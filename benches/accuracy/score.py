"""Scores checkpoint-lsp on labelled public handoffs. docs/accuracy.md says how to get the clones."""

from __future__ import annotations

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# How much of a step's beginning must be found in the file to place it.
MATCHED_LETTERS = 24

Row = dict[str, str]


def rows(name: str) -> list[Row]:
    with (HERE / name).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def line_numbers(ranges: str) -> set[int]:
    numbers: set[int] = set()
    for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges):
        numbers.update(range(int(first), int(last or first) + 1))
    return numbers


def letters(text: str) -> str:
    return "".join(character for character in text.casefold() if character.isalpha())


def places_of(step: str, lines: list[str]) -> set[int]:
    """The lines on which a step may begin."""
    wanted = letters(step.removeprefix("[suspicious]").splitlines()[0])[:MATCHED_LETTERS]
    places = set()
    for index, line in enumerate(lines):
        own = letters(line)
        if 0 <= (own + letters("".join(lines[index + 1 : index + 3]))).find(wanted) < len(own):
            places.add(index + 1)
    return places


def resume(program: Path, clone: Path, commit: str, path: str) -> tuple[Any, list[str]]:
    """What `resume` says in a fresh checkout of a commit, and the file's lines."""
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "PATH": os.environ["PATH"], "GIT_LFS_SKIP_SMUDGE": "1"}
        project = Path(home) / clone.name.partition("+")[2]

        def run(*command: str | Path, folder: Path = project) -> bytes:
            return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False).stdout

        run("git", "clone", "--shared", "--no-checkout", clone.resolve(), project, folder=Path(home))
        if not project.is_dir():
            sys.exit(f"{clone} is no clone")
        run("git", "checkout", "--detach", commit)
        if run("git", "rev-parse", "HEAD").decode().strip() != commit:
            sys.exit(f"{clone} has no commit {commit}")
        answer = run(program, "resume", f"./{path}", "--yes", "--json")
        return json.loads(answer or "{}"), (project / path).read_text("utf-8", "replace").split("\n")


def score(program: Path, clone: Path, row: Row, verdicts: dict[tuple[str, ...], str]) -> Iterator[tuple[str, str]]:
    """Each count that this file adds to, with what a reader needs to find the case."""
    result, lines = resume(program, clone, row["commit"], row["path"])
    yield row["kind"], ""
    if not result.get("path"):
        yield f"{row['kind']} not recognised", "-"
        return
    findings = result["findings"]
    if row["later"] != "-":
        yield "also checked at a later commit", ""
        findings += resume(program, clone, row["later"], row["path"])[0]["findings"]
    distinct = {(str(found["start"]["line"]), found["rule"], found["severity"]): found["message"] for found in findings}
    for (line, rule, severity), message in distinct.items():
        if severity != "info":
            verdict = verdicts.get((row["repository"], line, rule), "not labelled")
            yield f"{severity} in a {row['kind']}: {verdict}", f"line {line} {rule}: {message}"
    if row["kind"] != "handoff":
        return
    first, still_open = line_numbers(row["first"]), line_numbers(row["open"])
    steps = [places_of(step, lines) for step in result["next"]]
    if first:
        yield "has a first step", ""
    if steps:
        yield "first step " + ("right" if steps[0] & first else "wrong"), f"line {sorted(steps[0])}"
    stale = [sorted(places) for places in steps if not places & (still_open | first)]
    if stale:
        yield "offers a step outside the open work", f"lines {stale}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the checkpoint-lsp to score")
    parser.add_argument("clones", type=Path, help="a folder with a clone named OWNER+NAME for each file")
    parser.add_argument("--set", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--cases", action="store_true", help="name each case")
    arguments = parser.parse_args()

    verdicts: dict[tuple[str, ...], str] = {
        (row["repository"], row["line"], row["rule"]): row["verdict"] for row in rows("findings.tsv")
    }
    counts: Counter[str] = Counter()
    for row in rows("files.tsv"):
        if row["set"] != arguments.set:
            continue
        clone = arguments.clones / row["repository"].replace("/", "+")
        for name, case in score(arguments.program.resolve(), clone, row, verdicts):
            counts[name] += 1
            if arguments.cases and case:
                print(f"{name}: {clone.name}/{row['path']} {case}")
    for name, count in sorted(counts.items()):
        print(f"{count:4} {name}")


if __name__ == "__main__":
    main()
