"""Programs that have one thing many times over, for seeing how time and memory grow with it."""
from collections.abc import Callable
from dataclasses import dataclass

ASKA = 'Int32s x, y = 1; api_inkey(x, 2);\n'
ESSEN = "x = getchar(); y = 1\n"


@dataclass(frozen=True)
class Shape:
    file: str
    usual: int
    source: Callable[[int], str]
    grows_when_run: bool = False  # its source has the same length at any size


def each(line: str, count: int) -> str:
    """`@` is the line's number, and `~` another that is scattered among them."""
    return "".join(line.replace("@", str(i)).replace("~", str((i * 7919 + 5) % count)) + "\n"
                   for i in range(count))


SHAPES = [
    Shape("lines.ask", 2000, lambda n: ASKA + each("x = x * @ + y; y ^= x >> 3;", n) + "api_exit(y & 0);"),
    Shape("lines.ess", 2000, lambda n: ESSEN + each("x = (x * @ + y) & 0xffff; y ^= x >> 3", n) + "print(y)"),
    Shape("labels.ask", 2000, lambda n: ASKA + each("l@: y += @; if (y == x) goto l~;", n)),
    Shape("labels.ess", 2000, lambda n: ESSEN + each("l@: y += @; if (y == x) { goto l~ }", n)),
    Shape("functions.ask", 2000,
          lambda n: each("Int32s f@(Int32s v);", n) + ASKA + each("y += f@(x);", n)
          + each("Int32s f@(Int32s v) { return v <= 0 ? @ : f~(v - 1) + 1; }", n)),
    Shape("functions.ess", 2000,
          lambda n: ESSEN + each("y += f@(x)", n)
          + each("func f@(v) { if (v <= 0) { return @ } return f~(v - 1) + 1 }", n)),
    Shape("objects.ask", 100_000, lambda n: f"""VPtr *all = malloc({n});
        for (Int32s i = 0; i < {n}; i++) {{ Int32s *one = malloc(1 + i % 9); one[0] = i; all[i] = one; }}
        for (Int32s i = 0; i < 9; i++) {{ }}""", grows_when_run=True),
    Shape("depth.ess", 25_000, lambda n: f"""func f(n) {{
        if (n == 0) {{ for (i = 0; i < 9; i++) {{ }} return 0 }}
        #own = [n]
        return f(n - 1) + own[0] }}
        print(f({n}))""", grows_when_run=True),
]
