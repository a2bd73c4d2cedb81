/* symbols.c - find variables, functions and lines in a program's map. */
#include "cli/debug/symbols.h"

static bool is_named(const char *own, const char *name, size_t length)
{
    return own != NULL && strncmp(own, name, length) == 0 && own[length] == '\0';
}

/* Variables */

typedef enum { HIDDEN, DECLARED_ELSEWHERE, DECLARED_ABOVE, IN_BLOCK } Closeness;

static Closeness closeness(const OseMap *map, OseFrame frame, const OseVariable *variable)
{
    const OseInstruction *here = &map->instructions[frame.address];
    bool is_above = variable->source == here->source && variable->first_line <= here->line;
    if (variable->enter != OSE_NO_ADDRESS && variable->enter != frame.enter)
        return HIDDEN;
    if (variable->enter != OSE_NO_ADDRESS || variable->last_line != UINT32_MAX)
        return is_above && here->line <= variable->last_line ? IN_BLOCK : HIDDEN;
    if (map->sources[variable->source].module != map->sources[here->source].module)
        return HIDDEN;
    return is_above ? DECLARED_ABOVE : DECLARED_ELSEWHERE;
}

const OseVariable *variable_named(const OseMap *map, OseFrame frame, const char *name, size_t length)
{
    const OseVariable *best = NULL;
    Closeness closest = DECLARED_ELSEWHERE;
    for (uint32_t i = 0; i < map->variable_count; i++) {
        const OseVariable *variable = &map->variables[i];
        if (is_named(variable->name, name, length) && closeness(map, frame, variable) >= closest) {
            best = variable;
            closest = closeness(map, frame, variable);
        }
    }
    return best;
}

bool is_any_variable(const OseMap *map, const char *name, size_t length)
{
    for (uint32_t i = 0; i < map->variable_count; i++)
        if (is_named(map->variables[i].name, name, length))
            return true;
    return false;
}

/* A function that is written by hand may declare its names outside any block. */
bool is_local_of(const OseMap *map, OseFrame frame, uint32_t depth, const OseVariable *variable)
{
    Closeness how = closeness(map, frame, variable);
    if (how == DECLARED_ABOVE)
        return depth == 0 ||
               (variable->is_bound && variable->first_line >= map->instructions[frame.entry].line);
    return how == IN_BLOCK ||
           (how == DECLARED_ELSEWHERE && depth == 0 && map->instructions[frame.address].line == 0);
}

/* Functions */

size_t label_from(const OseMap *map, uint32_t address)
{
    size_t low = 0, high = map->label_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (map->labels[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

FunctionName name_of_label(const OseLabel *label)
{
    FunctionName name;
    if (label->name != NULL)
        snprintf(name.text, sizeof name.text, "%s", label->name);
    else
        snprintf(name.text, sizeof name.text, "label_%" PRIu32, label->number);
    return name;
}

FunctionName function_at(const OseMap *map, uint32_t entry)
{
    const OseLabel *best = NULL;
    for (size_t i = label_from(map, entry); i < map->label_count && map->labels[i].address == entry; i++)
        if (best == NULL || map->labels[i].is_function)
            best = &map->labels[i];
    return best != NULL ? name_of_label(best) : (FunctionName){"<export>"};
}

static bool has_label(const OseMap *map, const char *name)
{
    for (uint32_t i = 0; i < map->label_count; i++)
        if (is_named(map->labels[i].name, name, strlen(name)))
            return true;
    return false;
}

FunctionName function_of(const OseMap *map, OseFrame frame, uint32_t depth)
{
    if (depth > 0)
        return function_at(map, frame.entry);
    return has_label(map, "main") ? (FunctionName){"<top level>"} : (FunctionName){"main"};
}

bool is_library_source(const OseMap *map, uint32_t source)
{
    return source > 0 && strncmp(map->sources[source].name, "stdlib/", strlen("stdlib/")) == 0;
}

/* Locations */

static size_t stem_length(const char *name, size_t length)
{
    size_t dot = length;
    while (dot > 0 && name[dot - 1] != '.' && name[dot - 1] != '/')
        dot--;
    return dot > 0 && name[dot - 1] == '.' ? dot - 1 : length;
}

/* A program file has the lines of its source, so it goes by that name too. */
static bool names_source(const OseSourceFile *source, const char *name, size_t length)
{
    size_t own = strlen(source->name);
    if (source->text.size == 0) {
        own = stem_length(source->name, own);
        length = stem_length(name, length);
    }
    if (length > own || memcmp(source->name + own - length, name, length) != 0)
        return false;
    return length == own || strchr("/\\", source->name[own - length - 1]) != NULL;
}

/* A line with no code stands for the next that has some. A file may be in the map more than once. */
static void locate_line(const OseMap *map, Location *location)
{
    const char *file = map->sources[location->source].name;
    uint32_t best = UINT32_MAX;
    for (uint32_t address = 0; address < map->instruction_count; address++) {
        const OseInstruction *each = &map->instructions[address];
        if (!each->starts_line || each->line < location->line || each->line > best ||
            (each->source != location->source && strcmp(map->sources[each->source].name, file) != 0))
            continue;
        if (each->line < best)
            location->addresses.count = 0;
        best = each->line;
        LIST_ADD(location->addresses, address);
    }
}

static void add_address(const OseMap *map, Location *location, uint32_t address)
{
    location->source = map->instructions[address].source;
    location->line = map->instructions[address].line;
    LIST_ADD(location->addresses, address);
}

/* A function is entered once its prologue has run. */
static void locate_labels(const OseMap *map, const char *name, size_t length, bool are_functions,
                          Location *location)
{
    size_t prefix = length > 2 && strncmp(name, "L_", 2) == 0 ? 2 : 0; /* in ASKA, L_x is the label x */
    for (uint32_t i = 0; i < map->label_count; i++) {
        const OseLabel *label = &map->labels[i];
        if (label->is_function != are_functions || (!is_named(label->name, name + prefix, length - prefix) &&
                                                    !is_named(name_of_label(label).text, name, length)))
            continue;
        uint32_t address = label->address;
        while (are_functions && address + 1 < map->instruction_count &&
               !map->instructions[address].starts_line)
            address++;
        add_address(map, location, address);
    }
}

static bool locate_function(const OseMap *map, uint32_t first_address, const char *name, size_t length,
                            Location *location)
{
    locate_labels(map, name, length, true, location);
    if (location->addresses.count == 0)
        locate_labels(map, name, length, false, location);
    if (location->addresses.count == 0 && is_named("main", name, length))
        add_address(map, location, first_address);
    return location->addresses.count > 0 ||
           complain("Function \"%.*s\" not defined.%s", (int)length, name,
                    map->sources[0].text.size > 0 ? " One that nothing calls is left out of the program."
                                                  : " A program file has no names; see 'info functions'.");
}

static bool take_file(const OseMap *map, const char **text, Location *location)
{
    const char *colon = strrchr(*text, ':');
    const char *condition = strstr(*text, " if");
    while (colon != NULL && colon > *text && (*colon != ':' || (condition != NULL && colon > condition)))
        colon--;
    if (colon == NULL || colon == *text)
        return true;
    size_t length = (size_t)(colon - *text);
    for (location->source = 0; location->source < map->source_count; location->source++) {
        if (names_source(&map->sources[location->source], *text, length)) {
            *text = past_blanks(colon + 1);
            return true;
        }
    }
    return complain("No source file named %.*s.", (int)length, *text);
}

bool location_read(const OseMap *map, uint32_t first_address, const char **text, Location *location)
{
    char sign = **text;
    uint32_t number;
    if (sign == '*' || sign == '+' || sign == '-') {
        *text = past_blanks(*text + 1);
        if (!take_count(text, &number))
            return complain("A decimal number must follow '%c'.", sign);
        if (sign == '*' && number >= map->instruction_count)
            return complain("The addresses are 0 to %" PRIu32 ".", map->instruction_count - 1);
        if (sign == '*') {
            add_address(map, location, number);
            return true;
        }
        if (sign == '+')
            number = number < UINT32_MAX - location->line ? location->line + number : UINT32_MAX;
        else
            number = number < location->line ? location->line - number : 1;
    } else if (!take_file(map, text, location)) {
        return false;
    } else if (!take_count(text, &number)) {
        const char *name = *text;
        size_t length = word_length(name);
        *text = past_blanks(name + length);
        return length > 0 ? locate_function(map, first_address, name, length, location)
                          : complain("Expected a line, FILE:LINE, a function or *ADDRESS.");
    }
    location->line = number > 0 ? number : 1;
    locate_line(map, location);
    return true;
}
