"""`osecpu profile`, --perf-map, colour and progress.

Each program spends nearly all its time in one place, so any sample finds it there, however slow the machine.
"""
import os
import pty
import re
import signal
import time
from pathlib import Path

from command_case import PATIENCE, CommandCase, state_and_ticks, take_ctrl_c

ROUNDS = 40000000
SCATTER = f"""Int32s step(Int32s table[], Int32s x, Int32s divisor)
{{ return table[x] / (table[x] % divisor + 3); }}
Int32s work(Int32s table[], Int32s divisor) {{
    Int32s x = 0;
    for (Int32s i = 0; i < {ROUNDS // 4}; i++) x = step(table, x, divisor);
    return x;
}}
Int32s table[256];
for (Int32s i = 0; i < 256; i++) table[i] = (i * 5 + 1) % 256 * 3;
api_printf("%d", work(table, table[0]) & 0);"""
SHARE = r" *\d+\.\d% +(?:\d+\.\d%|-) +"


def first_row(report, heading):
    return re.search(rf"^ +self .*{heading}.*\n(.*)", report, re.M)[1]


class Profile(CommandCase):
    def profile(self, *words, **expected):
        return self.expect(["profile", *words], **expected).decode()

    def stacks(self):
        """The heaviest first."""
        lines = [line.rsplit(" ", 1) for line in (self.folder / "f").read_text().splitlines()]
        return [stack for stack, _ in sorted(lines, key=lambda line: -int(line[1]))]

    def test_functions_lines_and_checks(self):
        for passes_off in ("0", "0x8"):
            report = self.profile("--passes-off", passes_off, "--folded", "f", self.source(SCATTER))
            self.assertRegex(report, r"\A0\n\nProfile of p.ask: \d+\.\d+ s of processor time")
            self.assertRegex(first_row(report, "function"), SHARE + "step$")
            self.assertRegex(first_row(report, "line"), SHARE + r"p.ask:3 +step +\| \{ return table")
            self.assertEqual(self.stacks()[0], "(main program);work;step")
            self.assertNotIn("\x1b", report)

    def test_a_hot_loop_lists_the_checks_that_are_left(self):
        report = self.profile(self.source(SCATTER))
        self.assertRegex(first_row(report, "hot loop"), r"% +p.ask:6 in work +\| for")
        self.assertRegex(report, r"\n +p.ask:3 +load 'table'")
        self.assertRegex(report, r"\n +p.ask:3 +divisor\n")
        self.assertRegex(report, r"\n  divisor +it is not 0")
        self.assertNotIn("load", self.profile("--level", "5", "p.ask"))

    def test_the_checks_of_len_are_checks_of_the_pointer(self):
        (self.folder / "p.ess").write_text(f"""a = [1]; b = [1, 2]; sum = 0
            for (i = 0; i < {ROUNDS}; i++) {{
                sum ^= len(a)
                c = a; a = b; b = c
            }}""")
        report = self.profile("p.ess")
        self.assertRegex(report, r"\n +p.ess:3 +pointer")
        self.assertNotIn("defined", report)

    def test_a_loop_over_scattered_writes_is_the_slow_copy(self):
        for stride, verdict in ((1, ", no checks"), (2, ", slow copy")):
            report = self.profile(self.source(f"""Int32s a[4001], sum = 0;
                for (Int32s i = 0; i <= 4000; i += {stride}) a[i] = i;
                for (Int32s round = 0; round < {ROUNDS // 2000}; round++)
                    for (Int32s i = 0; i <= 4000; i += 2) sum += a[i];
                api_printf("%d", sum);"""))
            self.assertIn(f"p.ask:5 in (main program){verdict}", first_row(report, "hot loop"))

    def test_essen_and_time_in_the_runtime(self):
        (self.folder / "p.ess").write_text("func make(n) {\nreturn len(array(i32, n))\n}\n"
                                           "for (i = 0; i < 3000; i++) { x = make(50000 + i) }\n")
        row = first_row(self.profile("p.ess"), "line")
        self.assertRegex(row, r"^ *\d+\.\d% +\d+\.\d% +p.ess:2 +make")

    def test_program_files_are_profiled_with_or_without_lines(self):
        self.expect(["build", self.source(SCATTER), "-o", "p.ose"])
        self.assertRegex(first_row(self.profile("p.ose"), "line"), r"p.ose:3 +label \d+$")
        self.expect(["build", "--pack", "p.ask", "-o", "small.ose"])
        report = self.profile("small.ose")
        self.assertIn("no line records", report)
        self.assertRegex(report, r"\n +small.ose +divisor\n")

    def test_a_deep_stack_loses_its_middle(self):
        source = self.source(f"""Int32s odd(Int32s n);
            Int32s spin() {{ Int32s x = 1; for (Int32s i = 0; i < {ROUNDS}; i++) x = x * x + i; return x; }}
            Int32s even(Int32s n) {{ return n == 0 ? spin() : odd(n - 1) + 1; }}
            Int32s odd(Int32s n) {{ return even(n - 1) + 1; }}
            api_printf("%d", even(100000));""")
        self.profile("--folded", "f", source)
        self.assertRegex(self.stacks()[0], r"^\(main program\);even;odd;[a-z;]*;\.\.\.;[a-z;]*;even;spin$")

    def test_interrupts_deep_in_calls_of_a_library(self):
        self.source("export Int32s burn(Int32s n)"
                    "{ for (Int32s i = 0; i < 999; i++) n = n * n + i; return n; }", "lib.ask")
        source = self.source(f"""import Int32s burn(Int32s n);
            export void tick() {{ R00 = burn(1); }}
            Int32s dive(Int32s n) {{
                if (n > 0) return dive(n - 1) + 1;
                for (Int32s i = 0; i < {ROUNDS // 1000}; i++) n = burn(n);
                return n;
            }}
            api_setHandler(INTERRUPT_TIMER, "tick"); api_setTimer(5); R00 = dive(1000);""")
        self.profile("--link", "lib.ask", "--folded", "f", source)
        self.assertRegex(self.stacks()[0], r"^\(main program\);.*dive;burn;lib.ask:burn$")

    def test_every_ending_has_a_report(self):
        source = self.source(SCATTER + "\ntable[256] = 0;")
        for words, status, errors in (([], 70, "p.ask:12: trap"),
                                      (["--fuel", "9000000"], 75, r"p.ask:\d: stop")):
            report = self.profile(*words, source, status=status, errors=errors)
            self.assertRegex(first_row(report, "function"), "step$")
        process = self.start("profile", self.source("void spin() { for (;;) { } }\nspin();"),
                             preexec_fn=take_ctrl_c)
        deadline = time.monotonic() + PATIENCE
        while state_and_ticks(process)[1] < 30 and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        report = self.expect_end(process, -signal.SIGINT, errors="p.ask:2: stopped").decode()
        self.assertRegex(first_row(report, "function"), "spin$")

    def test_the_report_can_go_to_a_file(self):
        source = self.source('api_printf("hi"); api_exit(3);')
        self.profile("--report", "r", source, status=3, output=b"hi\n")
        self.assertRegex((self.folder / "r").read_text(), r"\AProfile of p.ask.*\nThat is too few")

    def test_bad_options_are_refused_before_the_run(self):
        source = self.source('api_printf("ran");')
        for words, status, errors in ((["--engine", "interp"], 64, "osecpu: 'profile' needs compiled code"),
                                      (["--folded", source], 64, "osecpu: the stacks 'p.ask' would replace"),
                                      (["--folded", "x", "--report", "x"], 64, "osecpu: the report would"),
                                      (["--report", "no/r"], 66, "no/r: error: cannot write")):
            self.profile(*words, source, status=status, output=b"", errors=errors)

    def test_the_map_for_perf_covers_the_code(self):
        process = self.start("--perf-map", self.source(SCATTER))
        path = Path(f"/tmp/perf-{process.pid}.map")
        self.expect_end(process, output=b"0\n")
        self.addCleanup(path.unlink)
        pieces = [line.split(" ", 2) for line in path.read_text().splitlines()]
        names = {name for _, _, name in pieces}
        self.assertEqual(names, {"(shared routines)", "(main program)", "work", "step"})
        for (start, size, _), (following, _, _) in zip(pieces, pieces[1:]):
            self.assertEqual(int(start, 16) + int(size, 16), int(following, 16))


class Terminal(CommandCase):
    def start_on_terminal(self, *words):
        screen, side = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(*words, stdout=side, stderr=side)
        os.close(side)
        return process, screen

    def read_screen(self, screen, until=None):
        shown = b""
        try:
            while until is None or not re.search(until, shown):
                shown += os.read(screen, 4096)
        except OSError:  # the program has ended
            pass
        return shown

    def test_colour_needs_a_terminal_that_wants_it(self):
        for words, coloured in ((["run", self.source("R00 = nothing;", "a.ask")], b"\x1b[1;31m error:"),
                                (["run", self.source("Int8u a[1]; a[1] = 0;", "b.ask")], b"\x1b[1;31m trap:"),
                                (["profile", self.source("", "c.ask")], b"\x1b[1mProfile")):
            for setting in ({}, {"NO_COLOR": ""}, {"NO_COLOR": "1"}, {"TERM": "dumb"}):
                self.set_environment(setting)
                shown = self.read_screen(self.start_on_terminal(*words)[1])
                if any(setting.values()):
                    self.assertNotIn(b"\x1b", shown)
                else:
                    self.assertIn(coloured, shown)

    def set_environment(self, setting):
        self.environment.pop("NO_COLOR", None)
        self.environment.update({"TERM": "xterm", **setting})

    def test_long_work_shows_progress_on_a_terminal_and_takes_it_away(self):
        source = self.source('for (Int32s i = 0; i < 9; i++) { } api_printf("end");')
        self.expect(["--fuel", "1", "--save", "s", source], 75, errors="p.ask")
        for name in ("seen", "unseen"):
            os.mkfifo(self.folder / name)
        unseen = self.start("resume", "unseen")
        _, screen = self.start_on_terminal("resume", "seen")
        with open(self.folder / "unseen", "wb") as first, open(self.folder / "seen", "wb") as second:
            shown = self.read_screen(screen, until=rb"s\r.*s\r")
            for pipe in (first, second):
                pipe.write(self.read("s"))
        self.assertRegex(shown + self.read_screen(screen), rb"\A(restoring seen: \d+\.\d s\r)+ +\rend\r\n\Z")
        self.expect_end(unseen, output=b"end\n")
