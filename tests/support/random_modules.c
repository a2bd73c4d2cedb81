/* random_modules.c - heavy calls between a random program and its library, in both directions.
 *
 * The library's "work" is a random program of its own. Each module also has some small exports that are
 * always alike, and imports those of the other. */
#include "random_generator.h"

/* "pass" hands back what it is given, changed. "rally" calls the other module's, R30 deep, and at last
 * divides by R31. */
void write_small_exports(Generator *g, const char *own, const char *other)
{
    int width = has(g, FEATURE_64_BITS) ? any_wide_width(g) : 32;
    put(g, "IMPORT(pass, \"%s_pass\", \"iipf:ipf\"); EXPORT(own_pass, \"%s_pass\", \"iipf:ipf\");", other,
        own);
    put(g, "IMPORT(rally, \"%s_rally\", \"ii:i\"); EXPORT(own_rally, \"%s_rally\", \"ii:i\");", other, own);
    put(g, "IMPORT_CATCHING(try_rally, \"%s_rally\", \"ii:i\");", other);
    put(g, "GLB(own_pass); WRAPPING LOOSELY MUL(%d, R30, R30, R31); FADD(64, F30, F30, F30);", width);
    put(g, "WRAPPING LOOSELY ADD(%d, R30, R30, R%02X); RET();", width, between(g, 0, 0x2F));

    put(g, "beginFunc(own_rally); PLIMM(P05, rallies); LMEM0(32, R00, T_SINT32, P05); R00++;");
    put(g, "SMEM0(32, R00, T_SINT32, P05); talloc(P06, T_UINT8, 2);");
    put(g, "if (R30 > 0) { R30--; CALL(rally); } else { R30 = 1000 / R31; }");
    put(g, "R30 += R00; tfree(P06, T_UINT8, 2); endFunc();");
    put(g, "rallies: DATA(T_SINT32, 0);");
}

/* "fill" stores R30 cells, but divides by zero at cell R31. "peek" loads a cell. */
void write_array_exports(Generator *g)
{
    put(g, "EXPORT(fill, \"fill\", \"iip:\"); EXPORT(peek, \"peek\", \"p:i\");");
    put(g, "GLB(fill); R02 = R30 & 15; R03 = R31 & 15; for (R00 = 0; R00 < R02; R00++) {");
    put(g, "R01 = 1000 / (R03 - R00); PASMEM0(32, R01, T_SINT32, P31, R00); } RET();");
    put(g, "GLB(peek); LMEM0(32, R30, T_SINT32, P31); RET();");
}

void write_work_imports(Generator *g)
{
    if (g->catches)
        put(g,
            "IMPORT_CATCHING(try_fill, \"fill\", \"iip:\"); IMPORT_CATCHING(try_peek, \"peek\", \"p:i\");");
    put(g, "IMPORT(work, \"work\", \"%s\"); IMPORT_CATCHING(try_work, \"work\", \"%s\");", WORK_SIGNATURE,
        WORK_SIGNATURE);
}

/* Returns whether the callee is to make a mistake. */
static bool choose_outcome(Generator *g, bool catches)
{
    return catches ? chance(g, 50) : slips(g);
}

static void write_result_use(Generator *g, const char *name, bool catches)
{
    if (!catches)
        put(g, "CALL(%s); $d $x R30;", name);
    else
        put(g, "CALL(try_%s); R2E += R3B; if (R3B %s) { $d $x R30; }", name, slips(g) ? ">= 0" : "== 0");
}

static void call_pass(Generator *g)
{
    Array array = any_array(g);
    int source = between(g, 0, g->scale->floats - 1);
    if (has(g, FEATURE_64_BITS) && chance(g, 70))
        make_wide(g, 0x30, any_wide_width(g));
    else
        put(g, "R30 = $e;");
    put(g, "R31 = $o; P31 = P%02X; FCP(64, %d, F30, F%02X); CALL(pass);", array.pointer,
        float_width(g, source), source);
    put(g, "WRAPPING ADD(32, $d, $v, R30); FCP(%d, 64, F%02X, F30);", float_width(g, source), source);
    put(g, "R30 = 0;"); /* a call that is jumped over leaves this as its result, which must not be wide */
    array.pointer = 0x31;
    if (written_count(&array) > 0)
        load_at(g, &array, index_between(g, array.first_written, array.end_written));
}

static void call_rally(Generator *g)
{
    bool catches = g->catches && chance(g, 70);
    bool fails = choose_outcome(g, catches);
    put(g, "R30 = $v & 3; R31 = ($v & 1) + %d;", !fails);
    write_result_use(g, "rally", catches);
    g->function->cost += g->scope.repeats * 20;
}

/* After a caught trap, just the cells that were stored before it are written. */
static void call_fill(Generator *g)
{
    Scope outer = g->scope;
    int pointer = hold_pointer(g), length = between(g, 3, 12);
    put(g, "api_malloc(P%02X, T_SINT32, %d);", pointer, length);
    put(g, "R30 = %d; R31 = $v & 7; P31 = P%02X; CALL(try_fill); R2E += R3B;", length, pointer);
    put(g, "PADDI(32, P31, T_SINT32, P%02X, %d);", pointer, between(g, 0, length - 1));
    write_result_use(g, "peek", true);
    put(g, "api_mfree(P%02X, T_SINT32, %d);", pointer, length);
    g->function->cost += g->scope.repeats * length;
    g->scope = outer;
}

static void call_work(Generator *g, const Function *work)
{
    const Array *parameter = &work->parameter;
    bool catches = g->catches && chance(g, 70);
    bool fails = choose_outcome(g, catches);
    bool lends_view = parameter->length > 0 && (parameter->is_read_only || chance(g, 40));
    if (parameter->length > 0)
        pass_array(g, parameter);
    else
        put(g, "PNULL(P31);");
    if (lends_view)
        put(g, "R3D = %d; PVIEW(32, P31, %s, P31, R3D, %d);", parameter->length, type_name(parameter),
            parameter->is_read_only);
    put(g, "R30 = $v; R31 = %d;", fails);
    write_result_use(g, "work", catches);
    if (lends_view)
        put(g, "api_mfree(P31, %s, %d);", type_name(parameter), parameter->length);
    g->function->cost += g->scope.repeats * work->cost;
}

void write_heavy_call(Generator *g)
{
    if (g->library_work != NULL && g->catches && chance(g, 30))
        call_fill(g);
    else if (g->library_work != NULL && can_afford(g, g->library_work->cost) && chance(g, 60))
        call_work(g, g->library_work);
    else if (chance(g, 50))
        call_pass(g);
    else
        call_rally(g);
}
