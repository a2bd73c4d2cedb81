"""The VM's integer arithmetic, for the evaluators that random programs are checked against."""
import operator

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt,
               "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def wrapped(value, bits):
    return (value + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


def quotient(a, b):
    """Rounds towards 0."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return a - quotient(a, b) * b
