"""The command line, the statuses and messages of bad input, and how outputs are written."""
import os
import pty
import select
import struct
import zlib

from command_case import PATIENCE, CommandCase, closed_pipe

HELLO = "api_putString('hello');"
PICTURE = "api_openWin(2, 1); api_drawPoint(3, 0x102030, 1, 0);"
PPM = b"P6\n2 1\n255\n\0\0\0\x10\x20\x30"


class CommandLine(CommandCase):
    def test_help_and_version(self):
        self.assertIn(b"--stop-at MS", self.expect(["--help"]))
        self.assertIn(b"usage: osecpu", self.expect(["build", "-h"]))
        self.assertRegex(self.expect(["--version"]), rb"\Aosecpu \d+\.\d+\.\d+\n\Z")

    def test_a_wrong_command_line_gets_its_cause_and_the_usage(self):
        self.source(HELLO)
        os.symlink("p.ask", self.folder / "link.ppm")
        for line, cause in [
            ("", "no FILE"), ("run", "no FILE"), ("--fast p.ask", "unknown option '--fast'"),
            ("-xy p.ask", "unknown option '-x'"), ("--seed", "--seed needs a value"),
            ("--stats=1 p.ask", "takes no value"), ("--engine gpu p.ask", "jit and interp"),
            ("--level 0 p.ask", "1 to 5"), ("--level 25 p.ask", "1 to 5"), ("--lang c p.ask", "aska"),
            ("--seed -1 p.ask", "number"), ("--seed 4294967296 p.ask", "number"),
            ("--seed 1x p.ask", "number"), ("--seed 0x p.ask", "number"), ("--max-frames 0 p.ask", "number"),
            ("--max-memory 0 p.ask", "size"), ("--max-memory 1Q p.ask", "size"),
            ("--max-memory 99999999999G p.ask", "64 bits"), ("--stop-at 1.5 p.ask", "milliseconds"),
            ("--keys 10 p.ask", "key codes"), ("--keys 10: p.ask", "key codes"),
            ("--keys 1:2;3:4 p.ask", "key codes"), ("--frame a.gif p.ask", r"\.png or \.ppm"),
            ("--frame link.ppm p.ask", "replace the input"), ("build p.ask", "needs -o"),
            ("build p.ask -o link.ppm", "replace the input"), ("build p.ask -o q.ask", "like ASKA source"),
            ("build p.ask q.ask -o o", "only one FILE"), ("build --seed 1 p.ask -o o", "not an option of"),
            ("dis --stage asm p.ask", "bytecode, ir and native"),
            ("build p.ask -o q.ess", "like Essen source"), ("debug q.ess 1", "takes no ARG"),
            ("--link p.ask --frame link.ppm q.ask", "replace a library"),
        ]:
            with self.subTest(line):
                self.expect(line.split(), 64, b"", rf"osecpu: [^\n]*{cause}[^\n]*\nusage: ")
        self.assertEqual(sorted(os.listdir(self.folder)), ["link.ppm", "p.ask"])

    def test_a_bad_file_gets_its_status_and_cause(self):
        self.source("R00 = ;", "broken.ask")
        (self.folder / "empty.ose").touch()
        self.source(HELLO, "notes.txt")
        self.expect(["build", self.source(HELLO), "-o", "whole.ose"])
        (self.folder / "cut.ose").write_bytes(self.read("whole.ose")[:10])
        for name, status, message in [
            ("gone.ask", 66, "gone.ask: .*No such file"), (".", 66, r"\.: .*Is a directory"),
            ("broken.ask", 65, r"broken.ask:2:\d+: error: "), ("empty.ose", 65, "empty.ose: error: .*byte"),
            ("cut.ose", 65, "cut.ose: error: .*byte"), ("notes.txt", 65, "notes.txt: error: .*--lang aska"),
            ("/dev/zero", 65, "/dev/zero: error: .*limit"),
        ]:
            for words in (["run", name], ["dis", name], ["build", name, "-o", "out.ose"]):
                with self.subTest(words):
                    self.expect(words, status, b"", message)
        self.assertFalse((self.folder / "out.ose").exists())

    def test_source_is_known_by_name_and_programs_by_content(self):
        self.expect([self.source(HELLO, "P.ASK")], output=b"hello\n")
        self.expect(["--lang", "aska", self.source(HELLO, "plain")], output=b"hello\n")
        self.expect(["build", "P.ASK", "-o", "built"])
        os.rename(self.folder / "built", self.folder / "built.ask")
        self.expect(["built.ask"], output=b"hello\n")

    def test_words_after_the_file_belong_to_the_program(self):
        (self.folder / "--help").write_text("abc")
        self.expect([self.source("junkApi_fileRead(R00, P01, 1); api_exit(R00);"), "--help"], 3, b"")

    def test_stats_follow_a_trap(self):
        self.source("api_putString('a'); R00 = 0; R01 = 1 / R00;")
        self.expect(["--stats", "p.ask"], 70, b"a",
                    r"p.ask:2: trap: division-by-zero: .*\ncompile: \d+\.\d{3} ms\n\Z")

    def test_max_memory_limits_allocation(self):
        self.source("api_malloc(P01, T_UINT8, 2000000);")
        self.expect(["--max-memory", "4m", "p.ask"])
        self.expect(["--max-memory", "1024K", "p.ask"], 70, errors="p.ask:2: trap: bad-alloc")

    def test_a_window_with_no_display_suggests_frame(self):
        message = r"p.ask:2: trap: api-error: [^\n]*no display[^\n]*--frame"
        self.expect([self.source(PICTURE)], 70, errors=message)
        self.environment["DISPLAY"] = "malformed"
        self.expect(["p.ask"], 70, errors=message)


class Outputs(CommandCase):
    def test_frame_is_written_at_every_ending(self):
        for ending, status, errors in [("", 0, r"\Z"), ("api_exit(300);", 44, r"\Z"),
                                       ("api_sleep(2, 50); api_exit(1);", 0, r"\Z"),
                                       ("api_drawPoint(3, 0, 2, 0);", 70, "p.ask:2: trap")]:
            with self.subTest(ending):
                self.source(PICTURE + ending)
                self.expect(["--stop-at", "50", "--frame", "/dev/stdout", "p.ask"], status, PPM, errors)

    def test_a_hopeless_frame_is_reported_before_the_run(self):
        self.expect(["--frame", "missing/a.png", self.source(PICTURE + HELLO)], 66, b"",
                    "missing/a.png: error: cannot write")

    def test_a_frame_may_be_a_png_file(self):
        self.source("api_openWin(1, 1); api_drawPoint(3, 0x102030, 0, 0);")
        self.expect(["--frame", "a.PNG", "p.ask"])
        png = self.read("a.PNG")
        self.assertEqual(png[12:26], b"IHDR" + struct.pack(">IIBB", 1, 1, 8, 2))
        # Every filter leaves the first pixel of the first row as it is.
        self.assertEqual(zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4:])[1:], b"\x10\x20\x30")

    def test_links_and_permissions_are_kept(self):
        (self.folder / "sub").mkdir()
        link, target = self.folder / "sub/link.ppm", self.folder / "target"
        link.symlink_to("../target")
        self.expect(["--frame", "sub/link.ppm", self.source(PICTURE)])
        target.write_text("old")
        target.chmod(0o640)
        self.expect(["--frame", "sub/link.ppm", "p.ask"])
        self.assertTrue(link.is_symlink())
        self.assertEqual((target.read_bytes(), target.stat().st_mode & 0o777), (PPM, 0o640))

    def test_redirected_output_is_appended_to(self):
        log = self.folder / "log"
        log.write_text("before ")
        with log.open("ab") as output:
            self.expect(["--frame", "/dev/stdout", self.source(PICTURE + HELLO)], stdout=output)
        self.assertEqual(log.read_bytes(), b"before hello\n" + PPM)

    def test_build_does_not_replace_an_included_file(self):
        header = self.folder / "a.h"
        header.write_text("R00 = 1;\n")
        self.expect(["build", self.source('#include "a.h"'), "-o", "a.h"], 65, errors="p.ask:2:.*output file")
        self.assertEqual(header.read_text(), "R00 = 1;\n")

    def test_failing_output_ends_the_run(self):
        self.source("for (;;) { api_putString('y'); }", "endless.ask")
        self.source(HELLO)
        with open("/dev/full", "wb") as full, closed_pipe() as closed:
            for output, cause in ((full, "No space left"), (closed, "Broken pipe")):
                for line in ("endless.ask", "p.ask", "dis p.ask", "--help"):
                    with self.subTest(line, cause=cause):
                        self.expect(line.split(), 74, errors=rf"osecpu: [^\n]*output: {cause}[^\n]*\n\Z",
                                    stdout=output)

    def expect_soon(self, descriptor, text):
        self.assertTrue(select.select([descriptor], [], [], PATIENCE)[0])
        self.assertEqual(os.read(descriptor, len(text)), text)

    def test_output_shows_before_a_wait(self):
        for wait in ("api_inkey(R00, 2);", "api_sleep(0, 1000000);"):
            with self.subTest(wait):
                self.expect_soon(self.start(self.source(HELLO + wait)).stdout.fileno(), b"hello")

    def test_a_terminal_gets_each_line(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.start(self.source(r"api_putString('line\n'); for (;;) { R00 = 0; }"), stdout=terminal)
        os.close(terminal)
        self.expect_soon(screen, b"line")
