"""`osecpu debug`, driven by scripts and at a terminal."""
import random
import re
import subprocess
from unittest.mock import ANY

from command_case import OSECPU, PATIENCE, ROOT, CommandCase
from terminal_case import TerminalCase

GUIDE = (ROOT / "docs/debugging.md").read_text()
OVERRUN = str(ROOT / "examples/overrun.ask")

CALLS = """\
Int32s calls = 0;
Int32s fib(Int32s n)
{
    calls++;
    if (n < 2)
        return n;
    Int32s a = fib(n - 1);
    Int32s b = fib(n - 2);
    return a + b;
}
Int32s table[6];
for (Int32s i = 0; i < 5; i++) {
    table[i] = fib(i);
}
api_printf("%d\\n", table[4]);
"""

ESSEN = """\
N :== 4;
k :== $i00;
squares = array(int, N);
name = "hello";
func square(x) {
    #y = x * x;
    return y;
}
for (k = 0; k < N; k++) {
    squares[k] = square(k);
}
half = square(0.5);
debugBreakPoint();
free(squares);
print(squares[1]);
"""

BY_HAND = """\
Int32s count:R00 = 7, small:R01;
LIMM(12, small, -5);
R30 = 3;
CALL(twice);
api_end();
beginFunc(twice);
    Int32s n:R00 = R30;
    R30 = n + n;
endFunc();
"""


class DebugCase(CommandCase):
    def debug(self, words, script, errors=r"\Z"):
        """Commands are parted by semicolons. Returns the output."""
        words = [words] if isinstance(words, str) else words
        given = "".join(command.strip() + "\n" for command in script.split(";")).encode()
        return self.expect(["debug", *words], errors=errors, given=given).decode(errors="replace")

    def values(self, words, script, **options):
        return re.findall(r"\$\d+ = (.*)", self.debug(words, script, **options))

    def lines(self, words, script):
        return [int(line) for line in re.findall(r"^(\d+)\t", self.debug(words, script), re.M)]


class Basics(DebugCase):
    def test_the_example_in_the_guide(self):
        program, session = re.findall(r"```(?:c|text)\n(.*?)```", GUIDE, re.S)[:2]
        lines = session.splitlines(keepends=True)[1:]
        script = ";".join(line.split(" ", 1)[1] for line in lines if line.startswith("(osecpu) "))
        self.assertEqual(self.debug(self.write(program, "scores.ask"), script),
                         "".join(line for line in lines if not line.startswith("(osecpu) ")))

    def test_the_guide_names_every_command(self):
        names = re.findall(r"^  ((?:info )?[a-z-]+)", self.debug(OVERRUN, "help; help info"), re.M)
        self.assertIn("info registers", names)
        self.assertEqual([name for name in names if f"`{name}" not in GUIDE], [])

    def test_a_script_may_start_with_run_or_not(self):
        program = self.write(CALLS)
        for start in ["run", "continue", "r", "c"]:
            self.assertEqual(self.lines(program, f"break 1; b fib; {start}; c"), [1, 4])
        self.assertEqual(self.lines(program, "step; step"), [11, 12])
        self.assertEqual(self.lines(program, "start; step"), [1, 11])

    def test_upstreams_option_d_starts_the_debugger(self):
        self.assertIn(b"Breakpoint 1, sum", self.expect(["-d", OVERRUN], given=b"b sum\nc\n"))
        self.expect(["-d", "--fuel", "5", OVERRUN], 64, errors="osecpu: --fuel does not go with -d")

    def test_step_next_until_and_finish_stop_at_the_right_lines(self):
        program = self.write(CALLS)
        self.assertEqual(self.lines(program, "n; ; ; ; ; s; s; s; s; s"),
                         [11, 12, 13, 12, 13, 4, 5, 6, 10, 12])
        self.assertEqual(self.lines(program, "n 4; until"), [12, 15])
        self.assertEqual(self.values(program, "tb fib if n == 4; c; n; n; n; p a; finish; p calls"),
                         ["2", "3", "19"])
        self.assertEqual(self.lines(self.write("Int32s a[] = {2, 1};\nsort(a);\na[0] = 3;\n"), "s; s; rs"),
                         [2, 3, 2])

    def test_a_step_out_of_a_function_stops_at_a_declaration(self):
        program = self.write("void f() {\n}\nf();\nInt32s a = 1;\na++;\n")
        self.assertEqual(self.lines(program, "s; s; s"), [2, 4, 5])

    def test_breakpoints_obey_conditions_and_counts(self):
        program = self.write(CALLS)
        self.assertEqual(self.values(program,
                                     "b p.ask:13 if i > 2; run; p i; condition 1; run; p i; c 3; p i"),
                         ["3", "0", "3"])
        self.assertEqual(self.values(program,
                                     "b 13; b fib; disable 2; ignore 1 2; c; p i; d 1; enable; c; p n"),
                         ["2", "2"])
        self.assertRegex(self.debug(program, "tbreak 13; b 3 if n == 1; c; c; info breakpoints"),
                         r"What\n2 +breakpoint +keep y +p.ask:4\n\tstop only if n == 1\n.* hit 1 time\n\Z")

    def test_a_backtrace_shows_each_frames_variables(self):
        program = self.write(CALLS)
        printed = self.debug(program, "b 9 if n == 2 && calls > 10; c; bt; up 2; info locals; info args")
        self.assertIn("#0  fib (n=2) at p.ask:9\n#1  fib (n=3) at p.ask:7\n#2  fib (n=4) at p.ask:7\n"
                      "#3  main () at p.ask:13\n", printed)
        self.assertTrue(printed.endswith("a = <unassigned>\nn = 4\n"), printed)

    def test_a_trap_leaves_the_state_intact(self):
        printed = self.debug(OVERRUN, "run; p i; p total; p numbers[i]; up; p digits; continue",
                             errors="The program cannot go past its trap")
        self.assertIn("overrun.ask:8: trap: out-of-bounds: index 8 is outside 'numbers'", printed)
        self.assertEqual(re.findall(r"\$\d = (.*)", printed),
                         ["8", "31", "<out of bounds>", "{3, 1, 4, 1, 5, 9, 2, 6}"])

    def test_mistakes_are_explained_and_the_script_goes_on(self):
        program = self.write(CALLS)
        for command, complaint in [
                ("frobnicate", "Undefined command"), ("re", "Ambiguous command"), ("p nope", "No symbol"),
                ("p n", "No symbol \"n\""), ("p 1 +", "The expression ends"), ("p 1/0", "Division by zero"),
                ("p calls + 1", "'calls' is unassigned"), ("p calls = 1", "The program's state cannot"),
                ("b 999", "No code at or after line 999"), ("b nope", "Function \"nope\" not defined"),
                ("b q.ask:1", "No source file"), ("b 4 if", "The expression ends"),
                ("watch 5", "Cannot watch"),
                ("delete 7", "No breakpoint number 7"), ("up", "Initial frame"), ("finish", "\"finish\" not"),
                ("run < missing", "missing: cannot read"), ("step x", "Expected a number"),
                ("p " + "(" * 3000, "An expression may have at most"),
                ("p " + "1?1:" * 900, "An expression may"),
                ("p " + "1" * 9000, "A command must be shorter"), ("p 1 << 63", "The result does not fit")]:
            with self.subTest(command[:20]):
                self.assertEqual(self.values(program, f"{command}; p 5", errors=re.escape(complaint)), ["5"])

    def test_a_script_as_windows_saves_it(self):
        self.expect(["debug", OVERRUN], 3, b"$1 = 2\n", given=b"\xef\xbb\xbf# note\r\n  p 1 + 1 \r\nquit 3")


class Values(DebugCase):
    def test_values_of_every_type_are_printed(self):
        program = self.write("""\
Int64s big = -5000000000; Int256s huge = -((Int256s)1 << 200); Float32 single = 0.1; Float64 real = 1e-3;
static Int32s kept = 4; static Int16s shorts[] = {1, -2}; Int8u text[] = "hi\\n"; Float64 never;
Int32s sparse[40], *inside = sparse + 38, **rows = malloc(2), *none = null;
sparse[1] = 7; rows[0] = inside; kept += shorts[0];
{ Int32s big = 1;
  debugBreakPoint(); }
""")
        answers = {"big": "1", "huge": str(-2 ** 200), "single": "0.1", "real * 2": "0.002", "kept": "5",
                   "shorts": "{1, -2}", "/x shorts": "{0x1, 0xfffe}", "text": '"hi\\n"',
                   "/c text[0]": "104 'h'",
                   "never": "<unassigned>", "sparse": "{<unwritten>, 7, <unwritten> <repeats 38 times>}",
                   "sparse[0]@2": "{<unwritten>, 7}", "inside - sparse": "38", "len(inside)": "2",
                   "none": "null", "rows[0] == &sparse[38] && !none": "-1", "1 + 2 * 3 << 1 | 1": "15",
                   "-7 / 2 > 0 ? 'a' : -1 >>> 28": "15", "/t 5": "101", "$1 + $": "6"}
        self.assertEqual(self.values(program, "c;" + ";".join(f"p {each}" for each in answers)),
                         list(answers.values()))

    def test_more_variables_than_registers(self):
        def declare(prefix):
            return "".join(f"Int32s {prefix}i{n} = {n}; Float64 {prefix}f{n} = {n}.5; Int32s *{prefix}p{n};\n"
                           for n in range(70))
        program = self.write(f"void f() {{\n{declare('l')}debugBreakPoint();\nli69 = 5;\n}}\n"
                             f"{declare('g')}f();")
        printed = self.debug(program, "c; info locals; info variables; watch li69; c")
        for prefix in "lg":
            for n in range(70):
                self.assertIn(f"{prefix}i{n} = {n}\n{prefix}f{n} = {n}.5\n{prefix}p{n} = <unassigned>\n",
                              printed)
        self.assertIn("Old value = 69\nNew value = 5\nChanged at p.ask:73", printed)

    def test_registers_and_their_names(self):
        program = self.write(BY_HAND)
        self.assertEqual(self.values(program, "b 8; c; p n; p R01; up; p count; p $r00"),
                         ["3", "-5 (width 12)", "7", "7 (width 32)"])
        self.assertIn("R01  -5 (width 12)  0xffb  small\n", self.debug(program, "b twice; c; info registers"))
        self.assertIn("Last written at p.ask:1;", self.debug(program, "b 5; c; who-wrote count"))

    def test_essen_programs_can_be_debugged(self):
        program = self.write(ESSEN, "p.ess")
        self.assertEqual(self.values(program, "b square if x > 2; c; p x; p N; n; p y; up; p k; c; p squares;"
                                              "p name; p half"),
                         ["3", "4", "9", "3", "{0, 1, 4, 9}", '"hello"', "0.25"])
        self.assertRegex(self.debug(program, "c; c; who-freed; who-wrote squares[2]"),
                         r"(?s)dead-pointer.*Freed at p.ess:14;.*Last written at p.ess:10;")

    def test_program_files_can_be_debugged(self):
        self.expect(["build", OVERRUN, "-o", "o.ose"])
        self.expect(["build", "--pack", OVERRUN, "-o", "packed.ose"])
        self.assertIn("#0  label_0 () at o.ose:8\n#1  main () at o.ose:15\n",
                      self.debug("o.ose", "b 8; c; bt"))
        self.assertRegex(self.debug("packed.ose", "b label_0; c; c; bt; rsi; reverse-finish"),
                         r"(?s)Breakpoint 1, .*out-of-bounds.*LMEM.*#1  main.*PADD.*Breakpoint 1, label_0")

    def test_breakpoints_and_backtraces_reach_into_libraries(self):
        words = ["--link", str(ROOT / "examples/modules/plugin.ask"), str(ROOT / "examples/modules/host.ask")]
        self.assertEqual(self.lines(words, "start; b sum; c; n"), [9, 6, 8])
        printed = self.debug(words, "b plugin.ask:10; c; p numbers; bt -1; d; c")
        self.assertRegex(printed,
                         r"(?s)tried to write.*\$1 = \{5, 5, 5, 5\}\n#\d +main \(\) at \S*host.ask:15\n"
                         r"The first 4 numbers add up to 20")


class Watching(DebugCase):
    def changes(self, program, script):
        return re.findall(r"Old value = (.*)\nNew value = (.*)", self.debug(program, script))

    def test_variables_elements_and_expressions(self):
        program = self.write(CALLS)
        self.assertEqual(self.changes(program, "watch calls if calls % 5 == 0; c; c; c; rc; rc"),
                         [("<unassigned>", "0"), ("4", "5"), ("9", "10"), ("10", "9"), ("5", "4")])
        self.assertEqual(self.changes(program, "n 2; watch table[3]; c; c; rc"),
                         [("<unwritten>", "2"), ("2", "<unwritten>")])
        self.assertEqual(self.changes(program, "n 3; watch table[i] > 1; c; c"), [("<unreadable>", "0")] * 2)

    def test_an_array_that_is_still_to_be_made(self):
        program = self.write(CALLS)
        self.assertEqual(self.changes(program, "watch table[3]; run; run"), [("<unwritten>", "2")] * 2)
        self.assertEqual(self.changes(program, "watch table; run; c; c; run; c")[1:],
                         [("<unwritten>", "0"), ("<unwritten>", "1"), ANY, ("<unwritten>", "0")])

    def test_a_local_belongs_to_one_call(self):
        printed = self.debug(self.write(CALLS), "tb 7 if n == 4; c; watch a; c; c; info breakpoints")
        self.assertRegex(printed, r"(?s)<unassigned>\nNew value = 2\n.*Watchpoint 2 deleted.*No breakpoints")

    def test_views_input_and_frees(self):
        program = self.write("Int8u *p = malloc(4), *view; Int32s two = 2, got;\n"
                             "PVIEW(32, view, T_UINT8, p, two, 0);\nview[1] = 5;\napi_readBytes(got, 4, p);\n"
                             "free(p);\ngot = view[0];\n")
        self.write("abcd", "input")
        self.assertEqual(self.changes(program, "start < input; n; watch p[1]; c; c; c; c; rc; rc; rc"),
                         [("<unwritten>", "5"), ("5", "98"), ("98", "<freed>"),
                          ("<freed>", "98"), ("98", "5"), ("5", "<unwritten>")])
        self.assertIn("Freed at p.ask:5;", self.debug(program, "run < input; who-freed view"))


class Backwards(DebugCase):
    def test_reverse_steps_retrace_steps(self):
        program = self.write(CALLS)
        there = self.lines(program, "start" + "; step" * 60)
        self.assertEqual(self.lines(program, "step 60" + "; reverse-step" * 60), there[::-1])
        self.assertEqual(self.lines(program, "tb 9 if n == 4; c" + "; reverse-next" * 7),
                         [9, 8, 7, 5, 4, 13, 12, 13])
        self.assertEqual(self.lines(program, "tb 8 if n == 4; c; s; rn; rn"), [8, 4, 8, 7])

    def test_reverse_continue_stops_at_earlier_breakpoints(self):
        program = self.write(CALLS)
        self.assertEqual(self.values(program, "c; b 13 if i % 2 == 1; rc; p i; p calls; rc; p i; c; p i"),
                         ["3", "5", "1", "3"])
        self.assertIn("No more reverse-execution history.\nmain () at p.ask:1\n",
                      self.debug(program, "c; rc"))

    def test_who_wrote_names_the_last_store(self):
        program = self.write("Int32s a[3], x = 1;\na[0] = 4;\nx = 1;\na[0] = 4;\na[1] = 2;\n"
                             "debugBreakPoint();")
        for question, answer in [("x", "p.ask:3;"), ("a[0]", "p.ask:4;"), ("a", "p.ask:5;"),
                                 ("a[2]", "Nothing")]:
            self.assertIn(answer, self.debug(program, f"c; who-wrote {question}"))

    def test_a_replay_has_the_same_input_and_no_effects(self):
        program = self.write("""\
Int32s c, key, size, lot; Int64s now; Int8u *bytes;
api_inkey(c, 2); api_sleep(0, 10); api_inkey(key, 0); api_clock(now); api_rand(lot, 1000000);
junkApi_fileRead(size, bytes, 1);
api_printf("once\\n");
junkApi_fileWrite(1, 2, bytes);
debugBreakPoint();
""")
        self.write("x", "input")
        self.write("hello", "data")
        state = "p c; p key; p now; p lot; p bytes[4]"
        printed = self.debug(["--keys", "5:65", program, "data"], f"run < input; {state}; rc; c; {state}")
        values = re.findall(r"\$\d+ = (.*)", printed)
        self.assertEqual(values, ["120", "65", "10000", values[3], "111"] * 2)
        self.assertEqual(printed.count("once\n"), 1)
        self.assertEqual((self.folder / "data").read_text(), "he")
        self.assertEqual(self.values(program, "tb 3; c; p c", errors="note: standard input has"), ["-1"])

    def test_any_way_to_a_time_gives_the_same_state(self):
        """The run is long enough for checkpoints, and makes and frees arrays between them."""
        program = self.write("""\
Int32s *held[8], hash = 1, ticks = 0;
export void tick(Int32s periods) { ticks += periods; }
api_setHandler(INTERRUPT_TIMER, "tick"); api_setTimer(1);
for (Int32s i = 0; i < 8; i++) held[i] = malloc(1);
for (Int32s i = 0; ; i++) {
    free(held[i & 7]);
    Int32s *made = held[i & 7] = malloc(1 + (hash & 4095));
    for (Int32s k = 0; k < 500; k++) made[0] = hash = hash * 31 + k + ticks;
}
""")
        turns = random.Random(1).sample(range(1, 300), 6)
        turns.append(turns[0])
        script = ";".join(f"d; b 6 if i == {turn}; {'c' if turn > last else 'rc'}; p i; p hash; p held"
                          for last, turn in zip([0] + turns, turns))
        values = self.values(program, script)
        self.assertEqual(values[::3], [str(turn) for turn in turns])
        self.assertEqual(values[-3:], values[:3])


class Conformance(DebugCase):
    def test_programs_end_as_they_do_in_the_engines(self):
        paths = [*ROOT.glob("tests/conformance/*.ask"), *ROOT.glob("examples/mistakes/*.ask")]
        self.assertGreater(len(paths), 100)
        for path in paths:
            with self.subTest(path.name):
                words = ["--seed", "1", "--stop-at", "2000", "--max-frames", "500", str(path)]
                plain = subprocess.run([OSECPU, *words], capture_output=True, input=b"", timeout=PATIENCE)
                stepped = subprocess.run([OSECPU, "debug", *words], capture_output=True, timeout=PATIENCE,
                                         input=b"run < /dev/null\n")
                self.assertTrue(stepped.stdout.startswith(plain.stdout))
                if plain.returncode == 70:
                    ending = re.match(rb".*trap: [a-z-]+", plain.stderr)[0]
                else:
                    ending = b"exited with code" if plain.returncode else b"exited normally"
                self.assertIn(ending, stepped.stdout)


class Terminal(TerminalCase):
    def test_ctrl_c_takes_a_wait_back_and_stops_a_loop(self):
        self.open("debug", self.write('Int32s c;\napi_printf("key?\\n");\napi_inkey(c, 2);\n'
                                      'api_printf("got %d\\n", c);\nfor (;;) c++;\n'))
        self.type("", r"first line.*\(osecpu\) \Z")
        self.type("c\n", r"key\?")
        self.type("\3", r"Program interrupted.*\(osecpu\) \Z")
        self.type("c\n", r"\n")
        self.type("A\n", "got 65")
        self.type("\3", r"Program interrupted.*\(osecpu\) \Z")
        self.type("who-wrote c\n", r"Last written.*\(osecpu\) \Z")
        self.type("\4", "quit")
        self.assertEqual(self.process.wait(PATIENCE), 0)
