"""--save and `osecpu resume`."""
import os
import signal
import zlib

from command_case import ENGINES, PATIENCE, ROOT, CommandCase, take_ctrl_c

STOPPED = r"\S+:\d+: stopped"

COUNT = 'for (Int32s i = 0; i < 100; i++) api_printf("%d ", i);'
COUNTED = "".join(f"{i} " for i in range(100)).encode() + b"\n"

DEEP = """
Int64s down(Int32s depth, Float64 half)
{
    Int32s kept[2];
    kept[1] = depth;
    if (depth == 100000) {
        for (Int32s i = 0; i < 1000000; i++) kept[0] = i;
        return kept[0];
    }
    return down(depth + 1, half + 0.5) + kept[1] + (Int32s)half;
}
api_printf("%d\\n", down(0, 0));
"""
DEEP_RESULT = b"%d\n" % (999999 + sum(depth + depth // 2 for depth in range(100000)))

# Each call keeps a long, an integer and a float whose widths vary, in registers that its callee overwrites.
WIDTHS = """
LIMM(64, R01, 1 << 40);
LIMM(20, R02, 7);
FLIMM(32, F01, 0.5);
R30 = 3;
CALL(down);
api_end();
beginFunc0(down, 8, 64, 8, 8, 64, 0);
    R00 = R30;
    ADD(64, R01, R01, R01);
    if (R00 == 2) { LIMM(32, R02, 9); FLIMM(64, F01, 0.25); }
    if (R00 == 1) { LIMM(12, R02, 5); }
    if (R00 == 0) { for (R03 = 0; R03 != 1000; R03++) { } } else { R30 = R00 - 1; CALL(down); }
    if (R00 == 3) { FCP(64, 32, F02, F01); } else { FCP(64, 64, F02, F01); }
    SAR(64, R04, R01, R00);
    api_printf("%d %d %g,", R04, R02, F02);
endFunc0(8, 64, 8, 8, 64, 0);
"""

WAIT = "for (Int32s turn = 0; turn < 1000; turn++) {}\n"

GAME = """
api_openWin(64, 48);
for (Int32s frame = 0; frame < 60; frame++) {
    Int32s x, key;
    Int64s now;
    api_rand(x, 63);
    api_drawPoint(3, 0x10203 * frame, x, frame % 48);
    api_sleep(0, 10);
    api_clock(now);
    if (frame % 7 == 0) {
        api_inkey(key, 0);
        api_printf("%d:%d ", now, key);
    }
}
"""


def chunked(contents):
    """The file that holds these contents, in chunks of 64 KiB with a length and a running checksum."""
    data, checksum = b"\x89OSESNAP\1\0\0\0", 0
    for start in range(0, len(contents), 65536):
        chunk = contents[start:start + 65536]
        checksum = zlib.crc32(chunk, checksum)
        data += len(chunk).to_bytes(4, "little") + chunk + checksum.to_bytes(4, "little")
    return data


def contents_of(data):
    return b"".join(data[start + 4:min(start + 65540, len(data) - 4)]
                    for start in range(12, len(data), 65544))


class SnapshotTest(CommandCase):
    def save(self, words, fuel, name="s", given=None):
        """Return the output so far."""
        command, words = (words[:1], words[1:]) if words[0] == "resume" else ([], words)
        return self.expect([*command, "--fuel", str(fuel), "--save", name, *words], 75, errors=STOPPED,
                           given=given)

    def test_running_a_snapshot_points_to_resume(self):
        self.expect(["--fuel", "1", "--save", "s.ask", self.source("for (;;) { }")], 75, errors="p.ask")
        for command in ("run", "dis", "profile"):
            self.expect([command, "s.ask"], 65, errors=r"s.ask: error: .*'osecpu resume' goes on with it\n\Z")

    def test_a_run_goes_on_in_either_engine_with_nothing_added_to_its_output(self):
        program = self.source(COUNT)
        printed = self.save([program], 10)
        (self.folder / program).unlink()
        self.assertTrue(printed.endswith(b" "))
        for engine in ENGINES * 2:
            printed += self.save(["resume", "--engine", engine, "s"], 17)
        self.expect(["resume", "s"], output=COUNTED[len(printed):])
        self.assertEqual(printed, COUNTED[:len(printed)])
        self.assertEqual(os.listdir(self.folder), ["s"])

    def test_the_stored_sample_of_version_1(self):
        sample = str(ROOT / "tests/snapshots/version1.snap")
        rest = b" 210.25 993 %x 213 AB\n" % (2 ** 200 + 502)
        for engine in ENGINES:
            self.expect(["resume", "--engine", engine, "--frame", "f.ppm", sample], 70, rest,
                        "version1.ask:33: trap: dead-pointer: 'gone'")
            self.assertEqual(self.read("f.ppm"), b"P6\n8 8\n255\n\0\0\0\x12\x34\x56" + bytes(3 * 62))

    def test_a_run_that_ends_saves_nothing(self):
        self.expect(["--save", "s", self.source(COUNT)], output=COUNTED)
        self.assertFalse((self.folder / "s").exists())

    def test_the_last_newline_still_comes_after_a_resumed_run_that_prints_nothing(self):
        self.assertEqual(self.save([self.source('api_printf("a");' + WAIT)], 500), b"a")
        self.expect(["resume", "s"], output=b"\n")

    def test_deep_calls_give_the_same_bytes_from_either_engine(self):
        program = self.source(DEEP)
        for engine in ENGINES:
            self.save(["--engine", engine, program], 300000, engine)
        self.assertEqual(self.read("jit"), self.read("interp"))
        self.assertEqual(chunked(contents_of(self.read("jit"))), self.read("jit"))
        for engine in ENGINES:
            self.expect(["resume", "--engine", engine, "jit"], output=DEEP_RESULT)
        self.expect(["resume", "--max-frames", "5000", "jit"], 65,
                    errors="jit: error: .* limit of 5000 frames")
        self.expect(["resume", "--max-memory", "1M", "jit"], 65, errors="jit: error: .* memory limit")

    def test_registers_of_every_width_are_kept_across_saved_calls(self):
        printed = b"%d 5 0.25,%d 5 0.25,%d 9 0.25,%d 7 0.5,\n" % tuple(1 << n for n in (44, 42, 40, 38))
        for engine in ENGINES:
            self.save(["--engine", engine, self.source(WIDTHS)], 500, name=engine)
            for resumer in ENGINES:
                self.expect(["resume", "--engine", resumer, engine], output=printed)
        self.assertEqual(*map(self.read, ENGINES))

    def test_the_time_limit_and_ctrl_c_save_too(self):
        program = self.source('api_printf("a\\n"); api_sleep(0, 0); for (;;) {}')
        self.expect(["--timeout", "20ms", "--save", "s", program], 75, b"a\n", STOPPED)
        process = self.start("--save", "t", program, preexec_fn=take_ctrl_c)
        self.assertEqual(process.stdout.readline(), b"a\n")
        process.send_signal(signal.SIGINT)
        self.expect_end(process, 75, b"", STOPPED)
        self.assertEqual(self.read("s"), self.read("t"))

    def test_a_program_that_ends_after_a_shortened_sleep_says_so(self):
        program = self.source('api_sleep(0, 99999); api_printf("a\\n");')
        self.expect(["--timeout", "100ms", "--save", "s", program], 0, b"a\n", "p.ask: note: a sleep was cut")
        self.assertEqual(os.listdir(self.folder), [program])

    def test_a_run_that_cannot_be_saved_says_so_and_keeps_the_old_file(self):
        (self.folder / "s").write_text("old")
        reader = self.source('api_printf("a\\n"); Int32s c; api_inkey(c, 2);', "reader.ask")
        # One call prints more than a pipe holds, so no safe point comes before the wait.
        writer = self.source(f'api_printf("{"%32000d" * 4}", 1, 2, 3, 4);', "writer.ask")
        runs = [(self.start("--timeout", "100ms", "--save", "s", reader), STOPPED),
                (self.start("--timeout", "100ms", "--save", "s", writer), "osecpu: stopped")]
        for process, start in runs:
            process.wait(PATIENCE)  # with its pipes still open and unread
            self.expect_end(process, 66, errors=start + ".*nothing was saved")
        self.assertEqual(self.read("s"), b"old")

    def test_canvas_clock_keys_and_random_numbers(self):
        options = ["--seed", "7", "--keys", "0:65,15:66,16:67,17:68,400:69", "--stop-at", "550"]
        program = self.source(GAME)
        whole = self.expect([*options, "--frame", "whole.ppm", program])
        for fuel, again in ((1, []), (60, []), (75, options), (90, [])):
            with self.subTest(fuel=fuel):
                printed = self.save([*options, program], fuel)
                self.assertEqual(printed + self.expect(["resume", *again, "--frame", "parts.ppm", "s"]),
                                 whole)
                self.assertEqual(self.read("parts.ppm"), self.read("whole.ppm"))

    def test_the_clock_stops_at_the_latest_time_that_a_snapshot_can_have(self):
        program = self.source('api_sleep(1, 1000); for (Int32s i = 0; i < 99; i++) api_sleep(0, 1000);\n'
                              'Int32s c; api_inkey(c, 0); api_printf("%d\\n", c);')
        self.save(["--keys", f"{2 ** 53}:65", program], 50)
        self.expect(["resume", "s"], output=b"65\n")

    def test_input_that_was_read_but_not_used_is_kept(self):
        program = self.source(
            'for (;;) { Int32s c; api_inkey(c, 2); if (c < 0) break; api_printf("%c", c); }')
        printed = self.save([program], 3, given=b"abcdefgh")
        self.assertEqual(printed + self.expect(["resume", "s"], given=b"ij\n"), b"abcdefghij\n")

    def test_mistakes_after_a_resume_are_reported_as_in_one_run(self):
        start = "Int32s *p = malloc(9), *lost = malloc(5); lost = null; p[2] = 1; Int32s big = 2000000000;\n"
        cases = [("", "big = p[3];"), ("", "p[9] = 1;"), ("free(p);", "big = p[2];"),
                 ("free(p);", "free(p);"),
                 ("", "big += big;")]
        for level in "12":
            for before, after in cases:
                with self.subTest(level=level, before=before, after=after):
                    program = self.source(f"{start}{before}\n{WAIT}{after}")
                    whole = self.start("--level", level, program)
                    report = whole.communicate(timeout=PATIENCE)[1]
                    self.save(["--level", level, program], 500)
                    resumed = self.start("resume", "s")
                    self.assertEqual((resumed.communicate(timeout=PATIENCE)[1], resumed.returncode),
                                     (report, whole.returncode))

    def test_nothing_unwritten_or_freed_is_in_the_file(self):
        program = self.source("""
            Int8u *old = malloc(400), *kept = malloc(400);
            for (Int32s i = 0; i < 400; i++) { old[i] = 'Q' + 1; kept[i] = 'J' + 1; }
            free(old);
            Int8u *fresh = malloc(400), *huge = malloc(100000000);
            fresh[0] = 1; fresh[399] = 2; huge[5000] = 3;""" + WAIT + """
            api_printf("%d %d %d\\n", fresh[399], kept[7], huge[5000]);""")
        self.save([program], 2000000 - 436500)
        self.assertIn(b"K" * 400, self.read("s"))
        self.assertNotIn(b"R" * 8, self.read("s"))
        self.assertLess(len(self.read("s")), 20000)
        self.expect(["resume", "s"], output=b"2 75 3\n")

    def test_trust_and_files_come_only_from_the_one_who_resumes(self):
        (self.folder / "secret").write_text("abc")
        program = self.source("Int32s *p = malloc(4), size; Int8u *text;" + WAIT +
                              'junkApi_fileRead(size, text, 1); api_printf("%d\\n", size + p[1]);')
        self.save(["--level", "4", program, "secret"], 500)
        self.expect(["resume", "s"], 70, errors=r"p.ask:3: trap: api-error: .* given 0 arguments")
        self.expect(["resume", "s", "secret"], 70, errors=r"p.ask:3: trap: uninitialised")
        self.expect(["resume", "--level", "3", "s", "secret"], output=b"3\n")

    def test_a_library_is_trusted_only_if_the_one_who_resumes_has_its_code(self):
        library = self.source("export Int32s peek() { Int32s *p = malloc(4);" + WAIT + "return p[1]; }",
                              "l.ask")
        program = self.source('import Int32s peek(); api_printf("%d\\n", peek());')
        self.save(["--link", "l.ask:3", program], 500)
        self.expect(["resume", "s"], 70, errors=r"l.ask:3: trap: uninitialised")
        self.expect(["resume", "--link", "l.ask:3", "s"], output=b"0\n")
        self.source("export Int32s peek() { return 1; }", library)
        self.expect(["resume", "--link", "l.ask:3", "s"], 65,
                    errors="s: error: no saved library has the code")

    def test_bad_files_are_refused_with_the_cause(self):
        self.save([self.source(COUNT)], 10)
        good = self.read("s")
        contents = contents_of(good)
        cases = [(b"", "no signature"), (self.read("p.ask"), "no signature"), (good[:-1], "cut short"),
                 (good[:8] + b"\2" + good[9:], "version 2"), (good + b"\0", "goes on"),
                 (good[:99] + bytes([good[99] ^ 1]) + good[100:], "checksum"),
                 (chunked(b"\1x" + contents[33:]), "clock and keys"),
                 (chunked(contents[:35] + b"\0\0\xff\xff\xff\x7f"), "cut short"),
                 (chunked(contents[:35] + b"\0\0\xff\xff\xff\xff\x7f"), "above the limit")]
        for data, cause in cases:
            with self.subTest(cause):
                (self.folder / "bad").write_bytes(data)
                self.expect(["resume", "bad"], 65, b"", rf"bad: error: [^\n]*{cause}[^\n]* at byte \d+\n\Z")
        self.expect(["resume", "missing"], 66, errors="missing: error: cannot read")
        self.expect(["resume", "."], 66, errors=".: error: cannot read")

    def test_a_hopeless_path_is_reported_before_the_run(self):
        program = self.source(COUNT)
        for path in ("missing/s", ".", program + "/s"):
            self.expect(["--save", path, program], 66, b"", f"{path}: error: cannot write")

    def test_a_snapshot_may_not_replace_its_program(self):
        program = self.source(COUNT)
        self.expect(["--save", program, program], 64, errors="osecpu: the snapshot 'p.ask' would replace")
