"""The inputs that fuzzing starts from. All are the project's own files, or are made from them."""
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
PROGRAMS = {
    **dict.fromkeys(["back_end", "packed", "upx", "tek5", "modelled", "rev1", "snapshot", "aska", "essen"],
                    "fuzz_library"),
    **dict.fromkeys(["host_state", "options", "debugger"], "fuzz_command"),
    **dict.fromkeys(["vmg", "profile"], "fuzz_osegen")}
TARGETS = list(PROGRAMS)
FOLDERS = ["bench", "examples", "src", "stdlib", "tests", "tools"]
MAX_SIZE = 4096

BY_EXTENSION = {".ask": "aska", ".ess": "essen", ".vmg": "vmg", ".profile": "profile", ".snap": "snapshot",
                ".words": "options", ".script": "debugger"}
BY_START = {b"\x05\xe1": "rev1", b"\x05\xe2\x00": "back_end", b"\x05\xe2\x01": "upx", b"\x05\xe2\x02": "tek5",
            b"\x05\xe2\x03": "modelled", b"\x05\xe2": "packed"}
# The manual's examples are seeds, and its words are the fuzzer's dictionary.
PAGES = {"aska": ["aska", "api", "modules", "rev1", "stdlib"], "essen": ["essen"], "vmg": ["osegen"],
         "options": ["command", "formats", "modules", "profiling", "snapshots"], "debugger": ["debugging"]}


def program_of(target: str, build: Path) -> Path:
    return build / "tests/fuzz" / PROGRAMS[target]


def target_of(name: str, contents: bytes) -> str | None:
    if name.endswith(".ose"):
        return next(target for start, target in BY_START.items() if contents.startswith(start))
    return BY_EXTENSION.get(Path(name).suffix)


def manual_of(target: str) -> str:
    return "".join((ROOT / f"docs/{page}.md").read_text() for page in PAGES.get(target, []))


def written_seeds() -> dict[str, bytes]:
    """The files that exist as they are, by a name that has their extension."""
    paths = [path for folder in FOLDERS for extension in (*BY_EXTENSION, ".ose")
             for path in sorted((ROOT / folder).rglob(f"*{extension}"))]
    seeds = {"-".join(path.relative_to(ROOT).parts): path.read_bytes() for path in paths}
    lines = (ROOT / "tests/fuzz/seeds/program_files.txt").read_text().splitlines()
    seeds |= {f"line-{number}.ose": bytes.fromhex(line) for number, line in enumerate(lines, 1)
              if not line.startswith("#")}
    for target, language, extension in ("aska", "c", ".ask"), ("essen", "essen", ".ess"):
        examples = re.findall(f"^```{language}\n(.*?)^```", manual_of(target), re.M | re.S)
        seeds |= {f"manual-{number}{extension}": text.encode() for number, text in enumerate(examples)}
    lines = re.findall(r"^(?:\$ )?(osecpu [^#\n\[|<>]*?)(?:  .*| #.*)?$", manual_of("options"), re.M)
    seeds |= {f"manual-{number}.words": line.encode() for number, line in enumerate(lines)}
    scripts = (ROOT / "tests/fuzz/seeds/debugger_scripts.txt").read_bytes().split(b"\n\n")
    return seeds | {f"paragraph-{number}.script": script for number, script in enumerate(scripts)}


def write_seeds(folder: Path, build: Path, stride: int = 1) -> None:
    """Fills folder/TARGET for each target. One source in `stride` is also written in each binary format."""
    for name in TARGETS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, contents in written_seeds().items():
        target = target_of(name, contents)
        if target is not None and len(contents) <= MAX_SIZE:
            (folder / target / name).write_bytes(contents)
    sources = sorted([*folder.glob("aska/*"), *folder.glob("essen/*")])
    subprocess.run([build / "tests/fuzz/make_seeds", folder, *sources[::stride]], check=True)


def dictionary_of(target: str) -> str:
    """In libFuzzer's format."""
    quoted = " ".join(re.findall("`+([^`]+)`", manual_of(target)))
    words = set(re.findall(r"(?:#|--)?[A-Za-z_][\w-]{1,40}|[-+*/%<>=!&|^~.:#]{2,4}", quoted, re.A))
    return "".join(f'"{word}"\n' for word in sorted(words))
