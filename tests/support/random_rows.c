/* random_rows.c - loops over rows[i][j], where rows overlap and may be rebound: what reuse and hoisting of
 * loads must see through. */
#include "random_generator.h"

enum { ROWS = 3, WIDTH = 6, BACKING_LENGTH = 2 * WIDTH };

/* The table's cells after its rows keep the two arrays that the rows point into. */
typedef struct {
    int table, row, column;
} Grid;

static void bind_row(Generator *g, const Grid *grid, int row)
{
    put(g, "R3C = %d; PAPLMEM0(P36, T_VPTR, P%02X, R3C);", ROWS + between(g, 0, 1), grid->table);
    int offset = between(g, 0, 2) * WIDTH / 2;
    put(g, "PADDI(32, P36, T_SINT32, P36, %d);", offset + slip_by_one(g));
    if (slips(g))
        put(g, "P36 = P%02X;", chance(g, 50) ? NULL_POINTER : DEAD_POINTER);
    put(g, "R3C = %d; PAPSMEM0(P36, T_VPTR, P%02X, R3C);", row, grid->table);
}

static void make_grid(Generator *g, const Grid *grid)
{
    put(g, "api_malloc(P%02X, T_VPTR, %d + $z);", grid->table, ROWS + 2);
    for (int backing = 0; backing < 2; backing++) {
        put(g, "api_malloc(P36, T_SINT32, %d); R3C = %d; PAPSMEM0(P36, T_VPTR, P%02X, R3C);", BACKING_LENGTH,
            ROWS + backing, grid->table);
        put(g,
            "for (R%02X = 0; R%02X < %d; R%02X++) "
            "{ R3D = $v + R%02X; PASMEM0(32, R3D, T_SINT32, P36, R%02X); }",
            grid->row, grid->row, BACKING_LENGTH - slips(g), grid->row, grid->row, grid->row);
    }
    for (int row = ROWS - 1; row >= 0; row--)
        if (!slips(g))
            bind_row(g, grid, row);
}

/* Leaves the row in P35. */
static void choose_row(Generator *g, const Grid *grid)
{
    if (chance(g, 60))
        put(g, "R3C = R%02X + %d;", grid->row, slip_by_one(g));
    else
        put(g, "R3C = %d;", between(g, 0, ROWS - 1));
    put(g, "PAPLMEM0(P35, T_VPTR, P%02X, R3C);", grid->table);
}

static void write_cell_use(Generator *g, const Grid *grid)
{
    choose_row(g, grid);
    int kind = between(g, 0, 9);
    if (kind < 5)
        put(g, "R3C = R%02X + %d;", grid->column, between(g, 0, 1));
    else
        put(g, "R3C = R%02X * %d + %d;", grid->row, kind & 1, between(g, 0, 1));
    if (chance(g, 30))
        put(g, "R3D = $e; PASMEM0(32, R3D, T_SINT32, P35, R3C);");
    else
        put(g, "PALMEM0(32, R3D, T_SINT32, P35, R3C); R2E = R2E * 33 + R3D;");
}

static void write_round(Generator *g, const Grid *grid)
{
    for (int count = between(g, 2, 5); count > 0; count--) {
        bool is_conditional = chance(g, 20);
        int kind = between(g, 0, 99);
        put(g, is_conditional ? "if ($c) {" : "{");
        if (kind < 8)
            bind_row(g, grid, between(g, 0, ROWS - 1));
        else if (kind < 16)
            put(g, "if (R%02X == %d + $z) break;", grid->column, between(g, 0, WIDTH));
        else
            write_cell_use(g, grid);
        put(g, "}");
    }
}

static void open_columns(Generator *g, const Grid *grid)
{
    int column = grid->column, end = between(g, 1, WIDTH - 1);
    put(g, "for (R%02X = 0;; R%02X++) {", column, column);
    if (chance(g, 25)) {
        choose_row(g, grid);
        put(g, "PLEN(32, R3D, T_SINT32, P35); if (R%02X >= R3D - %d) break;", column, WIDTH + 1);
    } else {
        put(g, "if (R%02X >= %d + $z) break;", column, end + slips(g));
    }
}

void write_rows(Generator *g)
{
    if (!can_afford(g, 100))
        return;
    Scope outer = g->scope;
    Grid grid = {.table = hold_pointer(g), .row = hold_integer(g)};
    grid.column = hold_integer(g);
    make_grid(g, &grid);
    put(g, "for (R%02X = 0; R%02X < %d + $z; R%02X++) {", grid.row, grid.row, ROWS, grid.row);
    open_columns(g, &grid);
    write_round(g, &grid);
    put(g, "} }");
    for (int backing = 0; backing < 2; backing++)
        put(g, "R3C = %d; PAPLMEM0(P36, T_VPTR, P%02X, R3C); api_mfree(P36, T_SINT32, %d);", ROWS + backing,
            grid.table, BACKING_LENGTH);
    put(g, "api_mfree(P%02X, T_VPTR, %d);", grid.table, ROWS + 2);
    g->function->cost += g->scope.repeats * 100;
    g->scope = outer;
}
