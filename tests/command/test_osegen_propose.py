"""osegen --propose, and the tutorial that ends with it."""
import os
import random
import re
import shutil

from command_case import BUILD, OSEGEN, ROOT
from test_osegen import DECLARATIONS, OsegenCase

MACHINE = "".join(f"{name} ( -- )\n{code}\n\n" for name, code in {
    "a": "", "b": "", "c": "", "d": "spare = skIP;", "jump": "SET_IP(x);", "here": "x = IP;",
    "call": "sp--;", "peek": "x = spTOS;", "+ /plus": ""}.items())

# More definitions, the profiles, the budget, and the proposals.
CASES = [
    ("", ["10 a b\n90 c d"], 100, ["c__d = c d", "a__b = a b"]),
    ("", ["10 a b\n90 c d"], 3, ["c__d = c d"]),
    ("", ["10 a b\n90 c d"], 0, []),
    ("", ["1 a b\n9000 c d"], 100, ["c__d = c d"]),
    ("", ["5 d a"], 100, ["d__a = d a"]),
    ("", ["5 a jump b here c"], 100, ["b__here = b here", "a__jump = a jump"]),
    ("", ["5 a call b peek c"], 100, []),
    ("", ["5 a +"], 100, ["a__plus = a +"]),
    ("ab = a b\n", ["5 a b"], 100, []),
    ("ab = a b\n", ["5 ab c"], 100, ["a__b__c = a b c"]),
    ("bc = b c\n", ["5 a b c"], 100, ["a__b = a b", "a__b__c = a b c"]),
    ("a__b ( -- )\n", ["5 a b"], 100, ["a__b_ = a b"]),
    ("", ["\ufeff\\ a comment\r\n\r\n   5\ta b \r\n0 c d"], 100, ["a__b = a b"]),
    # What two programs share beats what one runs more, however long that one ran.
    ("", ["3000 a b\n7000 c d", "3 a b\n14 c"], 2, ["a__b = a b"]),
]


class ProposeTest(OsegenCase):
    def propose(self, profiles, budget=100, more=""):
        (self.folder / "m.vmg").write_text(DECLARATIONS + MACHINE + more)
        names = [self.write(text, f"p{number}") for number, text in enumerate(profiles)]
        return self.run_here(OSEGEN, "--propose", f"--budget={budget}", "m.vmg", *names)

    def test_the_best_pairs_are_chosen_within_the_budget(self):
        for more, profiles, budget, expected in CASES:
            with self.subTest(more=more, profiles=profiles, budget=budget):
                result = self.propose(profiles, budget, more)
                self.assertEqual((result.returncode, result.stdout.splitlines()[1:]), (0, expected))
        self.assertEqual(self.outputs(), {})

    def test_proposals_are_good_input_and_save_what_was_reported(self):
        dice = random.Random(1)
        names = "a a a b b c d + jump here call".split()
        for budget in 7, 40, 500:
            profile = "".join(f"{dice.randrange(99)} {' '.join(dice.choices(names, k=dice.randrange(20)))}\n"
                              for _ in range(60))
            first = self.propose([profile], budget)
            lengths = [len(line.split()) - 2 for line in first.stdout.splitlines()[1:]]
            self.assertLessEqual(sum(lengths), budget)
            self.assertLessEqual(max(lengths), 7)
            promised = re.fullmatch(r"p0: 100.0 dispatches .*, and (\S+) with these\n", first.stderr)[1]
            again = self.propose([profile], 0, first.stdout)
            self.assertEqual(again.stderr, f"p0: {promised} dispatches in 100 instructions\n")

    def test_a_profile_of_windows_counts_as_its_blocks(self):
        dice = random.Random(2)
        blocks = [(dice.randrange(1, 3), dice.choices("abcd", k=dice.randrange(2, 15))) for _ in range(40)]
        whole = "".join(f"{count} {' '.join(block)}\n" for count, block in blocks)
        windows = "".join(f"{count:14}\t{' '.join(block[at:at + width])} \n" for count, block in blocks
                          for width in range(2, 12) for at in range(len(block) - width + 1))
        expected, result = self.propose([whole]), self.propose([windows])
        self.assertIn("with these", expected.stderr)
        self.assertEqual((result.stdout, result.stderr), (expected.stdout, expected.stderr))

    def test_a_bad_profile_or_budget_is_explained(self):
        for profile, budget, message in [
                ("1 a b\na b", 1, "p0:2:1: error: expected a count"),
                ("1x a", 1, "p0:1:1: error: expected a count"),
                ("9" * 400 + " a b", 1, "p0:1:1: error: expected a count"),
                ("1 a e", 1, "p0:1:5: error: 'e' is not an instruction"),
                ("0 a b\n3", 1, "p0: error: the profile counts no instruction"),
                ("1 a b", -1, "osegen: --budget '-1': expected a number")]:
            with self.subTest(profile):
                result = self.propose([profile], budget)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertTrue(result.stderr.startswith(message), result.stderr)


class TutorialTest(OsegenCase):
    guide = (ROOT / "docs/osegen.md").read_text()

    def blocks(self, language):
        return "".join(re.findall(rf"^```{language}\n(.*?)^```", self.guide, re.M | re.S))

    def test_the_guide_shows_the_whole_example(self):
        for language in "vmg", "c":
            text = (ROOT / f"examples/osegen/tiny.{language}").read_text()
            without_headings = re.sub(r"^(/\* (The \w+|tiny.c .*) \*/|\\ .*)$", "", text, flags=re.M)
            self.assertEqual(self.blocks(language).split(), without_headings.split())

    def test_its_commands_print_what_it_shows(self):
        shutil.copytree(ROOT / "examples/osegen", self.folder, dirs_exist_ok=True)
        steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", self.blocks("console"), re.M)
        self.assertGreater(len(steps), 5)
        path = f"PATH={BUILD}{os.pathsep}{os.environ['PATH']}"
        for command, shown in steps:
            self.assertEqual(self.succeed("env", path, "sh", "-c", f"exec 2>&1; {command}"), shown, command)

    def test_the_manual_page_has_every_option(self):
        page = (ROOT / "docs/osegen.1").read_text().replace("\\-", "-").split(".SH OPTIONS")[1]
        options = [set(re.findall(r"--[a-z]+", text)) for text in (self.succeed(OSEGEN, "--help"), page)]
        self.assertEqual(*options)
