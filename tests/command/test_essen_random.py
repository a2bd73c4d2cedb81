"""Random Essen programs print, and trap, as an evaluator in Python says. OSE_SEEDS=FIRST-LAST runs others.

Each piece of a program is made as its text and a function that evaluates it. The text has only the brackets
that precedence needs, so the parser is tested too."""
import math
import operator
import os
import random
from collections import namedtuple

from arithmetic import ARITHMETIC, BITWISE, COMPARISONS, quotient, remainder, wrapped
from command_case import ENGINES, CommandCase

# How tightly each operator binds.
BINDINGS = {"*": 11, "/": 11, "%": 11, "+": 10, "-": 10, "<<": 9, ">>": 9, "<": 8, "<=": 8, ">": 8, ">=": 8,
            "==": 7, "!=": 7, "&": 6, "^": 5, "|": 4, "&&": 3, "||": 2}
PRIMARY, UNARY, CHOICE, ASSIGNMENT = 13, 12, 1, 0
PLAIN = {**ARITHMETIC, **BITWISE, "<<": operator.lshift, ">>": operator.rshift}
ARRAYS = {"big": ("int", -2**63, 2**63), "bytes": ("u8", 0, 256), "words": ("i32", -2**31, 2**31)}
LENGTH = 4

Piece = namedtuple("Piece", "text run binding", defaults=[PRIMARY])


class Trap(Exception):
    pass


def demand(holds, kind):
    if not holds:
        raise Trap(kind)


def fitted(value):
    demand(isinstance(value, float) or -2**63 <= value < 2**63, "range-overflow")
    return value


def truncated(value):
    demand(math.isfinite(value), "range-overflow")
    return fitted(int(value))


def compute(sign, a, b):
    if isinstance(a, float) or isinstance(b, float):
        a, b = float(a), float(b)
        if sign == "/":
            return a / b if b != 0 else a * math.copysign(math.inf, b)
    if sign in COMPARISONS:
        return -COMPARISONS[sign](a, b)
    if sign in "/%":
        demand(b != 0, "division-by-zero")
        return fitted(quotient(a, b)) if sign == "/" else remainder(a, b)
    demand(sign not in ("<<", ">>") or 0 <= b < 64, "bad-shift")
    return fitted(PLAIN[sign](a, b))


def within(piece, binding):
    return piece.text if piece.binding >= binding else f"({piece.text})"


def joined(left, sign, right, run=None):
    binding = BINDINGS[sign]
    return Piece(f"{within(left, binding)} {sign} {within(right, binding + 1)}",
                 run or (lambda frame: compute(sign, left.run(frame), right.run(frame))), binding)


def call(name, function, *arguments):
    return Piece(f"{name}({', '.join(argument.text for argument in arguments)})",
                 lambda frame: function(*[argument.run(frame) for argument in arguments]))


def literal(value):
    return Piece(repr(value), lambda frame: value, UNARY)


class Maker:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.output = []
        self.globals = {name: [0] * LENGTH for name in ARRAYS}
        self.shared = {kind: [f"{kind.__name__[0]}{n}" for n in range(self.dice.choice([2, 4, 40]))]
                       for kind in (int, float)}
        self.names = self.shared
        self.functions = []
        self.loops = 0

    def place(self, kind, depth):
        """It evaluates to a container, a key and the range of what can be stored."""
        if kind is float or self.dice.random() < 0.7:
            name = self.dice.choice(self.names[kind])
            return Piece(name, lambda frame: (frame if name in frame else self.globals, name, None))
        name = self.dice.choice(list(ARRAYS))
        index = self.mostly_masked(self.number(int, depth - 1), LENGTH - 1)
        return Piece(f"{name}[{index.text}]",
                     lambda frame: (self.globals[name], index.run(frame), ARRAYS[name]))

    @staticmethod
    def load(container, key, limits):
        demand(limits is None or 0 <= key < LENGTH, "out-of-bounds")
        return container[key]

    def mostly_masked(self, piece, mask):
        return piece if self.dice.random() < 0.02 else joined(piece, "&", literal(mask))

    def operand_for(self, sign, kind, depth):
        piece = self.number(kind, depth - 1)
        if kind is int and sign in ("/", "%", "*"):
            return joined(self.mostly_masked(piece, 15), "|", literal(self.dice.choice([0] + [1] * 20)))
        return self.mostly_masked(piece, 7) if sign in ("<<", ">>") else piece

    def sign_for(self, kind):
        return self.dice.choice("+-*/" if kind is float else [*PLAIN, "/", "%"])

    def assignment(self, kind, depth):
        place = self.place(kind, depth)
        form = self.dice.choice(["=", "=", "update", "before", "after"])
        sign = self.sign_for(kind) if form == "update" else self.dice.choice("+-")
        value = literal(1) if form in ("before", "after") else self.operand_for(sign, kind, depth)
        if "[" in place.text and form != "=" and self.dice.random() < 0.9:
            form, sign = "update", "^"
        if "[" in place.text and form in ("=", "update"):
            value = self.mostly_masked(value, 255)

        def run(frame):
            container, key, limits = place.run(frame)
            old = None if form == "=" else self.load(container, key, limits)
            new = value.run(frame) if form == "=" else compute(sign, old, value.run(frame))
            self.load(container, key, limits)
            demand(limits is None or limits[1] <= new < limits[2], "range-overflow")
            container[key] = new
            return old if form == "after" else new

        if form in ("=", "update"):
            return Piece(f"{place.text} {sign * (form == 'update')}= {value.text}", run, ASSIGNMENT)
        return Piece(sign * 2 + place.text if form == "before" else place.text + sign * 2, run, UNARY)

    def condition(self, depth):
        sign = self.dice.choice([*COMPARISONS] + ["&&", "||", "!", "&"] * (depth > 0))
        if sign in COMPARISONS:
            kinds = self.dice.choices([int, int, float], k=2)
            return joined(self.number(kinds[0], depth - 1), sign, self.number(kinds[1], depth - 1))
        if sign == "&":
            return joined(self.number(int, depth - 1), "&", literal(1))
        left, right = self.condition(depth - 1), self.condition(depth - 1)
        if sign == "!":
            return Piece("!" + within(left, UNARY), lambda frame: (left.run(frame) & 1) - 1, UNARY)
        decisive = sign == "||"
        return joined(left, sign, right,
                      lambda frame: -(decisive if left.run(frame) & 1 == decisive else right.run(frame) & 1))

    def leaf(self, kind):
        if self.dice.random() < 0.6:
            place = self.place(kind, 1)
            return Piece(place.text, lambda frame: self.load(*place.run(frame)))
        return self.constant(kind)

    def constant(self, kind):
        if kind is float:
            return literal(self.dice.randrange(-40, 40) / 8)
        return literal(self.dice.randrange(-9, 10) << self.dice.choice([0] * 20 + [28, 31, 40, 59]))

    def builtin(self, kind, depth):
        a, b = self.number(kind, depth - 1), self.number(kind, depth - 1)
        options = [call("abs", lambda x: fitted(abs(x)), a), call("min", min, a, b), call("max", max, a, b),
                   Piece("- " + within(a, UNARY), lambda frame: fitted(-a.run(frame)), UNARY)]
        if kind is float:
            return self.dice.choice(options + [call("float", float, self.number(int, depth - 1))])
        count = joined(b, "&", literal(63))
        return self.dice.choice(options + [
            Piece("~" + within(a, UNARY), lambda frame: ~a.run(frame), UNARY),
            call("int", truncated, self.number(float, depth - 2)),
            call("wadd", lambda x, y: wrapped(x + y, 64), a, b),
            call("wmul", lambda x, y: wrapped(x * y, 64), a, b),
            joined(call("wshl", lambda x, n: wrapped(x << n, 64), a, count), ">>", literal(40)),
            joined(call("ushr", lambda x, n: wrapped(x % 2**64 >> n, 64), a, count), "%", literal(999))])

    def number(self, kind, depth):
        form = self.dice.randrange(10) if depth > 0 else 0
        callable_now = [function for function in self.functions if function[0] is kind]
        if form <= 1:
            return self.leaf(kind)
        if form == 2:
            return self.assignment(kind, depth)
        if form == 3:
            return self.builtin(kind, depth)
        if form == 4:
            test, a, b = self.condition(depth - 1), self.number(kind, depth - 1), self.number(kind, depth - 1)
            return Piece(f"{within(test, CHOICE + 1)} ? {a.text} : {within(b, CHOICE)}",
                         lambda frame: (a if test.run(frame) & 1 else b).run(frame), CHOICE)
        if form == 5 and callable_now:
            _, name, kinds, function = self.dice.choice(callable_now)
            return call(name, function, *(self.number(each, depth - 1) for each in kinds))
        if form == 6 and kind is int:
            return self.condition(depth - 1)
        sign = self.sign_for(kind)
        return joined(self.number(self.dice.choice([int, kind]), depth - 1), sign,
                      self.operand_for(sign, kind, depth))

    def printing(self, values):
        def show(*numbers):
            words = (f"{x:.15g}" if isinstance(x, float) else str(x) for x in numbers)
            self.output.append(" ".join(words) + "\n")
        return call("print", show, *values)

    def loop(self, depth):
        self.loops += 1
        counter, rounds = f"k{self.loops}", self.dice.randrange(4)
        word, test = self.dice.choice(["break", "continue"]), self.condition(1)
        first, second = self.block(depth - 1, 2), self.block(depth - 1, 1)

        def run(frame):
            for _ in range(rounds):
                first.run(frame)
                if not test.run(frame) & 1:
                    second.run(frame)
                elif word == "break":
                    break
        return Piece(f"for ({counter} = 0; {counter} < {rounds}; {counter}++) {{\n"
                     f"{first.text}\nif ({test.text}) {{ {word} }}\n{second.text}\n}}", run)

    def statement(self, depth):
        form = self.dice.randrange(6 if depth > 0 else 4)
        if form == 0:
            return self.printing([self.number(kind, 3) for kind in self.dice.choices([int, float], k=2)])
        if form == 4:
            test, a, b = self.condition(2), self.block(depth - 1, 2), self.block(depth - 1, 1)
            return Piece(f"if ({test.text}) {{\n{a.text}\n}} else {{\n{b.text}\n}}",
                         lambda frame: (a if test.run(frame) & 1 else b).run(frame))
        return self.loop(depth) if form == 5 else self.assignment(self.dice.choice([int, float]), 3)

    def block(self, depth, count):
        statements = [self.statement(depth) for _ in range(count)]
        return Piece("\n".join(statement.text for statement in statements),
                     lambda frame: [statement.run(frame) for statement in statements])

    def function(self, name):
        kinds = self.dice.choices([int, float], k=self.dice.randrange(5))
        parameters = {f"p{n}": kind for n, kind in enumerate(kinds)}
        self.names = {kind: names[:3] + [each for each in parameters if parameters[each] is kind] * 2
                      for kind, names in self.shared.items()}
        kind = self.dice.choice([int, float])
        body, result = self.block(1, 2), self.number(kind, 2)
        self.names = self.shared

        def run(*arguments):
            frame = dict(zip(parameters, arguments))
            body.run(frame)
            return result.run(frame)
        self.functions.append((kind, name, kinds, run))
        return f"func {name}({', '.join(parameters)}) {{\n{body.text}\nreturn {result.text}\n}}"

    def program(self):
        """Returns the text, what it prints, and the kind of its trap or None."""
        lines = [f"{name} = array({limits[0]}, {LENGTH})" for name, limits in ARRAYS.items()]
        for kind, names in self.shared.items():
            for name in names:
                self.globals[name] = self.constant(kind).run({})
                lines.append(f"{name} = {self.globals[name]!r}")
        lines += [self.function(f"g{n}") for n in range(self.dice.randrange(4))]
        body = self.block(2, 8)
        ending = self.printing([Piece(name, lambda frame, name=name: self.globals[name])
                                for names in self.shared.values() for name in names])
        trap = None
        try:
            body.run({})
            ending.run({})
        except Trap as raised:
            trap = raised.args[0]
        return "\n".join([*lines, body.text, ending.text]), "".join(self.output), trap


class RandomTest(CommandCase):
    def test_programs_agree_with_the_evaluator(self):
        first, last = map(int, os.environ.get("OSE_SEEDS", "0-120").split("-"))
        endings = set()
        for seed in range(first, last + 1):
            text, printed, trap = Maker(seed).program()
            endings.add(trap)
            (self.folder / "p.ess").write_text(text)
            warnings = r"(?:p.ess:\d+:\d+: warning: [^\n]*\n[^\n]*\n[^\n]*\n)*"
            for engine in ENGINES:
                with self.subTest(seed=seed, engine=engine):
                    self.expect(["--engine", engine, "p.ess"], 70 if trap else 0, printed.encode(),
                                warnings + (rf"p.ess:\d+: trap: {trap}" if trap else r"\Z"))
        self.assertLessEqual({None, "range-overflow", "out-of-bounds"}, endings)
