"""The benchmark's sections. Each measures one thing and prints it as Markdown tables."""
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean

import generated
import growth
from peers import GCC, HERE, Peer, build
from timing import Failure, Job, Run, Stopwatch

PROGRAMS = HERE / "programs"
STEPS = 2_000_000_000  # of the counting loops in PROGRAMS
BRIEF_REPEATS = 10  # a run of a millisecond is repeated this many times more often


@dataclass(frozen=True)
class Kernel:
    """An entry of kernels.json."""
    name: str
    size: int
    stdout: str
    medium: int
    medium_stdout: str
    small: int
    small_stdout: str
    held_out: bool = False


@dataclass(frozen=True)
class Setup:
    stopwatch: Stopwatch
    build_folder: Path
    cache: Path
    gcc: Peer
    peers: list[Peer]  # the others
    kernels: list[Kernel]
    repeats: int
    small: bool

    def engines(self) -> list[Peer]:
        return [peer for peer in self.peers if peer.suffix == ".ask"]

    def job(self, peer: Peer, stem: Path, stdin: str, expected: str) -> Job:
        return Job(peer.command(stem, self.cache), stdin.encode(), expected.encode())

    def scaled(self, size: int) -> int:
        return max(1, size // 100) if self.small else size


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as soon as it is measured."""
    def print_row(cells: Sequence[str]) -> None:
        figures = (cell.rjust(max(6, len(heading))) for cell, heading in zip(cells[1:], header[1:]))
        print("|", " | ".join([cells[0].ljust(20), *figures]), "|", flush=True)

    print(f"\n{title}\n")
    print_row(header)
    print_row(["---", *["--:"] * (len(header) - 1)])
    for row in rows:
        print_row(row)


def names(peers: Iterable[Peer]) -> list[str]:
    return [peer.name for peer in peers]


def mebibytes(run: Run) -> str:
    return f"{run.peak_kib / 1024:.1f}"


def hello_runs(setup: Setup, repeats: int) -> dict[Peer, Run]:
    jobs = {peer: setup.job(peer, PROGRAMS / "hello", "", "hello, world\n")
            for peer in [setup.gcc, *setup.peers]}
    return setup.stopwatch.best(jobs, repeats)


def case_for(setup: Setup, kernel: Kernel, peer: Peer) -> tuple[str, str]:
    """Gives the input, and the output that it should bring."""
    if setup.small:
        return f"{kernel.small}\n", kernel.small_stdout
    if peer.is_slow:
        return f"{kernel.medium}\n", kernel.medium_stdout
    return f"{kernel.size}\n", kernel.stdout


def time_kernel(setup: Setup, kernel: Kernel) -> dict[Peer, tuple[Run, Run]]:
    """Gives each peer's run, and gcc's at the same size."""
    stem = HERE / "kernels" / kernel.name
    cases = {peer: case_for(setup, kernel, peer) for peer in [setup.gcc, *setup.peers]
             if peer.suffix != ".ess" or stem.with_suffix(".ess").exists()}
    jobs = {(runner, case): setup.job(runner, stem, *case)
            for peer, case in cases.items() for runner in (setup.gcc, peer)}
    runs = setup.stopwatch.best(jobs, setup.repeats)
    return {peer: (runs[peer, case], runs[setup.gcc, case]) for peer, case in cases.items()}


def kernels(setup: Setup) -> None:
    hello = hello_runs(setup, setup.repeats + 1)
    ratios: dict[Peer, list[float]] = {peer: [] for peer in setup.peers}
    memory = []

    def net_seconds(peer: Peer, run: Run) -> float:
        return max(run.seconds - hello[peer].seconds, 1e-6)

    def ratio_cell(peer: Peer, runs: dict[Peer, tuple[Run, Run]]) -> str:
        if peer not in runs:
            return "-"
        own, yardstick = runs[peer]
        ratios[peer].append(net_seconds(peer, own) / net_seconds(setup.gcc, yardstick))
        return f"{ratios[peer][-1]:.2f}"

    def summary(title: str, function: Callable[[list[float]], float]) -> list[str]:
        return [title, "", *(f"{function(column):.2f}" if column else "-" for column in ratios.values())]

    def rows() -> Iterable[list[str]]:
        for kernel in setup.kernels:
            runs = time_kernel(setup, kernel)
            memory.append([kernel.name, *(mebibytes(runs[peer][0]) if peer in runs else "-"
                                          for peer in [setup.gcc, *setup.peers])])
            gcc_seconds = net_seconds(setup.gcc, runs[setup.gcc][0])
            yield [kernel.name, f"{gcc_seconds:.3f}", *(ratio_cell(peer, runs) for peer in setup.peers)]
        yield summary("geometric mean", geometric_mean)
        yield summary("worst", max)

    print_table("CPU time, less that of hello world, as a multiple of gcc -O2's",
                ["kernel", "gcc, s", *names(setup.peers)], rows())
    print_table("Peak resident memory, MiB", ["kernel", "gcc", *names(setup.peers)], memory)


def typed(setup: Setup) -> None:
    def row(kernel: Kernel) -> list[str]:
        jobs = {(peer, folder): setup.job(peer, HERE / folder / kernel.name, *case_for(setup, kernel, peer))
                for peer in setup.engines() for folder in ("kernels", "kernels/typed")}
        runs = setup.stopwatch.best(jobs, setup.repeats)
        return [kernel.name, *(f"{runs[peer, 'kernels/typed'].seconds / runs[peer, 'kernels'].seconds:.2f}"
                               for peer in setup.engines())]

    print_table("CPU time with registers left to the compiler, as a multiple of that with numbered ones",
                ["kernel", *names(setup.engines())],
                (row(kernel) for kernel in setup.kernels
                 if (HERE / f"kernels/typed/{kernel.name}.ask").exists()))


def startup(setup: Setup) -> None:
    runs = hello_runs(setup, setup.repeats * BRIEF_REPEATS)
    print_table("Hello world, from source to exit (C is compiled beforehand)", ["", *names(runs)],
                [["CPU time, ms", *(f"{run.seconds * 1000:.2f}" for run in runs.values())],
                 ["peak memory, MiB", *map(mebibytes, runs.values())]])


def compile_milliseconds(run: Run) -> float:
    match = re.search(r"^compile: ([\d.]+) ms", run.stderr, re.MULTILINE)
    if match is None:
        raise Failure(f"--stats gave no compile time:\n{run.stderr}")
    return float(match[1])


def compile_row(setup: Setup, title: str, text: str) -> list[str]:
    source = setup.stopwatch.scratch / "generated.ask"
    source.write_text(text)
    lines = text.count("\n")
    row = [title, str(lines)]
    repeats = setup.repeats * (BRIEF_REPEATS if lines < 1000 else 1)
    expected = None  # the engines must agree with the first
    for engine in setup.engines():
        job = Job([*engine.runner, "--stats", str(source)], b"", expected)
        runs = [setup.stopwatch.run(job) for _ in range(repeats)]
        expected = runs[0].result
        milliseconds = min(map(compile_milliseconds, runs))
        row += [f"{milliseconds:.2f}", f"{milliseconds * 1000 / lines:.1f}", mebibytes(runs[0])]
    return row


def compile_time(setup: Setup) -> None:
    programs = [("one function", generated.one_function(lines))
                for lines in (50, 200, setup.scaled(10_000), setup.scaled(100_000))]
    programs += [(f"{count} functions", generated.many_functions(count))
                 for count in (setup.scaled(1000), setup.scaled(10_000))]
    columns = [column for name in names(setup.engines()) for column in (f"{name}, ms", "us/line", "MiB")]
    print_table("Source text to runnable code, by --stats", ["program", "lines", *columns],
                (compile_row(setup, title, text) for title, text in programs))


def memory_for_checks(setup: Setup) -> None:
    def bytes_each(engine: Peer, program: str, count: int, more_input: str) -> float:
        jobs = (setup.job(engine, PROGRAMS / program, f"{n}\n{more_input}", f"{n}\n") for n in (2, count + 2))
        few, many = map(setup.stopwatch.run, jobs)
        return (many.peak_kib - few.peak_kib) * 1024 / count

    def element_bits(stride: int) -> Iterable[str]:
        for engine in setup.engines():
            yield f"{(bytes_each(engine, 'elements', setup.scaled(1 << 26), f'{stride} ') - 1) * 8:.2f}"

    object_bytes = (f"{bytes_each(engine, 'objects', setup.scaled(1_000_000), '') - 16:.1f}"
                    for engine in setup.engines())
    print_table("Resident memory beyond the data: bits for an element, bytes for an object",
                ["", *names(setup.engines())],
                [["element, in order", *element_bits(1)], ["element, scattered", *element_bits(2)],
                 ["object of 16 bytes", *object_bytes]])


def seconds_beside_c(setup: Setup, c_command: list[str], stdin: bytes,
                     job_for: Callable[[Peer, Job], Job]) -> list[float]:
    """The C's time and then each engine's. Each engine's job is the C's with another command, so it must give
    just what the C does."""
    yardstick = Job(c_command, stdin, None)
    yardstick = replace(yardstick, expected=setup.stopwatch.run(yardstick).result)
    jobs = {setup.gcc: yardstick, **{engine: job_for(engine, yardstick) for engine in setup.engines()}}
    return [run.seconds for run in setup.stopwatch.best(jobs, setup.repeats).values()]


def api_row(setup: Setup, program: str, stdin: bytes, calls: int) -> list[str]:
    def job_for(engine: Peer, job: Job) -> Job:
        source = str(PROGRAMS / f"{program}.ask")
        if program != "points":
            return replace(job, command=[*engine.runner, source])
        frame = setup.stopwatch.scratch / "frame.ppm"
        return replace(job, command=[*engine.runner, "--frame", str(frame), source], result_file=frame)

    c, *ours = seconds_beside_c(setup, setup.gcc.command(PROGRAMS / program, setup.cache), stdin, job_for)
    return [program, f"{c * 1e9 / calls:.2f}", *(f"{own / c:.2f}" for own in ours)]


def api_calls(setup: Setup) -> None:
    frames, lines = setup.scaled(500), setup.scaled(500_000)
    text = (bytes(range(32, 95)) + b"\n") * lines
    cases = [("points", b"%d\n" % frames, frames * 640 * 480), ("putchar", b"%d\n" % lines, len(text)),
             ("getchar", text, len(text)), ("printf", b"%d\n" % lines, lines)]
    print_table("A loop of API calls, as a multiple of C's time",
                ["loop", "C, ns a call", *names(setup.engines())], (api_row(setup, *case) for case in cases))


def heavy_calls(setup: Setup) -> None:
    def job_for(engine: Peer, job: Job) -> Job:
        link = f"{PROGRAMS / 'heavy_library.ask'}:{5 if engine.name == 'jit5' else 2}"
        return replace(job, command=[*engine.runner, "--link", link, str(PROGRAMS / "heavy.ask")])

    calls = setup.scaled(20_000_000)
    c_command = setup.gcc.command(PROGRAMS / "heavy", setup.cache)
    seconds = seconds_beside_c(setup, c_command, b"%d\n" % calls, job_for)
    print_table("A call and return between modules, with two arguments and a result",
                ["", *names([setup.gcc, *setup.engines()])],
                [["ns a call", *(f"{own * 1e9 / calls:.2f}" for own in seconds)],
                 ["multiple of C's call", *(f"{own / seconds[0]:.2f}" for own in seconds)]])


def wide_row(setup: Setup, operation: str) -> list[str]:
    def job_for(engine: Peer, job: Job) -> Job:
        return replace(job, command=engine.command(PROGRAMS / f"wide_{operation}", setup.cache))

    rounds = setup.scaled(10_000_000)
    program = build(GCC, PROGRAMS / "wide.c", setup.cache, ("-lgmp",))
    gmp, *ours = seconds_beside_c(setup, [str(program), operation], b"%d\n" % rounds, job_for)
    return [operation, f"{gmp * 1e9 / (4 * rounds):.2f}", *(f"{own / gmp:.2f}" for own in ours)]


def wide_integers(setup: Setup) -> None:
    print_table("Checked arithmetic on 256 bits, as a multiple of the time of mpn_add_n and mpn_mul_n",
                ["", "GMP, ns a call", *names(setup.engines())],
                (wide_row(setup, operation) for operation in ("add", "multiply")))


def embedding(setup: Setup) -> None:
    library = setup.build_folder / "libosecpu.a"
    lua = subprocess.run(["pkg-config", "--cflags", "--libs", "lua5.4"], capture_output=True, text=True)
    if lua.returncode != 0:
        raise Failure(lua.stderr)
    # The library's date is an option only so that a new library is linked anew.
    compiler = (*GCC, f"-I{HERE.parent / 'include'}", f"-DLIBRARY_BUILT={library.stat().st_mtime_ns}")
    libraries = (str(library), *lua.stdout.split(), *os.environ.get("LDFLAGS", "").split())
    program = build(compiler, PROGRAMS / "embedding.c", setup.cache, libraries)
    lines = setup.stopwatch.run(Job([str(program), str(setup.scaled(2_000_000))], b"", None)).result
    tasks = ("make and free", "make, call and free", "call the guest", "call the host")
    times = ([float(word) for word in line.split()] for line in lines.splitlines())
    print_table("Through the C API: ns for each, and how many times as fast as Lua 5.4",
                ["", "lua, ns", "jit, ns", "times", "interp, ns", "times"],
                ([task, *(f"{figure:.1f}" for figure in (own, jit, own / jit, interp, own / interp))]
                 for task, (own, jit, interp) in zip(tasks, times)))


def essen(setup: Setup) -> None:
    """The loop's bound is written into the programs, and `small` shortens it in all three."""
    def counting(peer: Peer, program: str) -> Job:
        stem = setup.stopwatch.scratch / program
        text = (PROGRAMS / program).with_suffix(peer.suffix).read_text()
        stem.with_suffix(peer.suffix).write_text(text.replace(str(STEPS), str(setup.scaled(STEPS))))
        return setup.job(peer, stem, "", "")

    for peer in (peer for peer in setup.peers if peer.suffix == ".ess"):
        jobs = {"C": counting(setup.gcc, "count"), "plain": counting(peer, "count"),
                "hinted": counting(peer, "count_hinted")}
        seconds = [run.seconds for run in setup.stopwatch.best(jobs, setup.repeats).values()]
        print_table("Essen's counting loop, as a multiple of C's time", ["", "C, s", "plain", "hinted"],
                    [["counting", f"{seconds[0]:.3f}", *(f"{own / seconds[0]:.2f}" for own in seconds[1:])]])
        source = PROGRAMS / "fifty_lines.ess"
        job = Job([*peer.runner, "--stats", "--headless", str(source)], b"", None)
        runs = [setup.stopwatch.run(job) for _ in range(setup.repeats * BRIEF_REPEATS)]
        print_table("Essen's source text to machine code, by --stats", ["", "lines", "ms"],
                    [["a Mandelbrot picture", str(source.read_text().count("\n")),
                      f"{min(map(compile_milliseconds, runs)):.2f}"]])


def aarch64(setup: Setup) -> None:
    """Counts under emulation, where time says nothing. Needs `make cross`."""
    plugin = build((*GCC, "-shared", "-fPIC"), HERE / "count_instructions.c", setup.cache)
    emulator = ("qemu-aarch64", "-plugin", str(plugin))
    osecpu = str(setup.build_folder / "aarch64/osecpu")
    peers = [Peer("gcc", ".c", emulator, ("aarch64-linux-gnu-gcc", "-O2", "-static")),
             Peer("jit", ".ask", (*emulator, osecpu)),
             Peer("jit5", ".ask", (*emulator, osecpu, "--level", "5"))]
    ratios: list[list[float]] = []

    def row(kernel: Kernel) -> list[str]:
        jobs = [setup.job(peer, HERE / "kernels" / kernel.name, f"{kernel.small}\n", kernel.small_stdout)
                for peer in peers]
        yardstick, *counts = (int(setup.stopwatch.run(job).stderr) for job in jobs)
        ratios.append([count / yardstick for count in counts])
        return [kernel.name, f"{yardstick / 1e6:.1f}", *(f"{ratio:.2f}" for ratio in ratios[-1])]

    def rows() -> Iterable[list[str]]:
        yield from map(row, setup.kernels)
        yield ["geometric mean", "", *(f"{geometric_mean(column):.2f}" for column in zip(*ratios))]

    print_table("AArch64 instructions run, as a multiple of gcc -O2's",
                ["", "gcc, millions", *names(peers[1:])], rows())


def profile_cost(setup: Setup) -> None:
    jit = next((engine for engine in setup.engines() if engine.name != "interp"), None)
    if jit is None:
        raise Failure("the profile section needs a peer that runs ASKA in the JIT")
    ratios = []

    def rows(jit: Peer) -> Iterable[list[str]]:
        for kernel in setup.kernels:
            plain = setup.job(jit, HERE / "kernels" / kernel.name, *case_for(setup, kernel, jit))
            program, *words = plain.command
            sampled = replace(plain, command=[program, "profile", "--report", os.devnull, *words])
            runs = setup.stopwatch.best({"plain": plain, "sampled": sampled}, setup.repeats)
            ratios.append(runs["sampled"].seconds / runs["plain"].seconds)
            yield [kernel.name, f"{ratios[-1]:.3f}"]
        yield ["geometric mean", f"{geometric_mean(ratios):.3f}"]

    print_table("Time of osecpu profile, as a multiple of osecpu run's", ["", jit.name], rows(jit))


def run_shape(setup: Setup, shape: growth.Shape, size: int, words: Sequence[str]) -> Run:
    """`words` come before the source, except that "save" and "resume" stand for those two halves of a run."""
    osecpu = str(setup.build_folder / "osecpu")
    source = setup.stopwatch.scratch / shape.file
    source.write_text(shape.source(size))
    snapshot = f"{source}.snapshot"
    # The fuel ends once everything is made.
    saving = Job([osecpu, "--fuel", str(size + 2), "--save", snapshot, str(source)], b"", None, status=75)
    if words[0] == "save":
        job = saving
    elif words[0] == "resume":
        setup.stopwatch.run(saving)
        job = Job([osecpu, "resume", snapshot], b"", None)
    else:
        job = Job([osecpu, *words, str(source)], b"", None)
    return setup.stopwatch.best({size: job}, setup.repeats)[size]


def growth_of(setup: Setup, shape: growth.Shape, words: Sequence[str]) -> str:
    usual, large = (run_shape(setup, shape, times * setup.scaled(shape.usual), words) for times in (1, 10))
    return f"{large.seconds / usual.seconds:.0f}, {large.peak_kib / usual.peak_kib:.0f}"


def growth_at_ten_times(setup: Setup) -> None:
    engines = {"JIT": ["run"], "interpreter": ["--engine", "interp"]}
    of_source = {**engines, "build": ["build", "-o", os.devnull],
                 "pack": ["build", "--pack", "-o", os.devnull], "dis": ["dis"],
                 "dis native": ["dis", "--stage", "native"]}
    of_run = {**engines, "save": ["save"], "resume": ["resume"]}
    for grows_when_run, ways in ((False, of_source), (True, of_run)):
        rows = ([shape.file, f"{shape.usual:,}", *(growth_of(setup, shape, words) for words in ways.values())]
                for shape in growth.SHAPES if shape.grows_when_run == grows_when_run)
        print_table("Time and peak memory at ten times the size, as multiples", ["", "from", *ways], rows)


SECTIONS: dict[str, Callable[[Setup], None]] = {
    "kernels": kernels,
    "typed": typed,
    "compile": compile_time,
    "startup": startup,
    "memory": memory_for_checks,
    "api": api_calls,
    "wide": wide_integers,
    "modules": heavy_calls,
    "embedding": embedding,
    "essen": essen,
    "profile": profile_cost,
    "growth": growth_at_ten_times,
    "aarch64": aarch64,
}
ON_REQUEST = ["profile", "growth", "aarch64"]
