"""The ways to run a program that exists as NAME.ask, NAME.c, NAME.lua and perhaps NAME.ess."""
import hashlib
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from timing import Failure

HERE = Path(__file__).resolve().parent
GCC = ("gcc", "-O2")
WASM = ("clang", "-O2", "--target=wasm32-wasi")
# Without --no-liftoff, V8 leaves a loop that is already running in its baseline tier.
# With fast API calls, Node 20 sometimes aborts in a WASI call after the memory has grown.
NODE = ("node", "--no-warnings", "--no-liftoff", "--no-turbo-fast-api-calls", str(HERE / "wasi.mjs"))


@dataclass(frozen=True)
class Peer:
    name: str
    suffix: str
    runner: tuple[str, ...] = ()
    compiler: tuple[str, ...] = ()
    is_slow: bool = False  # so it gets the medium size

    def is_installed(self) -> bool:
        return all(shutil.which(words[0]) for words in (self.runner, self.compiler) if words)

    def command(self, stem: Path, cache: Path) -> list[str]:
        source = stem.with_suffix(self.suffix)
        return [*self.runner, str(build(self.compiler, source, cache) if self.compiler else source)]


def build(compiler: tuple[str, ...], source: Path, cache: Path, libraries: tuple[str, ...] = ()) -> Path:
    """Compiles `source`, unless the cache has it from the same text, options, libraries and compiler."""
    installed = Path(shutil.which(compiler[0]) or compiler[0]).stat().st_mtime_ns
    ingredients = repr((compiler, libraries, installed, source.read_bytes()))
    key = hashlib.sha256(ingredients.encode()).hexdigest()[:12]
    program = cache / f"{source.stem}-{key}{'.wasm' if compiler == WASM else ''}"
    if not program.exists():
        draft = cache / "draft"
        command = [*compiler, "-ffp-contract=off", str(source), "-o", str(draft), *libraries]
        process = subprocess.run(command, capture_output=True, text=True)
        if process.returncode != 0:
            raise Failure(f"{' '.join(command)} failed\n{process.stderr}")
        draft.rename(program)
    return program


def all_peers(osecpu: Path) -> dict[str, Peer]:
    peers = [
        Peer("gcc", ".c", compiler=GCC),
        Peer("jit", ".ask", (str(osecpu),)),
        Peer("jit5", ".ask", (str(osecpu), "--level", "5")),
        Peer("limited", ".ask", (str(osecpu), "--fuel", str(1 << 60), "--timeout", "3600")),
        Peer("interp", ".ask", (str(osecpu), "--engine", "interp"), is_slow=True),
        Peer("essen", ".ess", (str(osecpu),)),
        Peer("asan", ".c", compiler=(*GCC, "-fsanitize=address")),
        Peer("msan", ".c", compiler=("clang", "-O2", "-fsanitize=memory")),
        Peer("luajit", ".lua", ("luajit",)),
        Peer("lua", ".lua", ("lua5.4",), is_slow=True),
        Peer("node", ".c", NODE, WASM),
        Peer("wasmer", ".c", ("wasmer", "run", "--cranelift"), WASM),
        Peer("wasm3", ".c", ("wasm3",), WASM, is_slow=True),
    ]
    return {peer.name: peer for peer in peers}
