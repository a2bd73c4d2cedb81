"""The window's tests for Linux, with Wine showing the window on the same kind of X server."""
import signal
import subprocess
import tempfile
from pathlib import Path

import test_window
from command_case import take_ctrl_c
from test_window import LOOP, OPEN, fill
from wine_case import CONTROL_C_EXIT, WineCase, restart_wine, wine_environment


class Window(WineCase, test_window.Window):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.display, cls.screen = test_window.start_server(folder, cls.addClassCleanup)
        restart_wine({**wine_environment(), "DISPLAY": cls.display})
        cls.addClassCleanup(restart_wine, wine_environment())

    def setUp(self):
        super().setUp()
        self.environment["DISPLAY"] = self.display

    def pixel(self, x=0, y=0):
        """The window leaves room for its title, on a screen that has none to spare."""
        subprocess.run(["xdotool", "search", "--onlyvisible", "--name", "^osecpu$", "windowmove", "0", "0"],
                       env=self.environment, stderr=subprocess.DEVNULL)
        return super().pixel(x, y)

    def test_ctrl_c_stops_a_program_with_a_window(self):
        for colour, rest in enumerate([LOOP, "api_sleep(1, 1);"], 1):
            process = self.start(self.source(f"{OPEN} {fill(colour)} api_sleep(0, 0); {rest}"),
                                 preexec_fn=take_ctrl_c)
            self.wait_for_pixel(colour)
            process.send_signal(signal.SIGINT)
            self.expect_end(process, CONTROL_C_EXIT, errors="p.ask:2: stopped")
