"""Every kind of write, with a full disk, a read-only folder, a closed pipe or a killed process."""
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

from command_case import OSECPU, OSEGEN, PATIENCE, CommandCase, closed_pipe, limited

NOBODY = 65534
PROGRAM = """api_drawPoint(0, 7, 0, 0); api_malloc_initInt(P01, T_UINT8, 99, 0);
Int32s x = 1; for (Int32s i = 0; i < 9000000; i++) x = x * x + i;
if (x != 12345) junkApi_fileWrite(1, 99, P01);"""
MACHINE = "\\E stack data-stack sp Cell\nadd ( -- )\n"

# The command line, where OUT is the file, and the status and the start of the message if writing fails.
CANNOT = 66, r"(p.ask:\d: stopped: .*)?OUT: error: cannot write"
WRITES = [
    ("build p.ask -o OUT", *CANNOT),
    ("build --pack p.ask -o OUT", *CANNOT),
    ("-b p.ask OUT", *CANNOT),
    ("--frame OUT p.ask /dev/null", *CANNOT),
    ("--headless --fuel 9 --save OUT p.ask", *CANNOT),
    ("profile --headless --report OUT p.ask /dev/null", *CANNOT),
    ("profile --headless --report /dev/null --folded OUT p.ask /dev/null", *CANNOT),
    ("--headless p.ask OUT", 70, "p.ask:4: trap: api-error: .*OUT[^:]*"),
]

limit_file_size = limited(resource.RLIMIT_FSIZE, 8)


def give_up_root():
    if os.geteuid() == 0:
        os.setuid(NOBODY)


class Writes(CommandCase):
    def setUp(self):
        super().setUp()
        self.source(PROGRAM)
        self.out = self.folder / "out"
        self.out.mkdir()
        self.old = self.out / "old.ppm"
        self.old.write_text("old")

    def expect_failures(self, path, cause, **options):
        for line, status, errors in WRITES:
            with self.subTest(line):
                self.expect(line.replace("OUT", path).split(), status,
                            errors=f"{errors.replace('OUT', path)}: {cause}", **options)
                self.expect_only_the_old_file()

    def expect_only_the_old_file(self):
        self.assertEqual(os.listdir(self.out), ["old.ppm"])
        self.assertEqual(self.old.read_text(), "old")

    def test_a_full_device(self):
        self.expect_failures("/dev/full", "No space left")

    def test_a_disk_that_fills_during_the_write(self):
        self.expect_failures("out/old.ppm", "File too large", preexec_fn=limit_file_size)

    def test_a_read_only_folder(self):
        copy = shutil.copy(OSECPU, self.folder)  # where any user can run it
        self.folder.chmod(0o755)
        self.old.chmod(0o666)
        self.out.chmod(0o555)
        self.addCleanup(self.out.chmod, 0o755)
        for name in ("old", "new"):
            self.expect_failures(f"out/{name}.ppm", "Permission denied", executable=copy,
                                 preexec_fn=give_up_root)

    def test_a_closed_pipe(self):
        with closed_pipe() as closed:
            self.expect_failures("/dev/stdout", "Broken pipe", stdout=closed)
            for words, given in ((["profile", self.source("", "empty.ask")], None), (["repl"], b"1\n")):
                self.expect(words, 74, errors="osecpu: .*Broken pipe\n\\Z", stdout=closed, given=given)

    def test_a_full_disk_for_swapping(self):
        self.environment["TMPDIR"] = str(self.out)
        source = self.source("for (Int32s i = 0; i < 9; i++) api_malloc_initInt(P01, T_UINT8, 99999, 0);")
        self.expect(["--resident", "64K", source], 70, errors="p.ask:2: trap: bad-alloc: .*File too large",
                    preexec_fn=limit_file_size)
        self.expect_only_the_old_file()

    def is_writing(self, process):
        """Not counting the moment at which a finished file without a name is given one."""
        paths = [os.readlink(each) for each in Path(f"/proc/{process.pid}/fd").iterdir()]
        names = [Path(path).name for path in paths if path.startswith(f"{self.out}/")]
        return names and not (names[0].startswith("#") and len(os.listdir(self.out)) > 1)

    def stop_while_writing(self, process):
        """It runs only between looks. If they all miss the write, it ends."""
        while process.poll() is None:
            os.kill(process.pid, signal.SIGSTOP)
            change = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if change.si_code == os.CLD_STOPPED and self.is_writing(process):
                return
            os.kill(process.pid, signal.SIGCONT)
            time.sleep(0.001)

    def test_a_kill_leaves_a_whole_file_and_nothing_else(self):
        try:
            os.close(os.open(self.out, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no files without names")
        self.source("""static Int8u block[8000000]; api_openWin(2000, 2000);
            for (Int32s i = 0; i < 8000000; i++) block[i] = 1;
            junkApi_fileWrite(1, 8000000, block); for (;;) { }""")
        for line in ("build p.ask -o OUT", "--fuel 9000000 --frame OUT p.ask /dev/null",
                     "--headless --fuel 9000000 --save OUT p.ask /dev/null",
                     "--headless --fuel 9000000 p.ask OUT"):
            with self.subTest(line):
                self.start(*line.replace("OUT", "whole.ppm").split()).communicate(timeout=PATIENCE)
                self.old.write_text("old")
                process = self.start(*line.replace("OUT", "out/old.ppm").split())
                self.stop_while_writing(process)
                process.kill()
                process.wait()
                self.assertIn(self.old.stat().st_size, (3, (self.folder / "whole.ppm").stat().st_size))
                self.assertEqual(os.listdir(self.out), ["old.ppm"])

    def test_osegen_on_a_disk_that_fills(self):
        (self.folder / "m.vmg").write_text(MACHINE)
        self.environment["LLVM_PROFILE_FILE"] = os.devnull  # or the counts of `make coverage` fill it too
        done = subprocess.run([OSEGEN, "../m.vmg"], cwd=self.out, preexec_fn=limit_file_size, text=True,
                              env=self.environment, capture_output=True, timeout=PATIENCE)
        self.assertEqual((done.returncode, done.stderr), (1, "m-vm.i: error: cannot write: File too large\n"))
        self.expect_only_the_old_file()

    def test_osegen_with_a_full_output(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([OSEGEN, "--help"], stdout=full, stderr=subprocess.PIPE, timeout=PATIENCE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)
