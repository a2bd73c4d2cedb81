"""The guest library against plain models, and how it joins a program."""
import math
import random
import re
import struct
from fractions import Fraction

from command_case import ROOT, CommandCase

SIDE = 24  # of the pictures
PIXELS = [(x, y) for y in range(SIDE) for x in range(SIDE)]


def braces(values):
    return "{" + ", ".join("0.0 / 0.0" if value != value else str(value) for value in values) + "}"


class LibraryCase(CommandCase):
    LEVEL = "1"  # the strictest

    def printed(self, body, *options, given=None):
        """What the program prints, which must be the same in the interpreter."""
        words = [*options, self.source(body)]
        output = self.expect(words, given=given)
        self.expect(["--engine", "interp", "--level", self.LEVEL, *words], output=output, given=given)
        return output.decode().splitlines()


class Linking(LibraryCase):
    def test_only_what_is_used_joins_the_program(self):
        listing = self.expect(["dis", self.source("F00 = floor(2.5);")]).decode()
        self.assertEqual(listing.count("ENTER("), 2, "floor and trunc")

    def test_program_files_stand_alone(self):
        self.source('Int8s a[] = {3, -1, 2}; sort(a);'
                    'api_printf("%d %.5f\\n", a[0], sin(parseFloat("1e22")));')
        for options in [], ["--pack"]:
            self.expect(["build", *options, "p.ask", "-o", "p.ose"])
            self.expect(["p.ose"], output=b"-1 -0.85220\n")

    def test_the_programs_names_hide_the_librarys_but_do_not_change_it(self):
        self.assertEqual(self.printed("""
            #define WHOLE 1
            Int32s fill = 3;
            Float64 trunc(Float64 x) { return 99; }
            Int32s sort(Int32s x) { return -x; }
            api_printf("%g %g %d\\n", trunc(2.5), floor(2.5), sort(fill));"""), ["99 2 -3"])

    def test_numbered_registers_survive_a_call(self):
        self.assertEqual(self.printed("""
            R00 = 1; R20 = 2; F00 = 3; F10 = 4;
            F01 = pow(F00, F10);
            api_printf("%d %d %g %g %g\\n", R00, R20, F00, F10, F01);"""), ["1 2 3 4 81"])

    def test_a_function_can_be_passed_and_a_test_is_a_condition(self):
        self.assertEqual(self.printed("""
            Float64 twice(Float64 f(Float64), Float64 x) { return f(f(x)); }
            if (!isnan(1)) api_printf("%g\\n", twice(log2, 256));"""), ["3"])

    def test_a_trap_names_the_library_and_the_call(self):
        self.expect([self.source("Int32s a[3];\na[0] = a[2] = 1;\nsort(a);")], 70, b"",
                    r"stdlib/sort.ask:\d+: trap: uninitialised.*array\[i\].*in sort, called from p.ask:4")

    def test_mistakes_in_a_call(self):
        for body, message in {
            "sort(3);": "expected an array",
            "sort();": "'sort' takes 1 argument",
            "Int8u *a[2]; sort(a);": "sort needs an array of numbers",
            "Int8u a[2]; Int32s b[2]; copy(a, b);": r"Int32s \*",
            "F00 = flor(1);": "did you mean 'floor'",
            "R00 = round + 1;": "'round' is not declared",
            "F00 = head_of(1);": "'head_of' is not a function",
        }.items():
            with self.subTest(body):
                self.expect([self.source(body)], 65, b"", rf"p.ask:2:\d+: error: [^\n]*{message}")

    def test_the_manual_lists_every_function(self):
        sources = "".join(path.read_text() for path in ROOT.glob("stdlib/*.ask"))
        manual = (ROOT / "docs/stdlib.md").read_text()
        names = re.findall(r"^\w+ \**(\w+)\(", sources, re.M)
        self.assertIn("sort", names)
        self.assertEqual([name for name in names if f"`{name}(" not in manual], [])


class Arrays(LibraryCase):
    def after(self, element, cases):
        """The array that is left by each pair of initial values and statement."""
        conversion = "%.17g" if element.startswith("Float") else "%d"
        return [line.split() for line in self.printed(f"""
            void show({element} a[]) {{
                Int32s i = 0;
                while (i < len(a)) api_printf("{conversion} ", a[i++]);
                api_printf("\\n");
            }}""" + "".join(f"{{ static {element} a[] = {braces(values)}; {statement}; show(a); }}\n"
                            for values, statement in cases))]

    def test_sort_orders_integers_of_each_width(self):
        dice = random.Random(1)
        for element, low, high in [("Int1u", 0, 1), ("Int8s", -128, 127), ("Int32s", -2**31, 2**31 - 1),
                                   ("Int64s", -2**63, 2**63 - 1), ("Int256s", -2**200, 2**200)]:
            arrays = [[dice.randint(low, high) for _ in range(count)] for count in (*range(1, 20), 100, 700)]
            arrays += [sorted(arrays[-1]), sorted(arrays[-1])[::-1]]
            with self.subTest(element):
                self.assertEqual(self.after(element, [(array, "sort(a)") for array in arrays]),
                                 [[str(n) for n in sorted(array)] for array in arrays])

    def test_sort_puts_nans_last(self):
        dice = random.Random(2)
        numbers = [dice.randint(-99, 99) / 4 for _ in range(200)]
        mixed = dice.sample(numbers + [math.nan] * 50, 250)
        for element in "Float32", "Float64":
            self.assertEqual(self.after(element, [(mixed, "sort(a)")]),
                             [[f"{x:.17g}" for x in sorted(numbers)] + ["nan"] * 50])

    def test_sort_is_not_quadratic_on_an_array_made_to_spoil_its_pivots(self):
        count = 20000
        places, values = list(range(count)), [count] * count
        for low in range(0, count - 20, 2):  # two of the three candidates are the least that is left
            middle = low + (count - 1 - low) // 2
            values[places[low]], values[places[middle]] = low, low + 1
            places[low + 1], places[middle] = places[middle], places[low + 1]
        body = f"""
            static Int32s a[] = {braces(values)};
            sort(a);
            for (Int32s i = 0; i < len(a); i++) api_printf("%d\\n", a[i]);"""
        self.assertEqual(self.printed(body, "--fuel", str(count * 150)), [str(n) for n in sorted(values)])

    def test_fill_copy_and_reverse(self):
        start = list(range(1, 7))
        cases = {"fill(a, 9)": [9] * 6, "fill(a + 1, 2, 0)": [1, 0, 0, 4, 5, 6], "reverse(a)": start[::-1],
                 "reverse(a, 3)": [3, 2, 1, 4, 5, 6], "copy(a + 4, {8, 9})": [1, 2, 3, 4, 8, 9],
                 "fill(a, 0, 9); reverse(a, 0); sort(a, 0); copy(a, null)": start}
        for to in range(6):
            for source in range(6):
                count = 6 - max(to, source)
                cases[f"copy(a + {to}, a + {source}, {count})"] = \
                    start[:to] + start[source:source + count] + start[to + count:]
        for element in "Int8u", "Int64s", "Float64":
            self.assertEqual(self.after(element, [(start, statement) for statement in cases]),
                             [[str(n) for n in result] for result in cases.values()])
        self.expect([self.source("Int8u a[2]; copy(a, {1, 2, 3});")], 70, b"", ".*trap: out-of-bounds")


class Text(LibraryCase):
    LEVEL = "2"  # level 1 takes seconds over the long numbers

    def each_line(self, arguments, lines):
        return self.printed(f"""
            Int8u line[3000];
            Int32s n;
            while ((n = readLine(line)) >= 0) api_printf({arguments});""", given="\n".join(lines).encode())

    def scraps(self, alphabet):
        dice = random.Random(3)
        return ["".join(dice.choices(alphabet, k=dice.randint(1, 7))) for _ in range(2000)]

    def test_integers_are_parsed_as_far_as_they_go(self):
        lines = self.scraps("00019 -+xXaF@g\t") + [str(2**63 - 1), str(-2**63), "0x7fffffffffffffff"]
        matches = [re.match(r"\s*[-+]?(0[xX][0-9a-fA-F]+|\d+)", line) for line in lines]
        self.assertEqual(self.each_line(r'"%d %d\n", intLength(line, n), parseInt(line, n)', lines),
                         [f"{m.end()} {int(m[0], 16 if 'x' in m[0].lower() else 10)}" if m else "0 0"
                          for m in matches])
        self.expect([self.source(f'parseInt("{2**63}");')], 70, b"", ".*trap: range-overflow")

    def test_floats_are_rounded_correctly(self):
        dice = random.Random(4)
        lines = self.scraps("001259..eE-+ ")
        lines += ["1e" + "9" * 30, "1e-" + "9" * 30, "0." + "0" * 999 + "1e1000",
                  "1.7976931348623158e308", "1.7976931348623159e308", "2.5e-324"]
        for bits in [dice.getrandbits(dice.choice([8, 52, 53, 54, 62, 63, 63])) for _ in range(100)]:
            x, = struct.unpack("<d", struct.pack("<Q", bits))
            halfway = int((Fraction(x) + Fraction(math.nextafter(x, math.inf))) / 2 * 10**1100)
            lines += [repr(x), f"{dice.uniform(-1e9, 1e9):.{dice.randrange(12)}f}"]
            lines += [f"{halfway + nudge}e-1100" for nudge in (-1, 0, 1)]
        matches = [re.match(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", line) for line in lines]
        self.assertEqual(self.each_line(r'"%d %.17g\n", floatLength(line, n), parseFloat(line, n)', lines),
                         [f"{m.end()} {float(m[0]):.17g}" if m else "0 nan" for m in matches])

    def test_a_long_line_is_cut_and_its_length_given(self):
        body = """
            Int8u line[4];
            Int32s n;
            while ((n = readLine(line)) >= 0) api_printf("%d %s.\\n", n, line);"""
        self.assertEqual(self.printed(body, given=b"one\r\n\ntoo long\nend"),
                         ["3 one.", "0 .", "8 too .", "3 end."])

    def test_words_and_numbers_are_read_across_blanks(self):
        body = """
            Int8u word[8];
            while (hasWord()) api_printf("%d %s %d %g\\n", readWord(word), word, readInt(), readFloat());
            api_printf("%d\\n", readWord(word));"""
        self.assertEqual(self.printed(body, given=b" tea 12\t2.5\r\n\r\nmilk -3 1e3 \njam"),
                         ["3 tea 12 2.5", "4 milk -3 1000", "3 jam 0 nan", "-1"])


class Drawing(LibraryCase):
    def picture(self, body):
        self.printed(f"api_openWin({SIDE}, {SIDE}); {body}", "--frame", "out.ppm")
        return sum(self.read_picture("out.ppm"), [])

    def test_a_polygon_fills_the_pixels_whose_centres_it_holds(self):
        def holds(corners, x, y):
            return sum((y0 <= y) != (y1 <= y) and x0 + (y - y0) * (x1 - x0) / (y1 - y0) <= x
                       for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1])) % 2

        dice, half = random.Random(5), Fraction(1, 2)
        polygons = [[(dice.randint(-9, 32), dice.randint(-9, 32)) for _ in range(3 + bit % 6)]
                    for bit in range(23)]
        polygons.append([(-10**6, 3), (10**6, 20), (5, 10**6)])
        body = "".join(f"fillPolygon({braces(sum(corners, ()))}, MODE_COL24 | MODE_XOR, {1 << bit});"
                       for bit, corners in enumerate(polygons))
        self.assertEqual(self.picture(body), [
            sum(holds(corners, x + half, y + half) << bit for bit, corners in enumerate(polygons))
            for x, y in PIXELS])

    def test_an_outline_is_clipped_on_every_side(self):
        body = "Float64 box[] = {-0.5, 2, 9.9, 2, 9.9, 30, -0.5, 30}; drawPolygon(box, MODE_COL24, 1);"
        self.assertEqual(self.picture(body),
                         [int((y == 2 and x <= 9) or (x == 9 and y >= 2)) for x, y in PIXELS])

    def test_sprites_and_bitmaps(self):
        dice = random.Random(6)
        cells = [dice.choice([1, 1, 2, 7]) for _ in range(35)]
        rows = [sum((cell == 1) << 6 - x for x, cell in enumerate(cells[y * 7:y * 7 + 7])) for y in range(5)]
        for left, top, scale in (2, 3, 1), (-5, -1, 3), (9, 15, 4), (-100000, 0, 50000):
            under = [((x - left) // scale, (y - top) // scale) for x, y in PIXELS]
            shown = [cells[y * 7 + x] if 0 <= x < 7 and 0 <= y < 5 else 7 for x, y in under]
            place = f"7, {left}, {top}, {scale}, MODE_COL24 | MODE_XOR"
            body = f"drawSprite({braces(cells)}, {place}, 7); drawBitmap({braces(rows)}, {place}, 8);"
            self.assertEqual(self.picture(body), [{1: 9, 2: 2, 7: 0}[cell] for cell in shown])
