"""Each limit of docs/limits.md: reaching it works, and one more is refused under a cap on memory and time.

unpack_test, rev1_test and snapshot_test have the limits that need a forged file.
"""
import re
import resource
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from command_case import ROOT, CommandCase, is_sanitised, limited

TABLE = (ROOT / "docs/limits.md").read_text()
MIB = 2 ** 20


@dataclass
class Limit:
    row: str  # how its row of the table starts
    most: int
    files: Callable  # from a size to the text of p.ask, or to names and texts with the program's first
    complaint: str
    status: int = 65
    stated: str = ""  # if the table does not give it as a plain number
    is_large: bool = False  # only its refusal is tried
    memory: int = 128 * MIB


def each(pattern, count, separator=""):
    """Repeats the pattern, with @ for its number and ^ for the next."""
    return separator.join(pattern.replace("@", str(i)).replace("^", str(i + 1)) for i in range(count))


def essen(text):
    return {"p.ess": text}


def includes(depth):
    return {"p.ask": '#include "0.h"\n', f"{depth - 1}.h": "",
            **{f"{i}.h": f'#include "{i + 1}.h"\n' for i in range(depth - 1)}}


def doubling(leaf, count):
    """Macros, of which D{count} gives 2 ** count copies."""
    return f"#define D0 {leaf}\n" + each("#define D^ D@ D@\n", count)


def type_lists(count):
    calls = (", ".join("1.5" if n >> bit & 1 else "1" for bit in range(9)) for n in range(count))
    return essen(f"func f({each('a@', 9, ', ')}) {{ }}\n" + "".join(f"f({call})\n" for call in calls))


LIMITS = [
    Limit("A file that the command loads", 128 * MIB, lambda n: {"p.ose": n}, "limit of 128 MiB",
          stated="128 MiB", is_large=True, memory=256 * MIB),
    Limit("Source, with all includes", 64 * MIB, lambda n: {"p.ask": n}, "larger than 64 MiB",
          stated="64 MiB", is_large=True, memory=256 * MIB),
    Limit("Source, with all includes", 64 * MIB, lambda n: {"p.ask": '#include "a.h"\n', "a.h": n},
          "larger than 64 MiB", stated="64 MiB", is_large=True, memory=256 * MIB),
    Limit("Depth of includes", 64, includes, "nested more than 64 deep"),
    Limit("Includes in all", 4096, lambda n: {"p.ask": '#include "a.h"\n' * n, "a.h": ""},
          "more than 4096 includes"),
    Limit("Nesting of blocks", 256, lambda n: "{" * n + "}" * n, "nested more than 256 deep"),
    Limit("Nesting of blocks", 256, lambda n: essen("x = " + "(" * (n - 1) + "1" + ")" * (n - 1)),
          "nest more than 256 deep"),
    Limit("Operands in one chain", 256, lambda n: f"R00 = 0; if ({each('R00 < @', n, ' && ')}) R00 = 1;",
          "nested more than 256 deep"),
    Limit("Depth of macros", 256, lambda n: each("#define M@ M^\n", n) + f"Int32s M{n}; M0 = 1;",
          "macros are nested more than 256 deep"),
    Limit("Macros in the arguments", 64, lambda n: "#define F(x) x\nR00 = " + "F(" * n + "1" + ")" * n + ";",
          "nested more than 64 deep"),
    Limit("Parameters of a macro", 256, lambda n: f"#define F({each('a@', n, ',')})",
          "at most 256 parameters"),
    Limit("Tokens from one use", 2 ** 20, lambda n: doubling(";", 40) + "D40", "more than 1048576 tokens",
          is_large=True),
    Limit("Tokens from all macros", 2 ** 24, lambda n: doubling("", 17) + "D17\n" * 99,
          "more than 16777216 tokens", is_large=True, memory=512 * MIB),
    Limit("Parameters of a function", 12, lambda n: f"void f({each('Int32s a@', n, ',')}) {{ }}",
          "at most 12 integers"),
    Limit("Parameters of a function", 11, lambda n: f"void f({each('VPtr a@', n, ',')}) {{ }}",
          "at most 11 pointers"),
    Limit("Parameters of a function", 12,
          lambda n: essen(f"func f({each('a@', n, ',')}) {{ }}\nf({each('0.5', n, ',')})"),
          "at most 12 floats"),
    Limit("Parameters between modules", 8, lambda n: f"export void f({each('Int32s a@', n, ',')}) {{ }}",
          "more than 8"),
    Limit("An exported name", 255, lambda n: f"export void {'f' * n}() {{ }}", "255"),
    Limit("Pointers to pointers", 8, lambda n: f"Int32s {'*' * n}p;", "nested more than 8 deep"),
    Limit("Static arrays", 256 * MIB, lambda n: f"static Int8u a[1 << 27], b[{n - 2 ** 27}];",
          "more than 256 MiB", stated="256 MiB", is_large=True, memory=512 * MIB),
    Limit("Lists of types", 256, type_lists, "more than 256 lists of types"),
    Limit("Bits of an integer", 256, lambda n: f"LIMM({n}, R00, 1);", "256"),
    Limit("Instructions in a module", 2 ** 23, lambda n: {"p.ose": b"\x05\xe2\x00" + bytes(n // 2 + 1)},
          "more than 8388608 instructions", is_large=True, memory=1024 * MIB),
    Limit("Pointers in a module's data", 2 ** 22, lambda n: f"static VPtr a[{n}]; a[0] = null;",
          "4194304", is_large=True),
    Limit("Elements of an array", 2 ** 28, lambda n: f"api_malloc(P01, T_UINT1, {n});",
          "bad-alloc: length 268435457 is outside", 70, is_large=True),
    Limit("Memory", 2 ** 30, lambda n: f"api_malloc(P01, T_SINT64, {n // 8 + 1});",
          "bad-alloc: .* memory limit of 1073741824", 70, stated="1 GiB", is_large=True),
    Limit("Depth of calls", 262144, lambda n: essen(f"func f(n) {{ if (n > 1) {{ f(n - 1) }} }}\nf({n})"),
          "stack-overflow: calls nest more than 262144 deep", 70),
    Limit("Depth of calls between modules", 10000,
          lambda n: f'void g(Int32s n); IMPORT(g, "f", "i:");'
                    f'export void f(Int32s n) {{ if (n > 1) g(n - 1); }}'
                    f"g({n});", "nest more than 10000 deep", 70, memory=256 * MIB),
    Limit("Sides of the window", 4096, lambda n: f"R00 = {n}; api_openWin(R00, 16);", "4096", 70),
    Limit("Width or precision", 32767, lambda n: f'api_printf("%{n}d", 1);', "32767"),
    Limit("Text from one `printf`", 16 * MIB,
          lambda n: f'Int8u *p = malloc({n}); for (Int32s i = 0; i < {n}; i++) p[i] = 65;'
                    'api_printf("%s", p);',
          "more than 16 MiB", 70, stated="16 MiB", is_large=True),
    Limit("A file that a program reads", 8 * MIB,
          lambda n: {"p.ask": "junkApi_fileRead(R00, P01, 1);", "data": n},
          "larger than 8 MiB", 70, stated="8 MiB"),
]


class StatedLimits(CommandCase):
    def run_capped(self, limit, size):
        """A number in place of a file's text is its size."""
        files = limit.files(size)
        files = files if isinstance(files, dict) else {"p.ask": files}
        for name, text in files.items():
            with open(self.folder / name, "wb") as file:
                if isinstance(text, int):
                    file.truncate(text)
                else:
                    file.write(text if isinstance(text, bytes) else text.encode())

        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
            if not is_sanitised():  # the sanitiser reserves terabytes
                resource.setrlimit(resource.RLIMIT_AS, (limit.memory, limit.memory))

        words = [name for name in files if name[:2] == "p." or name == "data"]
        return self.start("--headless", *words, preexec_fn=cap, stdout=subprocess.DEVNULL)

    def test_the_table_states_them(self):
        for limit in LIMITS:
            figure = limit.stated or f"{limit.most:,}"
            self.assertRegex(TABLE, rf"\n\|[^|]*\| {re.escape(limit.row)}[^|]*\|[^|]*\b{figure}\b", limit.row)

    def test_what_reaches_a_limit_runs(self):
        for limit in LIMITS:
            if not limit.is_large:
                with self.subTest(limit.row):
                    self.expect_end(self.run_capped(limit, limit.most))

    def test_one_more_is_refused(self):
        for limit in LIMITS:
            if not (is_sanitised() and limit.memory > 256 * MIB):
                with self.subTest(limit.row):
                    self.expect_end(self.run_capped(limit, limit.most + 1), limit.status,
                                    errors=rf"[\w.]+(:\d+)*: (error|trap): [^\n]*{limit.complaint}")

    def test_a_program_too_large_for_a_cap_ends_cleanly(self):
        if is_sanitised():
            self.skipTest("the sanitiser cannot run under a cap")
        for files in (lambda n: "R00 = R00 + 1;" * n, lambda n: essen("x = 1\n" + "x = x + x\n" * n)):
            self.expect_end(self.run_capped(Limit("", 0, files, "", memory=64 * MIB), 10 ** 6), 71,
                            errors="out of memory\n")


class Growth(CommandCase):
    """Work that grew as the square of these inputs would take many minutes, or many gigabytes."""

    def test_a_long_entry_of_the_repl(self):
        for entry in ("x = 9999\nif (x < 0) { }\n" + each("else if (x == @) { print(x) }\n", 10000),
                      "x = 9999\nif (x > 0) {\n" + "/* { */\n" * 300000 + "print(x) }\n",
                      "x = 9999; if (x < 0) {\n" + each("} else if (x == @)\n{\n", 10000) + "print(x) }\n",
                      "print(9999\n" + "+ 0 // )\n" * 50000 + ")\n",
                      "x = 9998 +\n" + "0 + // 0\n" * 50000 + "0; x++\nx\n",
                      "/*\n" + "comment\n" * 300000 + "*/ 9999\n"):
            self.expect(["repl"], given=entry.encode(), output=b"9999\n")

    def test_an_entry_past_the_limit(self):
        (self.folder / "entry").write_text("a = [\n" + ("1, " * 20 + "\n") * 300000)
        with open(self.folder / "entry") as entry:
            self.expect(["repl"], 65, errors="osecpu: an entry is longer than 16 MiB", stdin=entry)

    def test_many_warnings_from_a_long_source(self):
        source = self.source("\n" * 8000000 + "R00 = 1 << 30;\n" + "R01 = R00 * 4;\n" * 10000)
        self.expect(["--level", "1", "--engine", "interp", source],
                    errors=r"p.ask:8000003: warning: wrap-around.*\n8010002 \| R01 = R00 \* 4;\n\Z")

    def test_many_exports_need_no_more_stack_than_calls_can_fill(self):
        exports = each("export Int32s f@(Int32s n) { return n > 0 ? f@(n - 1) * n : 1; }\n", 2000)
        cap = resource.RLIM_INFINITY if is_sanitised() else 256 * MIB
        self.expect([self.source(exports + 'api_printf("%d", f1999(5));')], output=b"120\n",
                    preexec_fn=limited(resource.RLIMIT_AS, cap))
