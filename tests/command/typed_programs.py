"""Random ASKA programs with typed variables, arrays and functions, each with an evaluator of its own.

A piece of program is its text and a function that runs it on a dictionary of variables."""
import math
import operator
import random
import struct
from collections import ChainMap, namedtuple

from arithmetic import ARITHMETIC, BITWISE, COMPARISONS, quotient, remainder

INTEGERS = {"Int32s": 32, "Int64s": 64, "Int128s": 128, "Int256s": 256}
FLOATS = ["Float32", "Float64"]
TYPES = ["Int32s", "Int32s", "Int64s", *INTEGERS, *FLOATS]
ELEMENTS = {"Int8u": "Int32s", "Int12s": "Int32s", "Int32u": "Int64s", **{name: name for name in TYPES}}
LENGTH = 4

WHOLE = "Int32s whole(Float64 x) { return abs(x) < 1e9 ? (Int32s)x : 0; }"
# Its frame keeps only 32 bits.
BY_HAND = """Int32s twice(Int32s n);
JMP(start); beginFunc(twice); { Int32s n = R30; R30 = n + n; } endFunc(); start:"""

Piece = namedtuple("Piece", "text run type", defaults=[None])
Function = namedtuple("Function", "name type parameters run")


class Unassigned(Exception):
    pass


class Leave(Exception):
    """A break, continue, goto or return, and the value returned."""


def inert(text):
    """A piece that the evaluator need not run."""
    return Piece(text, lambda _: None)


def converted(value, to):
    if to == "Float64":
        return float(value)
    if to == "Float32":
        if isinstance(value, int):  # rounds once, by keeping a sticky bit
            spare = max(abs(value).bit_length() - 40, 0)
            value = math.copysign((abs(value) >> spare | (abs(value) % 2**spare != 0)) << spare, value)
        try:
            return struct.unpack("f", struct.pack("f", value))[0]
        except OverflowError:
            return math.copysign(math.inf, value)
    bits = int(to[3:-1])
    half = 2**(bits - 1) if to.endswith("s") else 0
    return (int(value) + half) % 2**bits - half


def common_type(a, b):
    return max(a, b, key=[*INTEGERS, *FLOATS].index)


def whole(value):
    return int(value) if abs(value) < 1e9 else 0


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.crowd = self.pick([3, 8, 70])  # how many variables a scope may have
        self.is_careless = seed % 4 == 0
        self.count = 0
        self.output = []
        self.variables, self.arrays, self.pointers, self.exits = {}, {}, {}, []
        self.result = None
        self.functions = []
        parts = [inert(WHOLE)] + [inert(f"{bank}{n:02X} = {value};") for n in self.numbered_registers()
                                  for bank, value in (("R", 1), ("F", 1), ("P", "null"))]
        if self.chance(3):
            parts.append(inert(BY_HAND))
            self.functions.append(Function("twice", "Int32s", ["Int32s"],
                                           lambda n: converted(2 * n, "Int32s")))
        parts += self.declarations()
        self.globals = {}
        parts += [self.function() for _ in range(3)]
        self.main = self.sequence([*parts, self.block(3), self.show_all()])
        self.text = self.main.text

    def run(self):
        """Gives the lines printed, and whether the program ends by reading an unassigned variable."""
        try:
            self.main.run(self.globals)
        except Unassigned:
            return self.output, True
        return self.output, False

    def chance(self, sides):
        return self.random.randrange(sides) == 0

    def numbered_registers(self):
        """Those that the program names, and so keeps from the compiler."""
        return self.random.sample(range(6, 0x2F), self.pick([0, 0, 3]))

    def fresh(self, letter):
        self.count += 1
        return f"{letter}{self.count}"

    # Expressions

    def constant(self, to):
        if to in FLOATS:
            value = self.random.randrange(-40, 40) / 8
        else:
            value = self.pick([0, 1, -1, 2, 7, -100, 2**31 - 1,
                               converted(self.random.getrandbits(255), to) // 2])
        return Piece(f"({to})({value})", lambda _: value, to)

    def cast(self, piece, to):
        if piece.type in FLOATS and to not in FLOATS:
            return Piece(f"({to})whole({piece.text})", lambda v: converted(whole(piece.run(v)), to),
                         ELEMENTS[to])
        return Piece(f"({to}){piece.text}", lambda v: converted(piece.run(v), to), ELEMENTS[to])

    def place(self, depth):
        """Something that can be assigned. Running it gives a list and an index, and its type is as stored."""
        if self.chance(3) and (self.arrays or self.pointers):
            name, stored = self.pick([*self.arrays.items(), *self.pointers.items()])
            index = self.expression("Int32s", depth - 1)
            return Piece(f"{name}[{index.text} & {LENGTH - 1}]",
                         lambda v: (v[name][0], index.run(v) % LENGTH), stored)
        name, stored = self.pick([*self.variables.items()])
        return Piece(name, lambda v: (v[name], 0), stored)

    def fetch(self, cells, index):
        if cells[index] is None:
            raise Unassigned
        return cells[index]

    def load(self, depth):
        place = self.place(depth)
        return Piece(place.text, lambda v: self.fetch(*place.run(v)), ELEMENTS[place.type])

    def assignment(self, depth):
        place = self.place(depth)
        to = ELEMENTS[place.type]
        value = self.cast(self.expression(self.pick(TYPES), depth - 1), place.type)
        sign = self.pick(["", "", *ARITHMETIC, "++"]) if place.type == to else ""

        def run(v):
            cells, index = place.run(v)
            old = self.fetch(cells, index) if sign else None
            if sign == "++":
                cells[index] = converted(old + 1, to)
                return old
            cells[index] = converted(ARITHMETIC[sign](old, value.run(v)), to) if sign else value.run(v)
            return cells[index]
        return Piece(f"wrap({place.text}++)" if sign == "++"
                     else f"wrap({place.text} {sign}= {value.text})", run, to)

    def operation(self, left, right):
        to = common_type(left.type, right.type)
        sign, apply = self.pick([*ARITHMETIC.items(), *(BITWISE.items() if to in INTEGERS else [])])
        return Piece(f"wrap({left.text} {sign} {right.text})",
                     lambda v: converted(apply(converted(left.run(v), to), converted(right.run(v), to)), to),
                     to)

    def shift_or_divide(self, left, depth):
        to, bits = left.type, INTEGERS[left.type]
        right = self.expression(to, depth - 1)
        sign, mask, apply = self.pick([
            ("<<", f"& {bits - 1}", lambda a, b: a << b % bits),
            (">>", f"& {bits - 1}", lambda a, b: a >> b % bits),
            (">>>", f"& {bits - 1}", lambda a, b: a % 2**bits >> b % bits),
            ("/", "| 1", lambda a, b: quotient(a, b | 1)),
            ("%", "| 1", lambda a, b: remainder(a, b | 1))])
        return Piece(f"wrap({left.text} {sign} ({right.text} {mask}))",
                     lambda v: converted(apply(left.run(v), right.run(v)), to), to)

    def truth(self, depth):
        if depth > 0 and self.chance(3):
            a, b = self.truth(depth - 1), self.truth(depth - 1)
            return self.pick([Piece(f"({a.text} && {b.text})", lambda v: a.run(v) and b.run(v)),
                              Piece(f"({a.text} || {b.text})", lambda v: a.run(v) or b.run(v)),
                              Piece(f"!{a.text}", lambda v: not a.run(v))])
        to = self.pick(TYPES)
        left, right = self.expression(to, depth - 1), self.expression(to, depth - 1)
        sign, holds = self.pick([*COMPARISONS.items()])
        return Piece(f"({left.text} {sign} {right.text})", lambda v: holds(left.run(v), right.run(v)))

    def call(self, depth):
        function = self.pick(self.functions)
        arguments = [self.items(to[:-2], depth) if to.endswith("[]") else self.expression(to, depth - 1)
                     for to in function.parameters]
        return Piece(f"{function.name}({', '.join(argument.text for argument in arguments)})",
                     lambda v: function.run(*[argument.run(v) for argument in arguments]), function.type)

    def items(self, stored, depth, count=LENGTH):
        items = [self.cast(self.expression(ELEMENTS[stored], depth - 2), stored) for _ in range(count)]
        return Piece("{" + ", ".join(item.text for item in items) + "}",
                     lambda v: [item.run(v) for item in items] + [converted(0, stored)] * (LENGTH - count))

    def any_expression(self, to, depth):
        form = self.random.randrange(12 if depth > 0 else 3)
        if form == 0 or not self.variables:
            return self.constant(to)
        if form < 3:
            return self.load(depth)
        if form == 3:
            return self.assignment(depth)
        if form == 4 and self.functions and (self.result is None or self.chance(3)):
            return self.call(depth)
        if form == 5:
            return self.operation(self.load(depth), self.load(depth))
        left, right = self.expression(to, depth - 1), self.expression(to, depth - 1)
        if form == 6:
            test = self.truth(depth - 1)
            return Piece(f"({test.text} ? {left.text} : {right.text})",
                         lambda v: left.run(v) if test.run(v) else right.run(v), to)
        if form == 7:
            name, apply = self.pick([("-", operator.neg), ("abs", abs)])
            return Piece(f"wrap({name}({left.text}))", lambda v: converted(apply(left.run(v)), to), to)
        if form == 8 and to in INTEGERS:
            return self.shift_or_divide(left, depth)
        return self.operation(left, right)

    def expression(self, to, depth=3):
        piece = self.any_expression(to, depth)
        return piece if piece.type == to else self.cast(piece, to)

    # Statements

    def sequence(self, pieces):
        return Piece("\n".join(piece.text for piece in pieces), lambda v: [piece.run(v) for piece in pieces])

    def declaration(self):
        name, form = self.fresh("v"), self.random.randrange(6)
        if form == 0:
            stored = self.pick([*ELEMENTS])
            value, text = self.items(stored, 2, self.random.randrange(LENGTH + 1)), f"{name}[{LENGTH}]"
            scope = self.arrays
        elif form <= 2 and self.arrays:
            array, stored = self.pick([*self.arrays.items()])
            value, text = Piece(array, lambda v: v[array][0]), f"*{name}"
            scope = self.pointers
        else:
            stored = self.pick(TYPES)
            value, text = self.expression(stored, 1), name
            scope = self.variables
        scope[name] = stored
        if scope is self.variables and self.is_careless and self.chance(self.crowd * 2):
            test = self.pick([Piece("0", lambda _: False), self.truth(0), Piece("1", lambda _: True)])

            def run(v):
                v[name] = [None]
                v[name][0] = value.run(v) if test.run(v) else None
            return Piece(f"{stored} {name}; if ({test.text}) {name} = {value.text};", run)
        return Piece(f"{stored} {text} = {value.text};", lambda v: v.__setitem__(name, [value.run(v)]))

    def declarations(self):
        return [self.declaration() for _ in range(self.random.randint(1, self.crowd))]

    def show(self, value):
        conversion = "%d" if value.type in INTEGERS else "%.17g"
        return Piece(f'api_printf("{conversion}\\n", {value.text});',
                     lambda v: self.output.append(conversion % value.run(v)))

    def show_all(self):
        return self.sequence([self.show(self.load(1)) for _ in range(self.crowd if self.variables else 0)])

    def leave(self):
        way, test = self.pick(self.exits), self.truth(1)
        value = self.expression(self.result) if way == "return" else inert("")

        def run(v):
            if test.run(v):
                raise Leave(way, value.run(v))
        return Piece(f"if ({test.text}) {way} {value.text};", run)

    def catching(self, ways, make):
        """Makes a piece that may be left in these ways. Running it gives the way that it was."""
        self.exits += ways
        piece = make()
        del self.exits[-len(ways):]

        def run(v):
            try:
                piece.run(v)
            except Leave as leave:
                if leave.args[0] not in ways:
                    raise
                return leave.args
            return None, None
        return Piece(piece.text, run)

    def loop(self, depth):
        counter, body = self.fresh("i"), self.catching(["break", "continue"], lambda: self.block(depth - 1))
        return Piece(f"for (Int32s {counter} = 0; {counter} < 3; {counter}++) {body.text}",
                     lambda v: any(body.run(v)[0] == "break" for _ in range(3)))

    def switch(self, depth):
        subject = self.expression(self.pick([*INTEGERS]))
        values = self.random.sample([*range(-3, 4), "default"], self.random.randrange(9))
        arms = [self.catching(["break"], lambda: self.block(min(depth - 1, 0), 2)) for _ in values]

        def run(v):
            value = remainder(subject.run(v), 4)
            starts = [values.index(label) for label in (value, "default") if label in values]
            for arm in arms[starts[0]:] if starts else []:
                if arm.run(v)[0] == "break":
                    break
        cases = "".join(f"{'' if value == 'default' else 'case'} {value}: {arm.text}\n"
                        for value, arm in zip(values, arms))
        return Piece(f"switch ({subject.text} % 4) {{\n{cases}}}", run)

    def statement(self, depth):
        form = self.random.randrange(8 if depth > 0 else 4)
        if form == 0 and self.exits:
            return self.leave()
        if form == 1 or not self.variables:
            return self.show(self.expression(self.pick(TYPES)))
        if form < 4:
            effect = self.assignment(3)
            return Piece(effect.text + ";", effect.run)
        if form == 4:
            test, a, b = self.truth(2), self.block(depth - 1), self.block(depth - 1)
            return Piece(f"if ({test.text}) {a.text} else {b.text}",
                         lambda v: (a if test.run(v) else b).run(v))
        if form == 5:
            label = self.fresh("past")
            body = self.catching([f"goto {label}"], lambda: self.block(depth - 1))
            return Piece(f"{body.text} {label}:", body.run)
        return self.loop(depth) if form == 6 else self.switch(depth)

    def block(self, depth, crowd=None):
        outer = self.variables, self.arrays, self.pointers, self.crowd
        self.variables, self.arrays, self.pointers = (dict(names) for names in outer[:3])
        self.crowd = crowd or (self.crowd if depth >= 2 else 3)
        body = self.sequence([*self.declarations(), *(self.statement(depth) for _ in range(depth + 2)),
                              self.show_all()])
        self.variables, self.arrays, self.pointers, self.crowd = outer
        return Piece(f"{{\n{body.text}\n}}", body.run)

    def function(self):
        """It calls itself once, with all its variables live, and then falls back on its first argument."""
        name, self.result = self.fresh("f"), self.pick(TYPES)
        outer = dict(self.variables), dict(self.arrays), dict(self.pointers)
        types = [self.result] + [self.pick([*TYPES, "Int8u[]", "Float64[]"])
                                 for _ in range(self.random.randrange(5))]
        names = [self.fresh("a") for _ in types]
        for parameter, to in zip(names, types):
            (self.arrays if to.endswith("[]") else self.variables)[parameter] = to.removesuffix("[]")
        head = self.sequence(self.declarations()) if self.chance(2) else inert("")
        body = self.catching(["return"], lambda: self.block(2))

        def run(again, *arguments):
            v = ChainMap({parameter: [argument] for parameter, argument in zip(names, arguments)},
                         self.globals)
            head.run(v)
            if again & 1:
                v[names[0]][0] = run(0, *(v[parameter][0] for parameter in names))
            way, value = body.run(v)
            return value if way else v[names[0]][0]
        listed = ", ".join(f"{to.removesuffix('[]')} {parameter}{'[]' * to.endswith('[]')}"
                           for parameter, to in zip(names, types))
        text = (f"{self.result} {name}(Int32s again, {listed}) {{\n{head.text}\n"
                f"if (again & 1) {names[0]} = {name}(0, {', '.join(names)});\n"
                f"{body.text}\nreturn {names[0]};\n}}")
        self.functions.append(Function(name, self.result, ["Int32s", *types], run))
        self.variables, self.arrays, self.pointers = outer
        self.result = None
        return inert(text)
