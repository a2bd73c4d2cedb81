"""Each rule of Essen, in both engines: what programs print, how they trap, and why they are refused."""
import itertools
import re
import resource
import subprocess

from command_case import ENGINE_OPTIONS, PATIENCE, ROOT, CommandCase, limited

MAX, MIN = 2**63 - 1, -2**63
NOTE = "func n(x) { printf(\"<%d>\", x); return x }\n"

# A program, and what it prints.
PRINTS = [
    # Text
    ("", ""),
    ("/* a\n*/ x = 1 // c\n;;print(x) /* /* */", "1"),
    ("x = 1 /* ends\n the line */ ++x; print(x)", "2"),
    ("a = 1 A = 2 _b9 = 3 print(a A _b9)", "1 2 3"),
    ("print(010, 0x1F, 0XfF, 0b101, 'A', '\\n', '\\xff', '\\'')", "10 31 255 5 65 10 255 39"),
    (f"print({MAX}, {MIN}, 0xffffffffffffffff, 0x8000000000000000)", f"{MAX} {MIN} -1 {MIN}"),
    ("print(0.5, 1e-3, 1E3, 2.5e+2, 1.0, 0x1e+1)", "0.5 0.001 1000 250 1 31"),
    (r'print("a\tb\\\"\'\x41\r", "é\x01\x00\x10%d")', "a\tb\\\"'A\r é\x01\x00\x10%d"),
    ("a = 5; b = 2; print(a -b); print(a, -b); print(a b)", "3\n5 -2\n5 2"),
    ("x = 1 +\n2\ny = (3\n+ 4)\nz = [1\n-2,\n3,]\nprint(x,\ny\nz[0\n])", "3 7 -1"),
    ("x = y = 1\nx = y\n++y\nprint(x, y)", "1 2"),
    ("if (1 > 2)\n{\nprint(1)\n}\nelse\nif (0) {} else\n{ print(2) }", "2"),
    ("func len(x) { return 7 }\nmax = 3; KEY_UP = 1; print(len(0), max, max(1, 2), KEY_UP)", "7 3 2 1"),
    ("func array(a, b) { return a + b }\nu8 = 4; print(array(u8, 1))", "5"),
    # Types
    ("s = 0; s += 0.5; print(s)", "0.5"),
    ("x = 7; print(x / 2); x = 0.5", "3.5"),
    ("a = 1; b = a; c = [b]; print(c[0] / 2); a = 0.5", "0.5"),
    ("func set() { g = 0.25 }\ng = 1; print(g / 2); set(); print(g)", "0.5\n0.25"),
    ("print(int(-2.9), int(3), float(1) / 4, 1 + 0.5, 7 / 2 + 0.5, 3 < 3.5)", "-2 3 0.25 1.5 3.5 -1"),
    ("x = 0.0; print(1 / x, -1 / x, x / x, -x, 0.1 + 0.2, 1e15, 1 / 0.0)", "inf -inf nan -0 0.3 1e+15 inf"),
    ("x = 0.0 / 0; print(x < 1, x >= 1, !(x < 1), x != x); if (x >= 1) { print(1) }", "0 0 -1 -1"),
    # Truth
    ("print(true, false, 1 < 2, !1, !0, 1 && 1, 0 || 0, (1 < 2) ^ true)", "-1 0 -1 0 -1 -1 0 0"),
    ("x = 6; if (x & 1) { print(1) } if (1 & ++x) { print(2) } if (~(x < 0)) { print(3) }", "2\n3"),
    ("func odd(x) { return x & 1 }\nfunc no(p) { return !p }\nf = 0; f |= odd(3); if (no(!f)) { print(f) }",
     "1"),
    ("a = 1; b = 2; if (a < b & b < 3 | a == b) { print(a = b < 3, a) }", "-1 -1"),
    # Operators
    ("print(1 + 2 * 3, 1 << 2 + 1, 6 & 3 ^ 1 | 8, 1 < 2 == 2 < 3, 8 - 3 - 2, - -+2, ~5)", "7 8 11 -1 3 2 -6"),
    ("a = -7; b = 2; print(a / b, a % b, -a % -b, a >> 1, a << 60)", f"-3 -1 1 -4 {-7 << 60}"),
    (f"a = {MIN}; b = -1; print(a % b, a >> 63, b << 63)", f"0 -1 {MIN}"),
    ("x = 2; print(x > 2 ? 1 : x > 1 ? 2 : 3, (x > 1 ? 1 : 0.5) / 2, x > 9 ? \"a\" : \"b\")", "2 0.5 b"),
    ("x = 100; print(x += 5, x -= 1, x *= 2, x /= 3, x %= 50, x &= 7, x |= 8, x ^= 1, x <<= 2, x >>= 1)",
     "105 104 208 69 19 3 11 10 40 20"),
    ("x = 1; print(x++, x, ++x, x--, --x); f = 0.5; print(f++, ++f, f--)", "1 2 3 3 1\n0.5 2.5 2.5"),
    ("x = 1; x = x++ + x; y = 1; y += y = 5; print(x, y, x + (x = 10) + x)", "3 6 23"),
    ("f = 0.5; print((f = 3) / 2)", "1.5"),
    (NOTE + "print(n(1) > 5 && n(2) > 0, n(3) > 0 || n(4) > 0, n(5) - n(6) * n(7))",
     "<1><3><5><6><7>0 -1 -37"),
    (NOTE + "a = [1, 2]; a[n(0)] += n(5); a[n(1)]++; print(a[0], a[1], min(n(3), n(2)))",
     "<0><5><1><3><2>6 3 2"),
    ("func bump() { g += 10; return 1 }\ng = 1; print(g + bump(), g, bump() + g)", "2 11 22"),
    ("a = [1, 2]; b = [3, 4]; c = a; a[(a = b)[0] - 3] = 9; print(c[0], b[0])", "9 3"),
    ("if (false) { print(1 / 0, 1 << 64, int(1e30), rgb(256, 0, 0)); setPix(1 << 40, 0, 0) } print(1)", "1"),
    # Statements
    ("for (i = 0, j = 9; i < j; i++, j--) { if (i == 1) { continue } printf(\"%d%d \", i, j) }",
     "09 27 36 45 "),
    ("i = 0; for (;;) { while (1) { break } if (++i == 3) { break } } print(i)", "3"),
    ("i = 0; while (i < 5) { if (++i & 1) { continue } print(i) }", "2\n4"),
    ("i = 0\nagain: i++\nif (i < 3) { goto again }\nwhile (true) { goto out }\nprint(0)\nout:\nprint(i)",
     "3"),
    ("if (true) { x = 1 } #y = 2; print(x + y)", "3"),
    # Bindings
    ("i :== $i00 // hint\nj :== $i00\ni = 4; j++; print($i00, i)", "5 5"),
    ("x :== $f15; x = 1; $i15 = 3; print(x / 2, $i15 / 2)", "0.5 1"),
    ("func f(n) { k :== $i00; k = n; if (n > 0) { f(n - 1) } print(k) }\n$i00 = 9; f(1); print($i00)",
     "0\n1\n9"),
    ("func f() { K :== N + 1; return K }\nN :== 640; H :== N / 4 * 0.5; print(f(), H)", "641 80"),
    ("RED :== rgb(255, 0, 0); PI :== 4 * atan2(1, 1); F :== \"%x %.4f\"; G :== F; printf(G, RED, PI)",
     "ff0000 3.1416"),
    # Functions
    ("print(half(3), half(3.0))\nfunc half(x) { return x / 2 }", "1 1.5"),
    ("func f(x) { if (x > 0) { return 1 } else { return 0.5 } }\nprint(f(1) / 2)", "0.5"),
    ("func f(x) { x /= 2; x += 0.25; return x }\nx = 1; print(f(x), x)", "0.75 1"),
    ("func f(a b) { #x = a; for (i = 0; i < b; i++) { x++ } return x }\nx = i = 9; print(f(1 2), x, i)",
     "3 9 9"),
    ("func f(x) { if (x > 0) { return x } print(x) }\nf(1); f(0)", "0"),
    ("func f() { return\nprint(1) }\nf()", ""),
    ("func f(x) { while (true) { if (x++ > 3) { return x } } }\n"
     "func g(x) { if (x > 0) { return x } exit(1) }\nprint(f(0), g(1))", "5 1"),
    ("func even(n) { return n == 0 || odd(n - 1) }\nfunc odd(n) { return n != 0 && even(n - 1) }\n"
     "if (even(100000)) { print(odd(100001)) }", "-1"),
    ("func h(n) { if (n == 0) { return 0 } return h(n - 1) + 1.0 / n }\nprint(h(2))", "1.5"),
    ("func pick(a, s, f) { a[0] = len(s) * f; return s }\nv = [0.0]; print(pick(v, \"abc\", 0.5), v[0])",
     "abc 1.5"),
    ("func f(n) { if (n == 0) { g = 5 } else { print(g) } }\nif (false) { g = 0 } f(0); f(1)", "5"),
    ("func unused(s) { return s[0] + 1 }\nprint(1)", "1"),
    # Arrays and strings
    ("a = array(float, 2); b = array(i8, 0); c = []; print(a[1], len(a), len(b), len(c))", "0 2 0 0"),
    *((f"a = array({word}, 2); a[0] = {low}; a[1] = {high}; print(a[0] - 1, a[1] + 1)",
       f"{low - 1} {high + 1}")
      for word, low, high in [("i8", -128, 127), ("u8", 0, 255), ("i16", -2**15, 2**15 - 1),
                              ("u16", 0, 2**16 - 1), ("i32", -2**31, 2**31 - 1), ("u32", 0, 2**32 - 1),
                              ("int", MIN + 1, MAX - 1)]),
    ("for (i = 0; i < 2; i++) { a = [1, i]; a[0]++; print(a[0], a[1]) } print([1, 2.0][0] / 2)",
     "2 0\n2 1\n0.5"),
    ("a = [1]; b = a; b[0] = 2; print(a[0]); free(b); a = [3]; print(a[0])", "2\n3"),
    ('s = "héllo"; e = ""; print(len(s), s[1], len(e), "ab"[1], e, s)', "6 195 0 98  héllo"),
    ('s = "ab"; print(s == "ab", s != "ab", s == "ac", s == "bb", s == "a", "" == "", '
     '"a\\x00b" == "a\\x00c")',
     "-1 0 0 0 0 -1 0"),
    ('s = "a\\x00b"; print(1, s, 2.5, s)', "1 a\0b 2.5 a\0b"),
    ("t = array(u8, 4); t[0] = 'h'; t[1] = 'i'; print(t); t[2] = t[3] = '!'; printf(\"%5s\", t)",
     "hi\n hi!!"),
    # Built-in functions
    ("print(); printf(\"\"); putchar('a'); putchar(1)", "\na\x01"),
    ('printf("%d|%5d|%-5d|%05d|%+d|% d|%x|%X|%b|%c|%%", 1 << 40, 2, 3, 4, 5, 6, -1, 255, 5, 65)',
     f"{1 << 40}|    2|3    |00004|+5| 6|ffffffffffffffff|FF|101|A|%"),
    ('printf("%.2f|%e|%g|%-4s|%.1s|%*d|%.1f", 1.005, 1.5, 1e-5, "a", "bc", 3, 7, 2)',
     "1.00|1.500000e+00|1e-05|a   |b|  7|2.0"),
    ("func f() { print(7, 8); return 2 }\nprint(1, f(), 3)", "7 8\n1 2 3"),
    ("x = -3; print(abs(x), abs(-0.5), min(x, 2), max(x, 2), min(1, 0.5), max(x, -4.0) / 2)",
     "3 0.5 -3 2 0.5 -1.5"),
    ("print(sqrt(9), floor(-0.5), ceil(1.5), sin(0), cos(0), atan2(1, 1), exp(1), log(10), pow(2, 10))",
     "3 -1 2 0 1 0.785398163397448 2.71828182845905 2.30258509299405 1024"),
    (f"m = {MAX}; print(wadd(m, 1), wsub(-m, 2), wmul(m, m), wshl(m, 1), ushr(-m, 63), "
     f"wadd({MAX}, 1), ushr(-1, 1))",
     f"{MIN} {MAX} 1 -2 1 {MIN} {MAX}"),
    ("seen = 0; for (i = 0; i < 200; i++) { seen |= 1 << rand(3) }\n"
     "print(seen, rand(1), rand(2147483647) >= 0)",
     "7 0 -1"),
    ("g = 2; print(rgb(1, g, 3), KEY_LEFT, KEY_UP, KEY_RIGHT, KEY_DOWN, KEY_ENTER, KEY_ESC, "
     "inkey(), getchar())",
     "66051 4132 4133 4134 4135 10 27 -1 -1"),
    ("assert(1 < 2); print(1); exit(0); print(2)", "1"),
    # The guest library
    ("a = [3, 1, 2]; sort(a); reverse(a); f = [0.5, 2]; fill(f, 7); print(a[0], a[2], f[1] / 2)", "3 1 3.5"),
    ('t = array(u8, 9); copy(t, "-12x"); print(t, parseInt(t), parseFloat("2.5e-1"), ilogb(8))',
     "-12x -12 0.25 3"),
    ("if (isnan(sqrt(-1)) && !hasWord()) { print(hypot(3, 4)) }", "5"),
    ("w = array(u8, 4); print(readLine(w), readWord(w), intLength(\"12 \"), floatLength(\"1e5x\"))",
     "-1 -1 2 3"),
    # Sizes that people bring
    ("x = 1; print(" + " + ".join(["x"] * 5000) + ")", "5000"),
    ("x = 1; print(" + " && ".join(["x > 0"] * 1000) + ")", "-1"),
    ("x = 999; if (x < 0) {}" + "".join(f" else if (x == {n}) {{ print({n}) }}" for n in range(1000)), "999"),
    ("print(" + "(" * 250 + "1" + ")" * 250 + ")", "1"),
    ("func f() { return v0 + v99 + w99 + len(a99) }\n"
     + "".join(f"v{n} = {n}; w{n} = 0.5; a{n} = [v{n}]\n" for n in range(100))
     + "func g() { return " + " + ".join(f"v{n} + w{n} + a{n}[0]" for n in range(100))
     + " }\nprint(f(), g())", "100.5 9950"),
    ("if (false) {" + "".join(f"v{n} = v{n + 1}\n" for n in range(3000))
     + "v3000 = 0.5 } v0 = 1; print(v0 / 2)", "0.5"),
]

# A program whose last line traps, and a pattern for the report.
TRAPS = [
    *((f"x = {MAX}; y = {MIN}\n{line}", "range-overflow")
      for line in ["x++", "--y", "x += 1", "y = y - 1", "x *= 2", "x = y / -1", "x <<= 1", "x = -y",
                   "x = abs(y)",
                   f"x = {MAX} + 1", f"x = -({MIN})", "x = 1 << 63", "x = int(1e19)", "x = int(0.0 / 0)"]),
    *((f"x = 0\n{line}", "division-by-zero") for line in ["x = 1 / x", "x = 1 % x", "x = 1 / 0", "x /= 0",
                                                          "N :== 1 / 0"]),
    *((f"x = 64\n{line}", "bad-shift") for line in ["x = 1 << x", "x = 1 >> -1", "x >>= 64", "x = wshl(1, x)",
                                                    "x = ushr(1, 64)"]),
    *((f"c = 0; if (c == 1) {{ v = {value} }}\nw = v", "uninitialised: 'v' is read before it is assigned")
      for value in ["1", "0.5", '"s"', "[1]"]),
    ("count += 1", "uninitialised: 'count'"),
    ("i :== $i03\nprint(i)", "uninitialised: 'i'"),
    ("f(); g = 1\nfunc f() { print(g) }", "uninitialised: 'g'.*in f, called from p.ess:1"),
    ("f(1); f(0)\nfunc f(c) { if (c == 1) { #v = 1 } print(v) }", "uninitialised: 'v'"),
    ("row = array(int, 3)\nrow[3] = 1", "out-of-bounds: index 3 is outside 'row', which has 3 elements"),
    ("a = [1]\nx = a[-1]", "out-of-bounds: index -1 is outside 'a'"),
    ("a = [1]\nx = a[1 << 32]", "out-of-bounds: index 4294967296"),
    ('s = "ab"\nx = s[2]', "out-of-bounds: index 2 is outside 's'"),
    ("a = [1]; x = 1 +\n2 +\na[1]", "out-of-bounds"),
    ("a = array(u8, 1)\na[0] = 256", "range-overflow: 256 does not fit.*'a'"),
    ("a = array(u32, 1)\na[0]--", "range-overflow: -1 does not fit"),
    ("a = array(i32, 1)\na[0] = 1 << 31", "range-overflow"),
    *((f"a = array(u8, 1); b = a; free(b)\n{line}", f"dead-pointer: {name}")
      for line, name in [("x = a[0]", "'a'"), ("a[0] = 1", "'a'"), ("x = len(a)", "'a'"), ("free(a)", "'a'"),
                         ("print(a)", "")]),
    ("a = array(int, -1)", "bad-alloc"),
    ("a = array(int, 1 << 30)", "bad-alloc"),
    ("f(0)\nfunc f(n) { return f(n + 1) + 1 }", "stack-overflow"),
    ("x = 1\nassert(x == 2)", "api-error: the assertion is false"),
    ("putchar(256)", "range-overflow"),
    *((line, "api-error") for line in [
        "x = rand(0)", "x = rand(1 << 31)", "x = rgb(0, 256, 0)", "x = rgb(-1, 0, 0)", "sleep(-1)",
        "openWin(8, 0)", "openWin(4097, 1)", "setPix(640, 0, 0)", "drawLine(0, 0, -1, 5, 0)",
        "fillRect(639, 0, 2, 1, 0)", "drawOval(-1, 0, 2, 2, 0)", 'drawStr(636, 0, 0, "a")']),
]

# A program, in which @ marks the place of the error, and a pattern for the message.
ERRORS = [
    ("x = @`", "has no meaning"),
    ('x = (1 @"a")', "not quoted text"),
    ("#@1 = 2", "expected a name"),
    ("print(1, @)", "expected an expression"),
    ("func @(a) { }", "the function's name"),
    ("x = @9223372036854775808", "does not fit in 64 bits"),
    ("x = -@9223372036854775809", "does not fit in 64 bits"),
    ("x = @0x10000000000000000", "does not fit in 64 bits"),
    ("x = @0b12", "not a number"),
    ("x = @1.", "digits on both sides"),
    ("x = @.5", "digit before it"),
    ("x = @1e999", "too large"),
    ("x = @'ab'", "one byte"),
    ('x = @"ab\n"', "not closed"),
    ('x = "a@\\q"', "unknown escape"),
    ('x = "a@\\x4"', "unknown escape"),
    ("x = 1 @/* 2", "comment is not closed"),
    ("x = @é", "0xC3 can only be in a string"),
    ("x = @\0", "0x00"),
    ("x = @$i16", "not a register"),
    ("@else = 1", "expected an expression, not 'else'"),
    ("if (true) @print(1)", "expected '{'"),
    ("while (true) @{ print(1)", "never closed"),
    ("print(1,@", "expected '\\)', but the text ends"),
    ("x = 1\n@+ 2", "not used"),
    ("x = 1; @x == 2", "not used"),
    ("x = 1; x + 1 @= 2", "needs a variable"),
    ("#@x", "needs a value"),
    ("count = 1; print(@cuont)", "'cuont' is never assigned; did you mean 'count'"),
    ("@prnt(1)", "not a function; did you mean 'print'"),
    ("func unused() { return @y }", "never assigned"),
    ('x = 1\nx @= "a"', "given a string here.*p.ess:1:3: note: 'x' is given an int here"),
    ("a @= [1]\na = [0.5]", "array of int here.*p.ess:2:3: note: .*array of float"),
    ('a = array(u8, 1); a @= "s"', "only one type"),
    ('func f(c) { if (c == 0) { return 1 } @return "s" }\nf(1)', "'f' returns a string.*returns an int"),
    ("a = [1]; a[0] = @0.5", "expected an int, but this is a float; int\\(x\\)"),
    ("a = [1]; a[0] += @0.5", "expected an int"),
    ("a = [1]; x = a[@0.0]", "expected an int"),
    ("x = 1; y = @x[0]", "expected an array or a string, but 'x' is an int"),
    ("x = @1.5 % 2", "expected an int"),
    ("x = @1 + 0.5 << 2", "expected an int"),
    ("x = ~@0.5", "expected an int"),
    ('x = @"a" + "b"', "expected a number"),
    ('x = @"a" < "b"', "expected a number"),
    ('x = "a" == @1', "expected a string"),
    ("a = [1]; x = @a == a", "expected a number"),
    ('x = true ? 1 : @"a"', "expected an int"),
    ("x = [@[1]]", "expected a number"),
    ('s = "a"; s@[0] = 1', "string cannot be changed"),
    ('free(@"a")', "cannot be freed"),
    ("a = array(@u64, 1)", "elements' type"),
    ("n = 5; while (@n) { n-- }", "'n' may hold more than truth values; write 'x != 0'.*'x & 1'"),
    ("if (@2) {}", "not a truth value"),
    ("n = 5; if (n @& 2) {}", "truth value"),
    ("n = 5; if (n @& 0x100000001) {}", "truth value"),
    ("n = 5; x = !@n", "truth value"),
    ("a = [1]; x = true && a@[0]", "truth value"),
    ("func f() { return 2 }\nif (@f()) {}", "'f' may hold"),
    ("func f(p) { if (@p) {} }\nf(true); f(2)", "'p' may hold"),
    ("if (@0.0) {}", "truth value"),
    ("@break", "outside any loop"),
    ("@return 1", "outside any function"),
    ("goto @inner\nif (true) { inner: }", "nested block"),
    ("out:\nfunc f() { goto @out }", "not a label of this function"),
    ("a:\n@a:", "already a label"),
    ("i = 0\n@i :== $i00", "before a name's first use"),
    ("i :== $i00; i @= 0.5", "'i' is an int, and cannot be given a float"),
    ("i :== $i00; i = 0; i += @0.5", "expected an int"),
    ("i :== $i00; i = 0\nfunc f() { return @i }", "register variable of the top level"),
    ("N :== 1; @N = 2", "is a constant"),
    ("x = 1; @N :== x + 1", "constant expression"),
    ("@N :== rand(5)", "constant expression"),
    ("if (true) { @func f() {} }", "top level"),
    ("func f() {}\nfunc @f() {}", "defined twice"),
    ("func f(a, @a) {}", "already a parameter"),
    ("func f() {}\nx = @f", "can only be called"),
    ("func f(a) {}\n@f(1, 2)", "'f' takes 1 argument, not 2"),
    ("func f(a) {}\nfunc unused() { @f() }", "'f' takes 1 argument, not 0"),
    ("x = @sin()", "'sin' takes 1 argument"),
    ("func f() { @x = 1 }", "'#'"),
    ("func f(c) { if (c > 0) { return 1 } }\nx = @f(1)", "can end without returning a value"),
    ("func f(c) { if (c > 0) { return } return 1 }\nprint(@f(1))", "can end without"),
    ("x = @print(1)", "gives no value"),
    ("func f(x) { return @x % 2 }\nprint(f(1), f(0.5))",
     "'x' is a float.*note: 'f' is called here with a float"),
    ('fill(@"abc", 0)', "expected an array of u8, but this is a string"),
    ("print(@[1])", "array of int"),
    ('s = "%d"; printf(@s, 1)', "in quotes"),
    ('printf("%d", @0.5)', "'%d' takes an int, but this is a float"),
    ('printf("%s", @1)', "takes a string"),
    ('printf(@"%d %d", 1)', "takes 2 arguments, not 1"),
    ('printf(@"%y", 1)', "not a conversion"),
    ("x = " + "(" * 256 + "@(1" + ")" * 257, "more than 256 deep"),
    ("func f(" + "".join(f"a{n} " for n in range(12)) + "@z) {}\nf(" + "1 " * 13 + ")",
     "at most 12 integers"),
    ("func f(a b c d e g h i j) { f(b c d e g h i j a) f(b a c d e g h i j) }\n"
     "f(1 1 1 0.5 0.5 0.5 \"\" \"\" \"\")",
     "more than 256 lists of types"),
    ('S :== "' + "a" * 2 ** 18 + '"\nprintf(S)\nprint(' + "S, " * 254 + "@S)", "more than 64 MiB"),
]


class EssenCase(CommandCase):
    def essen(self, text, name="p.ess"):
        return self.write(text, name)


class LanguageTest(EssenCase):
    def test_what_programs_print(self):
        for program, printed in PRINTS:
            for engine in ENGINE_OPTIONS:
                with self.subTest(program[:200], engine=engine):
                    self.expect([*engine, self.essen(program)],
                                output=(printed + "\n" * bool(printed)).encode())

    def test_each_mistake_traps_on_its_line(self):
        for program, report in TRAPS:
            for engine in ENGINE_OPTIONS:
                with self.subTest(program, engine=engine):
                    line = program.count("\n") + 1
                    self.expect([*engine, "--headless", self.essen(program)], 70,
                                errors=f"p.ess:{line}: trap: {report}")

    def test_each_error_names_its_place_and_cause(self):
        for program, message in ERRORS:
            with self.subTest(program[:200]):
                before = program.partition("@")[0].split("\n")
                place = f"{len(before)}:{len(before[-1]) + 1}" if "@" in program else r"\d+:\d+"
                self.expect([self.essen(program.replace("@", ""))], 65, b"",
                            rf"p.ess:{place}: error: (?=[^\n]*\n *\d+ \| [^\n]*\n +\| *\^).*{message}")

    def test_a_comparison_beside_a_bitwise_operator_draws_a_warning(self):
        self.expect([self.essen("a = 4; print(a & 4 == 0)")], 0, b"0\n", "p.ess:1:16: warning: ")

    def test_every_byte_of_input_and_the_status_pass_through(self):
        program = self.essen("while ((c = getchar()) >= 0) { putchar(c) } exit(3)")
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, program], 3, bytes(range(256)) + b"\n", given=bytes(range(256)))

    def test_pictures_are_those_of_the_api(self):
        drawing = self.essen("""
            openWin(40, 30); c = rgb(255, 128, 0)
            fillRect(1, 2, 9, 5, c); drawRect(12, 2, 9, 5, 255); fillOval(22, 1, 9, 7, c)
            drawOval(31, 1, 8, 9, 99)
            fillRect(0, 0, -1, 5, c); fillOval(0, 0, 5, 0, c); drawRect(900, 0, 0, 0, c)
            drawLine(0, 29, 39, 9, 0xff00); setPix(3, 9, 7); drawStr(4, 12, 0xffffff, "%s%02d", "x", 7)
            fillPolygon([30, 12, 38, 12, 34, 20], c)
            drawPolygon([1, 22, 9.5, 22, 5, 28], 255); drawSprite([0, 9, 9, 0], 2, 20, 24, 2, 0)
            drawBitmap([5, 2], 3, 30, 24, 2, c)
            while (inkey() != KEY_ESC) { sleep(20) }""")
        model = self.source("""
            api_openWin(40, 30); api_fillRect(3, 0xff8000, 9, 5, 1, 2); api_drawRect(3, 255, 9, 5, 12, 2);
            api_fillOval(3, 0xff8000, 9, 7, 22, 1); api_drawOval(3, 99, 8, 9, 31, 1);
            api_drawLine(3, 0xff00, 0, 29, 39, 9); api_drawPoint(3, 7, 3, 9);
            api_drawString(3, 0xffffff, 1, 1, 4, 12, 'x07');
            Int32s corners[] = {30, 12, 38, 12, 34, 20}; fillPolygon(corners, 3, 0xff8000);
            drawPolygon({1, 22, 9, 22, 5, 28}, 3, 255); drawSprite({0, 9, 9, 0}, 2, 20, 24, 2, 3, 0);
            drawBitmap({5, 2}, 3, 30, 24, 2, 3, 0xff8000);""")
        self.expect(["--frame", "model.ppm", model])
        for engine in ENGINE_OPTIONS:
            self.expect([*engine, "--frame", "drawn.ppm", "--keys", "30:97,70:27", drawing])
            self.assertEqual(self.read("drawn.ppm"), self.read("model.ppm"))


class CommandTest(EssenCase):
    PROGRAM = 'func f(v) { return v[0] * len(v) }\nprint("é", f([1 << 40, 2]), f([sin(1)]))\n'
    OUTPUT = "é 2199023255552 0.841470984807897\n".encode()

    def test_files_as_people_save_them(self):
        self.expect([self.essen("\ufeff" + self.PROGRAM.replace("\n", "\r\n").rstrip(), "P.ESS")], 0,
                    self.OUTPUT)
        self.expect(["--lang", "essen", self.essen(self.PROGRAM, "p.txt")], 0, self.OUTPUT)
        (self.folder / "p.ess").write_bytes("// 表\nprint(1) /* 能*/".encode("shift_jis"))
        self.expect(["p.ess"], 0, b"1\n")
        (self.folder / "p.ess").write_bytes(self.PROGRAM.encode("utf-16"))
        self.expect(["p.ess"], 65, b"", "p.ess:1:1: error: the file is UTF-16")

    def test_built_programs_run_alike(self):
        for options in [[], ["--pack"]]:
            self.expect(["build", *options, self.essen(self.PROGRAM), "-o", "p.ose"])
            for engine in ENGINE_OPTIONS:
                self.expect([*engine, "p.ose"], 0, self.OUTPUT)

    def test_an_array_that_is_never_freed_is_no_leak(self):
        program = self.essen("a = array(u8, 3); b = [1, 2]; print(a[2], b[1])")
        self.expect(["build", "--pack", program, "-o", "p.ose"])
        for engine, form in itertools.product(ENGINE_OPTIONS, [program, "p.ose"]):
            self.expect([*engine, "--level", "1", form], 0, b"0 2\n")

    def test_the_listing_keeps_an_unused_loop_and_quotes_its_lines(self):
        for hint in ["", "i :== $i00 // a comment"]:
            program = self.essen(hint + "\ni = 0\nwhile (i < 2000000000) {\n    i++\n}\n")
            listing = self.expect([program, "na"]).decode()
            self.assertEqual(listing.encode(), self.expect(["dis", "--stage", "native", program]))
            self.assertRegex(listing, r"; line 4: i\+\+\n")
            self.assertRegex(re.sub(r"(?m)^ *;.*\n", "", listing),
                             r"(\w+):\n\s+(add|inc|lea) .*\n\s+cmp .*\n\s+j\w+ +\1\n")

    def test_the_manual_tells_the_truth(self):
        manual = (ROOT / "docs/essen.md").read_text()
        examples = re.findall(r"```(essen|repl)\n(.*?)```\n(?:```text\n(.*?)```)?", manual, re.DOTALL)
        self.assertGreater(len(examples), 10)
        for (kind, text, shown), engine in itertools.product(examples, ENGINE_OPTIONS):
            with self.subTest(text, engine=engine):
                words = [*engine, "--stop-at", "100", self.essen(text, "demo.ess")]
                if kind == "repl":
                    words = ["repl", *engine]
                    shown = re.sub(r"(?m)^(>|\.\.\.) .*\n", "", text)
                typed = "".join(re.findall(r"(?m)^(?:>|\.\.\.) (.*\n)", text))
                process = self.start(*words, stderr=subprocess.STDOUT)
                self.assertEqual(process.communicate(typed.encode(), PATIENCE)[0].decode(), shown)

    def test_the_deepest_nesting_needs_little_stack(self):
        for opener, closer in [("f(", ")"), ("a[", "]"), ("x > 0 ? 0 : ", ""), ("[", "][0]"), ("x = ", "")]:
            program = f"func f(n) {{ return n }} x = 0; a = [0]; print({opener * 250}x{closer * 250})"
            self.expect([self.essen(program)], 0, b"0\n", preexec_fn=limited(resource.RLIMIT_STACK, 1 << 20))

    def test_no_other_word_may_follow(self):
        self.expect([self.essen("print(1)"), "nb"], 64, b"", ".*'na'.*not 'nb'")
        self.expect(["p.ess", "--fuel", "5"], 64, b"", ".*not '--fuel'; options go before")
