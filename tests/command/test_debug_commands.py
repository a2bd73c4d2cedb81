"""What each of the debugger's commands answers, beyond the stepping of test_debug.py."""
import re

from test_debug import CALLS, DebugCase

VALUES = """\
Int32s numbers[4] = {10, 20, 30, 40};
Int32s *p = numbers + 1, *none = null;
Float64 half = 0.5;
Int64s big = (Int64s)1 << 40;
Int8u text[] = "a\\"b";
debugBreakPoint();
api_printf("%d\\n", *p);
"""

DEEP = """\
void down(Int32s n)
{
    if (n > 0)
        down(n - 1);
    else
        debugBreakPoint();
}
down(298);
"""


class Commands(DebugCase):
    def test_expressions_have_the_languages_values(self):
        cases = {"half + 1": "1.5", "half * half - 1": "-0.75", "1 / half": "2", "-half": "-0.5",
                 "half < 1": "-1", "half >= 1": "0", "7 & 3 | 8 ^ 1": "11", "~5": "-6", "!0": "-1",
                 "-7 / 2": "-3", "-7 % 2": "-1", "big >> 38": "4", "0 && 1 / 0": "0", "1 || 1 / 0": "-1",
                 "0 ? 1 / 0 : 2": "2", "*p": "20", "p[-1]": "10", "*(p + 2)": "40", "*(p - 1)": "10",
                 "p - numbers": "1", "p > numbers": "-1", "&numbers[1] == p": "-1", "none == null": "-1",
                 "len(numbers)": "4", "numbers[1]@2": "{20, 30}", "numbers[4]": "<out of bounds>",
                 "numbers[-1000000000]@2147483647": "{<out of bounds> <repeats 1000000000 times>, "
                 "10, 20, 30, 40, <out of bounds> <repeats 1147483643 times>}", r"'\t'": "9", r"'\0'": "0",
                 "'a'": "97", "/x 255": "0xff", "/t 5": "101", "/o 8": "010"}
        script = "; ".join(f"p {expression}" for expression in cases)
        self.assertEqual(dict(zip(cases, self.values(self.write(VALUES), f"c; {script}"))), cases)

    def test_expressions_that_have_no_value(self):
        cases = {"half & 1": "needs integers", "1 << 64": "The count of a shift",
                 "*none": "The pointer is null", "p * 2": "needs numbers", "5@2": "An element must come",
                 "12q": "Invalid number", "9" * 20: "does not fit in 64 bits", "$9": "History has not",
                 "sqrt(2)": "No function can be called", "/q 1": "The formats are",
                 "'\\\t'": "A syntax error"}
        script = "; ".join(f"p {expression}" for expression in cases)
        self.assertEqual(self.values(self.write(VALUES), f"c; {script}",
                                     errors=".*".join(["", *map(re.escape, cases.values())])), [])

    def test_operands_that_name_nothing(self):
        self.debug(self.write(VALUES), "c; break +4294967295; p *p; who-freed big",
                   errors=r"No code at or after line 4294967295 .*\nExpected an array")

    def test_whatis_and_display(self):
        printed = self.debug(self.write(VALUES), "c; whatis half; whatis big; whatis p; whatis numbers[0]")
        self.assertEqual(re.findall("type = (.*)", printed), ["Float64", "Int64s", "Int32s *", "T_SINT32"])
        printed = self.debug(self.write(CALLS), "b 13; c; display i * 2; c; c; undisplay 1; c")
        self.assertEqual(re.findall(r"1: i \* 2 = (.*)", printed), ["0", "2", "4"])

    def test_choosing_a_frame(self):
        script = "b 6 if calls > 10; c; p n; up; p n; frame 2; p n; down; p n; up 99; p i; down 99; p n"
        self.assertEqual(self.values(self.write(CALLS), script), ["1", "2", "3", "2", "4", "1"])
        self.debug("p.ask", "b 6; c; down; frame 2; delete; c; bt",
                   errors=r"Bottom.*\nNo frame at level 2.\nNo stack.\n\Z")

    def test_parts_of_a_long_backtrace(self):
        def frames(command):
            return [int(n) for n in re.findall(r"^#(\d+)", self.debug("p.ask", f"c; {command}"), re.M)]
        self.write(DEEP)
        self.assertEqual(frames("bt"), [*range(50), *range(250, 300)])
        self.assertEqual(frames("bt 300"), list(range(300)))
        self.assertEqual(frames("bt 2"), [0, 1])
        self.assertEqual(frames("bt -2"), [298, 299])
        self.assertIn("#0  fib (n=2) at p.ask:9\na = 1\nb = 0\n(More",
                      self.debug(self.write(CALLS), "b 9; c; bt full 1"))

    def test_listing_source(self):
        program = self.write(CALLS)
        for script, lines in [("list; list", range(1, 16)), ("list 3,5", range(3, 6)),
                              ("list 12", range(7, 16)), ("list 13,; list -", [13, 14, 15, *range(3, 13)])]:
            with self.subTest(script):
                self.assertEqual(self.lines(program, script), list(lines))
        self.debug(program, "list 14,99; list; list 1,2; list -; list 5,4",
                   errors=r"Line number 16 out of range.*\nAlready at the start.*\nExpected a place")

    def test_listing_instructions_and_functions(self):
        printed = self.debug(self.write(CALLS), "b 9; c; disassemble 9,1; info functions fi")
        self.assertRegex(printed, r"\n9\t    return a \+ b;\n=> .*ADD\(.*\nfib at p.ask:2\n")

    def test_until_and_advance(self):
        program = self.write(CALLS)
        self.assertEqual(self.values(program, "advance 15; p table[4]"), ["3"])
        self.assertEqual(self.values(program, "advance 9; p n"), ["2"])
        self.assertEqual(self.values(program, "tbreak 7 if n == 4; c; until 9; p n"), ["4"])

    def test_clearing_and_ignoring_breakpoints(self):
        program = self.write(CALLS)
        self.assertEqual(self.values(program, "b 4; b 15; clear 4; c; p calls"), ["19"])
        self.assertEqual(self.values(program, "b 13; c; clear; b 15; c; p calls"), ["19"])
        printed = self.debug(program, "b 13; ignore 1 3; info breakpoints; c; p i; clear 4",
                             errors="No breakpoint there")
        self.assertRegex(printed, r"(?s)will ignore next 3 crossings.*\$1 = 3\n")

    def test_what_gdbs_scripts_say_is_accepted(self):
        program = self.write(CALLS)
        self.assertEqual(self.debug(program, r"set pagination off; set confirm off; echo a\n"), "a\n")
        self.debug(program, "set calls = 1", errors="There are no settings")
        self.assertRegex(self.debug(program, "help until"), r"\A\s*until")

    def test_a_replay_reads_the_file_as_it_was_and_writes_none(self):
        program = self.write("Int32s size;\nInt8u *bytes;\njunkApi_fileRead(size, bytes, 1);\n"
                             "junkApi_fileWrite(1, size - 1, bytes);\ndebugBreakPoint();\n")
        self.write("abc", "data")
        self.assertEqual(self.values([program, "data"], "c; p size; rc; c; p size; p bytes[2]"),
                         ["3", "3", "99"])
        self.assertEqual((self.folder / "data").read_text(), "ab")
