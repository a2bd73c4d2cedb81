"""The window's tests for Linux, with Wine showing the window on the same kind of X server."""
import subprocess
import tempfile
from pathlib import Path

import test_window
from wine_case import CONTROL_C_EXIT, WineCase, restart_wine, wine_environment


class Window(WineCase, test_window.Window):
    status_after_ctrl_c = CONTROL_C_EXIT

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
