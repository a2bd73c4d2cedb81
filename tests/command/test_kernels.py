"""Every benchmark kernel gives its checksum in both engines, and the benchmark itself runs."""
import itertools
import json
import shutil
import subprocess
import sys

from command_case import BUILD, ENGINE_OPTIONS, OSECPU, ROOT, CommandCase, is_sanitised

BENCH = ROOT / "bench"
WAYS = [*ENGINE_OPTIONS, ("--engine", "jit", "--level", "5")]


class KernelsTest(CommandCase):
    def test_each_kernel_gives_its_checksum(self):
        kernels = json.loads((BENCH / "kernels/kernels.json").read_text())
        self.assertCountEqual([kernel["name"] for kernel in kernels],
                              [path.stem for path in BENCH.glob("kernels/*.ask")])
        for kernel in kernels:
            paths = [path for kind in ["ask", "ess"]
                     for path in BENCH.glob(f"kernels/**/{kernel['name']}.{kind}")]
            for path, options in itertools.product(paths, WAYS):
                with self.subTest(path, options=options):
                    self.expect([*options, str(path)],
                                given=b"%d\n" % kernel["small"], output=kernel["small_stdout"].encode())

    def benchmark(self, *options):
        if shutil.which("gcc") is None:
            self.skipTest("the benchmark measures against gcc")
        command = [sys.executable, "-B", BENCH / "benchmark.py", "--build", self.folder]
        return subprocess.run([*command, "--small", "--repeats=1", "--kernels=fib", *options],
                              capture_output=True, text=True, env=self.environment)

    def test_each_usual_section_of_the_benchmark_runs(self):
        (self.folder / "osecpu").symlink_to(OSECPU)
        library = self.folder / "libosecpu.a"
        library.symlink_to(BUILD / library.name)
        if is_sanitised():
            self.environment["LDFLAGS"] = "-fsanitize=address,undefined"
        result = self.benchmark("--peers=jit,interp,essen")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        for row in ["geometric mean", "100 functions", "CPU time, ms", "object of 16 bytes", "getchar",
                    "multiply", "ns a call", "call the host", "counting", "a Mandelbrot picture"]:
            self.assertRegex(result.stdout, rf"\| {row} [ |]+-?\d")

    def test_the_benchmark_notices_a_wrong_checksum(self):
        impostor = self.folder / "osecpu"
        impostor.write_text("#!/bin/sh\necho hello, world\n")
        impostor.chmod(0o755)
        result = self.benchmark("--peers=jit")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "fib.ask gave .*, not .*832040")
