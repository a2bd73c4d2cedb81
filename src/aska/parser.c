/* parser.c - the parser's place in the tokens, and what it says when the wrong one comes. */
#include "aska/parser.h"

void parser_advance(Parser *parser)
{
    parser->previous = parser->token;
    parser->token = preprocessor_next(parser->preprocessor);
}

bool parser_accept(Parser *parser, TokenKind kind)
{
    if (parser->token.kind != kind)
        return false;
    parser_advance(parser);
    return true;
}

Word parser_current_word(const Parser *parser)
{
    return parser->token.kind == TOKEN_NAME ? parser->token.name->word : WORD_PLAIN;
}

bool parser_accept_word(Parser *parser, Word word)
{
    return parser_current_word(parser) == word && parser_accept(parser, TOKEN_NAME);
}

static void report_stray(Parser *parser)
{
    const Token *token = &parser->token;
    unsigned first = (uint8_t)token->text[0];
    if (first > ' ' && first <= '~')
        report_error(parser->diagnostics, token->at, "'%c' has no meaning in ASKA", first);
    else if (first >= 0x80)
        report_error(parser->diagnostics, token->at,
                     "only comments and quoted text may hold non-ASCII characters");
    else
        report_error(parser->diagnostics, token->at, "the control character 0x%02X cannot be in source text",
                     first);
}

/* What is missing at the end of a line is shown there, and not on the next. */
static Position place_of_missing(const Parser *parser)
{
    const Token *previous = &parser->previous;
    if (!parser->token.starts_line || previous->length == 0)
        return parser->token.at;
    Place place = source_place(&parser->diagnostics->sources, previous->at);
    bool is_as_written =
        source_expansion(&parser->diagnostics->sources, previous->at) == NULL &&
        strncmp(place.file->text + place.offset, token_text(previous), previous->length) == 0;
    return previous->at + (is_as_written ? previous->length : 0);
}

void parser_report_expected(Parser *parser, const char *expected)
{
    const Token *token = &parser->token;
    if (token->kind == TOKEN_STRAY)
        report_stray(parser);
    else if (token->kind == TOKEN_UNCLOSED)
        report_error(parser->diagnostics, token->at, "this quote is not closed on its line");
    else if (token->kind == TOKEN_END)
        report_error(parser->diagnostics, place_of_missing(parser), "expected %s before the end of the file",
                     expected);
    else if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTERS)
        report_error(parser->diagnostics, place_of_missing(parser), "expected %s before this text", expected);
    else
        report_error(parser->diagnostics, place_of_missing(parser), "expected %s before '%.*s'", expected,
                     token_quoted_length(token), token_text(token));
}

void parser_expect(Parser *parser, TokenKind kind, const char *spelling)
{
    if (!parser_accept(parser, kind))
        parser_report_expected(parser, spelling);
}

void parser_descend(Parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        report_fatal(parser->diagnostics, parser->token.at,
                     "blocks and parentheses are nested more than %d deep", MAX_NESTING);
}
