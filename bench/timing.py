"""Runs commands, checks what they print, and keeps their best CPU time and peak memory."""
import subprocess
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


class Failure(Exception):
    """Something would not build or run, or gave a wrong result."""


@dataclass(frozen=True)
class Job:
    command: list[str]
    stdin: bytes
    expected: bytes | None  # None if the caller checks Run.result itself
    result_file: Path | None = None  # in place of standard output
    status: int = 0


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_kib: int
    result: bytes
    stderr: str


class Stopwatch:
    def __init__(self, launcher: Path, scratch: Path) -> None:
        self.launcher = launcher
        self.scratch = scratch

    def run(self, job: Job) -> Run:
        # Files, not pipes, so that the command never waits for us.
        given, printed, report = (self.scratch / name for name in ("stdin", "stdout", "report"))
        given.write_bytes(job.stdin)
        with given.open("rb") as stdin, printed.open("wb") as stdout:
            process = subprocess.run([str(self.launcher), str(report), *job.command], stdin=stdin,
                                     stdout=stdout, stderr=subprocess.PIPE, text=True, errors="replace")
        if process.returncode != job.status:
            raise Failure(f"{' '.join(job.command)} ended with status {process.returncode}\n{process.stderr}")
        result = (job.result_file or printed).read_bytes()
        if job.expected is not None and result != job.expected:
            raise Failure(f"{' '.join(job.command)} gave {result[:40]!r}, not {job.expected[:40]!r}")
        seconds, peak_kib = report.read_text().split()
        return Run(float(seconds), int(peak_kib), result, process.stderr)

    def best(self, jobs: Mapping[Key, Job], repeats: int) -> dict[Key, Run]:
        """The jobs take turns, so that a busy spell of the machine does not fall on one alone."""
        best: dict[Key, Run] = {}
        for _ in range(repeats):
            for key, job in jobs.items():
                run = self.run(job)
                if key not in best or run.seconds < best[key].seconds:
                    best[key] = run
        return best
