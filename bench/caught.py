#!/usr/bin/env python3
"""Tabulate which bugs of bench/bugs are reported by osecpu, ASan, MSan, Valgrind and WebAssembly.

Fails unless osecpu catches them all, and each fixed program runs clean and prints the same under every tool.
"""
import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bug_corpus import CATEGORIES, Bug, all_bugs, run, run_aska
from peers import NODE

ENGINES = {"JIT": "jit", "Interpreter": "interp"}
MISSED = ("-", "crash", "hang")
# Without optimisation no bug is folded away. Valgrind 3.19 cannot read clang's DWARF 5.
CLANG = ("clang", "-O0", "-gdwarf-4", "-w")


@dataclass(frozen=True)
class Checker:
    name: str
    flags: tuple[str, ...]
    runner: tuple[str, ...]
    report: str  # matches any report of the tool's, with its gist as a group


# Each sanitiser also gets the checks that clang 14 leaves off by default.
CHECKERS = [
    Checker("ASan", ("-fsanitize=address", "-fsanitize-address-use-after-scope"),
            ("env", "ASAN_OPTIONS=detect_stack_use_after_return=1:detect_leaks=0:symbolize=0"),
            r"ERROR: AddressSanitizer: (?:attempting )?([\w-]+)"),
    Checker("MSan", ("-fsanitize=memory", "-fsanitize-memory-param-retval"),
            ("env", "MSAN_OPTIONS=symbolize=0"), r"MemorySanitizer: (?!DEADLYSIGNAL)([\w-]+)"),
    Checker("Valgrind", (), ("valgrind", "--quiet"),
            r"(?m)^==\d+== .*?(Invalid \w+|uninitialised|Process terminating)"),
    Checker("Wasm", ("--target=wasm32-wasi",), NODE, r"RuntimeError: (.*)"),
]
SANITISERS = ("ASan", "MSan", "Valgrind")

Row = dict[str, str]  # what each tool said of one bug


def run_c(checker: Checker, bug: Bug, is_fixed: bool) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        built = run(*CLANG, *checker.flags, *(["-DFIXED"] if is_fixed else []), bug.c, "-o", program)
        if built.returncode != 0:
            sys.exit(f"{bug.name} does not compile for {checker.name}\n{built.stderr}")
        return run(*checker.runner, program)


def verdict_of_checker(checker: Checker, bug: Bug) -> str:
    try:
        done = run_c(checker, bug, is_fixed=False)
    except subprocess.TimeoutExpired:
        return "hang"
    if found := re.search(checker.report, done.stderr):
        return found[1]
    return "-" if done.returncode == 0 else "crash"


def verdict_of_engine(osecpu: Path, engine: str, bug: Bug) -> str:
    done = run_aska(osecpu, engine, bug, is_fixed=False)
    return CATEGORIES[bug.category][1] if done.stderr.startswith(bug.report) else "-"


def check_fixed(osecpu: Path, bug: Bug) -> None:
    runs = {name: run_aska(osecpu, engine, bug, is_fixed=True) for name, engine in ENGINES.items()}
    runs |= {checker.name: run_c(checker, bug, is_fixed=True) for checker in CHECKERS}
    for name, done in runs.items():
        if (done.returncode, done.stdout, done.stderr) != (0, runs["JIT"].stdout, ""):
            sys.exit(f"{bug.name} is wrong under {name} even when fixed\n{done.stdout}{done.stderr}")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_summary(rows: dict[Bug, Row], tools: list[str]) -> None:
    def print_counts(title: str, chosen: list[Row]) -> None:
        columns = [*((tool,) for tool in tools), SANITISERS]
        print_row(title, len(chosen), *(sum(any(row[tool] not in MISSED for tool in column) for row in chosen)
                                        for column in columns))

    print_row("Bug", "Programs", *tools, "Any of " + ", ".join(SANITISERS))
    print("|---|" + "--:|" * (len(tools) + 2))
    for category, (title, _) in CATEGORIES.items():
        print_counts(title, [row for bug, row in rows.items() if bug.category == category])
    print_counts("All", list(rows.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("osecpu", type=Path)
    osecpu = parser.parse_args().osecpu.resolve()

    tools = [*ENGINES, *(checker.name for checker in CHECKERS)]
    print_row("Program", *tools)
    print("|---" * (len(tools) + 1) + "|")
    rows: dict[Bug, Row] = {}
    for bug in all_bugs():
        check_fixed(osecpu, bug)
        rows[bug] = {name: verdict_of_engine(osecpu, engine, bug) for name, engine in ENGINES.items()}
        rows[bug] |= {checker.name: verdict_of_checker(checker, bug) for checker in CHECKERS}
        print_row(bug.name, *rows[bug].values())
    print()
    print_summary(rows, tools)
    if any(row[name] in MISSED for row in rows.values() for name in ENGINES):
        sys.exit("osecpu missed a bug")


if __name__ == "__main__":
    main()
