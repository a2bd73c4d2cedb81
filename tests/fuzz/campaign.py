"""Run the fuzz targets that `make fuzz` has built, and print a table of what each did."""
import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from seeds import MAX_SIZE, PROGRAMS, TARGETS, dictionary_of, program_of, write_seeds

# The targets keep time themselves, and their messages would flood the log. With so many edges, the entropic
# schedule takes more time than the inputs do.
OPTIONS = [f"-max_len={MAX_SIZE}", "-timeout=0", "-close_fd_mask=2", "-rss_limit_mb=3000", "-entropic=0",
           "-print_final_stats=1"]
SANITIZERS = {"ASAN_OPTIONS": "malloc_context_size=2:quarantine_size_mb=16",
              "UBSAN_OPTIONS": "print_stacktrace=1"}


@dataclass
class Result:
    target: str
    log: Path
    failed: bool

    def latest(self, pattern: str) -> str:
        found: list[str] = re.findall(pattern, self.log.read_text(errors="replace"))
        return found[-1] if found else "-"

    def row(self) -> str:
        outcome = f"FAILED: see {self.log}" if self.failed else "no finding"
        return row(self.target, self.latest(r"executed_units: (\d+)"), self.latest(r"cov: (\d+)"), outcome)


def row(target: str, executions: str, edges: str, outcome: str) -> str:
    return f"{target:10}{executions:>12}{edges:>8}  {outcome}"


def fuzz(target: str, build: Path, seconds: int) -> Result:
    """The corpus stays in the build folder, so each run goes on from the last."""
    folder = build / "fuzzing" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    command = [str(program_of(target, build)), f"--target={target}", f"--seconds={seconds}", *OPTIONS,
               f"-artifact_prefix={folder}/", str(folder / "corpus"), str(build / "fuzzing/seeds" / target)]
    if PROGRAMS[target] != "fuzz_command":  # the others count their leaks themselves
        command.append("-detect_leaks=0")
    if words := dictionary_of(target):
        (folder / "words").write_text(words)
        command.append(f"-dict={folder}/words")
    with (folder / "log").open("w") as log:
        status = subprocess.run(command, stdout=log, stderr=log, env=SANITIZERS | dict(os.environ)).returncode
    return Result(target, folder / "log", status != 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--minutes", type=float, required=True, help="of CPU time, for each target")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("targets", nargs="*", help="some of " + ", ".join(TARGETS))
    options = parser.parse_args()
    for target in options.targets:
        if target not in TARGETS:
            parser.error(f"there is no target '{target}'; choose from {', '.join(TARGETS)}")
    seconds = max(1, round(options.minutes * 60))

    write_seeds(options.build / "fuzzing/seeds", options.build)
    print(f"Fuzzing each target for {seconds} s of CPU time, {options.jobs} at once.")
    print(row("target", "executions", "edges", "outcome"), flush=True)
    failed = False
    with ThreadPoolExecutor(options.jobs) as pool:
        for result in pool.map(lambda name: fuzz(name, options.build, seconds), options.targets or TARGETS):
            print(result.row(), flush=True)
            failed |= result.failed
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
