/* random_calls.c - random functions and calls, orderly and otherwise.
 *
 * A function calls only those written before it, or itself with a smaller depth. */
#include "random_generator.h"

static const Frame full_frame = {LOCAL_INTEGERS, 32, LOCAL_POINTERS, 16, 64};

static bool has_narrow_frame(const Function *function)
{
    return function->has_frame && function->frame.bit < 32;
}

static uint64_t lost_integers(const Function *function)
{
    uint64_t framed = BIT(function->frame.integers) - 1;
    return has_narrow_frame(function) ? function->used_integers | framed : function->used_integers & ~framed;
}

static uint64_t lost_pointers(const Function *function)
{
    return function->used_pointers & ~(BIT(function->frame.pointers) - 1);
}

/* Whether it needs nothing of its caller but values. */
static bool is_plain(const Function *function)
{
    return function->parameter.length == 0 && function->most_depth == 0 && !function->escapes &&
           !has_narrow_frame(function);
}

static bool can_call(const Generator *g, const Function *callee)
{
    return (lost_integers(callee) & g->scope.held_integers) == 0 &&
           (lost_pointers(callee) & g->scope.held_pointers) == 0 && can_afford(g, callee->cost) &&
           (!callee->has_slips || g->slip_percent > 0);
}

static void account_for(Generator *g, const Function *callee)
{
    g->function->used_integers |= lost_integers(callee);
    g->function->used_pointers |= lost_pointers(callee);
    g->function->cost += g->scope.repeats * callee->cost;
}

static const Function *find_callee(Generator *g)
{
    for (int attempt = 0; attempt < 4 && g->function_count > 0; attempt++) {
        const Function *callee = &g->functions[between(g, 0, g->function_count - 1)];
        if (can_call(g, callee))
            return callee;
    }
    return NULL;
}

static bool can_stand_for(const Array *array, const Array *parameter)
{
    return array->type == parameter->type && written_count(array) >= parameter->length &&
           !array->is_read_only && !array->is_renewable;
}

/* A parameter is modelled on a global array, so there is always one to pass. */
void pass_array(Generator *g, const Array *parameter)
{
    const Array *array;
    do
        array = pick_array(g);
    while (!can_stand_for(array, parameter));
    int offset = index_between(g, array->first_written, array->end_written - parameter->length + 1);
    put(g, "PADD(32, P31, %s, P%02X, R%02X);", type_name(array), array->pointer, offset);
}

static void pass_array_and_count(Generator *g, const Array *parameter)
{
    pass_array(g, parameter);
    if (chance(g, 50))
        put(g, "R30 = %d;", parameter->length);
    else
        put(g, "R30 = ($v & 255) %% %d + 1;", parameter->length);
}

static void pass_values(Generator *g, int count)
{
    for (int i = 0; i < count; i++)
        put(g, "R%02X = $o;", 0x32 + i);
}

static void transfer(Generator *g, int label)
{
    int back = new_label(g);
    if (has(g, FEATURE_POINTERS) && chance(g, 20)) {
        put(g, "PLIMM(P34, %d);", label);
        pass_through_memory(g, 0x34);
        put(g, "PCALL(P34);");
        return;
    }
    switch (between(g, 0, 11)) {
    case 0: put(g, "PLIMM(P34, %d); PCALL(P34);", label); break;
    case 1: put(g, "PLIMM(P30, %d); JMP(%d); $d = $k; ELB(%d);", back, label, back); break;
    case 2: put(g, "PLIMM(P30, %d); CND($v); JMP(%d); ELB(%d);", back, label, back); break;
    default: put(g, "CALL(%d);", label);
    }
}

static bool survives_narrow_frame(const Generator *g, const Frame *frame, int reg)
{
    return (g->narrows & BIT(reg)) != 0 && g->narrow_widths[reg] <= frame->bit;
}

/* A narrow frame loses each register that is wider than it, and rounds each float. */
static void call_through_narrow_frame(Generator *g, const Function *callee)
{
    const Frame *frame = &callee->frame;
    for (int reg = 0; reg < frame->integers; reg++)
        if (survives_narrow_frame(g, frame, reg))
            put(g, "CP(%d, R%02X, R%02X);", g->narrow_widths[reg], reg, reg);
    put(g, "CALL(%d);", callee->label);
    for (int reg = 0; reg < frame->integers; reg++) {
        if (g->reads_leftovers && (g->controls & BIT(reg)) == 0)
            put(g, "ALU(WRAP LOOSE, OP_ADD, 32, R2E, R2E, R%02X);", reg);
        if (!survives_narrow_frame(g, frame, reg) && !slips(g))
            reset_integer(g, reg);
    }
    for (int reg = 0; reg < frame->floats; reg++)
        if ((g->singles & BIT(reg)) == 0 && frame->float_bit == 32 && !slips(g))
            put(g, "COPY_FLOAT(64, 32, F%02X, F%02X);", reg, reg);
}

void write_call(Generator *g)
{
    const Function *callee = find_callee(g);
    if (callee == NULL)
        return;
    const Function *other = find_callee(g);
    account_for(g, callee);
    if (callee->parameter.length > 0)
        pass_array_and_count(g, &callee->parameter);
    if (callee->most_depth > 0)
        put(g, "R31 = %d + $z;", between(g, 0, callee->most_depth));
    int elsewhere = new_label(g);
    if (callee->escapes)
        put(g, "PLIMM(P33, %d);", elsewhere);

    if (other != NULL && is_plain(callee) && is_plain(other) && chance(g, 25)) {
        account_for(g, other);
        pass_values(g, callee->arguments > other->arguments ? callee->arguments : other->arguments);
        put(g, "PLIMM(P34, %d); CND($v); PLIMM(P34, %d); PCALL(P34);", callee->label, other->label);
    } else {
        pass_values(g, callee->arguments);
        if (has_narrow_frame(callee))
            call_through_narrow_frame(g, callee);
        else
            transfer(g, callee->label);
    }
    if (chance(g, 80))
        put(g, "$d $x R30;");
    if (callee->escapes)
        put(g, "R2E += 7; ELB(%d);", elsewhere);
}

static void put_frame(Generator *g, const char *operation, Frame frame)
{
    put(g, "%s(%d, %d, %d, %d, %d, 0);", operation, frame.integers, frame.bit, frame.pointers, frame.floats,
        frame.float_bit);
}

/* For the main program's outermost level, where nothing will want to pop the stack. */
void write_abandoned_frame(Generator *g)
{
    int callee = new_label(g);
    int done = new_label(g);
    put(g, "CALL(%d); JMP(%d);", callee, done);
    put(g, "beginFunc(%d); $d $x $e; CND($v); RET(); $d $x $e; endFunc();", callee);
    put(g, "LB0(%d);", done);
    replace_lost_wides(g, full_frame);
}

static void choose_frame(Generator *g, Function *function)
{
    int kind = function->most_depth > 0 ? 0 : between(g, 0, 9);
    function->has_frame = kind < 8;
    function->is_leaf = !function->has_frame && chance(g, 70);
    if (kind < 5) {
        function->frame = full_frame;
    } else if (kind < 7) {
        function->frame = full_frame;
        function->frame.integers = between(g, 0, LOCAL_INTEGERS);
        function->frame.pointers = between(g, 0, LOCAL_POINTERS);
        function->frame.floats = between(g, 0, g->scale->floats);
    } else if (kind == 7) {
        function->frame = (Frame){.integers = between(g, 1, 6), .pointers = LOCAL_POINTERS, .floats = 3};
        function->frame.bit = 8 * between(g, 1, 3);
        function->frame.float_bit = 32 * between(g, 1, 2);
    }
    if (kind < 7 && has(g, FEATURE_64_BITS) && chance(g, 70))
        function->frame.bit = chance(g, 70) ? (has(g, FEATURE_256_BITS) ? 256 : 64) : any_wide_width(g);
}

void choose_parameter(Generator *g, Function *function)
{
    const Array *model = pick_array(g);
    int count = written_count(model);
    if (count > 0 && !model->is_renewable && !model->is_read_only && chance(g, 45)) {
        function->parameter.type = model->type;
        function->parameter.length = function->parameter.end_written = between(g, (count + 1) / 2, count);
    }
}

static void choose_signature(Generator *g, Function *function)
{
    function->arguments = chance(g, 80) ? between(g, 0, 2) : between(g, 3, 10);
    function->most_depth = chance(g, 25) ? between(g, 1, 5) : 0;
    choose_frame(g, function);
    function->escapes = function->most_depth == 0 && !has_narrow_frame(function) && chance(g, 10);
    choose_parameter(g, function);
}

/* Returns the register that holds the depth, if it recurses. */
static int take_arguments(Generator *g, Function *function)
{
    int depth = 0;
    for (int i = 0; i < function->arguments; i++)
        put(g, "$d $x R%02X;", 0x32 + i);
    if (function->most_depth > 0) {
        depth = hold_integer(g);
        put(g, "R%02X = R31;", depth);
        add_counter(g, (Counter){depth, 0, function->most_depth, 0});
    }
    if (function->parameter.length > 0) {
        int count = hold_integer(g);
        function->parameter.pointer = hold_pointer(g);
        put(g, "R%02X = R30; P%02X = P31;", count, function->parameter.pointer);
        add_counter(g, (Counter){count, 1, function->parameter.length, 0});
        add_array(g, function->parameter);
    }
    return depth;
}

/* Calls the function itself once or twice, perhaps by way of another. */
static void write_recursion(Generator *g, Function *function, int depth)
{
    int target = function->label;
    if (chance(g, 30)) {
        int past = new_label(g);
        target = new_label(g);
        put(g, "JMP(%d);", past);
        if (chance(g, 50))
            put(g, "beginFunc(%d); R2E += R31; CALL(%d); R30 ^= $v; endFunc();", target, function->label);
        else
            put(g, "GLB(%d); R2E ^= R31; JMP(%d);", target, function->label);
        put(g, "LB0(%d);", past);
    }
    put(g, "if (R%02X > 0) {", depth);
    for (int calls = between(g, 1, 2); calls > 0; calls--) {
        if (function->parameter.length > 0)
            pass_array_and_count(g, &function->parameter);
        put(g, "R31 = R%02X - 1;", depth);
        pass_values(g, function->arguments);
        put(g, "CALL(%d); $d $x R30;", target);
        if (target != function->label)
            replace_lost_wides(g, full_frame);
    }
    put(g, "}");
}

static bool shares_frame(const Function *a, const Function *b)
{
    return a->has_frame == b->has_frame && memcmp(&a->frame, &b->frame, sizeof a->frame) == 0;
}

/* The functions are laid out newest first, so this one can fall into the one written before it. */
static void write_return(Generator *g, Function *function)
{
    const Function *next = g->function_count > 0 ? &g->functions[g->function_count - 1] : NULL;
    const Function *other = find_callee(g);
    if (other != NULL && other->tail_label != NO_LABEL && shares_frame(function, other) && chance(g, 15))
        jump_sometimes(g, other->tail_label);
    if (!function->escapes) {
        function->tail_label = new_label(g);
        put(g, "LB0(%d);", function->tail_label);
    }
    put(g, "R30 = $e;");
    if (function->has_frame) {
        put_frame(g, "LEAVE", function->frame);
        if (!has_narrow_frame(function))
            replace_lost_wides(g, function->frame);
    }
    if (function->escapes)
        put(g, "CND($v); %s", chance(g, 50) ? "PJMP(P33);" : "PCP(P30, P33);");

    bool falls = next != NULL && can_call(g, next) && chance(g, 30);
    const Function *successor = falls ? next : other;
    if (successor == NULL || !is_plain(successor) || has_narrow_frame(function) || function->most_depth > 0 ||
        chance(g, 70)) {
        put(g, "RET();");
        return;
    }
    /* From here on the frame protects nothing, so callers must reckon as if it had none. */
    account_for(g, successor);
    function->has_frame = false;
    function->frame = (Frame){0};
    function->tail_label = NO_LABEL;
    pass_values(g, successor->arguments);
    if (!falls)
        put(g, "JMP(%d);", successor->label);
}

static void write_function(Generator *g, Function *function)
{
    put(g, "GLB(%d);", function->label);
    if (function->has_frame)
        put_frame(g, "ENTER", function->frame);
    g->scope.depth = 1;
    int depth = take_arguments(g, function);
    int kept_return = !function->has_frame && !function->is_leaf ? hold_pointer(g) : -1;
    int kept_escape = function->escapes ? hold_pointer(g) : -1;
    if (kept_return >= 0)
        put(g, "P%02X = P30;", kept_return);
    if (kept_escape >= 0)
        put(g, "P%02X = P33;", kept_escape);

    int end = g->scope.exit_label = new_label(g);
    g->scope.repeats = 2L << function->most_depth;
    write_statements(g, chance(g, 40) ? 1 : 4);
    if (function->most_depth > 0) {
        write_recursion(g, function, depth);
        write_statements(g, 1);
    }
    put(g, "LB0(%d);", end);
    if (kept_return >= 0)
        put(g, "P30 = P%02X;", kept_return);
    if (kept_escape >= 0)
        put(g, "P33 = P%02X;", kept_escape);
    g->scope.held_integers = g->scope.held_pointers = 0;
    g->scope.counter_count = 0;
    write_return(g, function);
}

void add_function(Generator *g)
{
    Function *caller = g->function;
    Scope outer = g->scope;
    Function *function = g->function = &g->functions[g->function_count];
    *function = (Function){.text.arena = g->arena, .label = new_label(g), .has_slips = g->slip_percent > 0};
    choose_signature(g, function);
    write_function(g, function);
    g->function_count++;
    g->function = caller;
    g->scope = outer;
}
