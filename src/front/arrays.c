/* arrays.c - the arrays that a compiler makes by itself: on the stack for a scope, and static.
 *
 * Every jump and label knows which stack arrays exist at its place. Once all labels are known, a jump gets
 * the code that frees the difference. */
#include "front/passes.h"

static uint32_t depth_of(const LocalArray *array)
{
    return array == NULL ? 0 : array->depth;
}

static const LocalArray *add_array(Emitter *emitter, LocalArray array)
{
    array.outer = emitter->arrays;
    array.depth = depth_of(array.outer) + 1;
    array.is_in_function |= array.outer != NULL && array.outer->is_in_function;
    emitter->has_arrays = true;
    return arena_copy(scratch_of(emitter), &array, sizeof array);
}

const LocalArray *function_floor(Emitter *emitter)
{
    return add_array(emitter, (LocalArray){.type = T_NONE, .is_in_function = true});
}

static void allocate_or_free(Emitter *emitter, Op op, Reg pointer, const LocalArray *array)
{
    Reg length = array->length;
    if (length == NO_REGISTER) {
        length = local_new(emitter, NULL, INT32_TYPE);
        emit_constant(emitter, length, array->constant_length);
    }
    emit_typed_allocation(emitter, op, pointer, array->type, length);
}

void emit_array(Emitter *emitter, Reg pointer, ElementType type, Reg length, int32_t constant_length)
{
    emitter->arrays =
        add_array(emitter, (LocalArray){.length = length, .constant_length = constant_length, .type = type});
    allocate_or_free(emitter, OP_TALLOC, pointer, emitter->arrays);
}

static void free_down_to(Emitter *emitter, const LocalArray *array, const LocalArray *kept)
{
    for (; depth_of(array) > depth_of(kept) && array->type != T_NONE; array = array->outer)
        allocate_or_free(emitter, OP_TFREE, REG_SCRATCH, array);
}

void emit_array_frees(Emitter *emitter, const LocalArray *kept)
{
    free_down_to(emitter, emitter->arrays, kept);
}

/* Jumps */

/* Why no jump can go from the one place to the other, or NULL. */
static const char *obstacle(const LocalArray *from, const LocalArray *to)
{
    for (; depth_of(from) > depth_of(to); from = from->outer) {
        if (from->type == T_NONE)
            return "out of its function";
    }
    if (from == to)
        return NULL;
    if (from == NULL || !from->is_in_function)
        return to->is_in_function ? "into a function" : "past the declaration of an array";
    return to->is_in_function ? "past the declaration of an array" : "out of its function";
}

static void emit_leaving_jump(Emitter *emitter, Instr jump, const LocalArray *from, const LocalArray *to)
{
    bool is_conditional = emitter->module->code.count > 0 && VEC_LAST(emitter->module->code).op == OP_CND;
    LabelId taken = label_new(emitter), past = label_new(emitter);
    if (is_conditional) {
        emit_jump(emitter, taken);
        emit_jump(emitter, past);
        emit_label(emitter, taken, LABEL_LOCAL);
    }
    free_down_to(emitter, from, to);
    emit(emitter, jump);
    emit_label(emitter, past, LABEL_LOCAL);
}

void free_arrays_at_jumps(Emitter *emitter)
{
    Code code = take_code(emitter);
    for (uint32_t at = 0; at < code.count; at++) {
        Instr instr = code.items[at];
        const LocalArray *from = NULL, *to = NULL;
        if (instr.op == OP_PLIMM && instr_is_jump(&instr) && !is_call_at(code, at)) {
            from = instr.line == 0 ? NULL : operands_of(emitter, &instr)->arrays;
            to = emitter->labels.items[instr.imm].arrays;
        }
        emitter->at = instr.origin;
        emitter->diagnostics->muted = false;
        if (from == to)
            emit(emitter, instr);
        else if (obstacle(from, to) != NULL)
            report_error(emitter->diagnostics, instr.origin, "this jumps %s", obstacle(from, to));
        else
            emit_leaving_jump(emitter, instr, from, to);
    }
}

/* Static data */

static size_t size_of(DataBlock block)
{
    return block.type == T_VPTR ? 0 : (size_t)block.length << type_table[block.type].cell_shift;
}

bool take_static_room(Emitter *emitter, ElementType type, uint32_t length)
{
    enum { MAX_STATIC_MEBIBYTES = 256 };
    uint64_t bytes = emitter->static_bytes + ((uint64_t)length << type_table[type].cell_shift);
    if (bytes > (uint64_t)MAX_STATIC_MEBIBYTES << 20) {
        report_error(emitter->diagnostics, emitter->at, "the program has more than %d MiB of static data",
                     MAX_STATIC_MEBIBYTES);
        return false;
    }
    emitter->static_bytes = bytes;
    return true;
}

LabelId static_data_new(Emitter *emitter, ElementType type, uint32_t length, void **cells)
{
    StaticData data = {{.length = length, .type = type}, label_new(emitter), emitter->at};
    *cells = data.block.cells = arena_array(scratch_of(emitter), size_of(data.block), 1);
    emitter->labels.items[data.label].placed = true;
    VEC_PUSH(scratch_of(emitter), emitter->static_data, data);
    return data.label;
}

/* Coming last, they leave P01 to P04 to the program's own blocks. */
void append_static_data(Emitter *emitter)
{
    Module *module = emitter->module;
    VEC_EACH (const StaticData, data, emitter->static_data) {
        if (!emitter->labels.items[data->label].used)
            continue;
        if (VEC_LAST(module->code).op != OP_DATA) /* or a label at the end would name this block */
            module_append(module, (Instr){.op = OP_NOP, .origin = data->at});
        module_append(module,
                      (Instr){.op = OP_LB, .imm = data->label, .type = LABEL_GLOBAL, .origin = data->at});
        void *cells = module_append_data(module, data->block.type, data->block.length, data->at);
        if (size_of(data->block) > 0)
            memcpy(cells, data->block.cells, size_of(data->block));
    }
}
