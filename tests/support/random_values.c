/* random_values.c - random statements on integers of every width and on floats. */
#include "random_generator.h"

void write_arithmetic(Generator *g)
{
    static const char *const patterns[] = {
        "$d $x $e;",
        "$d $x $e;",
        "$d $x $e;",
        "$d = $o;",
        "R2E = R2E * 31 + $v;",
        "R3D = $d; $d = $v; $d = R3D;",
        "TSTZ(32, 32, R3D, $v, $v); $d += R3D;",
        "TSTNZ(32, 32, R3D, $v, $v); $d -= R3D;",
        "MULI(32, $d, $v, $k);",
        "AFFINE(32, $d, $k, $v, $v);",
        "R3E = $k; R3D = $k; R3D *= R3E; $d $x R3D + R3E;",
    };
    if (chance(g, 85))
        put(g, "%s", ONE_OF(g, patterns));
    else if (chance(g, 50))
        put(g, "SBXI(32, $d, $v, %d);", slips(g) ? 33 : between(g, 1, 32));
    else
        put(g, "$d $x $v << (($v & 31) + %d);", slip_by_one(g));
}

/* A rotation, or something that is nearly one. */
static void write_rotation(Generator *g, int reg)
{
    static const char *const joins[] = {"|", "^", "+"};
    int left = between(g, 2, 30);
    int right = 32 - left + (chance(g, 30) ? between(g, -1, 1) : 0);
    int other = chance(g, 90) ? reg : member_of(g, g->values);
    put(g, "$d $x (R%02X << %d) %s ((R%02X >> %d) & 0x%X);", reg, left, ONE_OF(g, joins), other, right,
        (unsigned)(UINT32_MAX >> right));
}

/* Chains every value to the next, so that all are live at once. */
void write_mixing(Generator *g)
{
    int previous = member_of(g, g->values);
    write_rotation(g, previous);
    EACH_BIT (reg, g->values) {
        int shift = between(g, 1, 31);
        put(g, "R%02X += (R%02X %s %d) ^ $v;", (int)reg, previous, chance(g, 50) ? "<<" : ">>", shift);
        previous = (int)reg;
        g->function->cost += g->scope.repeats;
    }
}

void write_division(Generator *g)
{
    static const int32_t divisors[] = {
        1,       2,          3,          5,         6,  7,  10, 16, 100, 641,         1000,       65536,
        1000003, 0x40000000, 0x40000001, INT32_MAX, -2, -3, -7, -8, -10, -0x40000000, -INT32_MAX, INT32_MIN,
    };
    static const char *const dividends[] = {"$e", "$v", "$k + $z", "$e & 0xFFFF", "$e & 0x7FFFFFFF"};
    const char *operation = chance(g, 50) ? "DIV" : "MOD";
    put(g, "R3D = %s;", ONE_OF(g, dividends));
    if (slips(g))
        put(g, "R3E = ($v & 3) - 1; %s(32, R3D, R3D, R3E);", operation);
    else if (chance(g, 15))
        put(g, "R3E = %s; ALU(WRAP, OP_%s, 32, R3D, R3D, R3E);", chance(g, 50) ? "$z - 1" : "$v | 1",
            operation);
    else if (chance(g, 20))
        put(g, "R3E = ($v & 255) + 1; %s(32, R3D, R3D, R3E);", operation);
    else
        put(g, "%sI(32, R3D, R3D, 0x%X);", operation,
            (unsigned)(chance(g, 75) ? ONE_OF(g, divisors) : between(g, 2, 1 << 20)));
    put(g, "$d $x R3D;");
}

/* Short conditional code, which invites if-conversion. Some of it would trap if it ran unguarded. */
void write_selection(Generator *g)
{
    if (chance(g, 20)) {
        put(g, chance(g, 50) ? "$d = $v $r $o && $v $r $o ? $e : $v;"
                             : "if ($v $r $o || $v $r $o) { $d += $o; }");
        return;
    }
    static const char *const guarded[] = {
        "ADD(32, $d, $v, $v);", "CP(32, $d, $v);",           "LIMM(32, $d, $k);",
        "MUL(32, $d, $v, $v);", "CMPL(32, 32, $d, $v, $v);", "ALU(WRAP, OP_SUB, 32, $d, $v, $v);",
    };
    static const char *const patterns[] = {
        "if ($c) { $d = $o; }",
        "if ($c) { $d $x $o; $d $x $v; } else { $d $x $e; }",
        "R3D = $v; if (R3D < 0) { R3D = 0 - R3D; } $d $x R3D;",
        "R3D = $v; R3E = $o; if (R3D $r R3E) { R3D = R3E; } $d $x R3D;",
        "if ($c) { R3D = $o; } else { R3D = $o; } $d $x R3D;",
        "R3E = $v & 3; if (R3E != 0) { $d $x $v / R3E; }",
        "R3E = $v & 63; if (R3E < 32) { $d $x $v >> R3E; }",
        "R3E = $v & 3; CND(R3E); MOD(32, $d, $v, R3E);",
        "R3D = $v; CMPGE(1, 32, R3E, R3D, $v); R3D ^= $v; CND(R3E); CP(32, $d, R3D);",
    };
    if (chance(g, 70))
        put(g, "%s", ONE_OF(g, patterns));
    else if (chance(g, 50))
        put(g, "CND($v); %s", ONE_OF(g, guarded));
    else
        put(g, "CMPLE(32, 32, R3F, $v, $v); CND(R3F); %s", ONE_OF(g, guarded));
}

void reset_integer(Generator *g, int reg)
{
    if (g->values & BIT(reg))
        put(g, "R%02X = $k + $z;", reg);
    if (g->wides & BIT(reg))
        reset_wide(g, reg);
    if (g->narrows & BIT(reg))
        put(g, "LIMM(%d, R%02X, %d);", g->narrow_widths[reg], reg, between(g, -2, 1));
}

static void set_narrow(Generator *g, int reg, int width)
{
    static const char *const operations[] = {"OR", "XOR", "AND", "ADD", "SUB", "MUL"};
    static const char *const counted[] = {"SHL", "SAR", "DIV", "MOD"};
    int wider = between(g, width, 32);
    int spare = 32 - width - slips(g);
    switch (between(g, 0, 5)) {
    case 0: put(g, "ALU(WRAP, OP_%s, %d, R%02X, R%02X, $v);", ONE_OF(g, operations), width, reg, reg); break;
    case 1:
        put(g, "ALU(WRAP LOOSE, OP_%s, %d, R%02X, $v, R%02X);", ONE_OF(g, operations), width, reg,
            (int)lowest_bit(g->narrows));
        break;
    case 2:
        put(g, "R3E = ($v & 15) + 1; ALU(WRAP, OP_%s, %d, R%02X, $v, R3E);", ONE_OF(g, counted), width, reg);
        break;
    case 3:
        put(g, "R3D = $e >> %d; R3E = $v >> %d; ADD(%d, R%02X, R3D, R3E);", spare + 1, spare + 1, width, reg);
        break;
    case 4: put(g, "R3D = $e >> %d; CND($v); CP(%d, R%02X, R3D);", spare < 0 ? 0 : spare, wider, reg); break;
    default:
        put(g, "if ($c) { CMPG(%d, 32, R%02X, $v, $v); } else { LIMM(%d, R%02X, 1); }", wider, reg, width,
            reg);
    }
}

static void use_narrow(Generator *g, int reg, int width)
{
    width += slips(g);
    switch (between(g, 0, 4)) {
    case 0: put(g, "SBXI(32, R3D, R%02X, %d); $d $x R3D;", reg, width); break;
    case 1: put(g, "ALU(LOOSE, OP_ADD, 32, $d, $v, R%02X);", reg); break;
    case 2:
        put(g, "R3D = $v >> %d; CMPL(32, %d, R3D, R%02X, R3D); $d += R3D;", 32 - width, width, reg);
        break;
    case 3: put(g, "CND(R%02X); XOR(32, $d, $v, $v);", reg); break;
    default: put(g, "CP(%d, R3D, R%02X); ALU(LOOSE, OP_XOR, 32, R2E, R2E, R3D);", width, reg);
    }
}

void write_narrow(Generator *g)
{
    int reg = member_of(g, g->narrows);
    if (chance(g, 55))
        set_narrow(g, reg, g->narrow_widths[reg]);
    else
        use_narrow(g, reg, g->narrow_widths[reg]);
}

int float_width(const Generator *g, int reg)
{
    return g->singles & BIT(reg) ? 32 : 64;
}

static int float_like(Generator *g, int reg)
{
    bool is_single = (float_width(g, reg) == 32) != slips(g);
    return member_of(g, (is_single ? g->singles : ~g->singles) & (BIT(g->scale->floats) - 1));
}

void reset_float(Generator *g, int reg)
{
    int numerator = chance(g, 90) ? between(g, -50, 50) : (1 << 24) + 1;
    put(g, "FLIMM1(%d, F%02X, %d, %d);", float_width(g, reg), reg, numerator, between(g, 1, 9));
}

/* The whole part and 30 bits of the fraction, or else which side it is out of range on, if either. */
void fold_float(Generator *g, int reg)
{
    put(g, "FOLD_FLOAT(%d, F%02X);", float_width(g, reg), reg);
}

void write_float(Generator *g)
{
    static const char *const operations[] = {"FADD", "FSUB", "FMUL", "FDIV", "FADD"};
    static const char *const relations[] = {"E", "NE", "L", "GE", "LE", "G"};
    int reg = between(g, 0, g->scale->floats - 1);
    int width = float_width(g, reg);
    int left = float_like(g, reg);
    int right = float_like(g, reg);
    int any = between(g, 0, g->scale->floats - 1);
    const char *operation = ONE_OF(g, operations);
    const char *relation = ONE_OF(g, relations);
    switch (between(g, -1, has(g, FEATURE_FLOAT_CELLS) ? 14 : 11)) {
    case -1:
        put(g, "FCMP%s(32, %d, R3F, F%02X, F%02X); CND(R3F); COPY_FLOAT(%d, %d, F%02X, F%02X);", relation,
            width, reg, right, width, width, reg, right);
        break;
    case 12: put(g, "FNEG(%d, F%02X, F%02X);", width, reg, left); break;
    case 13: put(g, "FABS(%d, F%02X, F%02X);", width, reg, left); break;
    case 14: put(g, "FSQRT(%d, F%02X, F%02X);", width, reg, left); break;
    case 0: reset_float(g, reg); break;
    case 1: put(g, "R3D = $e >> %d; CNVIF(%d, 32, F%02X, R3D);", between(g, 0, 3) * 9, width, reg); break;
    case 2: put(g, "COPY_FLOAT(%d, %d, F%02X, F%02X);", width, float_width(g, any), reg, any); break;
    case 3: put(g, "FCMP%s(32, %d, R3D, F%02X, F%02X); $d += R3D;", relation, width, left, right); break;
    case 4:
        put(g, "FCMP%s(32, %d, R3F, F%02X, F%02X); CND(R3F); %s(%d, F%02X, F%02X, F%02X);", relation, width,
            left, right, operation, width, reg, right, left);
        break;
    case 5:
        put(g, "FLIMM1(%d, F3F, %d, 4); %s(%d, F%02X, F%02X, F3F);", width, between(g, -4, 9), operation,
            width, reg, left);
        break;
    case 6:
        if (slips(g))
            put(g, "CNVFI(8, %d, R3D, F%02X);", width, reg);
        fold_float(g, reg);
        break;
    default:
        put(g, "%s(%d, F%02X, F%02X, F%02X);", operation, width, reg, left, right);
        put(g, "FADD(%d, F%02X, F%02X, F%02X);", width, left, left, reg);
    }
}
