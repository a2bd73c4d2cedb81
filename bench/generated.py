"""ASKA programs of any length, for timing the compiler. They mix arithmetic, branches, loops and arrays."""
import random

START = """#include "osecpu_ask.h"
Int32s a:R00, b:R01, i:R02, k:R03, sum:R20; VPtr cells:P10;
api_malloc_initInt(cells, T_SINT32, 64, 1);""".splitlines()
END = "api_putStringDec('\\1\\n', sum, 11, 1); api_exit(0);"
PASSAGE_LINES = 7


def passage(dice: random.Random) -> list[str]:
    return [
        f"a = sum * {dice.randrange(3, 99)} + {dice.randrange(1000)};",
        f"for (i = 0; i != {dice.randrange(2, 64)}; i++) {{",
        "PALMEM0(32, b, T_SINT32, cells, i);",
        f"if (b {dice.choice('<>')} a) {{ a {dice.choice('+-^')}= b >> {dice.randrange(1, 9)}; }}",
        "}",
        "k = a & 63; PASMEM0(32, a, T_SINT32, cells, k);",
        f"sum += a % {dice.randrange(3, 999)};",
    ]


def one_function(lines: int) -> str:
    dice = random.Random(lines)
    passages, rest = divmod(lines - len(START) - 1, PASSAGE_LINES)
    body = [line for _ in range(passages) for line in passage(dice)] + ["sum = sum * 3 + 1;"] * rest
    return "\n".join([*START, *body, END, ""])


def many_functions(count: int) -> str:
    """Each takes ten lines, with its call."""
    dice = random.Random(count)
    calls = [f"CALL({label});" for label in range(count)]
    functions = [line for label in range(count)
                 for line in (f"beginFunc({label});", *passage(dice), "endFunc();")]
    return "\n".join([*START, f"GLOBALLABELS({count});", *calls, END, *functions, ""])
