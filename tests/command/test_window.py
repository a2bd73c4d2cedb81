"""The real window, on an X server of the test's own: its pixels, its keys, and closing it."""
import ctypes
import os
import signal
import struct
import subprocess
import time

from command_case import PATIENCE, CommandCase, take_ctrl_c

SIDE = 64  # of the screen, which the window then fills
OPEN = f"api_openWin({SIDE}, {SIDE});"
LOOP = "for (;;) { R00 = 0; }"


def fill(colour):
    return f"api_fillRect(3, {colour}, -1, -1, 0, 0);"


class ClientMessage(ctypes.Structure):
    """Xlib's XClientMessageEvent, padded to the size of an XEvent."""
    _fields_ = [("type", ctypes.c_int), ("serial", ctypes.c_ulong), ("send_event", ctypes.c_int),
                ("display", ctypes.c_void_p), ("window", ctypes.c_ulong), ("message_type", ctypes.c_ulong),
                ("format", ctypes.c_int), ("data", ctypes.c_long * 24)]


def start_server(folder, add_cleanup):
    """Returns its display, and the file that holds its screen."""
    server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", f"{SIDE}x{SIDE}x24",
                               "-nocursor", "-noreset", "-nolisten", "tcp", "-fbdir", folder],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    add_cleanup(server.communicate)
    add_cleanup(server.terminate)
    return f":{int(server.stdout.readline())}", folder / "Xvfb_screen0"


class Window(CommandCase):
    status_after_ctrl_c = -signal.SIGINT

    def setUp(self):
        super().setUp()
        self.display, self.screen = start_server(self.folder, self.addCleanup)
        # What SDL and Xlib keep until exit would count as leaks.
        self.environment.update(DISPLAY=self.display, ASAN_OPTIONS="detect_leaks=0")

    def xdotool(self, *words):
        return subprocess.check_output(["xdotool", *words], env=self.environment, timeout=PATIENCE, text=True)

    def window(self):
        return self.xdotool("search", "--onlyvisible", "--name", "^osecpu$").strip()

    def pixel(self, x=0, y=0):
        screenshot = self.screen.read_bytes()  # in XWD format, which ends with the pixels
        return struct.unpack_from("I", screenshot, 4 * (y * SIDE + x - SIDE * SIDE))[0] & 0xFFFFFF

    def wait_for_pixel(self, colour, x=0, y=0):
        deadline = time.monotonic() + PATIENCE
        while self.pixel(x, y) != colour:
            self.assertLess(time.monotonic(), deadline, f"the pixel stays {self.pixel(x, y):06X}")
            time.sleep(0.01)

    def close_window(self):
        """Send what a window manager sends when the user clicks the close button."""
        xlib = ctypes.CDLL("libX11.so.6")
        xlib.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(xlib.XOpenDisplay(os.fsencode(self.display)))
        message = ClientMessage(type=33, window=int(self.window()), format=32,
                                message_type=xlib.XInternAtom(display, b"WM_PROTOCOLS", 0))
        message.data[0] = xlib.XInternAtom(display, b"WM_DELETE_WINDOW", 0)
        xlib.XSendEvent(display, ctypes.c_ulong(message.window), 0, ctypes.c_long(0), ctypes.byref(message))
        xlib.XCloseDisplay(display)

    def test_closing_ends_the_run_at_any_moment(self):
        for colour, (rest, status) in enumerate([
            ("", 0), ("api_end();", 0), (LOOP, 1), ("api_sleep(0, 1000000);", 1), ("api_sleep(1, 10);", 1),
            ("api_inkey(R00, 2);", 1), ("for (;;) { api_sleep(0, 0); }", 1),
        ], start=0x123450):
            with self.subTest(rest):
                self.source(f"api_putString('a'); {OPEN} api_putString('b');"
                            f"api_drawPoint(3, {colour}, 5, 60); {rest}")
                process = self.start("p.ask")
                self.wait_for_pixel(colour, 5, 60)
                self.close_window()
                process.wait(PATIENCE)
                self.expect_end(process, status, b"ab\n")

    def test_closing_still_gives_a_profile(self):
        self.source(f"{OPEN} api_drawPoint(3, 0x123450, 5, 60); {LOOP}")
        process = self.start("profile", "--folded", "stacks", "p.ask")
        self.wait_for_pixel(0x123450, 5, 60)
        self.close_window()
        self.assertIn(b"Profile of p.ask", self.expect_end(process, 1))
        self.assertIn("(main program)", (self.folder / "stacks").read_text())

    def test_a_repl_keeps_its_window_and_outlives_it(self):
        process = self.start("repl")
        process.stdin.write(b"openWin(%d, %d)\nsetPix(0, 0, 0x123456)\nx = 1 / 0\n" % (SIDE, SIDE))
        self.wait_for_pixel(0x123456)
        process.stdin.write(b"setPix(1, 0, 0x654321); while (true) {}\n")
        self.wait_for_pixel(0x654321, 1)
        self.assertEqual(self.pixel(), 0x123456)
        self.close_window()
        process.stdin.write(b"openWin(%d, %d); setPix(0, 0, 0xABCDEF)\n" % (SIDE, SIDE))
        self.wait_for_pixel(0xABCDEF)
        self.expect_end(process, 0, b"42\n", "entry 3:1: trap.*entry 4:1: stopped", b"6 * 7\n")

    def test_ctrl_c_stops_a_program_with_a_window(self):
        for colour, rest in enumerate([LOOP, "api_sleep(1, 1);"], 1):
            process = self.start(self.source(f"{OPEN} {fill(colour)} api_sleep(0, 0); {rest}"),
                                 preexec_fn=take_ctrl_c)
            self.wait_for_pixel(colour)
            process.send_signal(signal.SIGINT)
            self.expect_end(process, self.status_after_ctrl_c, errors="p.ask:2: stopped")

    def test_exit_and_traps_do_not_wait(self):
        self.expect([self.source(OPEN + "api_exit(3);")], 3)
        self.expect([self.source(OPEN + "api_rand(R00, -1);")], 70, errors="p.ask:2: trap")

    def test_unfinished_frames_are_not_shown(self):
        frame = f"{fill(0xFF)} api_sleep(0, 5); {fill(1)} api_sleep(2, 50);"
        self.start(self.source(f"{OPEN} for (;;) {{ {frame} }}"))
        self.wait_for_pixel(0xFF)
        shown = []
        for _ in range(50):
            time.sleep(0.01)
            shown.append(self.pixel())
        # The frame is unfinished nine tenths of the time. A stall of the machine shows it, as progress.
        self.assertGreater(shown.count(0xFF), 40)

    def test_progress_shows_when_presenting_stops(self):
        self.start(self.source(f"{OPEN} api_sleep(0, 1); {fill(0xFF)} {LOOP}"))
        self.wait_for_pixel(0xFF)

    def test_keys_arrive_with_their_modifiers(self):
        keys = {"a": 0x61, "shift+a": 0x10041, "shift+1": 0x10021, "ctrl+c": 0x20043, "alt+x": 0x40058,
                "space": 32, "Return": 10, "BackSpace": 8, "Left": 0x1024, "Delete": 0x1029, "Escape": 27}
        process = self.start(self.source(
            f"{OPEN} {fill(0xFF)} for (;;) {{ api_sleep(1, 1); api_inkey(R00, 4);"
            r"api_putStringHex('\1 ', R00, 8, 1); if (R00 == 27) { api_exit(0); } }"))
        self.wait_for_pixel(0xFF)
        self.xdotool("windowfocus", "--sync", self.window(), "key", *keys)
        self.expect_end(process, output=b"".join(b"%X " % code for code in keys.values()) + b"\n")
