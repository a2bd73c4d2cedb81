"""The pictures, games, mistakes and tools of examples/."""
import math
import re

from command_case import ENGINES, ROOT, CommandCase

EXAMPLES = ROOT / "examples"
GUIDE = (EXAMPLES / "README.md").read_text()
LEFT, UP, RIGHT, DOWN, ENTER, SPACE, ESCAPE = 0x1024, 0x1025, 0x1026, 0x1027, 10, 32, 27


class ExampleCase(CommandCase):
    def draw(self, program, *options, keys=()):
        """Run it, with the keys a tenth of a second apart. Keep the picture, and return the output."""
        presses = ",".join(f"{100 * (i + 1)}:{key}" for i, key in enumerate(keys))
        printed = self.expect(["--frame", "out.ppm", "--seed", "12", *options,
                               *(["--keys", presses] if keys else []), str(program)])
        self.picture = self.read_picture("out.ppm")
        return printed.decode()

    def pixel(self, x, y):
        return self.picture[y][x]


def escapes(c, rounds):
    """Whether the point leaves the Mandelbrot set's neighbourhood within so many rounds."""
    z = 0j
    for _ in range(rounds):
        z = z * z + c
        if abs(z) > 16:
            return True
    return False


class Programs(ExampleCase):
    def test_the_guide_names_every_example(self):
        paths = [path for path in EXAMPLES.rglob("*") if path.suffix in (".ask", ".ess")]
        self.assertEqual([path.name for path in paths if f"({path.relative_to(EXAMPLES)})" not in GUIDE], [])

    def test_hello_prints_its_squares(self):
        squares = "".join(f"{n} squared is {n * n:2}\n" for n in range(1, 6))
        self.expect([str(EXAMPLES / "hello.ask")], output=f"Hello from OSECPU!\n{squares}".encode())

    def test_overrun_traps_as_the_readme_shows(self):
        self.expect([str(EXAMPLES / "overrun.ask")], 70, b"Adding up 8 numbers.\n",
                    r".*overrun.ask:8: trap: out-of-bounds: index 8 is outside 'numbers', "
                    r".*in sum, called from .*overrun.ask:15")

    def test_mandelbrot_is_black_just_where_points_stay(self):
        self.assertRegex(self.draw(EXAMPLES / "mandelbrot.ask"), r"\ADrew 640 x 480 points")
        points = [(x, y) for x in range(0, 640, 40) for y in range(0, 480, 40)]
        inside = [(x, y) for x, y in points
                  if not escapes(-0.74644 + 0.1146j + complex(x - 320, 240 - y) * 1.4e-5, 399)]
        self.assertTrue(inside)
        self.assertEqual([point for point in points if self.pixel(*point) == 0], inside)

    def test_bricks_obeys_the_keys(self):
        for keys, score, bat in (f"100:{RIGHT},250:{DOWN}", 1, 270), (f"100:{ESCAPE}", 0, 170):
            printed = self.draw(EXAMPLES / "bricks.ask", "--stop-at", "60000", "--keys", keys)
            self.assertEqual((printed, self.pixel(bat, 304)), (f"Score: {score}\n", 0x50C0F0))

    def test_the_guessing_game_says_higher_or_lower(self):
        printed = self.expect(["--seed", "12", str(EXAMPLES / "guess.ess")], given=b"50\n25\n48\n").decode()
        self.assertEqual(printed.split("Your guess? ")[1:], ["Lower.\n", "Higher.\n", "Yes! That took 3.\n"])

    def test_the_ray_tracer_draws_its_balls(self):
        self.draw(EXAMPLES / "raytracer.ask")
        balls = [self.pixel(*centre).to_bytes(3, "big") for centre in [(90, 190), (400, 310), (490, 210)]]
        self.assertEqual([colour.index(max(colour)) for colour in balls], [0, 1, 2], "red, green and blue")
        self.assertEqual(self.pixel(297, 134), 0xFFFFFF, "the sun in the mirrored ball")

    def test_knot_turns_round_its_hole(self):
        self.draw(EXAMPLES / "knot.ask", "--stop-at", "1")
        first = self.picture
        self.assertEqual(self.pixel(200, 200), self.pixel(0, 0))
        self.assertNotEqual(self.pixel(350, 210), self.pixel(0, 0))
        self.draw(EXAMPLES / "knot.ask", keys=[ESCAPE])
        self.assertNotEqual(self.picture, first)

    def test_the_explorer_shows_the_set_where_the_keys_lead(self):
        printed = self.draw(EXAMPLES / "explorer.ess", keys=[LEFT, ENTER, UP, ESCAPE])
        self.assertEqual(printed, "You were at -1.1 +0.2i, zoomed 2 times.\n")
        points = [(x, y) for x in range(3, 640, 25) for y in range(3, 480, 25)]
        self.assertEqual([point for point in points if self.pixel(*point) == 0],
                         [(x, y) for x, y in points
                          if not escapes(-1.1 + 0.2j + complex(x - 320, 240 - y) / 400, 209)])

    def test_blocks_pile_up_and_a_full_row_goes(self):
        self.assertRegex(self.draw(EXAMPLES / "blocks.ess", keys=[SPACE] * 30), r"\AScore: 1?\d\n")
        moves = [[LEFT] * 4, [LEFT], [RIGHT] * 4, [UP] * 4 + [RIGHT] * 2]  # for O, J, O and J
        keys = [key for move in moves for key in (*move, SPACE)] + [ESCAPE]
        self.assertEqual(self.draw(EXAMPLES / "blocks.ess", keys=keys), "Score: 104\n")

    def test_wide_arithmetic_agrees_with_python(self):
        fnv = 0xDD268DBCAAC550362D98C384C4E576CCC8B1536847B6BBB31023B4C8CAEE0535
        for byte in b"OSECPU":
            fnv = (fnv ^ byte) * (2**168 + 0x163) % 2**256
        self.assertEqual(self.expect([str(EXAMPLES / "wide.ask")]).decode().splitlines(), [
            f"56! = {math.factorial(56)}",
            "pi = 3.1415926535897932384626433832795028841971693993751058209749445923078164",
            *(f"2^{p} - 1 = {2**p - 1} is prime" for p in (61, 89, 107, 127)),
            f"FNV-1a of OSECPU = {fnv:064x}"])

    def test_the_gallery_packs_into_under_64_bytes(self):
        for path in (EXAMPLES / "gallery").iterdir():
            with self.subTest(path.name):
                self.draw(path)
                picture = self.picture
                self.assertGreater(len(set().union(*picture)), 2)
                self.expect(["build", "--pack", str(path), "-o", "p.ose"])
                self.assertLess((self.folder / "p.ose").stat().st_size, 64)
                self.draw("p.ose")
                self.assertEqual(self.picture, picture)

    def test_each_mistake_gets_the_report_in_the_guide(self):
        reports = re.findall(r"\((mistakes/\w+\.ask)\) \|.*\| `(.*)` \|", GUIDE)
        self.assertEqual(len(reports), len(list(EXAMPLES.glob("mistakes/*"))))
        for name, report in reports:
            for engine in ENGINES:
                with self.subTest(name, engine=engine):
                    level, status = ("1", 0) if report.startswith("leak") else ("2", 70)
                    self.expect(["--engine", engine, "--level", level, str(EXAMPLES / name)], status,
                                errors=rf"\S+:\d+: (trap|warning): {re.escape(report)}")


class Toolchain(CommandCase):
    def tool(self, name, text, status=0):
        """What the tool writes, or on failure what it says."""
        (self.folder / "in").write_bytes(text.encode())
        (self.folder / "out").unlink(missing_ok=True)
        said = self.expect([str(EXAMPLES / f"toolchain/{name}.ask"), "in", "out"], status)
        self.assertEqual((self.folder / "out").exists(), status == 0)
        return said if status else self.read("out")

    def test_chained_they_build_a_program(self):
        source = (EXAMPLES / "toolchain/triangle.txt").read_text()
        for name in "define", "lbstk", "db2bin":
            self.expect(["build", str(EXAMPLES / f"toolchain/{name}.ask"), "-o", f"{name}.ose"])
        for text in source, "\ufeff" + source.replace("\n", "\r\n").rstrip():
            (self.folder / "0").write_bytes(text.encode())
            for step, name in enumerate(["define", "lbstk", "db2bin"]):
                self.expect([f"{name}.ose", str(step), str(step + 1)], output=b"")
            self.expect(["3"], output=b"Built with only the VM...\n*\n**\n***\n****\n*****\n")

    def test_each_tool_translates_its_input(self):
        for name, text, wanted in [
            *((name, "", b"") for name in ("define", "lbstk", "db2bin")),
            ("define", '#define A B+1// it\'s\n#define B 2\nA AB "A//"', b'\n\n2+1 AB "A//"\n'),
            ("define", "#define F(x, y) y*x\nF(F(1,2),(3,4))", b"\n(3,4)*2*1\n"),
            ("define", "#define A A B\n#define B A\n#define E()\nA E()", b"\n\n\nA A \n"),
            ("define", "#define A 1\nA\n #define A (2)\nA", b"\n1\n\n(2)\n"),
            ("lbstk", "lbstk2(0, 2)lbstk1(0,1) lbstk2(0,1)lbstk1(0,0) lbstk3(0)lbstk1(0,0)lbstk3(0)lbstk0(9)",
             b"10 11 9"),
            ("lbstk", 'lbstk4(2)lbstk4(3)lbstk5(2) "lbstk5(0)" xlbstk5', b'4 "lbstk5(0)" xlbstk5'),
            ("db2bin", 'DB(1 + 2 * 3, 9-2-3, -(1), 8 | 7 & 2, "a\\n"); DWBE(0x102)', b"\7\4\xff\na\n\1\2"),
            ("db2bin", "DDBE(0xFFFFFFFE) // two\nDDLE(-2)", b"\xff\xff\xff\xfe\xfe\xff\xff\xff"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.tool(name, text), wanted)

    def test_mistakes_name_their_line(self):
        for name, text, cause in [
            ("define", "#undef A", "expected #define"), ("define", '"open', "this quote is not closed"),
            ("define", "#define F(x", "this list is not closed"), ("define", "#", "expected #define"),
            ("lbstk", "lbstk3(0)", "this label stack is empty"), ("lbstk", "lbstk2(", "expected a number"),
            ("lbstk", "lbstk2(1,1)", "a label stack is not empty"),
            ("lbstk", "lbstk5(0)", "this number is out of range"),
            ("db2bin", "DB(256)", "this value does not fit"), ("db2bin", "DB(1", "expected ')'"),
            ("db2bin", "DB(", "expected a number"), ("db2bin", "LIMM(1)", "expected DB"),
        ]:
            with self.subTest(text):
                self.assertRegex(self.tool(name, f"\n{text}", 1).decode(), rf"\Aline 2: {re.escape(cause)}")
        self.assertRegex(self.tool("define", "#define F(x) x\nF(1, 2)", 1), b"line 2: .*number of arguments")
