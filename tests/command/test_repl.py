"""`osecpu repl`, from a pipe and at a terminal."""
import termios
import time

from command_case import ENGINES, PATIENCE, CommandCase, state_and_ticks
from terminal_case import TerminalCase

# Lines, what they print, and the first line of each report.
SESSIONS = [
    ("1 + 2\n7 / 2.0\n\"hi\"\n1 < 2\n\n// nothing\nsin(0)", "3\n3.5\nhi\n-1\n0\n", []),
    ("x = 5\nx++\nx\nprint(x)\nx * 2; x", "6\n6\n12\n6\n", []),
    ("a = [1, 2]\ns = \"text\"\nb = a\nb[0] = 9\na\ns\n[]\n[0.5]", "[9, 2]\ntext\n[]\n[0.5]\n", []),
    ("array(u8, 101)", "[" + "0, " * 100 + "...]\n", []),
    ("x = 1\nx += 0.5\nx\nx = 2\nx / 4", "1.5\n0.5\n", []),
    ("func f(n) {\n  return g(n) +\n k\n}\nfunc g(n) { return n * 2 }\nk = 1\nf(2)\nf(0.25)\n"
     "func g(n) { k++; return 0 }\nf(2)\nk", "5\n1.5\n2\n2\n", []),
    ("x = 1 +\n2\nprint(x,\n4) /* {\n*/\nwhile (x > 2)\n{ x-- }\n\"{\" // {\nx", "3 4\n{\n2\n", []),
    ("if (1 > 2) { print(1) }\n\nelse if (0) {}\nelse\n{ print(2) }\nif (true) { print(3) }\nelsewhere = 4\n"
     "if (true) { print(elsewhere) }", "2\n3\n4\n", []),
    ("N :== 4\ni :== $i00\ni = N\nj :== $i00\nj++\n$i00 + i\nN = 1\nN :== 7\nN", "10\n7\n",
     ["entry 7:1:1: error: 'N' is a constant"]),
    ("on = 1 < 2\nn = 5\nif (on) { print(1) }\nif (n) { print(2) }", "1\n",
     ["entry 4:1:5: error: 'n' may hold"]),
    ("if (true) {\n" + "print(1)\n" * 200 + "print(2\n}\n3", "3\n", ["entry 1:203:1: error: expected '\\)'"]),
    ("count = 1\ncuont\ncount = \"s\"\n)\ncount", "1\n",
     ["entry 2:1:1: error: .*did you mean 'count'", "entry 3:1:7: error: 'count' is an int",
      "entry 4:1:1: error"]),
    ("a = [1]\na = [0.5]\na", "[1]\n", ["entry 2:1:3: error: 'a' is an array of int"]),
    ("func f() {\n  x = = 1\n  print(1)\n}\n2", "2\n", ["entry 1:2:7: error"]),
    ("a = array(int, 3)\nfor (i = 0; ; i++) { a[i] = i }\ni\na", "3\n[0, 1, 2]\n",
     ["entry 2:1: trap: out-of-bounds: index 3 is outside 'a'"]),
    ("x = 1; printf(\"open\"); y = 1 / 0\nx\ny\ny = \"new\"\ny", "open\n1\nnew\n",
     ["entry 1:1: trap: division-by-zero", "entry 3:1:1: error: 'y' is never assigned"]),
    ("func f(n) {\n return f(n + 1) + 1 }\nf(0)\nf(0)\n1", "1\n", ["entry 1:1: trap: stack-overflow"] * 2),
    ("a = [1]\nfree(a)\nb = [2]\na\nb", "[2]\n", ["entry 4:1: trap: dead-pointer: 'a'"]),
    ("x = 1\nN :== 2\nfunc x() { return 3 }\nfunc N() { }\nx + N\nfunc f() { }\nf = 1", "3\n",
     ["entry 3:1:6: error: 'x' is already the name of a variable",
      "entry 4:1:6: error: 'N' is already .* constant",
      "entry 7:1:1: error: 'f' is already the name of a function"]),
    ("1 /* {\n} }\n[ */ + [1,\n2][1] /* */ /*\n*/\n5", "1\n2\n5\n", []),
    ("getchar()\nA\n2", "65\n2\n", []),
    ("1\nprint(2", "1\n", ["entry 2:1:8: error: expected '\\)', but the text ends"]),
    ("\ufeffx = 1\r\nif (x > 1) {\r\n}\r\nelse { x = 2 }\r\nx\r\n", "2\n", []),
    ("".join(f"v{n} = [{n}]\n" for n in range(300)) + "v0[0] + v299[0]", "299\n", []),
]


class PipeTest(CommandCase):
    def test_each_session_prints_and_reports_what_it_should(self):
        for lines, printed, reports in SESSIONS:
            for engine in ENGINES:
                with self.subTest(lines[:200], engine=engine):
                    errors = "".join(rf"{report}[^\n]*\n(?: [^\n]*\n)*" for report in reports) + r"\Z"
                    self.expect(["repl", "--engine", engine], 0, printed.encode(), errors, lines.encode())

    def test_exit_ends_the_session(self):
        self.expect(["repl"], 3, b"1\n", given=b"1\nexit(3)\n2\n")

    def test_limits_hold_for_each_entry(self):
        self.expect(["repl", "--fuel", "1000"], 0, b"-1\n", "entry 2:1: stopped.*entry 3:1: stopped",
                    b"n = 0\nwhile (true) { n++ }\nwhile (true) { n++ }\nn > 1500 && n < 2500\n")

    def test_the_time_limit_ends_a_sleep(self):
        self.expect(["repl", "--timeout", "100ms"], 0, b"1\n",
                    "entry 1:1: stopped: the time.*skipped any waits",
                    b"while (true) { sleep(99999) }\nsleep(99999)\n1\n")

    def test_the_picture_is_kept(self):
        self.expect(["repl", "--frame", "f.ppm"], 0, b"", "entry 3:1: trap: api-error",
                    b"openWin(2, 1)\nsetPix(0, 0, 0x010203)\nsetPix(2, 0, 0)\nsetPix(1, 0, 0x040506)\n")
        self.assertEqual(self.read("f.ppm"), b"P6\n2 1\n255\n\1\2\3\4\5\6")


class TerminalTest(TerminalCase):
    def setUp(self):
        super().setUp()
        self.modes = termios.tcgetattr(self.terminal)
        self.open("repl")
        self.type("", r"\n> \Z")

    def interrupt_waiting(self):
        """Like any read, libedit's misses a signal that comes just before it."""
        while state_and_ticks(self.process)[0] == "R":
            time.sleep(0.001)
        self.type("\x03", r"\n> \Z")

    def test_editing_and_history(self):
        self.type("x = 2\x01y\x05" + "1\r", r"\n> \Z")
        self.type("yx * 2\r", r"\n42\n> \Z")
        self.type("\x1b[A\x7f3\r", r"\n63\n> \Z")
        self.type("if (yx > 0) {\r", r"\n\.\.\. \Z")
        self.type("print(7) }\r", r"\n7\n> \Z")
        self.type("\x04", r"\n")
        self.assertEqual(self.process.wait(PATIENCE), 0)
        self.assertEqual(termios.tcgetattr(self.terminal), self.modes)

    def test_ctrl_c_stops_or_drops_an_entry_and_keeps_the_session(self):
        self.type("n = 0\r", r"\n> \Z")
        for loop in ["n++", "sleep(99999)", "getchar()"]:
            self.type(f"print(6 * 7); while (true) {{ {loop} }}\r", r"\n42\n")
            self.type("\x03", r"stopped.*\n> \Z")
        self.type("func f() {\r", r"\n\.\.\. \Z")
        self.type("half", "half")
        self.interrupt_waiting()
        self.type("n > 0\r", r"\n-1\n> \Z")
