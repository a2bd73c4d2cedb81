"""The first revision's calls that reach the host, each against the same program in today's dialect."""
from command_case import ENGINES, CommandCase

# Revision 1 puts the colour last, and numbers the bits of the mode differently.
PICTURES = [
    ("junkApi_drawPoint(0, 3, 4, 0x123456);", "api_drawPoint(MODE_COL24, 0x123456, 3, 4);"),
    ("junkApi_drawLine(4, 1, 2, 30, 9, 5);", "api_drawLine(MODE_COL3, 5, 1, 2, 30, 9);"),
    ("junkApi_fillRect(4, 9, 8, 1, 2, 3); junkApi_fillOval(6, 12, 9, 2, 3, 6);",
     "api_fillRect(0, 3, 9, 8, 1, 2); api_fillOval(MODE_XOR, 6, 12, 9, 2, 3);"),
    ("junkApi_drawRect(5, 9, 8, 1, 2, 1); junkApi_drawOval(5, 9, 8, 1, 2, 2); junkApi_flushWin(9, 9, 0, 0);",
     "api_drawRect(MODE_OR, 1, 9, 8, 1, 2); api_drawOval(MODE_OR, 2, 9, 8, 1, 2);"),
    ("junkApi_fillRect(0x14, 90, 90, 5, 5, 7); junkApi_fillRect(7, 9, 9, 3, 3, 4);",
     "api_fillRect(0x10, 7, 90, 90, 5, 5); api_fillRect(MODE_AND, 4, 9, 9, 3, 3);"),
    ("junkApi_drawString(4, 1, 2, 3, 0, 7, 'a'); junkApi_drawChar(4, 1, 1, 12, 1, 2, 'b');",
     "api_drawString(0, 7, 1, 2, 3, 0, 'a'); api_drawString(0, 2, 1, 1, 12, 1, 'b');"),
    (r"R00 = 42; junkApi_drawStringDec(4, 1, 1, 0, 0, 7, '\1', R00, 3, 2);",
     "api_drawString(0, 7, 1, 1, 0, 0, '042');"),
]


class Revision1(CommandCase):
    def picture(self, body, *options):
        self.expect([*options, "--frame", "f.ppm", self.source(body)])
        return self.read("f.ppm")

    def test_each_drawing_call_matches_todays(self):
        for old, new in PICTURES:
            expected = self.picture("api_openWin(40, 36);" + new)
            self.assertTrue(any(expected[-40 * 36 * 3:]))
            for engine in ENGINES:
                with self.subTest(old, engine=engine):
                    drawn = self.picture("junkApi_openWin(40, 36);" + old, "--engine", engine)
                    self.assertEqual(drawn, expected)

    def test_packed_shape_takes_its_arguments_from_r00(self):
        (self.folder / "p.ose").write_bytes(bytes.fromhex("05E1 59 08 98 92 03 21 22 21 45 28 40"))
        self.expect(["--frame", "old.ppm", "p.ose"])
        self.assertEqual(self.read("old.ppm"),
                         self.picture("api_openWin(9, 9); api_drawPoint(0, 1, 3, 2);"))

    def test_option_2_of_sleep_waits_for_a_key(self):
        program = self.source("junkApi_sleep(1, 5); junkApi_inkey(R00, 0); junkApi_sleep(2, 5);"
                              "junkApi_inkey(R01, 1); junkApi_inkey(R02, 0); junkApi_putchar3(R00, R01, R02);"
                              "jnukApi_exit(3);")
        self.expect(["--keys", "100:65", program], status=3, output=b"\xffAA\n")

    def test_the_first_file_is_argument_2(self):
        (self.folder / "in").write_bytes(b"\x01\x10 raw")
        program = self.source("junkApi_fopenRead(R00, P01, 2); junkApi_fopenWrite(3, R00, P01);"
                              "junkApi_writeStdout(R00, P01);")
        self.expect([program, "in", "out"], output=b"\x01\x10 raw\n")
        self.assertEqual(self.read("out"), b"\x01\x10 raw")

    def test_an_included_file_or_the_option_chooses_the_dialect(self):
        (self.folder / "old.inc").write_text("int32s x:R00;")
        body = "LIMM(R00, '1'); api_putcharRxx(R00);"
        self.expect([self.source('#include "old.inc"\n' + body)], output=b"1\n")
        self.expect(["--lang", "aska1", self.source(body, "plain")], output=b"1\n")
        self.expect([self.source(body)], status=65, errors="p.ask:2:1: error: LIMM takes 3 arguments")

    def test_functions_are_native_and_characters_need_no_array(self):
        program = self.source("int32s n:R20; n = 3; CALL(count); beginFunc(count); do {"
                              "junkApi_putchar('0' + n); n--; if (n == 0) break; CALL(count); } endFunc();")
        self.expect([program], output=b"321\n")
        listing = self.expect(["dis", "--stage", "ir", program]).decode()
        self.assertRegex(listing, r"(?m)^function 1: count$")
        self.assertIn("put_char", listing.lower())

    def test_a_seed_that_is_drawn_follows_the_commands_seed(self):
        program = self.source(r"junkApi_getSeed(R00); junkApi_putStringHex('\1', R00, 8, 6);")
        first, again, other = (self.expect(["--seed", seed, program]) for seed in "112")
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
