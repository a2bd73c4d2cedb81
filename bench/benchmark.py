"""Times osecpu beside C, the sanitizers, Lua and WebAssembly, and checks every result."""
import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from peers import GCC, HERE, Peer, all_peers, build
from sections import ON_REQUEST, PROGRAMS, SECTIONS, Kernel, Setup
from timing import Failure, Job, Stopwatch


def list_of(choices: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in choices:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(choices)}")
        return text.split(",")
    return parse


def parse_options(kernels: list[Kernel]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="where osecpu is")
    for option, choices in [("--sections", list(SECTIONS)), ("--peers", list(all_peers(Path()))),
                            ("--kernels", [kernel.name for kernel in kernels])]:
        parser.add_argument(option, type=list_of(choices), metavar="A,B", help="of " + ", ".join(choices))
    parser.add_argument("--held-out", action="store_true", help="run the held-out kernels instead")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="keep the best of N (default: 3)")
    parser.add_argument("--small", action="store_true", help="tiny sizes, too short to time well")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def try_peer(peer: Peer, stopwatch: Stopwatch, cache: Path) -> None:
    if not peer.is_installed():
        raise Failure(f"{peer.name} needs {' and '.join(peer.runner[:1] + peer.compiler[:1])}")
    stopwatch.run(Job(peer.command(PROGRAMS / "hello", cache), b"", b"hello, world\n"))


def working_peers(peers: list[Peer], stopwatch: Stopwatch, cache: Path, all_required: bool) -> list[Peer]:
    working = []
    for peer in peers:
        try:
            try_peer(peer, stopwatch, cache)
            working.append(peer)
        except Failure as failure:
            if all_required or peer.suffix in (".ask", ".ess"):
                raise
            print(f"Left out {peer.name}: {str(failure).splitlines()[0]}")
    return working


def run_sections(options: argparse.Namespace, kernels: list[Kernel], scratch: Path) -> None:
    build_folder = options.build.resolve()
    cache = build_folder / "bench"
    cache.mkdir(parents=True, exist_ok=True)
    stopwatch = Stopwatch(build(GCC, HERE / "launch.c", cache), scratch)
    peers = all_peers(build_folder / "osecpu")
    gcc = peers.pop("gcc")
    wanted = [peer for name, peer in peers.items() if options.peers is None or name in options.peers]
    chosen = [kernel for kernel in kernels
              if (kernel.name in options.kernels if options.kernels else kernel.held_out == options.held_out)]
    working = working_peers(wanted, stopwatch, cache, all_required=options.peers is not None)
    setup = Setup(stopwatch, build_folder, cache, gcc, working, chosen, options.repeats, options.small)
    for name in options.sections or [name for name in SECTIONS if name not in ON_REQUEST]:
        SECTIONS[name](setup)


def main() -> None:
    kernels = [Kernel(**entry) for entry in json.loads((HERE / "kernels/kernels.json").read_text())]
    options = parse_options(kernels)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            run_sections(options, kernels, Path(scratch))
    except (Failure, OSError) as failure:
        sys.exit(f"benchmark: {failure}")


if __name__ == "__main__":
    main()
