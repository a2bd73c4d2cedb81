/* parse.c - the text of an expression to a tree, by precedence climbing. */
#include <ctype.h>
#include <errno.h>

#include "cli/debug/expression.h"
#include "cli/debug/symbols.h"

typedef struct {
    const OseMap *map;
    const Values *history;
    Expression *expression;
    const char *next;
    unsigned nesting;
} Parser;

/* Longer spellings come before their prefixes. */
static const struct {
    char text[4];
    int precedence;
} binary_operators[] = {{"||", 1}, {"&&", 2},  {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
                        {"<<", 8}, {">>>", 8}, {">>", 8}, {"<=", 7}, {">=", 7}, {"<", 7},  {">", 7},
                        {"@", 9},  {"+", 10},  {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

static bool parse_choice(Parser *parser, uint8_t *index);

bool register_named(const char *name, size_t length, OseBank *bank, unsigned *number)
{
    static const char letters[] = {
        [OSE_BANK_INTEGER] = 'R', [OSE_BANK_FLOAT] = 'F', [OSE_BANK_POINTER] = 'P'};
    if (length == 4 && *name == '$')
        name++;
    else if (length != 3)
        return false;
    const char *letter = memchr(letters, toupper((unsigned char)name[0]), sizeof letters);
    if (letter == NULL || !isdigit((unsigned char)name[1]) || !isxdigit((unsigned char)name[2]))
        return false;
    *bank = (OseBank)(letter - letters);
    *number = (unsigned)strtoul((char[]){name[1], name[2], '\0'}, NULL, 16);
    return *number < REGISTER_COUNT;
}

static bool syntax_error(const Parser *parser)
{
    if (*parser->next == '=')
        return complain(
            "The program's state cannot be changed, since its past is replayed. To compare, write '=='.");
    return *parser->next == '\0' ? complain("The expression ends too soon.")
                                 : complain("A syntax error in expression, near `%.40s'.", parser->next);
}

static bool takes(Parser *parser, const char *token)
{
    if (strncmp(parser->next, token, strlen(token)) != 0)
        return false;
    parser->next = past_blanks(parser->next + strlen(token));
    return true;
}

static bool expect(Parser *parser, const char *token)
{
    return takes(parser, token) || syntax_error(parser);
}

static bool has_room(const Parser *parser)
{
    return (parser->expression->nodes.count < MAX_NODES && parser->nesting <= MAX_NODES) ||
           complain("An expression may have at most %d parts.", MAX_NODES);
}

static bool add_node(Parser *parser, Node node, uint8_t *index)
{
    if (!has_room(parser))
        return false;
    *index = (uint8_t)parser->expression->nodes.count;
    LIST_ADD(parser->expression->nodes, node);
    return true;
}

static bool add_constant(Parser *parser, Value value, const char *end, uint8_t *index)
{
    parser->next = past_blanks(end);
    return add_node(parser, (Node){NODE_CONSTANT, .constant = value}, index);
}

/* As in ASKA, a leading 0 means nothing, and a hexadecimal number may be a pattern of 64 bits. */
static bool parse_number(Parser *parser, uint8_t *index)
{
    const char *start = parser->next;
    bool is_hexadecimal = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
    char *end = NULL;
    errno = 0;
    uint64_t integer = strtoull(start, &end, is_hexadecimal ? 16 : 10);
    Value value = integer_value((int64_t)integer);
    if (!is_hexadecimal && (*end == '.' || tolower((unsigned char)*end) == 'e'))
        value.datum = (OseDatum){OSE_BANK_FLOAT, 64, .as.real = strtod(start, &end)};
    else if (errno != 0 || (!is_hexadecimal && integer > INT64_MAX))
        return complain("The number %.*s does not fit in 64 bits.", (int)(end - start), start);
    if (word_length(end) > 0)
        return complain("Invalid number \"%.*s\".", (int)(end - start + word_length(end)), start);
    return add_constant(parser, value, end, index);
}

static bool parse_character(Parser *parser, uint8_t *index)
{
    static const char escapes[] = "ntr\\'0", meanings[] = "\n\t\r\\'\0";
    const char *at = parser->next + 1;
    int code = (unsigned char)*at;
    if (code == '\\') {
        const char *escape = *++at != '\0' ? strchr(escapes, *at) : NULL;
        code = escape != NULL ? meanings[escape - escapes] : -1;
    }
    return code >= 0 && *at != '\0' && at[1] == '\''
               ? add_constant(parser, integer_value(code), at + 2, index)
               : syntax_error(parser);
}

static bool parse_history(Parser *parser, const char *name, size_t length, uint8_t *index)
{
    unsigned long long number = length == 1 ? parser->history->count : strtoull(name + 1, NULL, 10);
    if (number == 0 || number > parser->history->count)
        return complain("History has not yet reached %.*s.", (int)length, name);
    return add_constant(parser, parser->history->items[number - 1], name + length, index);
}

static bool parse_name(Parser *parser, uint8_t *index)
{
    Node node = {NODE_NAME, .name = parser->next, .length = word_length(parser->next)};
    parser->next = past_blanks(node.name + node.length);
    if (*parser->next == '(') {
        if (node.length != 3 || strncmp(node.name, "len", 3) != 0)
            return complain("No function can be called here but len.");
        node.kind = NODE_LENGTH;
        return takes(parser, "(") && parse_choice(parser, &node.left) && expect(parser, ")") &&
               add_node(parser, node, index);
    }
    if (is_any_variable(parser->map, node.name, node.length))
        return add_node(parser, node, index);
    if (node.name[0] == '$' && strspn(node.name + 1, "0123456789") + 1 == node.length)
        return parse_history(parser, node.name, node.length, index);
    if (node.length == 4 && strncmp(node.name, "null", 4) == 0)
        node = (Node){NODE_CONSTANT, .constant.datum = {OSE_BANK_POINTER, .width = 64}};
    else if (node.length == 3 && strncmp(node.name, "$pc", 3) == 0)
        node.kind = NODE_ADDRESS_NOW;
    else if (register_named(node.name, node.length, &node.bank, &node.number))
        node.kind = NODE_REGISTER;
    else
        return complain("No symbol \"%.*s\" in current context.", (int)node.length, node.name);
    return add_node(parser, node, index);
}

static bool parse_primary(Parser *parser, uint8_t *index)
{
    const char *next = parser->next;
    if (takes(parser, "("))
        return parse_choice(parser, index) && expect(parser, ")");
    if (isdigit((unsigned char)next[next[0] == '.']))
        return parse_number(parser, index);
    if (*next == '\'')
        return parse_character(parser, index);
    return word_length(next) > 0 ? parse_name(parser, index) : syntax_error(parser);
}

static bool parse_postfix(Parser *parser, uint8_t *index)
{
    bool is_good = parse_primary(parser, index);
    while (is_good && takes(parser, "[")) {
        Node node = {NODE_BINARY, '[', .left = *index};
        is_good = parse_choice(parser, &node.right) && expect(parser, "]") && add_node(parser, node, index);
    }
    return is_good;
}

static bool parse_unary(Parser *parser, uint8_t *index)
{
    Node node = {NODE_UNARY, .op = *parser->next};
    parser->nesting++;
    if (!has_room(parser))
        return false;
    bool is_good;
    if (node.op != '\0' && strchr("+-!~*&", node.op) != NULL) {
        parser->next = past_blanks(parser->next + 1);
        is_good = parse_unary(parser, &node.left) && add_node(parser, node, index);
    } else {
        is_good = parse_postfix(parser, index);
    }
    parser->nesting--;
    return is_good;
}

static bool parse_binary(Parser *parser, int least_precedence, uint8_t *index)
{
    if (!parse_unary(parser, index))
        return false;
    for (;;) {
        size_t i = 0;
        while (i < COUNT_OF(binary_operators) &&
               strncmp(parser->next, binary_operators[i].text, strlen(binary_operators[i].text)) != 0)
            i++;
        if (i == COUNT_OF(binary_operators) || binary_operators[i].precedence < least_precedence)
            return true;
        Node node = {NODE_BINARY, .left = *index};
        for (const char *each = binary_operators[i].text; *each != '\0'; each++)
            node.op = node.op << 8 | *each;
        takes(parser, binary_operators[i].text);
        if (!parse_binary(parser, binary_operators[i].precedence + 1, &node.right) ||
            !add_node(parser, node, index))
            return false;
    }
}

static bool parse_choice(Parser *parser, uint8_t *index)
{
    if (!parse_binary(parser, 0, index))
        return false;
    Node node = {NODE_CHOICE, .test = *index};
    return !takes(parser, "?") || (parse_choice(parser, &node.left) && expect(parser, ":") &&
                                   parse_choice(parser, &node.right) && add_node(parser, node, index));
}

Expression *expression_parse(const OseMap *map, const Values *history, const char *text, size_t length)
{
    Expression *expression = resized(NULL, 1, sizeof *expression);
    *expression = (Expression){.text = copy_of(text, length)};
    Parser parser = {map, history, expression, .next = past_blanks(expression->text)};
    uint8_t root;
    if (parse_choice(&parser, &root) && (*parser.next == '\0' || syntax_error(&parser)))
        return expression;
    expression_free(expression);
    return NULL;
}

void expression_free(Expression *expression)
{
    if (expression == NULL)
        return;
    free(expression->text);
    free(expression->nodes.items);
    free(expression);
}
