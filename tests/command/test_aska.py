"""What ASKA programs do when they run."""
import operator
import random
import re

from arithmetic import ARITHMETIC, BITWISE, COMPARISONS, quotient, remainder, wrapped
from command_case import ROOT, CommandCase

PRELUDE = r"""
#define show(x) api_putStringDec("\1 ", x, 11, 1)
Int32s a:R01, b:R02, c:R03; VPtr p:P01;
"""

BEHAVIOURS = {
    "FLIMM(64, F00, (1.5 + 2 - 0.5) / 4); api_printf('%g', F00);": "0.75",
    "LIMM(64, a, (1 << 40 > 5) + (0 ? 1 : 1 << 33) + T_SINT8); api_printf('%d', a);": "8589934593",
    "R3B = 9; api_malloc_initInt(p, T_SINT8, 2, R3B); PALMEM0(32, b, T_SINT8, p, a); show(b);": "9",
    "Int32s one() { return 1; } Int32s t[2]; api_inkey(t[one()], 0); show(t[1]);": "-1",
    "a = -7; show(a / 2); show(a % 2); show(a >> 1);": "-3 -1 -4",
    "a = 2; show(a + 1); show(40); api_putcharRxx('0' + a);": "3 40 2",
    "a = 2; b = 3; R3B = 7; a = a * b + R3B; show(a);": "13",
    "a = 5; b = a++; c = --a; a++, b++; show(a); show(b); show(c);": "6 6 5",
    "api_malloc_initInt(p, T_SINT8, 3, -2); a = 2; PALMEM0(32, b, T_SINT8, p, a); show(b);": "-2",
    "api_malloc_initInt(p, T_UINT8, a, 1); api_malloc_initInt(p, T_UINT8, 1, 1); show(0);": "0",
    "R3B = 2; api_malloc(p, T_UINT8, R3B * 2 + R3B); api_mfree(p, T_UINT8, 6); show(0);": "0",
    "R32 = 9; PLIMM(p, t); api_putString2(2, p); t: DATA(T_UINT8, 'ok');": "ok",
    "a = 2; CND(a);\n show(1); a = 3; CND(a);\n show(2); CND(a); b = a * a + 1; show(b);": "2 10",
    "for (a = 9; a < 3; a++) show(a); while (a < 3) show(0);": "9",
    "do { show(a); if (++a == 2) continue; } while (a < 3);": "0 1 2",
    "do { show(7); } while (a < 2) { show(a++); }": "7 0 1",
    "do { if (a++ < 2) continue0; show(a); continue; show(0); }": "3",
    "for (; a < 4; a++) if (a == 0) show(5); else if (a == 1) continue;\n else if (a == 2) ; else show(6);":
        "5 6",
    "if (a != 0 && 1 / a == 1 || b++ == 0) show(b); show(a == 0 || b++ == 0); show(b);": "1 -1 1",
    "Int32s more:R04 = 1; while (more) { show(a); more = ++a < 2; } if (!more & 1) show(9);": "0 1 9",
    "a = 2; if (a) goto end; show(1); end: for (Int32s a:R09 = 4; a & 1; a++) show(a); show(a);": "1 4 5 2",
    "api_putString(\"a;/*\" '\"\\x41.1');": 'a;/*"A1',
}

BY_CONSTANT = {"<<": operator.lshift, ">>": operator.rshift, "/": quotient, "%": remainder}
EDGES = [0, 1, -1, 2, -2, 3, 4, 31, 256, 1000003, 2**31 - 1, -2**31]


class Expressions:
    """Makes random expressions, each with the value that it should have."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.registers = {name: self.random.choice(EDGES) for name in ("a", "b", "c", "R3B", "R39")}

    def pick(self, table):
        return self.random.choice(list(table.items()))

    def truth(self, depth):
        form = self.random.randrange(5 if depth > 0 else 2)
        if form < 2:
            (left, a), (right, b) = self.number(depth - 1), self.number(depth - 1)
            sign, holds = self.pick(COMPARISONS)
            return (f"({left} {sign} {right})", -holds(a, b)) if form == 0 else (f"({left} & 1)", a & 1)
        (left, a), (right, b) = self.truth(depth - 1), self.truth(depth - 1)
        return [(f"!{left}", (a & 1) - 1), (f"({left} && {right})", -(a & b & 1)),
                (f"({left} || {right})", -((a | b) & 1))][form - 2]

    def number(self, depth):
        form = self.random.randrange(9 if depth > 0 else 2)
        if form == 0:
            return self.pick(self.registers)
        if form == 1:
            return self.pick({f"({edge})": edge for edge in EDGES})
        if form == 2:
            return self.truth(depth - 1)
        (left, a), (right, b) = self.number(depth - 1), self.number(depth - 1)
        if form == 3:
            test, holds = self.truth(depth - 1)
            return self.pick({f"({test} ? {left} : {right})": a if holds & 1 else b,
                              f"(-{left})": wrapped(-a, 32), f"~{left}": ~a})
        sign, apply = self.pick(BY_CONSTANT if form < 6 else ARITHMETIC | BITWISE)
        if form < 6:
            right = b = self.random.choice([1, 2, 3, 16, 31])
        return f"({left} {sign} {right})", wrapped(apply(a, b), 32)


class Language(CommandCase):
    def test_each_construct_prints_what_it_should(self):
        for body, expected in BEHAVIOURS.items():
            with self.subTest(body):
                self.assertEqual(self.expect([self.source(PRELUDE + body)]).decode().strip(), expected)

    def test_random_expressions_agree_with_python(self):
        lines, values = [PRELUDE], []
        for seed in range(1500):
            maker = Expressions(seed)
            text, value = maker.number(4)
            lines += [f"{name} = {start};" for name, start in maker.registers.items()]
            lines.append(f"{'abc'[seed % 3]} = {text}; show({'abc'[seed % 3]});")
            values.append(value)
        self.assertEqual([int(word) for word in self.expect([self.source("\n".join(lines))]).split()], values)

    def test_there_is_no_small_limit_on_labels_names_or_branches(self):
        count = 6000
        calls = "".join(f"if (a == -{n + 1}) b = 0; else " for n in range(count)) + "CALL(f0);"
        functions = "".join(f"f{n}: Int32s v{n}:R01; v{n}++; JMP(f{n + 1});\n" for n in range(count))
        body = f"{PRELUDE}{calls} show(a); api_end(); {functions} f{count}: RET();"
        self.expect([self.source(body)], output=f"{count} \n".encode())

    def test_files_as_editors_save_them(self):
        text = "#define say \\\n api_putString('表')\n// 可能\nsay;"  # in Shift-JIS, both end in a backslash
        for encoding, newline in ("utf-8-sig", "\r\n"), ("shift_jis", "\r\n"), ("utf-8", "\r"):
            with self.subTest(encoding):
                (self.folder / "p.ask").write_bytes(text.replace("\n", newline).encode(encoding))
                self.expect(["p.ask"], output="表\n".encode(encoding.removesuffix("-sig")))

    def test_a_trap_in_an_included_file_names_that_file(self):
        (self.folder / "lib").mkdir()
        self.source('#include "inner.h"', "lib/outer.h")
        self.source("\nR00 /= R01;", "lib/inner.h")
        self.expect([self.source('#include "lib/outer.h"')], 70,
                    errors="lib/inner.h:3: trap: division-by-zero")

    def test_reading_an_overwritten_argument_register_is_a_warning(self):
        self.expect([self.source(PRELUDE + "R30 = 5; show(R30);")], output=b"1 \n",
                    errors="p.ask:5:15: warning: the call has overwritten R30")

    def test_the_manual_tells_the_truth(self):
        manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("aska", "api", "stdlib"))
        samples = re.findall(r"```c\n(.*?)```\s*```text\n(.*?)```", manual, re.DOTALL)
        self.assertEqual(len(samples), manual.count("```c\n"))
        for program, shown in samples:
            with self.subTest(program):
                (self.folder / "p.ask").write_text(program)
                if ": error: " in shown:
                    self.expect(["p.ask"], 65, errors=re.escape(shown) + r"\Z")
                elif ": trap: " in shown:
                    self.expect(["p.ask"], 70, errors=re.escape(shown) + r"\Z")
                else:
                    self.expect(["p.ask"], output=shown.encode())
