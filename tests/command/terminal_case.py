"""A test case that types at osecpu on a terminal of its own."""
import os
import pty
import re
import select
import subprocess

from command_case import PATIENCE, CommandCase, take_ctrl_c


class TerminalCase(CommandCase):
    def setUp(self):
        super().setUp()
        self.screen, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, self.terminal)

    def open(self, *words):
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *self.command, *words], cwd=self.folder, preexec_fn=take_ctrl_c,
            env={**self.environment, "TERM": "xterm", "HOME": str(self.folder)},
            stdin=self.terminal, stdout=self.terminal, stderr=self.terminal)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)

    def type(self, keys, answer):
        """Presses the keys, and waits until the screen has shown the answer."""
        os.write(self.screen, keys.encode())
        shown = ""
        while not re.search(answer, shown, re.DOTALL):
            self.assertTrue(select.select([self.screen], [], [], PATIENCE)[0], f"no {answer!r} in {shown!r}")
            # The terminal echoes ^C at no fixed place among the answers to it.
            shown = (shown + os.read(self.screen, 4096).decode()).replace("\r", "").replace("^C", "")
