#!/usr/bin/env python3
"""Choose the interpreter's superinstructions from counts of what programs run.

    cmake -S . -B build/count -DOSE_COUNT_INSTRUCTIONS=ON && cmake --build build/count --target osecpu
    tools/superinstructions/choose.py build/count/osecpu > src/interp/superinstructions.vmg

The choice starts from the joins that make any one step a single dispatch. It then covers each measured run of
instructions as the decoder would, counts the pairs that are still neighbours, and joins the pair that saves
most for the code it adds, until the budget is spent. So that the choice suits other programs too, each
measured program also counts in several variants, with some operations swapped for others of their kind.
"""
from __future__ import annotations

import argparse
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Sequence = tuple[str, ...]
# How often each straight run is run, for each instruction that the program runs.
Profile = dict[Sequence, float]

INTEGER_OPERATIONS = ("or ork xor xork and andk add addk mul mulk sub subfrom shl shlk sar sark "
                      "div divk mod modk load32 loadu8 loads8 loadu16 loads16").split()
LONG_OPERATIONS = ("ladd laddk lsub lsubk lmul lmulk wadd waddk wsub wmul wmulk lor lork lxor lxork "
                   "land landk lshlk wshlk lsark lshrk ldiv ldivk lmod lmodk").split()
FLOAT_OPERATIONS = "fadd fsub fmul fsubfrom fdiv fdivinto".split()
STORES = "store8 store16 store32".split()
MAX_LENGTH = 7
# Below 1, this favours a pair that many programs run over one that a single program runs all the time.
BREADTH = 0.5
VARIANTS = 8
VARIANT_WEIGHT = 0.5
SWAP_CHANCE = 0.6


def read_instructions() -> dict[str, str]:
    """The code of each simple instruction, by name."""
    text = (ROOT / "src/interp/instructions.vmg").read_text()
    return dict(re.findall(r"^(\w+) \(.*\)\n((?:.+\n)*)", text, re.MULTILINE))


INSTRUCTIONS = read_instructions()
JUMPS = {name for name, code in INSTRUCTIONS.items() if "SET_IP" in code} | {"cross", "end"}
BRANCHES = [name for name in INSTRUCTIONS if name.startswith("if")]
KINDS = [INTEGER_OPERATIONS, LONG_OPERATIONS, FLOAT_OPERATIONS, STORES, BRANCHES]


def whole_steps() -> list[Sequence]:
    steps: list[Sequence] = [("get", "put"), ("fget", "fput"), ("fgetk", "fput"), ("getk", "move_pointer")]
    for get, put, operations in (("get", "put", INTEGER_OPERATIONS), ("lget", "lput", LONG_OPERATIONS),
                                 ("fget", "fput", FLOAT_OPERATIONS)):
        for operation in operations:
            steps += [(get, operation, put), (operation, put)]
    steps += [("fget", first, second, "fput")
              for first in FLOAT_OPERATIONS[:3] for second in FLOAT_OPERATIONS[:4]]
    for store in STORES:
        steps += [("get", store), ("getk", store), ("check_stored", store), ("get", "check_stored", store)]
    steps += [("put", "get"), ("setk", "setk"), ("save", "save", "call"), ("save", "call"),
              ("restore", "restore"), ("tofloat", "fput"), ("get", "tofloat", "fput"),
              ("fget", "toint", "put")]
    for branch in BRANCHES:
        steps += [("get", branch), ("put", branch)]
    for branch in ("ifeqk", "ifnek", "ifltk", "ifgek"):
        steps += [("lget", "lorder", branch), ("lget", "lorderk", branch)]
    steps += [("lget", "lput"), ("get", "widen", "lput"), ("get", "load64", "lput"), ("lget", "store64"),
              ("get", "loadf64", "fput"), ("get", "loadf32", "fput"), ("fget", "storef64"),
              ("fget", "storef32"), ("get", "load_pointer")]
    return steps


def straight_runs(counts: Path) -> Profile:
    """A run ends after a jump, and where the count changes, as it does at a label."""
    rows = sorted((int(address), int(count), name)
                  for address, count, name in map(str.split, counts.read_text().splitlines()))
    total = sum(count for _, count, _ in rows)
    profile: Profile = defaultdict(float)
    run: Sequence = ()
    for (_, count, name), following in zip(rows, rows[1:] + [(0, 0, "")]):
        run += (name,)
        if name in JUMPS or following[1] != count:
            if count / total > 1e-5:
                profile[run] += count / total
            run = ()
    return profile


def measure(command: Path, program: Path, scale: int) -> Profile:
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder) / "counts"
        subprocess.run([command, "--engine", "interp", "--headless", program], input=f"{scale}\n", text=True,
                       stdout=subprocess.DEVNULL, env={**os.environ, "OSE_COUNTS": str(counts)}, check=True)
        return straight_runs(counts)


def variants(profiles: list[Profile]) -> list[Profile]:
    """An operation is swapped in as often as there are programs that use it."""
    dice = random.Random(0)
    uses = [name for profile in profiles for name in sorted({name for run in profile for name in run})]
    others = {name: [use for use in uses if use in kind] for kind in KINDS for name in kind}

    def swap(name: str) -> str:
        return dice.choice(others[name]) if name in others and dice.random() < SWAP_CHANCE else name

    return [{tuple(map(swap, run)): share * VARIANT_WEIGHT for run, share in profile.items()}
            for profile in profiles for _ in range(VARIANTS)]


def cover(run: Sequence, chosen: set[Sequence]) -> list[Sequence]:
    """The fewest instructions that make up the run."""
    best: list[list[Sequence]] = [[] for _ in range(len(run) + 1)]
    for start in reversed(range(len(run))):
        ends = [end for end in range(min(len(run), start + MAX_LENGTH), start, -1)
                if end == start + 1 or run[start:end] in chosen]
        end = min(ends, key=lambda end: len(best[end]))
        best[start] = [run[start:end]] + best[end]
    return best[0]


def missing_prefixes(sequence: Sequence, chosen: set[Sequence]) -> list[Sequence]:
    """A superinstruction needs every start of itself to be one too."""
    return [sequence[:end] for end in range(2, len(sequence) + 1) if sequence[:end] not in chosen]


def size(sequences: Iterable[Sequence]) -> int:
    return sum(len(sequence) for sequence in sequences)


def best_pair(profiles: list[Profile], chosen: set[Sequence]) -> Sequence | None:
    worth: Profile = defaultdict(float)
    for profile in profiles:
        saved: Profile = defaultdict(float)
        for run, share in profile.items():
            parts = cover(run, chosen)
            for first, second in zip(parts, parts[1:]):
                if len(first + second) <= MAX_LENGTH:
                    saved[first + second] += share
        for pair, share in saved.items():
            worth[pair] += math.pow(share, BREADTH)
    ranked = [(gain / size(missing_prefixes(pair, chosen)), pair) for pair, gain in worth.items()]
    return max(ranked)[1] if ranked else None


def choose(profiles: list[Profile], budget: int) -> set[Sequence]:
    profiles = profiles + variants(profiles)
    chosen: set[Sequence] = set()
    for step in whole_steps():
        chosen.update(missing_prefixes(step, chosen))
    while size(chosen) < budget and (pair := best_pair(profiles, chosen)):
        chosen.update(missing_prefixes(pair, chosen))
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", type=Path, help="an osecpu built with OSE_COUNT_INSTRUCTIONS")
    parser.add_argument("--budget", type=int, default=1650, help="the most simple instructions to join")
    options = parser.parse_args()

    folder = ROOT / "bench/kernels"
    kernels = json.loads((folder / "kernels.json").read_text())
    # Each way of writing a kernel gives other code: numbered registers, typed ASKA and Essen.
    sources = {source: kernel for kernel in kernels for form in ("{}.ask", "typed/{}.ask", "{}.ess")
               if (folder / (source := form.format(kernel["name"]))).exists()}
    profiles = {source: measure(options.command, folder / source, kernel["small"])
                for source, kernel in sources.items()}
    # The kernels that are held out show how well the choice serves programs that it has not seen.
    chosen = choose([profiles[source] for source, kernel in sources.items() if not kernel.get("held_out")],
                    options.budget)

    print("\\ superinstructions.vmg - written by tools/superinstructions/choose.py from measured counts.\n")
    for sequence in sorted(chosen):
        print("__".join(sequence), "=", *sequence)
    for name, profile in profiles.items():
        dispatches = sum(share * len(cover(run, chosen)) for run, share in profile.items())
        print(f"{name:20} {1 / dispatches:.2f} instructions a dispatch", file=sys.stderr)


if __name__ == "__main__":
    main()
