"""osegen: machines built from its output run correctly, and each mistake in its input is explained."""
import itertools
import random
import re
import subprocess

from command_case import OSEGEN, ROOT, CommandCase

MACHINES = ROOT / "tests/osegen"
KINDS = ["disasm", "gen", "labels", "peephole", "profile", "vm"]

# Three lines, so the text after it starts on line 4.
DECLARATIONS = """\\E stack data-stack sp Cell
\\E inst-stream stack-prefix #
\\E s" long" single data-stack type-prefix i
"""

ERRORS = [
    ("a ( -- )\n{\nx;\n", "5:1", "never closed"),
    ("a ( -- )\nx;\n\ny = 1;\n", "7:1", "empty line after line 5 ended 'a'.*braces"),
    ("a ( -- )\nx;\n\nif (y)\n  z;\n", "7:5", "(?s)expected an effect.*empty line after line 5"),
    ("a ( -- )\n{\nif (x) {\n}\ny;\n}\n", "7:1", "an empty line must follow"),
    ("a ( -- )\n{\nif (x) {\n} else {\n}\n", "7:1", "must stand alone"),
    ("a ( -- )\n{\nif (x) {\n}\n\ny;\n}\n", "9:1", "column 0 of line 7 ended 'a'"),
    ("a ( i x1 -- )\nx;\n", "4:7", "unknown prefix in the item 'x1'"),
    ("a ( -- #i )\n", "4:8", "'#i' .* can only be an input"),
    ("a ( i:j -- )\n", "4:5", "C variable"),
    ("a ( i ... -- )\n", "4:7", "expected an item or '--'"),
    ("a ( i -- i\n", "4:11", r"expected an item or '\)'"),
    ("a\n", "4:2", "expected '\\( inputs"),
    ("+ ( -- )\n", "4:1", "needs a C name"),
    ('a ( -- )\n""words\n', "5:1", "no closing"),
    ("a ( -- )\n\nb = a a a\n", "6:1", "earlier superinstruction for 'a a'"),
    ("a ( -- )\n\nb = a c\n", "6:7", "'c' is not an earlier simple instruction"),
    ("a ( -- )\n\nb = a a\nc = b a\n", "7:5", "'b' is not an earlier simple instruction"),
    ("a ( -- )\n\nb = a\n", "6:6", "at least two"),
    ("a ( -- )\n\na ( i -- )\n", "6:1", "already defined, at m.vmg:4"),
    ("a ( -- )\n\nb /a ( -- )\n", "6:1", "already defined, at m.vmg:4"),
    ("\\E single frobnicate\n", "4:11", "unknown word 'frobnicate'"),
    ("\\E : w rot ;\n", "4:8", "unknown word 'rot'"),
    ("\\E : w negate\n", "4:4", "has no ';'"),
    ("\\E : w dup ; ' w ' data-stack >body stack-access-transform !\n", "4:60", "one integer"),
    ("\\E : w 1+ ;" + " : w w w ;" * 40 + "\n", r"4:\d+", "more than 1000 steps"),
    ('\\E s" long" data-stack type-prefix n\n', "4:24", "needs 'single' or 'double'"),
    ('\\E s" long\n', "4:4", "no closing"),
    ("\\E stack other rp\n", "4:18", "needs a cell type"),
    ("\\E include-skipped-insts on\n", "4:26", "not supported"),
    ("\\ vmgen-version 0.7-experimental\n", "4:17", "'0.7-experimental' is not supported"),
    ("\\E stack s p Cell\n" * 256, "259:4", "more than 256 stacks"),
    ("\\E data-stack stack-prefix " + "p" * 65 + "\n", "4:15", "more than 64 characters"),
    ("#line 50\na ( x -- )\n", "50:5", "unknown prefix"),
]

WARNINGS = [
    ("a ( -- )\nx;\nb ( i -- )\ny;\n", "6:1", "looks like a header"),
    ("a ( -- )\nx;\nb = a a\n", "6:1", "looks like a header"),
    ("a ( -- )\nx;\n\\ about b\n", "6:1", "looks like a comment"),
    ("a ( -- )\nif (x) TAIL;\n", "5:8", "INST_TAIL"),
    ("\\comment\n", "4:1", "needs a blank"),
    ("a ( -- )\nSET_IP(x);\n\nb = a a\n", "7:5", "only the last component"),
]

# The input, an output file, and text that it holds once white space and #line directives are removed.
TRANSLATIONS = [
    ("a ( -- )\n \t\nb ( -- )\n", "labels", "INST_ADDR(a),INST_ADDR(b),"),
    ("a ( i #i -- )\n", "disasm", "{longi;vm_Cell2i(IMM_ARG(IPTOS,305397760),i);"),
    ("a ( -- )\nx = y ? 1\n: 2;\n", "vm", "{x=y?1:2;}"),
    ("a ( -- )\nwhile ( n -- )\n  x;\n", "vm", "{while(n--)x;}"),
    ("a ( iA ia -- )\n", "vm", "longiA;longia;"),
    ("a ( -- )\n\nA ( -- )\n\nb ( -- )\n\ns = a A\nt = B a\n", "peephole", "{0,1,3},/*s*/{2,0,4},"),
    ('a ( -- ) core plus\n""Adds.\nReally.""\nx;\n:\n forth ;\n', "vm", 'LABEL(plus)NAME("a")'),
    ('a ( -- )\n""Adds.""\nx;\n:\n forth ;\n', "vm", "#endif{x;}#ifdef"),
    ('s"??/\\ /odd ( -- )\n', "profile", r'add_inst(b,"s\"?\?/\\");ip+=1;goto_endif_;'),
    ("a ( #i -- )\n/* SUPER_END */\n", "profile", "ip+=2;return;"),
    ("\\C #if X\na ( -- )\n\n\\c #endif\n\\F forth\n", "labels", "#ifXINST_ADDR(a),#endif"),
    ("\\+float\na ( -- )\n\n\\-\n\\+\n\\Gio\n", "peephole",
     "GROUPADD(0)#ifdefHAS_FLOATGROUPADD(1)#elseGROUPADD(0)#endifGROUPADD(0)GROUP(io,1)"),
    ("\\E store-optimization on\na ( i -- i i2 )\n", "vm",
     "IF_spTOS(vm_i2Cell(i,sp[1]););vm_i2Cell(i2,spTOS);"),
    ("\\E store-optimization on store-optimization off\na ( i -- i )\n", "vm", "NEXT_P1;vm_i2Cell(i,spTOS);"),
    ("\\E : w 3 over * swap drop\n\\E 2* 1+ ; \\ six n plus one\n"
     "\\E ' w ' data-stack >body stack-access-transform !\na ( i1 i2 -- )\n", "vm", "vm_Cell2i(sp[7],i1);"),
    ("".join(f"\\E stack s{n} p{n} Cell s{n} stack-prefix S{n}:\n" for n in range(9)) +
     "a ( " + " ".join(f"S8:i{n}" for n in range(300)) + " -- )\n", "vm", "p8+=300;"),
]

# What each word of the stack machine takes from the data and return stacks, and what it leaves there.
WORDS = {
    "dup": (1, 0, lambda a: ([a, a], [])),
    "drop": (1, 0, lambda a: ([], [])),
    "swap": (2, 0, lambda a, b: ([b, a], [])),
    "over": (2, 0, lambda a, b: ([a, b, a], [])),
    "nip": (2, 0, lambda a, b: ([b], [])),
    "subtract": (2, 0, lambda a, b: ([a - b], [])),
    "flip": (2, 0, lambda a, b: ([b, -a], [])),
    "to_r": (1, 0, lambda a: ([], [a])),
    "r_from": (0, 1, lambda a: ([a], [])),
    "r_fetch": (0, 1, lambda a: ([a], [a])),
    "print": (1, 0, lambda a: ([], [])),
}


def random_stack_program(seed):
    """Returns its words and the numbers that it prints."""
    dice = random.Random(seed)
    phrases = [[word] for word in WORDS] + [["lit"]] * 6
    phrases += [line.split()[2:] for line in (MACHINES / "stack/stackvm.vmg").read_text().splitlines()
                if re.fullmatch(r"\w+ = [\w ]+", line) and "repeat" not in line]
    words, printed, data, returns = [], [], [], []
    for word in itertools.chain(*dice.choices(phrases, k=600), ["r_from"] * 50, ["print"] * 400):
        if word == "lit":
            data.append(dice.randrange(-99, 100))
            words.append(str(data[-1]))
            continue
        from_data, from_returns, effect = WORDS[word]
        if len(data) >= from_data and len(returns) >= from_returns:
            inputs = [data.pop() for _ in range(from_data)][::-1]
            inputs += [returns.pop() for _ in range(from_returns)]
            to_data, to_returns = effect(*inputs)
            data += to_data
            returns += to_returns
            printed += inputs if word == "print" else []
            words.append(word)
    return words, printed


class OsegenCase(CommandCase):
    def run_here(self, *command, stdin=""):
        return subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True, text=True,
                              timeout=60)

    def succeed(self, *command, stdin=""):
        result = self.run_here(*command, stdin=stdin)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def compile(self, *arguments):
        self.succeed("cc", "-std=gnu11", "-I.", "-Werror=implicit-function-declaration", *arguments)

    def generate(self, text):
        return self.run_here(OSEGEN, self.write(DECLARATIONS + text, "m.vmg"))

    def outputs(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("*.i*") if path.is_file()}


class OsegenTest(OsegenCase):
    def test_register_machine_with_each_dispatch(self):
        machine = MACHINES / "register"
        self.succeed(OSEGEN, machine / "regvm.vmg")
        self.assertEqual(sorted(self.outputs()), [f"regvm-{kind}.i" for kind in KINDS])
        for dispatch in ["-DUSE_GOTO", "-DUSE_SWITCH"]:
            with self.subTest(dispatch):
                self.compile(dispatch, "-DVM_DEBUG", "-c", machine / "engine.c", "-o", "traced.o")
                self.compile(dispatch, *machine.glob("*.c"), "traced.o", "-o", "vm")
                self.assertEqual(self.succeed("./vm"), (machine / "expected.txt").read_text())

    def test_caching_and_superinstructions_change_neither_results_nor_traces(self):
        self.succeed(OSEGEN, MACHINES / "stack/stackvm.vmg")
        words, printed = random_stack_program(1)
        program = " ".join(words) + " 3 begin dup print 1 subtract repeat"
        supers = re.findall(r"/\* (\w+) \*/", (self.folder / "stackvm-peephole.i").read_text())
        traces = set()
        for caching, combining in itertools.product(["-DUNCACHED", "-DCACHED"], ["-DSIMPLE", "-DCOMBINING"]):
            with self.subTest(caching=caching, combining=combining):
                self.compile(caching, combining, "-DVM_DEBUG", MACHINES / "stack/main.c", "-o", "vm")
                trace, listing = self.succeed("./vm", stdin=program).split("code:")
                traces.add(trace)
                results = re.findall(r"\[(-?\d+)\]", trace)
                self.assertEqual(list(map(int, results)), printed + [3, 2, 1])
                self.assertEqual([name for name in supers if name in listing.split()],
                                 supers if combining == "-DCOMBINING" else [])
        self.assertEqual(len(traces), 1)

    def test_each_input_gives_its_output(self):
        for text, kind, expected in TRANSLATIONS:
            with self.subTest(text[:60]):
                self.assertEqual(self.generate(text).stderr, "")
                self.assertIn(expected, re.sub(r"#line.*|\s", "", (self.folder / f"m-{kind}.i").read_text()))

    def test_errors_name_the_place_and_keep_the_old_files(self):
        self.generate("old ( -- )\n")
        old = self.outputs()
        for text, place, cause in ERRORS:
            with self.subTest(text[:60]):
                result = self.generate(text)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"^m.vmg:{place}: error: ")
                self.assertRegex(result.stderr, cause)
                self.assertEqual(self.outputs(), old)

    def test_independent_errors_are_all_reported(self):
        result = self.generate("a ( x -- y )\n\nb = a c\n")
        self.assertEqual(re.findall(r"m.vmg:(\S+): error", result.stderr), ["4:5", "4:10", "6:7"])

    def test_output_that_grows_as_the_square_of_the_input_is_refused(self):
        result = self.generate("a ( -- )\n" + "x" * 2 ** 20 + ";\n\n"
                               + "".join(f"b{n} ( -- )\n\ns{n} = a b{n}\n" for n in range(2000)))
        self.assertEqual((result.returncode, result.stderr),
                         (1, "m.vmg: error: out of memory; osegen uses at most 512 MiB\n"))

    def test_likely_slips_draw_warnings(self):
        for text, place, cause in WARNINGS:
            with self.subTest(text):
                result = self.generate(text)
                self.assertEqual(result.returncode, 0)
                self.assertRegex(result.stderr, f"^m.vmg:{place}: warning: .*{cause}")

    def test_the_c_compiler_sees_true_positions(self):
        self.generate('#line 20 "a\\b.m4"\na ( -- )\nat21 __LINE__\nINST_TAIL; at22 __LINE__\n'
                      "#if 0\nINST_TAIL;\n#endif\nat26 __LINE__\n#line 70\nat70 __LINE__ __FILE__\n")
        text = self.succeed("cc", "-E", "-P", "-DNEXT_P1=own __LINE__ __FILE__", "-xc", "m-vm.i")
        self.assertEqual(re.findall(r"at(\d+) \1\b", text), ["21", "22", "26", "70"])
        self.assertIn('"a\\\\b.m4"', text)
        lines = (self.folder / "m-vm.i").read_text().splitlines()
        numbers = re.findall(r'own (\d+) "m-vm.i"', text)
        self.assertEqual([lines[int(number) - 1] for number in numbers], ["NEXT_P1;"] * 2)

    def test_a_file_as_other_systems_save_it(self):
        text = DECLARATIONS + "a ( i -- i )\n{\nx;\n\n}\n\nb = a a\n"
        results = []
        for name, contents in [("m.vmg", text), ("m.VMG", "\ufeff" + text.strip().replace("\n", "\r\n")),
                               ("m.vmg", text.replace("\n", "\r"))]:
            (self.folder / name).write_bytes(contents.encode())
            self.succeed(OSEGEN, name)
            results.append({file: data.replace(b".VMG", b".vmg") for file, data in self.outputs().items()})
        self.assertEqual(results[1:], [results[0]] * 2)

    def test_an_unwritable_output_leaves_no_other(self):
        (self.folder / "m-profile.i").mkdir()
        result = self.generate("a ( -- )\n")
        self.assertEqual(result.returncode, 1)
        self.assertIn("m-profile.i: error: cannot write", result.stderr)
        self.assertEqual(self.outputs(), {})

    def test_help_version_and_bad_arguments(self):
        for arguments in [[], ["-h"], ["--help"]]:
            self.assertIn("usage: osegen", self.succeed(OSEGEN, *arguments))
        self.assertRegex(self.succeed(OSEGEN, "--version"), r"^osegen \d")
        (self.folder / "wide.vmg").write_text(DECLARATIONS, encoding="utf-16")
        for arguments, message in [(["absent.vmg"], "absent.vmg: error: cannot read"), (["."], "cannot read"),
                                   (["wide.vmg"], "NUL byte"), (["-x"], "usage"), (["a", "b"], "usage"),
                                   (["--propose", "a"], "needs a .vmg file and a profile"),
                                   (["--budget=1", "a"], "needs --propose")]:
            result = self.run_here(OSEGEN, *arguments)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)
