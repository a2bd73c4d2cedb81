"""Programs give on Windows what they give on Linux, in both engines."""
import ctypes
import os
import re
import shlex
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import test_api
import test_command
import test_debug
import test_modules
import test_paging
import test_profile
import test_snapshots
from command_case import ENGINES, OSECPU, PATIENCE, ROOT, closed_pipe
from wine_case import EXE, SETTING_UP, WineCase

# The products are all needed again after the call, so the frame takes most of a page.
PRODUCTS = [f"n * {1000003 + 2 * i}" for i in range(560)]
LARGE_FRAME = f"""Int64s down(Int64s n) {{
    if (n == 0) return 0;
    Int64s x = 0;
    {"".join(f"x ^= {product};" for product in PRODUCTS)}
    x += down(n - 1) >> 1;
    {"".join(f"x ^= {product};" for product in PRODUCTS)}
    return x + n;
}}
api_printf("%d", down(500));"""


class LikeLinux(WineCase):
    def on_linux(self, words, given=b""):
        result = subprocess.run([OSECPU, *words], cwd=self.folder, input=given, capture_output=True,
                                timeout=PATIENCE)
        return result.returncode, result.stdout, result.stderr

    def expect_as_on_linux(self, words, status=0, file=None):
        returned, output, errors = self.on_linux(words)
        self.assertEqual(returned, status, errors)
        if file:
            written = self.read(file)
            (self.folder / file).unlink()
        self.expect(words, status, output, re.escape(errors.decode()) + r"\Z")
        if file:
            self.assertEqual(self.read(file), written)


class Programs(LikeLinux):
    def test_it_needs_only_what_comes_with_windows(self):
        listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", EXE], text=True)
        libraries = re.findall(r"DLL Name: (\S+)", listing)
        self.assertEqual([name for name in libraries if not name.startswith("api-ms-win-crt-")],
                         ["KERNEL32.dll"])

    def test_the_conformance_cases(self):
        def run(choice):
            return subprocess.run([sys.executable, ROOT / "tests/run_conformance.py", *choice.split(),
                                   shlex.join(self.command), ROOT / "tests/conformance"],
                                  env=self.environment, capture_output=True, text=True, timeout=SETTING_UP)

        choices = [f"--engines {engine} --forms {form}" for engine in ENGINES for form in ("ask", "packed")]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for result in pool.map(run, choices):
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_the_compilers_and_the_packer_write_the_same_bytes(self):
        for words in ("raytracer.ask", "wide.ask", "blocks.ess", "gallery/dragon.ask --pack"):
            name, *flags = words.split()
            self.expect_as_on_linux(["build", *flags, str(ROOT / "examples" / name), "-o", "o"], file="o")

    def test_mistakes_get_the_same_reports(self):
        for program in sorted((ROOT / "examples/mistakes").glob("*.ask")):
            with self.subTest(program.name):
                self.expect_as_on_linux(["--level", "1", str(program)], 0 if program.stem == "leak" else 70)

    def test_floats_stay_in_their_registers_across_calls_of_the_runtime(self):
        self.expect_as_on_linux(["--frame", "f.ppm", str(ROOT / "examples/raytracer.ask")], file="f.ppm")

    def test_deep_nesting_is_refused_before_the_stack_ends(self):
        self.expect_as_on_linux([self.source("R00 = " + "(" * 100000 + "1" + ")" * 100000 + ";")], 65)

    def test_a_png_file_has_the_picture(self):
        self.expect(["--frame", "a.png", self.source("api_openWin(3, 2); api_drawPoint(3, 0x102030, 0, 1);")])
        self.assertEqual(pixels_of_png(self.read("a.png")), (3, 2, bytes(9) + b"\x10\x20\x30" + bytes(6)))

    test_wrong_lines = test_command.CommandLine.test_a_wrong_command_line_gets_its_cause_and_the_usage
    test_stats_follow_a_trap = test_command.CommandLine.test_stats_follow_a_trap
    test_memory_limit = test_command.CommandLine.test_max_memory_limits_allocation

    def test_exit_statuses(self):
        self.expect([self.source("api_exit(300);")], 44)
        self.expect([self.source("R00 = ;")], 65, errors="p.ask:2:7: error")
        self.expect(["gone.ask"], 66, errors="gone.ask: .*No such file")
        self.expect(["."], 66, errors=r"\.: .*Is a directory")
        self.expect([self.source("api_openWin(8, 8);")], 70, errors="p.ask:2: trap: .*no display.*--frame")


def pixels_of_png(file):
    """The width, the height and the channels, as libpng reads them."""
    libpng = ctypes.CDLL("libpng16.so.16")
    layout, version, rgb = "P5I", 1, 2  # the start of a png_image
    image = ctypes.create_string_buffer(struct.pack(layout, 0, version, 0, 0, 0, 0), 256)
    assert libpng.png_image_begin_read_from_memory(image, file, ctypes.c_size_t(len(file)))
    opaque, _, width, height, _, flags = struct.unpack_from(layout, image)
    struct.pack_into(layout, image, 0, opaque, version, width, height, rgb, flags)
    channels = ctypes.create_string_buffer(3 * width * height)
    assert libpng.png_image_finish_read(image, None, channels, 0, None)
    return width, height, channels.raw


class Stack(LikeLinux):
    def test_deep_recursion_grows_the_stack(self):
        for engine in ENGINES:
            self.expect(["--engine", engine, self.source(test_snapshots.DEEP)],
                        output=test_snapshots.DEEP_RESULT)

    def test_a_large_limit_on_frames_is_reached(self):
        self.source("Int32s f(Int32s n) { return f(n + 1) * 3 + n; } R00 = f(0);")
        self.expect_as_on_linux(["--max-frames", "5000000", "p.ask"], 70)

    def test_large_frames_do_not_step_over_the_guard_page(self):
        listing = self.expect(["dis", "--stage", "native", self.source(LARGE_FRAME)]).decode()
        self.assertRegex(listing, r"sub rsp, \d{4}")
        self.expect_as_on_linux(["p.ask"])


class Modules(WineCase, test_modules.Catching):
    """Traps leave nested runs of compiled code."""


class Streams(WineCase):
    expect_in_both = test_api.Api.expect_in_both
    test_blocks_of_input_and_output = test_api.Api.test_blocks_of_input_and_output
    test_the_clock = test_api.Api.test_the_clock_follows_a_sleep

    def test_redirected_files_are_binary(self):
        data = b"a\r\nb\n\x1a\0\xff\n"
        (self.folder / "in").write_bytes(data)
        self.source("for (;;) { api_inkey(R00, 2); if (R00 < 0) break; api_printf(\"%c\", R00); }")
        with open(self.folder / "in", "rb") as source, open(self.folder / "out", "wb") as target:
            self.expect(["p.ask"], stdin=source, stdout=target)
        self.assertEqual(self.read("out"), data)

    def test_a_closed_pipe_ends_the_run(self):
        with closed_pipe() as closed:
            self.expect([self.source("for (;;) { api_putString('y'); }")], 74, errors="osecpu: cannot write",
                        stdout=closed)


class Snapshots(LikeLinux):
    def test_a_run_goes_to_and_fro_between_linux_and_windows(self):
        start = ["--headless", "--seed", "1", str(ROOT / "tests/cross/relay.ask")]
        whole = self.on_linux(["--frame", "whole.ppm", *start])[1]
        printed = self.on_linux(["--fuel", "40", "--save", "s", *start])[1]
        for engine in ENGINES:
            self.on_linux(["resume", "--fuel", "20", "--save", "expected", "s"])
            printed += self.expect(["resume", "--engine", engine, "--fuel", "20", "--save", "s", "s"], 75,
                                   errors=r".*: stopped")
            self.assertEqual(self.read("s"), self.read("expected"))
            printed += self.on_linux(["resume", "--fuel", "10", "--save", "s", "s"])[1]
        printed += self.expect(["resume", "--frame", "relayed.ppm", "s"])
        self.assertEqual(printed, whole)
        self.assertEqual(self.read("relayed.ppm"), self.read("whole.ppm"))

    save = test_snapshots.SnapshotTest.save
    test_deep_calls = test_snapshots.SnapshotTest.test_deep_calls_give_the_same_bytes_from_either_engine
    test_the_stored_sample = test_snapshots.SnapshotTest.test_the_stored_sample_of_version_1
    test_a_hopeless_path = test_snapshots.SnapshotTest.test_a_hopeless_path_is_reported_before_the_run


class Paging(WineCase):
    def test_the_swap_file_is_in_tmp_and_goes_with_the_process(self):
        source, output = test_paging.hoard(20, 30000)
        line = f"set TMP=交換&& osecpu --resident 64K --engine %s {self.source(source)}"
        self.expect_end(self.start_in_cmd(line % "jit"), 70,
                        errors=r"p.ask:\d+: trap: bad-alloc: .*swap file in Z:.*交換.*: No such file")
        (self.folder / "交換").mkdir()
        for engine in ENGINES:
            self.expect_end(self.start_in_cmd(line % engine), output=output)
        self.assertEqual(os.listdir(self.folder / "交換"), [])


class Debugger(WineCase, test_debug.Basics, test_debug.Watching):
    test_a_replay = test_debug.Backwards.test_a_replay_has_the_same_input_and_no_effects


class Profile(WineCase):
    profile = test_profile.Profile.profile
    stacks = test_profile.Profile.stacks
    test_checks = test_profile.Profile.test_a_hot_loop_lists_the_checks_that_are_left
    test_time_in_the_runtime = test_profile.Profile.test_essen_and_time_in_the_runtime
    test_deep_recursion = test_profile.Profile.test_a_deep_stack_loses_its_middle
