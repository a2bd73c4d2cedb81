"""Usage: check_includes.py [ROOT]

Check the source tree against the table of folders in docs/architecture.md: the two list the same folders,
and a file includes headers only from the folders that its row allows."""
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DOCUMENT = "docs/architecture.md"
SUFFIXES = (".c", ".h", ".vmg")


@dataclass
class Row:
    job: str
    uses: list[str]


def read_table(root: Path) -> dict[str, Row]:
    lines = re.findall(r"^\| `((?:src|tools)/\w+)` \|(.*)\|(.*)\|$", (root / DOCUMENT).read_text(), re.M)
    return {folder: Row(job, [f"src/{name}" for name in re.findall(r"\w+", uses)])
            for folder, job, uses in lines}


def folder_of(path: Path) -> str:
    return "/".join(path.parts[:2])


def table_faults(table: dict[str, Row], sources: list[Path]) -> Iterator[str]:
    folders = {folder_of(source) for source in sources}
    for folder in sorted(folders - table.keys()):
        yield f"{folder} has no row"
    for place, (folder, row) in enumerate(table.items()):
        if folder not in folders:
            yield f"{folder} has no source"
        for used in row.uses:
            if used not in list(table)[:place]:  # so there is no cycle
                yield f"{folder} names {used}, which is not above it"
    for inner in sorted({source.parent for source in sources if len(source.parts) > 3}):
        if folder_of(inner) in table and f"`{inner.name}/`" not in table[folder_of(inner)].job:
            yield f"the row of {folder_of(inner)} does not mention {inner.name}/"


def allowed_folders(table: dict[str, Row], folder: str) -> set[str]:
    return {folder}.union(*(allowed_folders(table, used) for used in table[folder].uses))


def include_faults(root: Path, source: Path, allowed: set[str]) -> Iterator[str]:
    for number, line in enumerate((root / source).read_text().splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
        if include is None:
            continue
        for header in root / source.parent / include[1], root / "src" / include[1]:
            if header.is_file() and (used := folder_of(header.resolve().relative_to(root))) not in allowed:
                yield f"{source}:{number}: {folder_of(source)} may not include {used}"


def find_faults(root: Path) -> list[str]:
    table = read_table(root)
    sources = [path.relative_to(root) for top in ("src", "tools") for path in sorted((root / top).rglob("*"))
               if path.suffix in SUFFIXES]
    if faults := [f"{DOCUMENT}: {fault}" for fault in table_faults(table, sources)]:
        return faults  # the includes cannot be judged by a wrong table
    return [fault for source in sources
            for fault in include_faults(root, source, allowed_folders(table, folder_of(source)))]


def main() -> int:
    faults = find_faults(Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1]).resolve())
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
