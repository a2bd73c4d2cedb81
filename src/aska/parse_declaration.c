/* parse_declaration.c - the grammar of types, variables and functions. */
#include "aska/parser.h"

static Type parse_base_type(Parser *parser)
{
    Type type = INT32_TYPE;
    if (parser_current_word(parser) == WORD_TYPE)
        type = (Type)parser->token.name->value;
    parser->program.is_typed |= type != INT32_TYPE && type != ANY_POINTER_TYPE;
    if (parser_accept_word(parser, WORD_TYPE))
        return type;
    Speller speller = {.word = parser->token.kind == TOKEN_NAME ? parser->token.name->text : ""};
    if (advise_on_c_word(&speller))
        report_unknown_type(parser, parser->token.name, parser->token.at);
    else
        parser_report_expected(parser, "a type");
    return type;
}

static Type parse_stars(Parser *parser, Type type)
{
    while (parser_accept(parser, TOKEN_STAR)) {
        if (type / POINTER_TO == MAX_POINTER_DEPTH)
            report_error(parser->diagnostics, parser->previous.at, "pointers are nested more than %d deep",
                         MAX_POINTER_DEPTH);
        else
            type += POINTER_TO;
    }
    return type;
}

/* type = TYPE "*"* */
Type parse_type(Parser *parser)
{
    parser->program.is_typed = true;
    return parse_stars(parser, parse_base_type(parser));
}

/* The newer keywords give way to a program that declares them as names of registers. */
static void parse_declared_name(Parser *parser, Declarator *declarator)
{
    Name *name = parser->token.kind == TOKEN_NAME ? parser->token.name : NULL;
    if (parser->token.kind == TOKEN_OPEN_PAREN)
        report_error(
            parser->diagnostics, declarator->at,
            "expected a name before '('; only a parameter can hold a function, as in 'void f(void g())'");
    if (name == NULL || (name->word != WORD_PLAIN && !name->yields)) {
        parser_report_expected(parser, "a variable's name");
        return;
    }
    parser_advance(parser);
    if (name->word != WORD_PLAIN && parser->token.kind != TOKEN_COLON) {
        report_error(parser->diagnostics, declarator->at, "'%s' is a keyword, and cannot be a name",
                     name->text);
        return;
    }
    name->word = WORD_PLAIN;
    declarator->name = name;
}

static Declarator *parse_declarator(Parser *parser, Type base, bool is_parameter);

/* parameters = ["void" | TYPE declarator ("," TYPE declarator)*] ")" */
static void parse_parameters(Parser *parser, Declarator *function)
{
    function->is_function = true;
    parser_descend(parser);
    while (parser->token.kind != TOKEN_CLOSE_PAREN || function->parameters.count > 0) {
        Type base = parse_base_type(parser);
        if (base == VOID_TYPE && function->parameters.count == 0 && parser->token.kind == TOKEN_CLOSE_PAREN)
            break;
        Declarator *parameter = parse_declarator(parser, base, true);
        VEC_PUSH(parser->arena, function->parameters, parameter);
        if (!parser_accept(parser, TOKEN_COMMA))
            break;
    }
    parser->depth--;
    parser_expect(parser, TOKEN_CLOSE_PAREN, "',' or ')'");
}

/* declarator = "*"* NAME [":" primary | "[" [assignment] "]" | "(" parameters] */
static Declarator *parse_declarator(Parser *parser, Type base, bool is_parameter)
{
    Declarator *declarator = ARENA_NEW(parser->arena, Declarator);
    declarator->type = parse_stars(parser, base);
    declarator->at = parser->token.at;
    if (!is_parameter || parser->token.kind == TOKEN_NAME)
        parse_declared_name(parser, declarator);
    if (!is_parameter && parser_accept(parser, TOKEN_COLON)) {
        declarator->home = parse_primary(parser);
        return declarator;
    }
    parser->program.is_typed = true;
    if (parser_accept(parser, TOKEN_OPEN_PAREN)) {
        parse_parameters(parser, declarator);
    } else if (parser_accept(parser, TOKEN_OPEN_BRACKET)) {
        declarator->is_array = true;
        if (is_parameter && parser->token.kind != TOKEN_CLOSE_BRACKET)
            report_error(parser->diagnostics, parser->token.at,
                         "expected ']': an array parameter gets its length from the call");
        if (parser->token.kind != TOKEN_CLOSE_BRACKET)
            declarator->length = parse_assignment(parser);
        parser_expect(parser, TOKEN_CLOSE_BRACKET, "']'");
        if (parser->token.kind == TOKEN_OPEN_BRACKET)
            report_error(parser->diagnostics, parser->token.at,
                         "an array has one dimension; index it as 'a[y * width + x]'");
    }
    return declarator;
}

/* Without a body, it declares a function that is written by hand, whose label may be the macro L_NAME. */
static void parse_function_rest(Parser *parser, Stmt *stmt)
{
    Declarator *function = stmt->declarator;
    stmt->kind = STMT_FUNCTION;
    if (parser->depth > 0)
        report_error(parser->diagnostics, stmt->at, "a function can be declared only outside all blocks");
    if (parser->token.kind == TOKEN_OPEN_BRACE) {
        function->has_body = true;
        parser->function = function;
        stmt->body = parse_block(parser)->body;
        parser->function = NULL;
        function->end = parser->previous.at;
        return;
    }
    Name *macro =
        function->name == NULL ? NULL : label_macro(parser, function->name->text, function->name->length);
    if (macro != NULL && parser->token.kind == TOKEN_SEMICOLON) {
        preprocessor_insert(parser->preprocessor, parser->token);
        function->home = parse_macro(parser, macro, stmt->at);
    }
    parser_expect(parser, TOKEN_SEMICOLON, "';' or '{'");
}

/* declaration = ["static" | "export" | "import"] TYPE (variables | declarator (block | ";")), where
 * variables = declarator ["=" argument] ("," variables | ";") */
Stmt *parse_declaration(Parser *parser)
{
    Word storage = parser_current_word(parser) == WORD_TYPE ? WORD_PLAIN : parser_current_word(parser);
    if (storage != WORD_PLAIN)
        parser_advance(parser);
    parser->program.has_exports |= storage == WORD_EXPORT;
    Type base = parse_base_type(parser);
    Stmt *first = NULL;
    Stmt **link = &first;
    do {
        Declarator *declarator = parse_declarator(parser, base, false);
        Stmt *stmt = *link = parser_statement(parser, STMT_DECLARATION, declarator->at);
        link = &stmt->next;
        stmt->declarator = declarator;
        declarator->storage = storage;
        if (declarator->is_function) {
            parse_function_rest(parser, stmt);
            return first;
        }
        if (storage != WORD_PLAIN && storage != WORD_STATIC)
            report_error(parser->diagnostics, stmt->at, "only a function can be exported or imported");
        if (parser_accept(parser, TOKEN_ASSIGN))
            stmt->expr = parse_argument(parser);
    } while (parser_accept(parser, TOKEN_COMMA));
    parser_expect(parser, TOKEN_SEMICOLON, "';'");
    return first;
}
