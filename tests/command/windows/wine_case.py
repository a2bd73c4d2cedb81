"""A test case that runs build/windows/osecpu.exe under Wine, in a Wine installation of the tests' own."""
import atexit
import functools
import os
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from command_case import ROOT, CommandCase

EXE = ROOT / "build/windows/osecpu.exe"
SETTING_UP = 600  # seconds; only a hang takes this long
CONTROL_C_EXIT = 0xC000013A & 0xFF  # Linux sees the low byte of a status


def run_aside(words, environment):
    """What these start lives on, so it must hold none of our pipes."""
    subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL, timeout=SETTING_UP)


def stop_wine(environment):
    run_aside(["wineserver", "--kill"], environment)
    run_aside(["wineserver", "--wait"], environment)


def restart_wine(environment):
    """Wine keeps the display, or the lack of one, that it first finds."""
    stop_wine(environment)
    run_aside(["wineserver", "--persistent"], environment)
    run_aside(["wine", "wineboot"], environment)


@functools.cache
def wine_environment():
    home = tempfile.TemporaryDirectory()
    prefix = Path(home.name, "wine")
    prefix.mkdir()
    environment = {"PATH": os.environ["PATH"], "HOME": home.name, "WINEPREFIX": str(prefix),
                   "LC_ALL": "C.UTF-8", "WINEDEBUG": "-all",
                   # No offer to download .NET or a browser, and no debugger or search for devices.
                   "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winebus.sys="}
    atexit.register(home.cleanup)
    atexit.register(stop_wine, environment)
    restart_wine(environment)
    return environment


class WineCase(CommandCase):
    command = ["wine", str(EXE)]

    def setUp(self):
        CommandCase.setUp(self)
        self.environment = {**wine_environment(), "WINEPATH": self.windows_path(EXE.parent)}

    def start_in_cmd(self, line):
        """Runs a line of Windows' own shell, in which `osecpu` is on the path."""
        with mock.patch.object(self, "command", ["wine", "cmd", "/c"]):
            return self.start(line)

    def windows_path(self, name):
        return "Z:" + str(self.folder / name).replace("/", "\\")
