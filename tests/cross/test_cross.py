"""Runs the commands of `make cross` under qemu-user, and compares them with the native one."""
from __future__ import annotations

import hashlib
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
BUILD = Path(os.environ["OSE_BUILD"]).resolve()
NATIVE = [str(BUILD / "osecpu")]
EMULATED = {cpu: [f"qemu-{cpu}", str(ROOT / "build" / cpu / "osecpu")]
            for cpu in os.environ["OSE_CROSS_CPUS"].split()}
COMPARE_ON_AARCH64 = ["qemu-aarch64", str(ROOT / "build/aarch64/compare_engines")]
WITH_JIT = {"aarch64"}
PATIENCE = 600  # seconds; only a hang takes this long
STOPPED = 75


def run(command: list[str], folder: Path) -> tuple[int, bytes, bytes]:
    result = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=PATIENCE)
    return result.returncode, result.stdout, result.stderr


class CrossTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def expect(self, command: list[str], status: int = 0) -> bytes:
        returned, output, errors = run(command, self.folder)
        self.assertEqual(returned, status, errors)
        return output

    def take(self, name: str) -> bytes:
        contents = (self.folder / name).read_bytes()
        (self.folder / name).unlink()
        return contents

    def expect_same_everywhere(self, words: list[str], status: int = 0, file: str | None = None) -> None:
        """Each CPU must print what the native command prints, and write the same file."""
        expected = run([*NATIVE, *words], self.folder)
        self.assertEqual(expected[0], status, expected[2])
        written = file and self.take(file)
        for cpu, command in EMULATED.items():
            with self.subTest(cpu=cpu, words=words):
                self.assertEqual(run([*command, *words], self.folder), expected)
                self.assertEqual(file and self.take(file), written)

    def test_the_conformance_cases(self) -> None:
        runner = [sys.executable, str(TESTS / "run_conformance.py")]
        runs = [[*runner, "--engines", "jit,interp" if cpu in WITH_JIT else "interp", "--forms", form,
                 shlex.join(command), str(TESTS / "conformance")]
                for form in ("ask", "ose", "packed") for cpu, command in EMULATED.items()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = pool.map(lambda words: run(words, self.folder), runs)
            for words, (status, output, errors) in zip(runs, results):
                with self.subTest(words=words[-3:-1]):
                    self.assertEqual(status, 0, (output + errors).decode())

    def test_stored_packed_files_expand_alike(self) -> None:
        for name, digest in json.loads((TESTS / "formats/expansions.json").read_text()).items():
            for cpu, command in EMULATED.items():
                with self.subTest(cpu=cpu, name=name):
                    self.expect([*command, "-b", str(TESTS / "formats" / name), "out.ose"])
                    self.assertEqual(hashlib.sha256(self.take("out.ose")).hexdigest(), digest)

    def test_the_compilers_and_the_packer_write_the_same_bytes(self) -> None:
        for words in ("raytracer.ask", "wide.ask", "blocks.ess", "explorer.ess", "knot.ask --pack",
                      "gallery/dragon.ask --pack"):
            name, *flags = words.split()
            self.expect_same_everywhere(["build", *flags, str(ROOT / "examples" / name), "-o", "out.ose"],
                                        file="out.ose")

    def test_wide_integers_give_the_same_results(self) -> None:
        self.expect_same_everywhere([str(ROOT / "examples/wide.ask")])

    def test_mistakes_get_the_same_reports(self) -> None:
        for name in ("confusion", "dangling", "overflow", "truncation", "uninitialised", "use_after_free"):
            self.expect_same_everywhere(["--level", "1", str(ROOT / f"examples/mistakes/{name}.ask")], 70)

    @unittest.skipUnless("i386" in EMULATED, "needs a 32-bit CPU")
    def test_a_size_does_not_wrap_at_32_bits(self) -> None:
        (self.folder / "p.ask").write_text("Int256s *cells = malloc((1 << 27) + 1);\ncells[1000000] = 1;\n")
        status, _, errors = run([*EMULATED["i386"], "--max-memory", "8G", "p.ask"], self.folder)
        self.assertEqual(status, 70)
        self.assertIn(b"p.ask:1: trap: bad-alloc", errors)

    def test_the_stored_snapshot_resumes(self) -> None:
        self.expect_same_everywhere(["resume", "--frame", "f.ppm", str(TESTS / "snapshots/version1.snap")],
                                    70, "f.ppm")

    def test_a_snapshot_passes_through_each_cpu_and_back(self) -> None:
        start = ["--headless", "--seed", "1", str(TESTS / "cross/relay.ask")]
        whole = self.expect([*NATIVE, "--frame", "whole.ppm", *start])
        printed = self.expect([*NATIVE, "--fuel", "40", "--save", "s", *start], STOPPED)
        for cpu, command in EMULATED.items():
            self.expect([*NATIVE, "resume", "--fuel", "30", "--save", "native", "s"], STOPPED)
            part = self.expect([*command, "resume", "--fuel", "30", "--save", "s", "s"], STOPPED)
            self.assertTrue(part, cpu)
            self.assertEqual((self.folder / "s").read_bytes(), self.take("native"), cpu)
            printed += part
        printed += self.expect([*NATIVE, "resume", "--frame", "relayed.ppm", "s"])
        self.assertEqual(printed, whole)
        self.assertEqual(self.take("relayed.ppm"), self.take("whole.ppm"))

    @unittest.skipUnless("aarch64" in EMULATED, "needs its back end")
    def test_the_aarch64_jit_agrees_with_the_interpreter(self) -> None:
        printed = self.expect([*COMPARE_ON_AARCH64, "0", "1000"])
        self.assertRegex(printed, rb"No difference in 1000 programs(?s:.*)run as machine code: 1\d\d\d")

    @unittest.skipUnless("aarch64" in EMULATED, "needs a compiler that orders a call's arguments otherwise")
    def test_a_seed_gives_the_same_program_on_each_host(self) -> None:
        for seed in range(0, 50000, 500):  # those of large programs
            words = ["program", str(seed)]
            self.assertTrue(self.expect([*COMPARE_ON_AARCH64, *words])
                            == self.expect([str(BUILD / "compare_engines"), *words]), seed)

    @unittest.skipUnless("aarch64" in EMULATED, "needs its back end")
    def test_ctrl_c_halts_aarch64_code_on_its_line(self) -> None:
        (self.folder / "p.ask").write_text('api_printf("go\\n");\napi_sleep(0, 0);\nfor (;;) { R00++; }\n')
        with subprocess.Popen([*EMULATED["aarch64"], "--headless", "p.ask"], cwd=self.folder,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            assert process.stdout is not None
            self.assertEqual(process.stdout.readline(), b"go\n")
            process.send_signal(signal.SIGINT)
            try:
                self.assertRegex(process.communicate(timeout=PATIENCE)[1], rb"^p.ask:[23]: stopped")
            finally:
                process.kill()

    def test_native_code_is_listed_only_where_there_is_a_jit(self) -> None:
        hello = str(ROOT / "examples/hello.ask")
        for cpu, command in EMULATED.items():
            with self.subTest(cpu=cpu):
                status, output, errors = run([*command, "dis", "--stage", "native", hello], self.folder)
                if cpu in WITH_JIT:
                    self.assertEqual(status, 0, errors)
                    self.assertRegex(output, rb"the main program\n(?s:.*)str x30, \[sp")
                else:
                    self.assertEqual((status, output), (65, b""))
                    self.assertIn(b"there is no JIT for this CPU", errors)


if __name__ == "__main__":
    unittest.main()
