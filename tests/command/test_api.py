"""The guest API at its edges, in both engines. The conformance cases cover its ordinary use."""
from command_case import ENGINES, CommandCase

WINDOW = "api_openWin(8, 16);"
BYTES = "api_malloc_initInt(P01, T_UINT8, 4, 65);"


def call(number, *arguments):
    return "".join(f"R3{n:X} = {value};" for n, value in enumerate((number, *arguments))) + "PCALL(P2F);"


def show(*registers):
    return "".join(rf"api_putStringDec('\1 ', {register}, 11, 1);" for register in registers)


READ_FILE = "junkApi_fileRead(R00, P02, 1);"
TAKE_KEY = "api_inkey(R00, 0);" + show("R00")

TRAPS = [
    (call(7), "api-error: there is no API function"),
    (call(0x10001, 0, 0), "api-error: .*R30 is 65537"),
    ("LIMM(16, R31, 1); R30 = 8; PCALL(P2F);", "bad-width: .*R31"),
    (WINDOW + "api_drawPoint(3, 0, 65537, 0);", "api-error: .*R33 is 65537"),
    (WINDOW + "api_drawPoint(0x10003, 0, 0, 0);", "api-error: .*R31"),
    (WINDOW + "api_drawPoint(3, 0, 8, 0);", r"api-error: the point \(8, 0\) .* 8 by 16"),
    (WINDOW + "api_drawPoint(0, 8, 8, 0);", "api-error: there is no colour 8"),
    ("api_drawPoint(1, 512, 0, 0);", "api-error: there is no colour"),
    ("api_drawPoint(0x101, 8, 0, 0);", "api-error: there is no colour"),
    ("api_drawPoint(2, -1, 0, 0);", "api-error: there is no colour"),
    (WINDOW + "api_drawLine(0, 1, 0, 0, -2, 0);", "api-error: the point"),
    (WINDOW + "api_fillRect(0, 1, 0, 0, 0, 0);", r"api-error: the point \(-1, -1\)"),
    (WINDOW + "api_drawString(0, 1, 1, 1, 1, 0, 'a');", r"api-error: the point \(8, 15\)"),
    (WINDOW + "api_openWin(8, 17);", "api-error: the window is 8 by 16"),
    ("api_openWin(4097, 1);", "api-error: a window cannot be"),
    ("api_openWin(0, 0);", "api-error: a window cannot be"),
    ("api_sleep(0, -2);", "api-error: cannot sleep"),
    ("api_inkey(R00, 6);", "api-error: inkey"),
    ("api_rand(R00, -1);", "api-error: rand"),
    ("R00 = 2; api_putcharRxx(R00);", "api-error: .*reserved"),
    (BYTES + "api_putString2(5, P01);", "api-error"),
    (BYTES + "api_putString2(-1, P01);", "api-error"),
    (BYTES + "api_mfree(P01, T_UINT8, 4); api_putString2(1, P01);", "dead-pointer"),
    ("api_malloc(P01, T_UINT8, 4); api_putString2(1, P01);", "uninitialised"),
    ("api_malloc_initInt(P01, T_SINT8, 4, 0); api_putString2(1, P01);", "type-mismatch"),
    (BYTES + "api_writeBytes(5, P01);", "api-error: 5 elements from index 0"),
    (BYTES + "api_readBytes(R00, 5, P01);", "api-error: 5 elements from index 0"),
    (BYTES + "api_readBytes(R00, -1, P01);", "api-error: the length"),
    (READ_FILE + "api_readBytes(R00, 1, P02);", "bad-access"),
    ("api_malloc(P01, T_UINT8, 4); api_readBytes(R00, 4, P01); api_writeBytes(1, P01);", "uninitialised"),
    (BYTES + WINDOW + "api_drawPixels(3, 2, 2, 2, 7, 0, P01);", r"api-error: the point \(8, 1\)"),
    (BYTES + "api_drawPixels(3, 3, 2, 2, 0, 0, P01);", "api-error: 2 elements from index 3"),
    (BYTES + "api_drawPixels(3, 1, 2, 2, 0, 0, P01);", "api-error: a block of pixels cannot be"),
    (BYTES + "api_drawPixels(0, 2, 2, 2, 0, 0, P01);", "api-error: there is no colour 65"),
    (call(0x7C0, 0), "api-error: cannot read file argument 0"),
    (call(0x7C0, 2), "api-error: .*gone: No such file"),
    (call(0x7C0, 3), "api-error: .*larger than 8 MiB"),
    (call(0x7C0, 4), "api-error: .*given 3 arguments"),
    (READ_FILE + "SMEM0(32, R00, T_UINT8, P02);", "bad-access"),
    (READ_FILE + "api_mfree(P02, T_UINT8, R00);", "bad-free"),
    (BYTES + "junkApi_fileWrite(1, 5, P01);", "api-error"),
    ("api_malloc(P01, T_UINT8, 4); junkApi_fileWrite(1, 4, P01);", "uninitialised"),
]

# The program, after a 2 by 1 window of 0x00FF0F has opened, and the two pixels that it leaves.
PICTURES = [
    ("api_drawPoint(0, -1, 0, 0); api_drawPoint(1, 83, 1, 0);", "FFFFFF 24486D"),
    ("api_drawPoint(2, 0x1234, 0, 0); api_drawPoint(0x300, 128, 1, 0);", "208BA4 800000"),
    ("api_drawPoint(0x101, 3, 0, 0); api_drawPoint(3, -2, 1, 0);", "6D6D6D FFFFFE"),
    ("api_drawPoint(7, 0x330033, 0, 0); api_drawPoint(15, 0x333333, 1, 0);", "33FF3F 003303"),
    ("api_fillOval(11, 0x333333, 1, 1, 1, 0);", "00FF0F 33CC3C"),
    ("api_drawPoint(0x13, 1, 2, 0); api_drawLine(0x13, 2, -30000, 0, 0, 0);", "000002 00FF0F"),
    ("api_fillOval(0x13, 1, 32767, 0, -16000, -16000);", "000001 000001"),
    ("api_drawRect(0x13, 1, -2, 1, 1, 0); api_drawString(0x13, 1, -1, 1, 0, 0, '_');", "00FF0F 00FF0F"),
    ("api_openWin0(8, 1, 2, 1);", "FF0000 FF0000"),
    ("b: DATA(T_SINT32, 1, 2, 3, 4, -1, 6); PLIMM(P01, b); api_drawPixels(0x13, 3, 2, 2, -1, -1, P01);",
     "FFFFFF 00FF0F"),
    ("b: DATA(T_UINT4, 1, 2, 7); PLIMM(P01, b); api_drawPixels(0x18, 3, 3, 1, 0, 0, P01);", "FFFF0F 00000F"),
]


class Api(CommandCase):
    def expect_in_both(self, body, options=(), arguments=(), **expected):
        self.source(body)
        for engine in ENGINES:
            with self.subTest(body, engine=engine):
                self.expect(["--headless", "--engine", engine, *options, "p.ask", *arguments], **expected)

    def test_each_misuse_traps_with_its_cause(self):
        (self.folder / "data").write_text("kept")
        for body, trap in TRAPS:
            self.expect_in_both(body, arguments=["data", "gone", "/dev/zero"], status=70, output=b"",
                                errors=f"p.ask:2: trap: {trap}")
        self.assertEqual((self.folder / "data").read_text(), "kept")

    def test_modes_and_clipping_give_the_right_pixels(self):
        for body, pixels in PICTURES:
            self.expect_in_both("api_openWin0(3, 0x00FF0F, 2, 1);" + body, ["--frame", "/dev/stdout"],
                                output=b"P6\n2 1\n255\n" + bytes.fromhex(pixels))

    def test_a_glyph_may_touch_the_edges(self):
        self.expect_in_both(WINDOW + "api_drawString(0, 1, 1, 0, 0, 0, 'longer than the window');")

    def test_a_seed_fixes_the_random_numbers(self):
        for seed, numbers in (("0", b"1554204138 458299110 \n"), ("12345", b"1833545585 1359776979 \n")):
            self.expect_in_both(("api_rand(R00, 0x7FFFFFFF);" + show("R00")) * 2, ["--seed", seed],
                                output=numbers)

    def test_standard_input_is_copied_across_buffers(self):
        text = bytes(range(0x80, 0x100)) * 100 + b"\n"
        self.expect_in_both("for (;;) { api_inkey(R01, 3); api_inkey(R00, 2);"
                            "if (R00 != R01) { api_exit(1); }"
                            "if (R00 < 0) break; api_putcharRxx(R00); }", given=text, output=text)

    def test_blocks_of_input_and_output(self):
        data = bytes(range(256)) * 100 + b"\n"
        self.expect_in_both("api_malloc(P01, T_UINT8, 9000); R01 = 1; api_inkey(R00, 3);"
                            "do { R01 = R01 * 7 % 9000; api_readBytes(R00, R01, P01);"
                            "api_writeBytes(R00, P01); } while (R00 == R01);", given=data, output=data)

    def test_formatted_text_may_be_long(self):
        self.expect_in_both(r'FLIMM1(64, F00, 1, 3); api_printf("%3000d|%-3000s|%.2000f\n", 1, "a", F00);',
                            output=b"%3000d|%-3000s|%.2000f\n" % (1, b"a", 1 / 3))

    def test_formatted_text_is_drawn_as_plain_text_is(self):
        place = "0x10, 7, 1, 0, -9000, 0"
        pictures = [self.expect(["--frame", "/dev/stdout", self.source(f"api_openWin(64, 16); {body}")])
                    for body in (f'R31 = -42; api_drawPrintf({place}, "%1130d%s", R31, "!");',
                                 f'api_drawString({place}, "{"-42!":>1131}");', "")]
        self.assertEqual(pictures[0], pictures[1])
        self.assertNotEqual(pictures[0], pictures[2])

    def test_the_clock_follows_a_sleep(self):
        body = 'api_clock(R00); api_sleep(0, {}); api_clock(R01); SUB(64, R01, R01, R00);'
        self.expect_in_both(body.format(5000000) + 'api_printf("%d %d", R00, R01);', output=b"0 5000000000\n")
        real = self.expect([self.source(body.format(20) + 'api_printf("%d", R01);')])
        self.assertGreaterEqual(int(real), 20000)

    def test_a_file_is_copied_and_another_emptied(self):
        (self.folder / "in").write_bytes(bytes(range(256)))
        (self.folder / "emptied").write_text("old")
        self.expect_in_both(READ_FILE + "junkApi_fileWrite(2, R00, P02); junkApi_fileWrite(3, 0, P09);",
                            arguments=["in", "out", "emptied"])
        self.assertEqual(self.read("out"), bytes(range(256)))
        self.assertEqual(self.read("emptied"), b"")

    def test_inkey_options_choose_the_modifiers_that_show(self):
        key = 0x02810041  # A with right Ctrl, CapsLock and left Shift
        body = "api_sleep(0, 0);" + "".join(f"api_inkey(R00, {n});" + show("R00") for n in (1, 5, 9, 13))
        self.expect_in_both(body, ["--keys", f"0:{key}"],
                            output=b"%d %d %d %d \n" % (0x02020041, 0x02830041, 0x02000041, key))

    def test_keys_and_the_stop_come_in_virtual_time(self):
        self.expect_in_both(f"for (;;) {{ api_sleep(0, 0); {TAKE_KEY} }}",
                            ["--keys", "3:7,2:5,2:6", "--stop-at", "5"], output=b"-1 5 6 7 \n")
        waits = f"for (;;) {{ api_sleep(1, 40); {TAKE_KEY} }}"
        self.expect_in_both(waits, ["--keys", "90:1,130:2", "--stop-at", "160"], output=b"1 \n")
        self.expect_in_both(waits, ["--keys", "9000000000000:1"], output=b"1 \n",
                            errors="p.ask: note: .*waiting for a key")
