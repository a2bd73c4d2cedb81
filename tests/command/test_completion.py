"""Bash completion, by typing at an interactive bash."""
import re
import shlex
import subprocess

from command_case import BUILD, PATIENCE, ROOT, CommandCase

SCRIPT = ROOT / "editors/bash/osecpu"
FILES = ["my game.ask", "LOUD.ESS", "tiny.ose", "my notes.txt", "sub folder/it's.ask", "vm.vmg", "old.png"]
TAB, INSERT_ALL, SHOW, CLEAR = "\t", "\x1b*", "\x14", "\x15"

# What is typed before a tab, and what the line ends with after it.
ENDINGS = [
    ("osecpu bui", "osecpu build "),
    ("osecpu my", r"my\ game.ask "),
    (r"osecpu run my\ g", r"my\ game.ask "),
    ('osecpu dis "my g', '"my game.ask" '),
    ("osecpu LO", "LOUD.ESS "),
    ("osecpu sub", r"sub\ folder/"),
    (r"osecpu sub\ folder/", r"sub\ folder/it\'s.ask "),
    ("osecpu ~/sub", r"~/sub\ folder/"),
    ("osecpu --eng", "--engine "),
    ("osecpu --engine i", "--engine interp "),
    ("osecpu --engine=i", "--engine=interp "),
    ("osecpu --engine=jit --level 2 --headless my", r"my\ game.ask "),
    ("osecpu --fuel my", "--fuel my"),
    (r"osecpu --save my\ n", r"my\ notes.txt "),
    ("osecpu --frame=o", "--frame=old.png "),
    ("osecpu --link ti", "--link tiny.ose "),
    ("osecpu --link tiny.ose:4", "tiny.ose:4 "),
    ("osecpu --link tiny.ose:4 --keys 1:2,3:4 my", r"my\ game.ask "),
    (r"osecpu tiny.ose my\ n", r"my\ notes.txt "),
    ("osecpu tiny.ose --eng", "--eng"),
    (r"osecpu resume my\ n", r"my\ notes.txt "),
    ("osecpu build --pack my", r"my\ game.ask "),
    ("osecpu build --pack=", "--pack=upstream "),
    ("osecpu build LOUD.ESS --pa", "--pack "),
    ("osecpu build LOUD.ESS -o t", "-o tiny.ose "),
    ("osegen v", "vm.vmg "),
    ("osegen --pro", "--propose "),
    ("osegen --propose --budget 9 v", "vm.vmg "),
    ("osegen --propose vm.vmg ol", "old.png "),
]


class CompletionTest(CommandCase):
    def setUp(self):
        super().setUp()
        self.help = self.expect(["--help"]).decode()

    def lines_after(self, typed):
        """The command line after each string of keys."""
        environment = {**self.environment, "HOME": str(self.folder), "INPUTRC": "/dev/null", "TERM": "dumb",
                       "PATH": f"{BUILD}:{self.environment['PATH']}", "HISTFILE": ""}
        keys = f"source {shlex.quote(str(SCRIPT))}; bind -x '\"\\C-t\": echo \"<$READLINE_LINE>\"'\n"
        keys += "".join(line + SHOW + CLEAR for line in typed)
        done = subprocess.run(["bash", "--norc", "-i"], input=keys, capture_output=True, text=True,
                              cwd=self.folder, env=environment, start_new_session=True, timeout=PATIENCE)
        lines = re.findall(r"^<(.*)>$", done.stdout, re.M)
        self.assertEqual(len(lines), len(typed), done.stderr)
        return lines

    def offers(self, starts):
        lines = self.lines_after([start + INSERT_ALL for start in starts])
        return [set(line.split()[start.count(" "):]) for start, line in zip(starts, lines)]

    def test_a_tab_completes_each_kind_of_word(self):
        for name in FILES:
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).touch()
        for (typed, ending), line in zip(ENDINGS, self.lines_after([typed + TAB for typed, _ in ENDINGS])):
            with self.subTest(typed):
                self.assertEqual(line[-len(ending):], ending)

    def test_each_subcommand_is_offered_just_the_options_that_it_takes(self):
        [commands] = self.offers(["osecpu "])
        self.assertEqual(commands, set(re.findall(r"^Options of (.*):", self.help, re.M)[-1].split(", ")))
        options = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", self.help, re.M))
        for command, offered in zip(commands, self.offers([f"osecpu {name} --" for name in commands])):
            sections = re.findall(rf"^Options of .*\b{command}\b.*:\n((?:.+\n)*)", self.help, re.M)
            self.assertEqual(offered, set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", "".join(sections), re.M)))
            self.assertLess(offered, options)

    def test_the_values_are_those_that_the_command_lists(self):
        starts = ["osecpu --engine ", "osecpu --lang ", "osecpu dis --stage ", "osecpu --level "]
        for start, offered in zip(starts, self.offers(starts)):
            complaint = self.start(*start.split()[1:], "?").communicate(timeout=PATIENCE)[1].decode()
            listed = re.search(r" are (.*)", complaint)[1]
            if span := re.fullmatch(r"(\d) to (\d)", listed):
                listed = ", ".join(map(str, range(int(span[1]), int(span[2]) + 1)))
            self.assertEqual(offered, set(re.split(", | and ", listed)))
