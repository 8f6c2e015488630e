"""Ask assemble_context the questions of questions.json, once each, and score the answers.

The questions and their truths are model-labelled, from grep and the files alone. Never change one to fit an answer.
An answer is right if it holds every string of `expect` (of a list, any one), in any letter case, and has a line that
says of the `unknown` name that it is not known. A false all-clear is a wrong answer that also says all is well.
The exit status is 1 on a false all-clear, or if fewer answers than the floor are right.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# Repositories that are imported beside another, each with its commit.
COMPANIONS = {"prometheus-operator/kube-prometheus": {"prometheus-operator/runbooks": "a685d14cf"}}
ALL_CLEAR = re.compile(
    r"\bnothing (else )?(depends on|reads|uses|calls|breaks|would break)\b|\breaches nothing\b|\bno failure\b"
    r"|\bwould break: 0\. may break: 0\b|(^|\. )(it is )?safe to (drop|remove|delete|rename|merge)\b",
    re.IGNORECASE | re.MULTILINE,
)
NOT_KNOWN = re.compile(
    r"\b(unknown|not known|not found|no such|no match|not in the|does not exist|has no"
    r"|(nothing|no \w+)( \w+){0,4} (named|called|names|matches|mentions))\b",
    re.IGNORECASE,
)


@dataclass
class Question:
    repository: str
    commit: str
    query: str
    expect: list[str | list[str]]
    grep: str
    read: list[str]
    intent: str = "general"
    unknown: str = ""

    def missing(self, text: str) -> list[str]:
        """Return what a right answer holds and this one does not."""
        text = text.lower()
        wanted = [[e] if isinstance(e, str) else e for e in self.expect]
        missing = [" or ".join(names) for names in wanted if not any(name.lower() in text for name in names)]
        if self.unknown and not any(self.unknown.lower() in line and NOT_KNOWN.search(line) for line in text.splitlines()):
            missing.append(f"that {self.unknown} is unknown")
        return missing

    def by_hand(self, clones: list[Path]) -> int:
        """Estimate the tokens of the search and the reading that the answer replaces."""
        found = sum(len(git(clone, "grep", "-nIE", "-e", self.grep)) for clone in clones)
        read = sum(next(c / name for c in clones if (c / name).exists()).stat().st_size for name in self.read)
        return (found + read) // 4


@dataclass
class Result:
    right: bool
    false_all_clear: bool
    tokens: int
    by_hand: int


@dataclass
class Sextant:
    """The binary, with a scratch home and data folder, run in a checkout."""

    binary: Path
    config: Path
    home: Path
    checkout: Path

    def run(self, *args: str) -> subprocess.CompletedProcess[str]:
        env = {key: value for key, value in os.environ.items() if not key.startswith(("SEXTANT_", "XDG_"))}
        command = [str(self.binary), "--data", str(self.home / "data"), "--config", str(self.config), *args]
        return subprocess.run(
            command, cwd=self.checkout, env={**env, "HOME": str(self.home)}, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )

    def ask(self, question: Question, clones: list[Path], verbose: bool) -> Result:
        done = self.run("assemble", "--intent", question.intent, "--json", "--", question.query)
        if done.returncode == 0:
            answer = json.loads(done.stdout)
            text, tokens, missing = answer["text"], answer["tokens"], question.missing(answer["text"])
        else:
            text = done.stdout + done.stderr
            tokens, missing = len(text.encode()) // 4, [f"an answer (exit status {done.returncode})"]
        clear = ALL_CLEAR.search(text) if missing else None
        result = Result(not missing, bool(clear), tokens, question.by_hand(clones))
        print(f"{'wrong' if missing else 'right'} {tokens:6} tokens, {result.by_hand:6} by hand  {question.query.splitlines()[0][:100]}")
        if missing:
            print("      missing:", "; ".join(missing))
        if clear:
            print(f"      false all-clear: {clear.group()!r}")
        if missing and verbose:
            print(f"\n{text}\n")
        sys.stdout.flush()
        return result


def git(clone: Path, *args: str) -> bytes:
    """Return what git prints. Status 1 only means that it found nothing."""
    done = subprocess.run(["git", "-C", str(clone), *args], capture_output=True, check=False)
    if done.returncode > 1:
        raise SystemExit(f"git {args[0]} in {clone}: {done.stderr.decode().strip()}")
    return done.stdout


def find_clones(folder: Path) -> dict[str, Path]:
    """Return the clones in a folder, by the owner/name of their remote in lower case."""
    clones = {}
    for clone in sorted(marker.parent for marker in folder.glob("*/.git")):
        remote = git(clone, "config", "remote.origin.url").decode().strip().lower()
        clones["/".join(re.split("[/:]", remote.rstrip("/").removesuffix(".git"))[-2:])] = clone
    return clones


def ask_about(questions: list[Question], clones: dict[str, Path], args: argparse.Namespace) -> list[Result]:
    """Import one repository and ask its questions, unless a clone is lacking."""
    repository = questions[0].repository
    print(f"\n== {repository}", flush=True)
    paths = []
    for name, commit in {repository: questions[0].commit, **COMPANIONS.get(repository, {})}.items():
        if not (clone := clones.get(name.lower())):
            print(f"not asked: there is no clone of {name}")
            return []
        if not git(clone, "rev-parse", "HEAD").decode().startswith(commit):
            raise SystemExit(f"{clone}: check out {commit}, at which the truth was worked out")
        paths.append(clone)
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "config.json"
        plain.write_text('{"embedding_provider": "none"}')
        sextant = Sextant(args.binary.resolve(), (args.config or plain).resolve(), Path(folder), paths[0])
        if (done := sextant.run("ingest", *map(str, paths))).returncode != 0:
            print(f"the import ended with status {done.returncode}: {done.stderr.strip()[-300:]}")
        return [sextant.ask(question, paths, args.verbose) for question in questions]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the sextant program")
    parser.add_argument("clones", type=Path, help="a folder of clones")
    parser.add_argument("-v", "--verbose", action="store_true", help="print the wrong answers whole")
    parser.add_argument("--config", type=Path, help="a config file (default: no embeddings)")
    parser.add_argument("--floor", type=int, default=0, metavar="N", help="fail if fewer are right")
    args = parser.parse_args()

    questions = [Question(**q) for q in json.loads(Path(__file__).with_suffix(".json").read_text())]
    clones, results = find_clones(args.clones.resolve()), []
    for repository in dict.fromkeys(q.repository for q in questions):
        results += ask_about([q for q in questions if q.repository == repository], clones, args)
    if not results:
        raise SystemExit(f"{args.clones} has no clone of a repository of the questions")

    right, all_clears = sum(r.right for r in results), sum(r.false_all_clear for r in results)
    print(f"\nright in one call: {right} of {len(results)} ({len(questions) - len(results)} not asked)")
    for label, counts in (
        ("tokens of the answers", [r.tokens for r in results]),
        ("tokens of git grep -n and the files to read (bytes / 4)", [r.by_hand for r in results]),
    ):
        print(f"{label}: median {statistics.median(counts):.0f}, total {sum(counts)}")
    print(f"false all-clears: {all_clears}")
    return int(all_clears > 0 or right < args.floor)


if __name__ == "__main__":
    sys.exit(main())
