/* print.c - values, frames, source lines and instructions. Control characters never reach the terminal. */
#include "cli/debug/print.h"

#include "cli/debug/symbols.h"

enum { MOST_ITEMS = 200, BRIEF_ITEMS = 8, BRIEF_CHARACTERS = 40, LEAST_REPEATS = 10, LIMB_COUNT = 4 };

void print_fresh_line(Timeline *timeline)
{
    if (timeline->recorder.host.line_open)
        putchar('\n');
    timeline->recorder.host.line_open = false;
}

/* Numbers */

/* Returns the remainder. */
static unsigned divide(uint64_t *limbs, unsigned base)
{
    uint64_t rest = 0;
    for (size_t i = LIMB_COUNT; i-- > 0;) {
        uint64_t high = rest << 32 | limbs[i] >> 32;
        uint64_t low = high % base << 32 | (uint32_t)limbs[i];
        limbs[i] = high / base << 32 | low / base;
        rest = low % base;
    }
    return (unsigned)rest;
}

/* In decimal a number has a sign. In any other base it is the pattern of its width. */
static void print_integer(OseDatum datum, unsigned base)
{
    uint64_t *limbs = datum.as.limbs;
    bool carries = true;
    for (unsigned i = 0; i < LIMB_COUNT && datum.is_negative; i++) {
        if (base == 10) {
            limbs[i] = ~limbs[i] + carries;
            carries &= limbs[i] == 0;
        } else if (datum.width < 64 * (i + 1)) {
            limbs[i] &= datum.width > 64 * i ? UINT64_MAX >> (64 * (i + 1) - datum.width) : 0;
        }
    }
    char digits[64 * LIMB_COUNT + 1] = "", *first = digits + sizeof digits - 1;
    do
        *--first = "0123456789abcdef"[divide(limbs, base)];
    while ((limbs[0] | limbs[1] | limbs[2] | limbs[3]) != 0);
    printf("%s%s", base == 16 ? "0x" : base == 8 ? "0" : base == 10 && datum.is_negative ? "-" : "", first);
}

/* The fewest digits that read back as the same float. */
static void print_real(OseDatum datum)
{
    char text[40] = "nan";
    for (int digits = datum.width == 32 ? 6 : 15; digits <= 17 && datum.as.real == datum.as.real; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, datum.as.real);
        if ((datum.width == 32 ? strtof(text, NULL) : strtod(text, NULL)) == datum.as.real)
            break;
    }
    fputs(text, stdout);
}

static bool is_textual(uint64_t code)
{
    return (code >= ' ' && code <= '~') || code == '\n' || code == '\t' || code == '\r';
}

static void print_character(uint8_t code, uint8_t quote)
{
    if (code == '\\' || code == quote)
        printf("\\%c", code);
    else if (code >= ' ' && code <= '~')
        putchar(code);
    else if (is_textual(code))
        printf("\\%c", code == '\n' ? 'n' : code == '\t' ? 't' : 'r');
    else
        printf("\\%03o", code);
}

/* Arrays and pointers */

static Value element_at(const Timeline *timeline, OsePointer start, int64_t index)
{
    start.index = (int64_t)((uint64_t)start.index + (uint64_t)index);
    Value element;
    read_element(timeline, start, &element);
    return element;
}

/* Bytes are text if all are printable, up to the end or to a last 0. Returns how many, or 0. */
static int64_t text_length(const Timeline *timeline, OsePointer start, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        Value element = element_at(timeline, start, i);
        if (element.datum.bank != OSE_BANK_INTEGER || element.datum.width != 8)
            return 0;
        if (!is_textual(element.datum.as.limbs[0]))
            return element.datum.as.limbs[0] == 0 && i == count - 1 ? i : 0;
    }
    return count;
}

static void print_text(const Timeline *timeline, OsePointer start, int64_t count, int64_t most)
{
    putchar('"');
    for (int64_t i = 0; i < count && i < most; i++)
        print_character((uint8_t)element_at(timeline, start, i).datum.as.limbs[0], '"');
    fputs(count > most ? "\"..." : "\"", stdout);
}

static int64_t repeats_at(const Timeline *timeline, OsePointer start, int64_t index, int64_t count)
{
    Value first = element_at(timeline, start, index);
    /* A slice may reach billions of elements past either end of its array. */
    int64_t place = first.place.index, left = count - index;
    if ((uint64_t)place >= ose_stepper_target(timeline->stepper, start).length)
        return place < 0 && place > -left ? -place : left;
    int64_t end = index + 1;
    for (; end < count && !timeline->recorder.host.gives_up; end++) {
        Value next = element_at(timeline, start, end);
        if (!values_equal(&first, &next))
            break;
    }
    return end - index;
}

static void print_elements(const Timeline *timeline, OsePointer start, int64_t count, Style style)
{
    int64_t characters = style.format == 0 ? text_length(timeline, start, count) : 0;
    if (characters > 0) {
        print_text(timeline, start, characters, style.is_brief ? BRIEF_CHARACTERS : MOST_ITEMS);
        return;
    }
    int64_t index = 0;
    putchar('{');
    for (int items = 0; index < count && items < (style.is_brief ? BRIEF_ITEMS : MOST_ITEMS); items++) {
        Value element = element_at(timeline, start, index);
        int64_t repeats = style.is_brief ? 1 : repeats_at(timeline, start, index, count);
        fputs(items > 0 ? ", " : "", stdout);
        print_value(timeline, &element, (Style){style.format, .is_brief = true});
        if (repeats > LEAST_REPEATS)
            printf(" <repeats %" PRId64 " times>", repeats);
        index += repeats > LEAST_REPEATS ? repeats : 1;
    }
    fputs(index < count ? "...}" : "}", stdout);
}

static void print_pointer(const Timeline *timeline, const Value *value, Style style)
{
    static const char *const kinds[] = {[OSE_TARGET_NULL] = "null",
                                        [OSE_TARGET_API] = "<the API>",
                                        [OSE_TARGET_UNMADE] = "not yet allocated",
                                        [OSE_TARGET_FREED] = "freed",
                                        [OSE_TARGET_STATIC] = "static",
                                        [OSE_TARGET_STACK] = "stack",
                                        [OSE_TARGET_HEAP] = "heap",
                                        [OSE_TARGET_VIEW] = "view",
                                        [OSE_TARGET_READ_ONLY] = "read-only"};
    OsePointer pointer = value->datum.as.pointer;
    OseTarget target = ose_stepper_target(timeline->stepper, pointer);
    if (target.kind == OSE_TARGET_CODE) {
        printf("<code %s>", function_at(timeline->map, target.number).text);
    } else if (target.kind < OSE_TARGET_CODE) {
        fputs(kinds[target.kind], stdout);
    } else if (target.kind <= OSE_TARGET_FREED) {
        printf("<%s array of %s>", kinds[target.kind], target.type);
    } else if (value->is_array) {
        print_elements(timeline, pointer, value->length, style);
    } else {
        printf("<%s #%" PRIu32 " %s[%" PRIu32 "]>", kinds[target.kind], target.number, target.type,
               target.length);
        if (pointer.index != 0)
            printf("%+" PRId64, pointer.index);
        if (!style.is_brief && (uint64_t)pointer.index < target.length) {
            putchar(' ');
            print_elements(timeline, pointer, target.length - pointer.index, style);
        }
    }
}

void print_value(const Timeline *timeline, const Value *value, Style style)
{
    const OseDatum *datum = &value->datum;
    if (value->absence != NULL)
        printf("<%s>", value->absence);
    else if (datum->bank == OSE_BANK_POINTER)
        print_pointer(timeline, value, style);
    else if (datum->bank == OSE_BANK_FLOAT)
        print_real(*datum);
    else
        print_integer(*datum, style.format == 'x'   ? 16
                              : style.format == 'o' ? 8
                              : style.format == 't' ? 2
                                                    : 10);
    if (value->absence == NULL && datum->bank == OSE_BANK_INTEGER && style.format == 'c') {
        fputs(" '", stdout);
        print_character((uint8_t)datum->as.limbs[0], '\'');
        putchar('\'');
    }
    if (value->is_register && datum->bank != OSE_BANK_POINTER)
        printf(" (width %u)", datum->width);
}

/* Code */

void print_place(const Timeline *timeline, uint32_t address)
{
    const OseInstruction *instruction = &timeline->map->instructions[address];
    fputs(timeline->map->sources[instruction->source].name, stdout);
    if (instruction->line != 0)
        printf(":%" PRIu32, instruction->line);
    else
        printf(", address %" PRIu32, address);
}

void print_frame(Timeline *timeline, uint32_t depth)
{
    const OseMap *map = timeline->map;
    OseFrame frame = ose_stepper_frame(timeline->stepper, depth);
    const char *separator = "";
    printf("%s (", function_of(map, frame, depth).text);
    for (uint32_t i = 0; i < map->variable_count; i++) {
        const OseVariable *variable = &map->variables[i];
        if (!variable->is_parameter || variable->enter != frame.enter)
            continue;
        Value value;
        read_variable(&(Evaluation){timeline, .depth = depth}, variable, &value);
        printf("%s%s=", separator, variable->name);
        print_value(timeline, &value, (Style){.is_brief = true});
        separator = ", ";
    }
    fputs(") at ", stdout);
    print_place(timeline, frame.address);
    putchar('\n');
}

uint32_t print_source_lines(const OseSourceFile *source, uint32_t first, uint32_t count)
{
    uint32_t printed = 0;
    size_t size = source->text.size;
    const uint8_t *text = source->text.data;
    for (uint32_t line = 1; size > 0 && printed < count; line++) {
        const uint8_t *newline = memchr(text, '\n', size);
        size_t length = newline != NULL ? (size_t)(newline + 1 - text) : size;
        if (line >= first) {
            printf("%" PRIu32 "\t", line);
            for (size_t i = 0; i < length && text[i] != '\n' && text[i] != '\r'; i++)
                putchar(text[i] < ' ' && text[i] != '\t' ? ' ' : text[i]);
            putchar('\n');
            printed++;
        }
        text += length;
        size -= length;
    }
    return printed;
}

static void print_bytes(void *context, OseBytes bytes)
{
    fwrite(bytes.data, 1, bytes.size, context);
}

void print_instruction(const Timeline *timeline, uint32_t address, const char *margin)
{
    OseError error;
    printf("%s%5" PRIu32 ":\t", margin, address);
    if (ose_stepper_list(timeline->stepper, address, (OseSink){print_bytes, stdout}, &error) != OSE_OK)
        fputs(error.message, stdout);
    putchar('\n');
}

void print_code_at(const Timeline *timeline, uint32_t address, bool with_instruction)
{
    const OseInstruction *instruction = &timeline->map->instructions[address];
    const OseSourceFile *source = &timeline->map->sources[instruction->source];
    bool has_text = instruction->line != 0 && print_source_lines(source, instruction->line, 1) > 0;
    if (!has_text && instruction->line != 0)
        printf("%" PRIu32 "\tin %s\n", instruction->line, source->name);
    if (!has_text || with_instruction)
        print_instruction(timeline, address, "=> ");
}
