/* random_generator.h - what the parts of the random-program generator share.
 *
 * Programs are right by construction. Any statement may overwrite a *value* register, a *narrow* one or a
 * float. *Control* registers and local pointers are held by one construct at a time, so loops end and the
 * generator knows the range of every index. Mistakes come only from slips(), which each construct asks at
 * the places where a programmer could be off by one. */
#ifndef OSE_TESTS_RANDOM_GENERATOR_H
#define OSE_TESTS_RANDOM_GENERATOR_H

#include "base/text.h"
#include "bytecode/types.h"

enum {
    LOCAL_INTEGERS = 0x20,
    LOCAL_POINTERS = 0x10,
    GLOBALS_END = 0x2E,
    MOST_COUNTERS = 32,
    MOST_ARRAYS = 32,
    MOST_FUNCTIONS = 8,
    MOST_STATEMENT_KINDS = 48,
    WINDOW_WIDTH = 24,
    WINDOW_HEIGHT = 16,
    NO_LABEL = 0
};

/* A program uses only some of these, and a third of the programs use none. */
typedef enum {
    FEATURE_64_BITS = 1 << 0,
    FEATURE_256_BITS = 1 << 1, /* which comes with the one above */
    FEATURE_FLOAT_CELLS = 1 << 2,
    FEATURE_POINTERS = 1 << 3,
    FEATURE_VIEWS = 1 << 4,
    FEATURE_FORMATS = 1 << 5,
    FEATURE_MODULES = 1 << 6,
    FEATURE_END = 1 << 7
} Feature;

/* Pointer registers that start_pointers sets, and that never change. */
enum { NULL_POINTER = 0x20, DEAD_POINTER, CODE_POINTER, POINTER_TABLE, POINTER_TABLE_LENGTH = 4 };

enum { INDEX = 0x3C }; /* the temporary that holds a computed index */

/* The library's work takes a number, whether to make a mistake, and perhaps an array. */
#define WORK_SIGNATURE "iip:i"

/* A held register whose value, less `bias` and wrapping, lies in low..high. */
typedef struct {
    int reg;
    int low, high;
    uint32_t bias;
} Counter;

typedef struct {
    int pointer;
    ElementType type;
    int length;
    int first_written, end_written; /* the cells that are sure to be readable */
    bool is_read_only;
    bool is_renewable; /* any statement may free and remake it, so it must have no other pointer */
} Array;

static inline int written_count(const Array *array)
{
    return array->end_written - array->first_written;
}

static inline const char *type_name(const Array *array)
{
    return type_table[array->type].name;
}

/* What a statement may use. A construct copies the scope, adds to it, and puts the copy back. */
typedef struct {
    Counter counters[MOST_COUNTERS];
    int counter_count;
    Array arrays[MOST_ARRAYS];
    int array_count;
    uint64_t held_integers, held_pointers;
    int depth;
    long repeats;   /* how often a statement here may run, for each run of its function */
    bool can_break; /* `break` and `continue` are safe */
    int exit_label; /* a place further out that it is safe to jump to */
} Scope;

/* The operands of ENTER and LEAVE. */
typedef struct {
    int integers, bit, pointers, floats, float_bit;
} Frame;

typedef struct {
    Text text;
    int label;
    int tail_label; /* where another function with the same frame may join it */
    bool has_frame;
    Frame frame;
    bool is_leaf; /* it leaves P30 alone, so it cannot call even the API */
    bool has_slips;
    int arguments;   /* values, from R32 */
    Array parameter; /* if it has a length: what P31 points at; R30 is from 1 to that length */
    int most_depth;  /* if it recurses: the largest R31 */
    bool escapes;    /* it may return to P33 instead */
    long cost;       /* in statements run */
    uint64_t used_integers, used_pointers; /* held by it, or lost in its calls */
} Function;

/* How much a program has of each thing, at most. */
typedef struct {
    int values; /* local value registers, unless it is crowded */
    int floats;
    int global_arrays;
    int functions;
    int stages, faulty_stages, faulty_stencils;
    int depth;           /* of nested statements */
    int block;           /* statements in one block */
    int budget;          /* statements that the main program runs; a function runs a tenth */
    int feature_percent; /* the chance of each feature */
    int crowded_percent; /* the chance of using every register */
} Scale;

typedef struct {
    Arena *arena;
    const Scale *scale;
    uint64_t random_state;
    unsigned features;
    uint64_t controls, values, narrows; /* sets of integer registers */
    int narrow_widths[LOCAL_INTEGERS];  /* the least width that each has, which its value always fits */
    uint64_t wides;
    struct {
        int least, most;
    } wide_widths[GLOBALS_END];
    uint64_t singles; /* the float registers of width 32 */
    ElementType favourite_types[3];
    int weights[MOST_STATEMENT_KINDS];
    bool reads_leftovers;
    int slip_percent;
    int label_count;
    bool is_library;
    bool catches; /* its heavy calls may catch traps */
    const Function *library_work;

    Function functions[MOST_FUNCTIONS];
    int function_count; /* of finished ones, which are all that may be called */
    Function *function; /* the one being written; the main program counts as one */
    Scope scope;
} Generator;

static inline bool has(const Generator *g, Feature feature)
{
    return (g->features & feature) != 0;
}

/* random_text.c. To keep seeds portable, no expression may draw two numbers in an unspecified order. */

int between(Generator *g, int low, int high);
bool chance(Generator *g, int percent);
/* Whether to make a mistake here. */
bool slips(Generator *g);
/* 0, or after a slip 1 or -1. */
int slip_by_one(Generator *g);
int member_of(Generator *g, uint64_t set);
#define ONE_OF(g, array) ((array)[between((g), 0, (int)COUNT_OF(array) - 1)])

const char *spell(Generator *g, const char *format, ...) PRINTF_LIKE(2);
/* Writes a line. After printf's conversions, each of these becomes a random one of its kind:
 *   $d value register to write    $v register to read    $k constant    $o $v or $k    $e expression
 *   $r relation    $c condition    $x assignment operator    $z zero, perhaps unknown to the compiler
 * R3C (an index), R3D and R3E are temporaries, R2E is the checksum, and R2F is the unknown zero. */
void put(Generator *g, const char *format, ...) PRINTF_LIKE(2);

int new_label(Generator *g);
int hold_integer(Generator *g);
int hold_pointer(Generator *g);
void add_counter(Generator *g, Counter counter);
void add_array(Generator *g, Array array);
/* Each array in scope is as likely as another. */
const Array *pick_array(Generator *g);
/* An operand with this value: a constant, or a register that is held until the scope ends. */
const char *known(Generator *g, int32_t value);

/* random_program.c */

void write_statements(Generator *g, int most);
/* Whether there is time left to run so many more statements here. */
bool can_afford(const Generator *g, long cost);

/* random_values.c */

void reset_integer(Generator *g, int reg);
int float_width(const Generator *g, int reg);
void reset_float(Generator *g, int reg);
void fold_float(Generator *g, int reg);
void write_arithmetic(Generator *g);
void write_mixing(Generator *g);
void write_division(Generator *g);
void write_selection(Generator *g);
void write_narrow(Generator *g);
void write_float(Generator *g);

/* random_wide.c */

int any_wide_width(Generator *g);
/* Gives a temporary some value at this width. */
void make_wide(Generator *g, int reg, int width);
void reset_wide(Generator *g, int reg);
void fold_wide(Generator *g, int reg);
/* Sets again those that may have come back undefined from the frame. */
void replace_lost_wides(Generator *g, Frame frame);
void write_wide(Generator *g);
void write_wide_loop(Generator *g);

/* random_flow.c */

typedef enum { UPWARD, DOWNWARD } Direction;

/* Opens a loop that visits `low` and every stride-th number after it below `end`. Returns its counter, which
 * has no bias. The caller restores the scope after close_loop. */
int open_loop(Generator *g, int low, int end, int stride, Direction direction);
void close_loop(Generator *g);
void jump_sometimes(Generator *g, int label);
void write_loop(Generator *g);
void write_branch(Generator *g);
void write_cases(Generator *g);
void write_exit(Generator *g);
void write_tangle(Generator *g);
void write_state_machine(Generator *g);

/* random_access.c */

/* Returns a register, computed if need be, that is at least `low` and below `end`. */
int index_between(Generator *g, int low, int end);
/* The newest array in scope is the likeliest. */
Array any_array(Generator *g);
void store_through(Generator *g, const Array *array, const char *address, int pointer);
void load_through(Generator *g, const Array *array, const char *address, int pointer);
void store_at(Generator *g, const Array *array, int index);
void load_at(Generator *g, const Array *array, int index);
void walk_array(Generator *g, const Array *array, int low, int end, bool stores);
void fold_array(Generator *g, const Array *array);
void write_access(Generator *g);
void write_guarded_access(Generator *g);
void write_sweep(Generator *g);
void write_unwriting(Generator *g);

/* random_cells.c */

ElementType any_element_type(Generator *g);
void store_other_cell(Generator *g, ElementType type, const char *address, int pointer);
void load_other_cell(Generator *g, ElementType type, const char *address, int pointer);

/* random_pointers.c */

void start_pointers(Generator *g);
void pass_through_memory(Generator *g, int pointer);
void write_pointer_relation(Generator *g);
void write_pointer_check(Generator *g);
void write_pointer_walk(Generator *g);
void write_list(Generator *g);
void write_view(Generator *g);
void write_fill_through_view(Generator *g);

/* random_arrays.c */

void add_global_array(Generator *g, int pointer);
void write_local_array(Generator *g);
void write_alias(Generator *g);
void write_renewal(Generator *g);

/* random_rows.c */

void write_rows(Generator *g);

/* random_stencils.c */

void write_stencil(Generator *g);

/* random_limits.c */

/* Likely to be a mistake. */
void write_wild_loop(Generator *g);
void write_transfer(Generator *g);

/* random_calls.c */

/* Sets P31 to a place in some array that has the parameter's cells. */
void pass_array(Generator *g, const Array *parameter);
/* Perhaps gives the function a parameter, modelled on a global array. */
void choose_parameter(Generator *g, Function *function);
void add_function(Generator *g);
void write_call(Generator *g);
void write_abandoned_frame(Generator *g);

/* random_api.c */

void write_api_call(Generator *g);
void write_drawing(Generator *g);
void write_file_use(Generator *g);
void write_formatting(Generator *g);
void write_block_transfer(Generator *g);

/* random_modules.c */

void write_small_exports(Generator *g, const char *own, const char *other);
void write_array_exports(Generator *g);
void write_work_imports(Generator *g);
void write_heavy_call(Generator *g);

/* random_mistakes.c */

void write_mistake(Generator *g);

#endif
