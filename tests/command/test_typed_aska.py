"""What ASKA's variables, types, arrays and functions do when they run."""
import re
import resource

from command_case import ENGINE_OPTIONS, PATIENCE, CommandCase, is_sanitised, limited
from typed_programs import Program

PRELUDE = '#define show(x) api_printf("%d ", x)\n#define real(x) api_printf("%.9g ", x)\n'
MANY = range(60)
CROWD = "".join(f"Int32s c{n} = seed + {n};" for n in MANY)
CROWD_SUM = " + ".join(f"c{n}" for n in MANY)
BUSY_CROWD = f"Int32s seed = 0; {CROWD} for (;0;) for (;0;) seed = {CROWD_SUM};"

BEHAVIOURS = {
    "Int64s a = 0xFFFFFFFF, b = 1 << 40, c = -9223372036854775808; show(a); show(b >> 38); show(c >>> 60);":
        "4294967295 4 8",
    "Int32s n = 35, h = 3; Int64s m = (1 << n) - 1; show(m); show(h * 2654435761); show(3000000000);":
        "34359738367 -626627309 3000000000",
    "R00 = 0x100000005; show(R00);": "5",
    'Int32s f() { static Int8u *s = "ab", *t[3] = {"x", null}; show(t[0][0]); show(t[1] == t[2]);'
    "return *s++; } show(f()); show(f());": "120 -1 97 120 -1 98",
    "void f(Int32s n) { show(n); } Int32s *p = malloc(1);"
    "for (Int32s i = 0; i < 3; i++) i == 0 ? f(7) : i == 1 ? free(p) : (f(8), f(9));": "7 8 9",
    r'Int8u s[] = "\033\12\3777", t[] = ' r"'\033'; show(s[0]); show(s[1]); show(s[3]); show(len(t));":
        "27 1 255 3",
    r'Int8s s[] = "\xE9z"; static Int8s t[] = "\x80"; show(s[0]); show(s[1]); show(t[0]);': "-23 122 -128",
    '#define log(f, ...) api_printf(f, ##__VA_ARGS__)\n#define N 2\nlog("a "); log("%d %d", 1, N);': "a 1 2",
    "Float64 a = 1 / 2, b = 3000000000, z = 0; Float32 f = 0.1; real(a); real(b); real(-z); real(f * 0.1);":
        "0 3e+09 -0 0.0100000007",
    "Float64 z = 0, nan = z / z; show(nan < 1); show(!(nan >= 1)); if (nan < 1) show(1); else show(2);":
        "0 -1 2",
    "Int32s n = 200; show((Int8s)n); show((Int4u)n); show((Int32u)-n); show((Int32s)-2.9);":
        "-56 8 4294967096 -2",
    "Float64 x:F03 = 2; F04 = x * x + 1; Int64s w:R05 = 1 << 40; real(F04); show(w + R06);":
        "5 1099511627776",
    "Int32s a[] = {1, 2, 3}, *p = &a[2], *q = a; show(p - q); show(*--p); show(*(1 + q++)); show(p == q);"
    "show(p < a + 2); show(p != null); *p++ += 5; show(p[-1]);": "2 2 2 -1 -1 -1 7",
    "Int32s n = 3; Float64 a[n] = {1}; n = 9; show(len(a)); real(a[0] + a[2]);": "3 1",
    'Int8u s[] = "ab", t[4] = \'c\', *u = "xyz"; show(len(s)); show(s[2]); show(t[3]); show(u[1]);':
        "2 0 0 121",
    "Int8u *names[2] = {\"a\"}; static Int64s *none[1]; show(names[1] == null); show(*none == null);":
        "-1 -1",
    "Int32s next() { static Int32s n = 4; return n++; } show(next() * 10 + next());": "45",
    "Int32s n(Int32s a[], Int32s k) { return len(a) * k; } Int32s a[7];"
    "show(n(a, 2)); show(n(a, 3, 2)); show(n({}, 2)); show(n('abc', 2)); show(n(null, 0, 2));": "14 6 0 6 0",
    "Int32s odd(Int32s n) { return n != 0 && even(n - 1);"
    "} Int32s even(Int32s n) { return n == 0 || odd(n - 1); }"
    "if (odd(100001)) show(1);": "1",
    "void a() { goto end; show(1); end: show(2); } void b() { goto end; end: show(3); } a(); b(); end:":
        "2 3",
    "Int32s abs(Int32s n) { return 7; } Int32s p(Int32s n) { return n; } show(abs(-1)); p(1);": "7",
    "Int32s null:R01 = 1, switch:R02 = 2, Int8u:R03 = 3; show(null + switch + Int8u);": "6",
    "Int32s d(Int32s a, Int32s b) { return a - b; } R30 = 1; R31 = 5; R00 = d(R31, R30); show(R00);"
    "R30 = 9; R31 = 2; CALL(d); R00 = R30; show(R00); VPtr f = d; R30 = R31 = 1; PCALL(f); show(R30);":
        "4 7 0",
    "#define L_old LOCAL(0)\nLOCALLABELS(1); Int32s old(Int32s); Int256s w = 1 << 200; Int64s v = 1 << 40;"
    "show(old(1) + old(0)); show(w >> 199); show(v >> 39); api_end();"
    "beginFunc(L_old); Int32s a[2] = {R30}; if (a[0] == 1) return 5; R30 = 6; endFunc();": "11 2 2",
    "void set() { R05 = 1; R25 = 2; } Int32s a = 3; R05 = 4; set(); show(a); show(R05); show(R25);": "3 4 2",
    "Int32s a = 1; CALL(bare); show(a); api_end(); bare: { Int32s b = 7; R30 = b; RET(); }": "1",
    "Int32s a = 1; LMEM0(32, a, T_UINT8, P01); Int8u *s = \"x\"; show(a + *s - 'x'); GLB(t);"
    "DATA(T_UINT8, 9);": "9",
    "Int12s *p:P01; show(p[0]); show(p[2]); DAT_SA(t, T_SINT12, 3); D12B(-5); DAT_END();": "-5 0",
    "Int32s a[2], i = 0; api_rand(a[i++], 0); show(a[0] + i); Int64s now; api_clock(now); show(now >= 0);":
        "1 -1",
    "Int32s id(Int32s n) { show(n); return n; } api_putStringDec_2(\"\\1 \\1\", id(1), 1, 1, id(2), 1, 1);":
        "1 2 1 2",
    "Int32s f() { for (Int32s i = 0;; i++) { Int8u a[100000]; { Int8u b[i];"
    "if (i < 30000) continue; return i; } } }"
    "show(f());": "30000",
    "for (R00 = 0; R00 < 3; R00++) switch (R00) { case 0: continue; default: show(9); case 5: break; }":
        "9 9",
    f"{BUSY_CROWD} Int32s a = 2, b; Int32s t[2] = {{4, 5}}; ADDI(32, b, a, 1); CND(b); a += 4;"
    f"AFFINE(32, b, 2, a, b);"
    f"a = 1; PALMEM0(32, a, T_SINT32, t, a); show(a); show(b); show({CROWD_SUM});": "5 15 1770",
}

# Each is a program, and the trap that it ends in.
TRAPS = {
    "Int32s n; n = n * 0;": "uninitialised: 'n' is read before it is assigned",
    "Int32s n = n + 1;": "uninitialised: 'n' is read",
    "Int32s n, a[1] = {0}; show(a[n]);": "uninitialised: 'n' is read",
    "Int32s n; show(1 << n);": "uninitialised: 'n' is read",
    "Int32s n; if (n & 1) goto end; end:": "uninitialised: 'n' is read",
    "Float32 x; real(x);": "uninitialised: 'x' is read",
    "Int256s w; show(w);": "uninitialised: 'w' is read",
    "for (R00 = 0; R00 < 2; R00++) { Int8u *p; if (R00 == 0) p = null; show(p == null); }":
        "uninitialised: 'p' is",
    "goto inside; { Int32s n = 1; inside: show(n); }": "uninitialised: 'n' is read",
    "f(); Int32s early = 1; void f() { show(early); }": "uninitialised: 'early' is read",
    f"{BUSY_CROWD} for (;; seed = 0) {{ Int64s rare; if (seed != 0) rare = 1;"
    f"show({CROWD_SUM}); show(rare); }}":
        "uninitialised: 'rare' is read",
    "Int32s f(Int32s n) { if (n > 0) return 1; } f(1); f(0);":
        "uninitialised: 'f' ends without returning a value",
    "Float64 a[3]; a[0] = a[2];": "uninitialised: element 2 of 'a' is read before it is written",
    "Int32s row[64], i = 64; row[i] += 1;":
        r"out-of-bounds: index 64 is outside 'row', which has 64 elements \(0",
    "Int32s row[1]; Int64s i = 1 << 32; row[i] = 0;": "(out-of-bounds|range-overflow): ",
    "VPtr p:P01; api_malloc(p, T_UINT8, 0); LMEM0(32, R00, T_UINT8, p);":
        "out-of-bounds: .* 'p', which is empty",
    "Int32s *p; { Int32s a[1] = {1}; p = a; } show(*p);":
        "dead-pointer: 'p' points to an array that has been freed",
    "Int32s **p = malloc(2); free(p); free(p);": "dead-pointer: the array has already been freed",
    "Int32s *p = malloc(2); free(p, 3);": "bad-free: the array has length 2, not 3",
    "Int32s a[1]; free(a);": "bad-free: a stack array did not come from malloc",
    "Float64 *p = null; p[1] = 0;": "type-mismatch: 'p' is null",
    "Int8u a[1]; Int16s *p = (Int16s *)a; *p = 0;": "type-mismatch: 'p' points to T_UINT8, but is used as",
    "Int8u bytes[1] = {255}; bytes[0]++;": "range-overflow: 256 does not fit in T_UINT8 .* of 'bytes'",
    "Int64s big = 1 << 31; Int32s n = big;": "range-overflow: 2147483648 does not fit in 32 bits",
    "Int64s big = 1 << 62; big += big;": "range-overflow: 9223372036854775808 does not fit in 64 bits",
    "Float64 x = 1e10; show((Int32s)x);": "range-overflow: ",
    "void f() { f(); } f();": "stack-overflow: .*\n  in f, called from",
}

# Each is what opens a level of nesting, what is innermost, and what closes a level.
NESTINGS = [
    ("x = ", "(x + ", "1", ")"), ("x = ", "f(", "1", ")"), ("x = ", "g({", "1", "})"),
    ("x = ", "a[", "0", "]"),
    ("x = ", "(x<1||x<1&&x<1|x<1^x<1&x==x<x<<x+x*", "1", ")"), ("x = ", "(Int64s)-", "x", ""),
    ("", "a[0] += ", "1", ""),
    ("x = ", "x < 1 ? 1 : ", "1", ""), ("x = ", "abs(", "x", ")"), ("x = ", "M(", "x", ")"),
    ("x = 0 < 1", "", "", " || x < 1"),
    ("", "if (x < 1) {", "", "}"), ("", "switch (x) { case 1: ", "", "}"), ("", "for (;0;) ", "x = 1", ""),
    ("Int32s h", "(Int32s", "", ")"), ("#if ", "(1||1&&1|1^1&1==1<1<<1+1*", "1", ")"),
    ("LIMM(64, R00, ", "-(1 + ", "1", ")"),
]


class TypedLanguage(CommandCase):
    def test_each_construct_prints_what_it_should(self):
        for body, expected in BEHAVIOURS.items():
            for engine in ENGINE_OPTIONS:
                with self.subTest(body[-200:], engine=engine):
                    printed = self.expect([*engine, self.source(PRELUDE + body)])
                    self.assertEqual(printed.decode().strip(), expected)

    def test_traps_use_the_names_in_the_source(self):
        for body, expected in TRAPS.items():
            for engine in ENGINE_OPTIONS:
                with self.subTest(body[-200:], engine=engine):
                    self.expect([*engine, self.source(PRELUDE + body)], 70,
                                errors=rf"p.ask:4: trap: {expected}")

    def test_a_number_whose_bit_0_decides_draws_a_warning(self):
        for test in ["n", "n - 1"]:
            self.expect([self.source(f"for (Int32s n = 3; {test}; n--) {{}}")],
                        errors=r"p.ask:2:2\d: warning: only bit 0 of this is tested")
        self.expect([self.source("Int32s n = 2, big = n > 1; do { if (big) break; } for (; R00;) {}")])

    def test_a_main_that_nothing_calls_draws_a_warning(self):
        main = "Int32s main(void) { return 0; }"
        self.expect([self.source(main)], errors="p.ask:2:8: warning: nothing calls 'main'")
        for call in ["main();", "Int32s status = main();", "CALL(main);"]:
            self.expect([self.source(main + call)])

    def check_random_program(self, seed):
        program = Program(seed)
        lines, traps = program.run()
        for engine in ENGINE_OPTIONS:
            printed = self.expect([*engine, self.source(program.text)], 70 if traps else 0,
                                  errors=r".* is read before it is assigned" if traps else r"\Z")
            self.assertEqual(printed.decode().split(), lines)

    def test_random_programs_agree_with_their_evaluators(self):
        for seed in range(24):
            with self.subTest(seed=seed):
                self.check_random_program(seed)

    def test_there_is_no_small_limit_on_variables_cases_or_operands(self):
        count = 6000
        variables = "".join(f"Int32s v{n} = {n}; if (R00 == 1) v{n}++;\n" for n in range(count))
        total = " + ".join(f"v{n}" for n in range(count))
        cases = "".join(f"case {n}: show({total if n == 77 else 0}); break;\n" for n in range(300))
        body = f"void f(Int32s n) {{ {variables} switch (n) {{ {cases} }} }} f(77);"
        self.expect([self.source(PRELUDE + body)], output=b"%d \n" % sum(range(count)))

    def test_a_library_keeps_its_globals_between_calls(self):
        self.source("Int32s total = 10, last, seen[2];\n"
                    "export Float64 add(Int32s a[], Float64 x) { last = a[0]; seen[1]++;"
                    "return (total += last) * x; }\n"
                    "export Int32s recall() { return last + seen[1]; }", "lib.ask")
        imports = PRELUDE + "import Float64 add(Int32s a[], Float64 x); import Int32s recall();"
        for engine in ENGINE_OPTIONS:
            link = [*engine, "--link", "lib.ask"]
            self.expect([*link, self.source(imports + "add({1}, 0); real(add({4}, 0.5)); show(recall());")],
                        output=b"7.5 6 \n")
            self.expect([*link, self.source(imports + "recall();")], 70,
                        errors="lib.ask:4: trap: uninitialised: 'last' is read")

    def test_an_unused_function_is_left_out(self):
        source = self.source('void used() {} void unused() { Int8u *s = "text"; } used();')
        listing = self.expect(["dis", source])
        self.assertEqual(re.findall(rb"ENTER|DATA", listing), [b"ENTER"])

    def test_the_deepest_nesting_needs_little_stack(self):
        # The sanitiser pads every frame.
        limit_stack = limited(resource.RLIMIT_STACK, 1 << 20 if is_sanitised() else 192 << 10)
        head = ("#define M(e) e\nInt32s x = 0, a[1] = {0};"
                "Int32s f(Int32s n) { return n; } Int32s g(Int32s n[]) { return 0; }\n")
        for start, opening, middle, closing in NESTINGS:
            for depth in 20, 60, 84, 126, 250, 5000:
                with self.subTest(opening + closing, depth=depth):
                    ending = {"#if ": "\n#endif", "LIMM(64, R00, ": ");"}.get(start, ";")
                    source = self.source(head + start + opening * depth + middle + closing * depth + ending)
                    process = self.start("build", source, "-o", "p.ose", preexec_fn=limit_stack)
                    complaints = process.communicate(timeout=PATIENCE)[1]
                    self.assertEqual(process.returncode, 65 if b" more than " in complaints else 0)
                    if depth in (20, 5000):
                        self.assertEqual(process.returncode != 0, depth == 5000)
