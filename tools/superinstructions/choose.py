#!/usr/bin/env python3
"""Choose the interpreter's superinstructions from counts of what programs run.

    cmake -S . -B build/count -DOSE_COUNT_INSTRUCTIONS=ON && cmake --build build/count --target osecpu
    tools/superinstructions/choose.py build/count/osecpu > src/interp/superinstructions.vmg

This defines the joins that make any one step a single dispatch, profiles the benchmark's kernels, and has
`osegen --propose` spend the rest of the budget. So that the choice suits other programs too, each profile
also counts in several variants, with some operations swapped for others of their kind.
"""
from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The names of instructions that follow one another.
Run = tuple[str, ...]
# How often each straight run is run, for each instruction that the program runs.
Profile = dict[Run, float]

INTEGER_OPERATIONS = ("or ork xor xork and andk add addk mul mulk sub subfrom shl shlk sar sark "
                      "div divk mod modk load32 loadu8 loads8 loadu16 loads16").split()
LONG_OPERATIONS = ("ladd laddk lsub lsubk lmul lmulk wadd waddk wsub wmul wmulk lor lork lxor lxork "
                   "land landk lshlk wshlk lsark lshrk ldiv ldivk lmod lmodk").split()
FLOAT_OPERATIONS = "fadd fsub fmul fsubfrom fdiv fdivinto".split()
STORES = "store8 store16 store32".split()
VARIANTS = 8
VARIANT_WEIGHT = 0.5
SWAP_CHANCE = 0.6
PROFILE_TOTAL = 10**15
DEFINITIONS = (ROOT / "src/interp/instructions.vmg").read_text()


def read_instructions() -> dict[str, str]:
    """The code of each simple instruction, by name."""
    return dict(re.findall(r"^(\w+) \(.*\)\n((?:.+\n)*)", DEFINITIONS, re.MULTILINE))


INSTRUCTIONS = read_instructions()
JUMPS = {name for name, code in INSTRUCTIONS.items() if "SET_IP" in code} | {"cross", "end"}
BRANCHES = [name for name in INSTRUCTIONS if name.startswith("if")]
KINDS = [INTEGER_OPERATIONS, LONG_OPERATIONS, FLOAT_OPERATIONS, STORES, BRANCHES]


def whole_steps() -> list[Run]:
    """The runs that the decoder makes of one step of bytecode, and a few that are as common."""
    steps: list[Run] = [("get", "put"), ("fget", "fput"), ("fgetk", "fput"), ("getk", "move_pointer")]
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
    run: Run = ()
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


def write_profile(path: Path, profile: Profile) -> None:
    """What the shares leave over goes to a lone instruction, which nothing can be joined to."""
    counts = {run: round(share * PROFILE_TOTAL) for run, share in profile.items()}
    rest = PROFILE_TOTAL - sum(count * len(run) for run, count in counts.items())
    rows = [*counts.items(), (("end",), max(rest, 0))]
    path.write_text("".join(f"{count} {' '.join(run)}\n" for run, count in rows))


def definitions_of(sequences: set[Run]) -> str:
    return "".join(f"{'__'.join(sequence)} = {' '.join(sequence)}\n" for sequence in sorted(sequences))


def propose(osegen: Path, chosen: set[Run], profiles: dict[str, Profile],
            budget: int) -> tuple[set[Run], str]:
    """What osegen would add to those chosen, and its report."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "interp.vmg").write_text(f"{DEFINITIONS}\n{definitions_of(chosen)}")
        for name, profile in profiles.items():
            write_profile(Path(folder, name), profile)
        done = subprocess.run([osegen.resolve(), "--propose", f"--budget={budget}", "interp.vmg", *profiles],
                              cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return {tuple(line.split()[2:]) for line in done.stdout.splitlines() if line}, done.stderr


def choose(osegen: Path, profiles: list[Profile], budget: int) -> set[Run]:
    # A superinstruction needs every start of itself to be one too.
    steps = {step[:end] for step in whole_steps() for end in range(2, len(step) + 1)}
    numbered = {str(number): profile for number, profile in enumerate(profiles + variants(profiles))}
    return steps | propose(osegen, steps, numbered, max(budget - sum(map(len, steps)), 0))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", type=Path, help="an osecpu built with OSE_COUNT_INSTRUCTIONS")
    parser.add_argument("--budget", type=int, default=1650, help="the most simple instructions to join")
    options = parser.parse_args()
    osegen = options.command.with_name("osegen")

    folder = ROOT / "bench/kernels"
    kernels = json.loads((folder / "kernels.json").read_text())
    # Each way of writing a kernel gives other code: numbered registers, typed ASKA and Essen.
    sources = {source: kernel for kernel in kernels for form in ("{}.ask", "typed/{}.ask", "{}.ess")
               if (folder / (source := form.format(kernel["name"]))).exists()}
    profiles = {source: measure(options.command, folder / source, kernel["small"])
                for source, kernel in sources.items()}
    # The kernels that are held out show how well the choice serves programs that it has not seen.
    seen = [profiles[source] for source, kernel in sources.items() if not kernel.get("held_out")]
    chosen = choose(osegen, seen, options.budget)

    print("\\ superinstructions.vmg - written by tools/superinstructions/choose.py from measured counts.\n")
    print(definitions_of(chosen), end="")
    named = {source.replace("/", "-"): profile for source, profile in profiles.items()}
    print(propose(osegen, chosen, named, 0)[1], end="", file=sys.stderr)


if __name__ == "__main__":
    main()
