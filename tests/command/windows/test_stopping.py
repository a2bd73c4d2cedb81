"""Ctrl-C, the time limit and the repl, which on Windows rest on threads instead of signals."""
import os
import pty
import re
import select
import signal
import subprocess
import termios

import test_limits
import test_repl
import test_snapshots
from command_case import PATIENCE, take_ctrl_c
from wine_case import CONTROL_C_EXIT, WineCase


class Stopping(WineCase):
    test_fuel = test_limits.Limits.test_fuel_runs_out_at_one_place
    test_the_time_limit = test_limits.Limits.test_the_time_limit_stops_anything
    test_a_shortened_sleep = (
        test_snapshots.SnapshotTest.test_a_program_that_ends_after_a_shortened_sleep_says_so)
    test_a_run_that_cannot_be_saved = (
        test_snapshots.SnapshotTest.test_a_run_that_cannot_be_saved_says_so_and_keeps_the_old_file)

    def interrupt(self, *words):
        process = self.start(*words, preexec_fn=take_ctrl_c)
        self.assertEqual(process.stdout.readline(), b"ready\n")
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE)
        return process

    def test_ctrl_c_stops_anything_and_names_the_line(self):
        for name, body, options in test_limits.endless_cases():
            with self.subTest(name, options=options):
                process = self.interrupt(*options, self.source(test_limits.READY + body))
                self.expect_end(process, CONTROL_C_EXIT, errors=r"p.ask:[23]: stopped: the run was interr")

    def test_ctrl_c_saves(self):
        self.source('api_printf("ready\\n"); api_sleep(0, 0); for (;;) {}')
        self.expect_end(self.interrupt("--save", "s", "p.ask"), 75, b"", "p.ask:2: stopped")
        self.expect(["resume", "--fuel", "9", "s"], 75, b"", "p.ask:2: stopped: .*fuel")


class Repl(WineCase, test_repl.PipeTest):
    pass


class Console(WineCase):
    """Wine makes a Windows console of a terminal."""

    def open(self, *words):
        self.master, slave = pty.openpty()
        self.addCleanup(os.close, self.master)
        self.addCleanup(os.close, slave)
        termios.tcsetwinsize(slave, (24, 100))
        modes = termios.tcgetattr(slave)
        modes[0] &= ~termios.ICRNL  # keys may come before Wine has set the terminal up
        termios.tcsetattr(slave, termios.TCSANOW, modes)
        self.process = subprocess.Popen(["setsid", "--ctty", *self.command, *words], stdin=slave,
                                        stdout=slave, stderr=slave, cwd=self.folder, env=self.environment,
                                        preexec_fn=take_ctrl_c)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)

    def type(self, keys, answer):
        """Presses the keys, and waits until the screen has shown the answer, blanks and codes aside."""
        os.write(self.master, keys.encode())
        shown = b""
        while not re.search(answer.encode(), re.sub(rb"\x1b\[[?\d;]*\w|\s", b"", shown)):
            self.assertTrue(select.select([self.master], [], [], PATIENCE)[0], f"no {answer!r} in {shown!r}")
            shown += os.read(self.master, 4096)

    def test_typed_text_arrives_and_shows_as_utf8(self):
        self.source(r"""api_printf("名は?\n"); api_printf("%c", 0xC3); api_printf("%c", 0xA7);
            for (R00 = 0; R00 != '\n';) { api_inkey(R00, 2); api_printf("%02X", R00); }""")
        self.open("p.ask")
        self.type("", r"名は\?ç")
        self.type("é円\r", "C3A9E586860A")
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_ctrl_c_interrupts_the_debugged_program(self):
        self.open("debug", self.source('api_printf("%d\\n", 6 * 7); for (;;) R00++;'))
        self.type("", r"\(osecpu\)")
        self.type("continue\r", "42")
        self.type("\x03", r"interrupted.*\(osecpu\)")
        os.write(self.master, b"quit\r")
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_the_repl_outlives_ctrl_c(self):
        self.open("repl")
        self.type("", "Ctrl-Z.*>")
        for loop in ("n++", "sleep(99999)", "getchar()"):
            self.type(f"n = 0; print(6 * 7); while (true) {{ {loop} }}\r", "42")
            self.type("\x03", "stopped.*>")
        self.type("n + 6 * 9\r", "54>")
        os.write(self.master, b"exit(3)\r")
        self.assertEqual(self.process.wait(PATIENCE), 3)
