"""--resident: arrays are swapped out to a file, and programs cannot tell."""
import os
import resource

from command_case import ENGINES, CommandCase, is_sanitised, limited

MIB = 1 << 20


def hoard(count, length):
    """A program that fills `count` arrays of 64-bit elements and then samples each, and its output."""
    source = f"""
        VPtr *all = malloc({count});
        for (Int32s n = 0; n < {count}; n++) {{
            Int64s *array = malloc({length});
            for (Int32s i = 0; i < {length}; i++) array[i] = i + n;
            all[n] = array;
        }}
        Int64s sum = 0;
        for (Int32s pass = 0; pass < 2; pass++)
            for (Int32s n = 0; n < {count}; n++) {{
                Int64s *array = all[n];
                for (Int32s i = 0; i < {length}; i += 512) sum += array[i];
            }}
        api_printf("%d\\n", sum);"""
    return source, b"%d\n" % (2 * sum(i + n for n in range(count) for i in range(0, length, 512)))


class PagingTest(CommandCase):
    def setUp(self):
        super().setUp()
        self.environment["TMPDIR"] = str(self.folder)

    def expect_within_56_mib(self, words, status, output):
        process = self.start(*words)
        printed = process.stdout.read()
        _, ending, usage = os.wait4(process.pid, 0)
        self.assertEqual((os.waitstatus_to_exitcode(ending), printed), (status, output))
        if not is_sanitised():  # the sanitiser holds on to freed memory
            self.assertLess(usage.ru_maxrss * 1024, 56 * MIB)

    def test_256_mib_of_arrays_run_and_are_saved_within_56(self):
        source, output = hoard(256, MIB // 8)
        program = self.source(source)
        saving = ["--fuel", "37800000", "--save", "s"]  # which stops it once all the arrays are full
        self.expect_within_56_mib(["--resident", "32M", *saving, program], 75, b"")
        self.assertGreater((self.folder / "s").stat().st_size, 256 * MIB)
        self.expect_within_56_mib(["resume", "--resident", "32M", "--engine", "interp", "s"], 0, output)
        self.assertEqual(sorted(os.listdir(self.folder)), ["p.ask", "s"])

    def test_arrays_above_the_limit_in_each_engine_and_at_each_level(self):
        source, output = hoard(20, 3000)
        program = self.source(source)
        for engine in ENGINES:
            for level in "12345":
                with self.subTest(engine=engine, level=level):
                    self.expect(["--resident", "16K", "--engine", engine, "--level", level, program],
                                output=output, errors=r"(.*leak|\Z)")

    def test_a_loop_over_arrays_that_do_not_fit_together_does_not_swap_at_each_turn(self):
        program = self.source("""
            Int32s *a = malloc(1000000), *b = malloc(1000000), *c = malloc(1000000);
            for (Int32s i = 0; i < 1000000; i++) { a[i] = i; b[i] = 2 * a[i]; c[i] = a[i] + b[i]; }
            api_printf("%d\\n", c[999999]);""")
        for engine in ENGINES:
            self.expect(["--resident", "1M", "--engine", engine, program], output=b"2999997\n")

    def test_a_huge_array_does_not_leave_for_each_smaller_one(self):
        program = self.source("""
            Int32s *huge = malloc(4000000);
            for (Int32s i = 0; i < 4000000; i++) huge[i] = 0;
            for (Int32s i = 0; i < 4000000; i += 50) {
                Int32s *part = malloc(20000);
                part[0] = i;
                huge[i] = part[0];
                free(part);
            }
            api_printf("%d\\n", huge[3999950]);""")
        self.expect(["--resident", "1M", program], output=b"3999950\n")

    def test_one_call_may_use_several_arrays_and_views(self):
        program = self.source("""
            Int8u *a = malloc(5000), *b = malloc(5000), *tail;
            for (Int32s i = 0; i < 5000; i++) a[i] = 'a' + i % 26;
            for (Int32s i = 0; i < 5000; i++) b[i] = 'A' + i % 26;
            Int8u *end = a + 4997;
            R00 = 3; P01 = end;
            PVIEW(32, P02, T_UINT8, P01, R00, 0);
            tail = P02;
            b[0] = '-';
            tail[0] = '+';
            api_printf("%.2s %s %.3s %s\\n", b, tail, a, b + 4998);""")
        for engine in ENGINES:
            self.expect(["--resident", "1", "--engine", engine, program], output=b"-B +gh abc GH\n")

    def test_a_full_disk_or_a_missing_folder_is_a_clear_error(self):
        words = ["--resident", "64K", self.source(hoard(40, 3000)[0])]
        start = r"p.ask:\d+: trap: bad-alloc: cannot swap out \S+: the swap file in "
        self.expect(words, 70, errors=start + ".*: File too large",
                    preexec_fn=limited(resource.RLIMIT_FSIZE, 100000))
        self.environment["TMPDIR"] = "missing"
        self.expect(words, 70, errors=start + "missing: No such file")
