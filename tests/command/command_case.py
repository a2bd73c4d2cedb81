"""A test case that runs osecpu in a folder of its own, with no display, and what its users share."""
import functools
import os
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["OSE_BUILD"]).resolve()
OSECPU = str(BUILD / "osecpu")
OSEGEN = str(BUILD / "osegen")
ENGINES = ("jit", "interp")
ENGINE_OPTIONS = [("--engine", engine) for engine in ENGINES]
PATIENCE = 30  # seconds; only a hang takes this long


@functools.cache
def is_sanitised():
    return b"__asan_init" in Path(OSECPU).read_bytes()


def limited(kind, most):
    """A `preexec_fn` that sets one of the limits of `resource`."""
    return lambda: resource.setrlimit(kind, (most, most))


def take_ctrl_c():
    """A `preexec_fn`, since tests that run in the background inherit SIGINT as ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def closed_pipe():
    """A file to write to that nobody reads."""
    reader, writer = os.pipe()
    os.close(reader)
    return open(writer, "wb")


def state_and_ticks(process):
    """The letter for its state, such as R for running, and the clock ticks of CPU time that it has had."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")")[-1].split()
    return fields[0], int(fields[11]) + int(fields[12])


class CommandCase(unittest.TestCase):
    command = [OSECPU]

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        # SDL stays away from the user's session.
        self.environment.update(XMODIFIERS="@im=none", DBUS_SESSION_BUS_ADDRESS="disabled:",
                                DBUS_SYSTEM_BUS_ADDRESS="disabled:")

    def write(self, text, name="p.ask"):
        (self.folder / name).write_bytes(text.encode())
        return name

    def source(self, body, name="p.ask"):
        """The body starts on line 2."""
        return self.write(f'#include "osecpu_ask.h"\n{body}\n', name)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def read_picture(self, name):
        """The rows of a PPM file, with each pixel as 0xRRGGBB."""
        _, size, _, channels = self.read(name).split(b"\n", 3)
        width = int(size.split()[0])
        pixels = [int.from_bytes(channels[at:at + 3], "big") for at in range(0, len(channels), 3)]
        return [pixels[at:at + width] for at in range(0, len(pixels), width)]

    def start(self, *words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([*self.command, *words], cwd=self.folder, env=self.environment, bufsize=0,
                                   **{**pipes, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def expect_end(self, process, status=0, output=None, errors=r"\Z", given=None):
        """Check the status, the output if given, and the start of standard error. Return the output."""
        printed, complaints = process.communicate(given, timeout=PATIENCE)
        self.assertRegex(complaints.decode(errors="replace"), rf"\A(?s:{errors})")
        self.assertEqual(process.returncode, status)
        if output is not None:
            self.assertEqual(printed, output)
        return printed

    def expect(self, words, status=0, output=None, errors=r"\Z", given=None, **options):
        return self.expect_end(self.start(*words, **options), status, output, errors, given)
