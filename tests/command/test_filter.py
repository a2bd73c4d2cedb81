"""The image filter of examples/embed applies good plug-ins and survives the rest."""
import shutil
import subprocess

from command_case import BUILD, PATIENCE, ROOT, CommandCase

FILTER = BUILD / "tests/filter"
EXAMPLE = ROOT / "examples/embed"
EXPORT = "export void filter(Int8u *from, Int8u *to, Int32s width, Int32s height)"


class FilterTest(CommandCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(EXAMPLE, self.folder, dirs_exist_ok=True)
        self.draw("in.png", 0x204060, 0x000000)

    def draw(self, name, ground, dot):
        """Three by three pixels, with a dot in the middle."""
        body = f"api_openWin0(MODE_COL24, {ground}, 3, 3); api_drawPoint(MODE_COL24, {dot}, 1, 1);"
        self.expect(["--frame", name, self.source(body)])
        return name

    def filter(self, picture, *plugins):
        done = subprocess.run([FILTER, picture, "out.png", *plugins], cwd=self.folder, capture_output=True,
                              text=True, timeout=PATIENCE)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout, done.stderr, self.read("out.png")

    def picture_of(self, ground, dot):
        return self.filter(self.draw("expected.png", ground, dot))[2]

    def test_good_plugins_are_applied(self):
        self.expect(["build", "--pack", "sepia.ask", "-o", "sepia.ose"])
        tinted = self.picture_of(0x4C3E2D, 0)  # from a grey of 57
        for plugin in "sepia.ask", "sepia.ose":
            self.assertEqual(self.filter("in.png", plugin), (f"applied {plugin}\n", "", tinted))

        corner = self.source(f"{EXPORT} {{ to[24] = 0x30; }}", "corner.ask")
        middle = self.source(f"{EXPORT} {{ to[12] = 2 * (0x30 - 0x20); }}", "middle.ask")
        self.assertEqual(self.filter("in.png", corner, "emboss.ask")[2],
                         self.filter("in.png", corner, middle)[2])

    def test_bad_plugins_leave_no_mark(self):
        reports = {
            "endless.ask": r":\d+: stopped: .*time",
            "overrun.ask": ":8: trap: out-of-bounds",
            "hoard.ask": ":7: trap: bad-alloc",
            self.source(f"{EXPORT} {{ from[0] = 1; }}", "scribble.ask"): ":2: trap: bad-access",
            self.source(f"{EXPORT} {{ free(to); }}", "free.ask"): ":2: trap: bad-free",
            self.source(f"{EXPORT} {{ to[0] = 1; api_exit(0); }}", "exit.ask"): ":2: trap: api-error",
            self.source(f"{EXPORT} {{ filter(from, to, 0, 0); }}", "deep.ask"): ":2: trap: stack-overflow",
            self.source("export void filter(Int32s n) {}", "other.ask"): ": error: .*filter",
            "filter.c": ": error: ",
            "missing.ask": ": No such file",
        }
        output, errors, picture = self.filter("in.png", *reports, "sepia.ask")
        self.assertEqual(output, "".join(f"skipped {name}\n" for name in reports) + "applied sepia.ask\n")
        for name, report in reports.items():
            self.assertRegex(errors, f"(?m)^{name}{report}")
        self.assertEqual(picture, self.picture_of(0x4C3E2D, 0))
