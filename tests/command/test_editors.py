"""The syntax files mark just the words that the compilers know, and Vim reads real text with them."""
import json
import re
import subprocess

from command_case import PATIENCE, ROOT, CommandCase

EXTENSION = ROOT / "editors/vscode"
# These are too common as names of the user's own functions.
UNMARKED = {"r", "p", "f"}
# The compiler knows this only inside an instruction.
ONLY_AS_OPERANDS = {"FLOAT_BITS"}
# These would switch the compiler to the first revision.
FIRST_REVISION = r"int32s|jnukApi_.*|junkApi_(?!file).*"

# A line, and the highlighting of each marked piece of it.
SAMPLES = {
    "GAME.ASK": [
        ('#include "a.h" // if', {"#include": "PreProc", '"a.h"': "String", "// if": "Comment"}),
        ("#error don't", {"#error don't": "PreProc"}),
        ("Int8u len:R3F = 0xFF_FF + x1;", {"Int8u": "Type", "R3F": "Identifier", "0xFF_FF": "Number"}),
        (r"""f('"', "\"//", .5e-3f);""", {"'\"'": "Character", '"': "String", r'\"': "SpecialChar",
                                          '//"': "String", ".5e-3f": "Number"}),
        ("/* while", {"/* while": "Comment"}),
        ("*/ ADDI(a);", {"*/": "Comment", "ADDI": "Keyword"})],
    "game.ess": [
        ("func f(u8) { #a = array(u8, 0b11) }", {"func": "Keyword", "#": "StorageClass", "array": "Function",
                                                 "u8": "Type", "0b11": "Number"}),
        ("min :== $i15 // $i15", {":==": "StorageClass", "$i15": "Identifier", "// $i15": "Comment"})],
}

# Writes a line of JSON for each line of the buffer: the syntax group of each character, without the language.
DUMP = ("call writefile(map(getline(1, '$'), {row, text -> json_encode(map(range(1, len(text)), {_, column ->"
        " matchstr(synIDattr(synID(row + 1, column, 1), 'name'), '\\u.*')}))}), 'groups')")
LINKS = {"Register": "Identifier", "Escape": "SpecialChar", "Instruction": "Keyword"}


def candidates(language):
    """Every name in the compiler's tables, the library, the manual's code and the syntax files."""
    def found(pattern, glob):
        return {word for path in ROOT.glob(glob) for word in re.findall(pattern, path.read_text(), re.M)}

    words = found(r'"([A-Za-z]\w*)"', f"src/{language}/*.c")
    words |= found(r"^\w+ \**(\w+)\(", "stdlib/*.ask")
    words |= found(r"(?<=[ |(])[A-Za-z]\w*(?=[ |)\n])", f"editors/vim/syntax/{language}.vim")
    if language == "aska":
        for name in found(r"^ +X\((\w+), +0x", "src/bytecode/instruction.h"):
            words |= {name, f"{name}I", f"{name}0", f"{name}0PP", f"PA{name}0"}
        for bits in found(r"X\((\d+)\)", "src/bytecode/types.h"):
            words |= {f"Int{bits}u", f"SInt{bits}", f"T_UINT{bits}", f"D{bits}B"}
        words |= found(r"`([A-Za-z]\w*)[`(]", "docs/aska.md")
    return sorted(word for word in words - UNMARKED if not re.fullmatch(FIRST_REVISION, word))


class EditorsTest(CommandCase):
    def vim_groups(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        subprocess.run(["vim", "-N", "-u", "NONE", "-i", "NONE", "-n", "-es", name,
                        "--cmd", "let &runtimepath .= ',' . $ADDON | filetype plugin on | syntax on",
                        "-c", DUMP, "-c", "quit"],
                       env={**self.environment, "ADDON": str(ROOT / "editors/vim")},
                       cwd=self.folder, stdin=subprocess.DEVNULL, timeout=PATIENCE, check=True)
        return list(map(json.loads, (self.folder / "groups").read_text().splitlines()))

    def check_marked(self, language, name, words, known):
        rows = self.vim_groups(name, [f"{word}(" for word in words])
        self.assertEqual({word for word, groups in zip(words, rows) if groups[0]}, known, "in Vim")

        grammar = json.loads((EXTENSION / f"syntaxes/{language}.tmLanguage.json").read_text())
        pattern = re.compile("|".join(rule["match"] for rule in grammar["repository"]["words"]["patterns"]))
        self.assertEqual({word for word in words if pattern.match(f"{word}(")}, known, "in TextMate")

    def unknown_to_aska(self, words, statement, complaint):
        """Compiles a statement for each word. One error can hide another, so it repeats while any is left."""
        unknown = set()
        while words:
            (self.folder / "p.ask").write_text("".join(statement.format(word) + "\n" for word in words))
            errors = self.start("dis", "p.ask").communicate(timeout=PATIENCE)[1].decode()
            faulty = {words[int(line) - 1] for line in re.findall(r"^p.ask:(\d+):\d+: error", errors, re.M)}
            unknown.update(re.findall(rf"error: '(\w+)' {complaint}", errors))
            words = [word for word in words if word not in faulty] if faulty else []
        return unknown

    def test_just_the_words_of_aska_are_marked(self):
        words = candidates("aska")
        no_values = self.unknown_to_aska(words, "R00 = {};", "is not declared")
        unknown = self.unknown_to_aska(sorted(no_values), "{}();", "is not a function")
        self.check_marked("aska", "words.ask", words, set(words) - unknown | ONLY_AS_OPERANDS)

    def test_just_the_words_of_essen_are_marked(self):
        words = candidates("essen")
        entries = "".join(f"({word})\n({word}({'0,' * 20}0))\n" for word in words)
        errors = self.start("repl").communicate(entries.encode(), timeout=PATIENCE)[1].decode()
        no_values = set(re.findall(r"'(\w+)' is never assigned", errors))
        unknown = no_values & set(re.findall(r"'(\w+)' is not a function", errors))
        self.check_marked("essen", "words.ess", words, set(words) - unknown)

    def test_vim_marks_each_piece_of_the_samples(self):
        for name, samples in SAMPLES.items():
            rows = self.vim_groups(name, [line for line, _ in samples])
            for (line, expected), groups in zip(samples, rows):
                starts = [at for at, group in enumerate(groups) if at == 0 or group != groups[at - 1]]
                pieces = {line[start:end]: LINKS.get(groups[start], groups[start])
                          for start, end in zip(starts, starts[1:] + [len(line)]) if groups[start]}
                self.assertEqual(pieces, expected)

    def test_the_extension_is_whole(self):
        package = json.loads((EXTENSION / "package.json").read_text())
        self.assertEqual(package["version"], self.expect(["--version"]).decode().split()[1])
        for language in package["contributes"]["languages"]:
            self.assertIn("comments", json.loads((EXTENSION / language["configuration"]).read_text()))
        for entry in package["contributes"]["grammars"]:
            text = (EXTENSION / entry["path"]).read_text()
            grammar = json.loads(text)
            self.assertEqual(grammar["scopeName"], entry["scopeName"])
            self.assertEqual(set(re.findall(r'"include": "#(\w+)"', text)), set(grammar["repository"]))
