"""The guest library's mathematics against the C library's, on special and seeded random arguments."""
import ctypes
import ctypes.util
import itertools
import math
import random

from command_case import CommandCase

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
EXACT = {"trunc", "floor", "ceil", "round", "fmod", "copysign", "ldexp", "significand"}
UNARY = """trunc floor ceil round significand exp expm1 log log2 log10 log1p cbrt sinh cosh tanh
           sin cos tan atan asin acos"""
BINARY = "fmod copysign ldexp hypot pow atan2 fmin fmax"
TOLERANCE = 4e-15

SIZES = [0, 5e-324, 2.2250738585072014e-308, 1e-20, 0.49999999999999994, 0.5, 1 - 2**-53, 1, 1 + 2**-52,
         1.5, 2, 3, 10, 709.7, 710.4, 745.1, 1074, 2**52 - 0.5, 2**53, 2**63,
         1.7976931348623157e308, math.inf]
SPECIAL = [sign * float(size) for size in SIZES for sign in (1, -1)] + [math.nan]
# The last is the float that is nearest of all to a multiple of pi / 2.
QUARTERS = [n * math.pi / 2 for n in (*range(1, 60), 204551, 636619, 636621)] + [6381956970095103 * 2.0**797]


def arguments(dice, count):
    def one():
        size = dice.choice([
            dice.random(), dice.uniform(0, 30), dice.uniform(0, 750), dice.randrange(40),
            1 + dice.uniform(-1, 1) * 2.0**-dice.randrange(53),
            math.ldexp(dice.random(), dice.randrange(-60, 70)),
            math.ldexp(dice.random(), dice.randrange(-1074, 1025))])
        return float(dice.choice([size, size, -size]))
    return [one() for _ in range(count)]


def reference(name, row):
    if name == "ldexp":
        row = (row[0], int(row[1]))
    function = LIBM[name]
    function.restype = ctypes.c_double
    return function(*(ctypes.c_double(x) if isinstance(x, float) else x for x in row))


def literal(x):
    return {"inf": "1.0 / 0.0", "-inf": "-1.0 / 0.0", "nan": "0.0 / 0.0"}.get(repr(x), repr(x))


class Mathematics(CommandCase):
    def results(self, call, rows):
        """The value of the call for each row, whose numbers are x and y. Both engines must give the same."""
        numbers = ", ".join(literal(x) for row in rows for x in (row[0], row[-1]))
        program = self.source(f"""
            static Float64 numbers[] = {{{numbers}}};
            for (Int32s i = 0; i < len(numbers); i += 2) {{
                Float64 x = numbers[i], y = numbers[i + 1];
                api_printf("%.17g\\n", (Float64){call});
            }}""")
        printed = self.expect([program])
        self.expect(["--engine", "interp", program], output=printed)
        return [float(line) for line in printed.split()]

    def compare(self, name, call, rows):
        for row, result in zip(rows, self.results(call, rows), strict=True):
            wanted = reference(name, row)
            if name in ("fmin", "fmax") and wanted == 0:  # C leaves the sign open
                self.assertEqual(result, 0)
            elif name in EXACT or wanted == 0 or not math.isfinite(wanted):
                self.assertEqual(repr(result), repr(wanted), f"{name}{row}")
            else:
                self.assertLessEqual(abs(result - wanted), TOLERANCE * abs(wanted) + 5e-324,
                                     f"{name}{row} = {result}, not {wanted}")

    def test_functions_of_one_number(self):
        rows = [(x,) for x in SPECIAL + QUARTERS + arguments(random.Random(1), 1500)]
        for name in UNARY.split():
            with self.subTest(name):
                self.compare(name, f"{name}(x)", rows)

    def test_functions_of_two_numbers(self):
        dice = random.Random(2)
        rows = [*itertools.product(SPECIAL, repeat=2), *zip(arguments(dice, 1500), arguments(dice, 1500))]
        for name in BINARY.split():
            with self.subTest(name):
                if name == "ldexp":
                    scales = [(x, float(dice.randint(-2300, 2300) >> dice.randrange(4))) for x, _ in rows]
                    self.compare(name, "ldexp(x, (Int32s)y)", scales)
                else:
                    self.compare(name, f"{name}(x, y)", rows)

    def test_powers_near_the_ends_of_the_range(self):
        dice = random.Random(3)
        bases = [abs(x) for x in arguments(dice, 1500) if abs(x) not in (0, 1)]
        self.compare("pow", "pow(x, y)", [(x, dice.uniform(-746, 710) / math.log(x)) for x in bases])

    def test_results_that_are_representable_are_exact(self):
        powers = [(x, n) for x in range(2, 100) for n in range(54) if x**n < 2**53]
        for call, cases in {
            "pow(x, y)": [((x, n), x**n) for x, n in powers] + [((x * x, 0.5), x) for x in range(200)]
            + [((2, n), 2.0**n) for n in range(-1074, 1024)],
            "log2(x)": [((2.0**n,), n) for n in range(-1074, 1024)],
            "log10(x)": [((10**n,), n) for n in range(23)],
            "cbrt(x)": [((n**3,), n) for n in range(-200, 200)],
            "ilogb(x)": [((x,), math.frexp(x)[1] - 1) for x in arguments(random.Random(4), 500) if x != 0]
            + [((2.0**n * m,), n) for n in range(-70, 70) for m in (1, 2 - 2**-52)],
            "(isnan(x) & 1 | isinf(x) & 2 | isfinite(x) & 4 | signbit(x) & 8)":
                [((math.nan,), 1), ((math.inf,), 2), ((-math.inf,), 10), ((0,), 4),
                 ((-0.0,), 12), ((-2,), 12)],
        }.items():
            with self.subTest(call):
                results = self.results(call, [tuple(map(float, row)) for row, _ in cases])
                self.assertEqual([case for case, got in zip(cases, results) if got != case[1]], [])
