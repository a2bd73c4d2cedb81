/* shape.c - only the parser can tell that an entry is complete, but parsing it again at every line would take
 * quadratic time. So the new bytes are skimmed first, and what is plainly unfinished is not parsed. */
#include "essen/shape.h"

#include "essen/syntax.h"

/* Up to this size an unfinished expression is parsed anyway, so that a slip is reported on its own line. */
enum { SHORT_ENTRY = 1024 };

/* Returns its closing quote, or the end of its line. */
static const char *end_of_quoted(const char *at, const char *end)
{
    char quote = *at++;
    for (; end - at > 1 && *at != quote && *at != '\n'; at++)
        at += *at == '\\';
    return at < end ? at : end - 1;
}

/* Notes the brackets and operators at a place outside comments, and returns the next place. */
static const char *skim_sign(const char *at, const char *end, OseShapeMemo *memo)
{
    static const char operators[] = "+-*/%&|^<>=!~";
    char sign = *at;
    if (is_blank(sign))
        return at + 1;
    bool is_step = (sign == '+' || sign == '-') && end - at > 1 && at[1] == sign;
    memo->ends_in_operator = !is_step && memchr(operators, sign, sizeof operators - 1) != NULL;
    memo->depth += sign == '{' || sign == '[';
    memo->depth -= memo->depth > 0 && (sign == '}' || sign == ']');
    memo->parentheses += memo->parentheses <= MAX_NESTING && sign == '(';
    memo->parentheses -= memo->parentheses > 0 && sign == ')';
    if (sign == '}') /* no expression has one, so a ( that is still open is a slip for the parser to report */
        memo->parentheses = 0;
    return (sign == '"' || sign == '\'' ? end_of_quoted(at, end) : at + is_step) + 1;
}

static void skim_new_bytes(OseBytes text, OseShapeMemo *memo)
{
    size_t start = memo->scanned;
    memo->scanned = text.size;
    if (start >= text.size)
        return;
    for (const char *at = (const char *)text.data + start, *end = at + (text.size - start); at < end;) {
        const char *next = memo->is_in_comment ? past_comment_end(at, end) : past_comment(at, end);
        memo->is_in_comment = next == NULL;
        if (memo->is_in_comment)
            return;
        at = next != at ? next : skim_sign(at, end, memo);
    }
}

static bool is_plainly_unfinished(const OseShapeMemo *memo)
{
    return memo->is_in_comment || memo->depth > 0 ||
           (memo->scanned > SHORT_ENTRY && (memo->parentheses > 0 || memo->ends_in_operator));
}

/* To what follows it, any `if` that may take an `else` is as good as another. */
static OseBytes with_short_if(Task *task, OseBytes source, size_t after_if)
{
    static const char short_if[] = "if (true) { }\n";
    ByteVec text = {0};
    bytes_append(&task->scratch, &text, short_if, strlen(short_if));
    bytes_append(&task->scratch, &text, source.data + after_if, source.size - after_if);
    return (OseBytes){text.items, text.count};
}

static bool may_take_else(const Body *body)
{
    const Statement *last = body->statements.count > 0 ? VEC_LAST(body->statements) : NULL;
    while (last != NULL && last->kind == STATEMENT_IF && last->other != NULL)
        last = last->other;
    return last != NULL && last->kind == STATEMENT_IF && last->otherwise == NULL;
}

void entry_find_shape(Task *task, Shaping *shaping)
{
    OseShapeMemo *memo = shaping->memo;
    OseBytes source = shaping->text;
    skim_new_bytes(source, memo);
    shaping->shape = is_plainly_unfinished(memo) ? OSE_ENTRY_UNFINISHED : OSE_ENTRY_COMPLETE;
    if (shaping->shape == OSE_ENTRY_UNFINISHED)
        return;
    if (memo->after_if > 0 && memo->after_if <= source.size)
        source = with_short_if(task, source, memo->after_if);
    Module *module = module_new(&task->scratch, "");
    source_check(task, module->name, source);
    Diagnostics diagnostics = diagnostics_for(task, module, &(OseLoadOptions){0});
    Words words = {.arena = &task->scratch};
    Scanner scanner = {&diagnostics, &words, source_add_file(&diagnostics.sources, module->name, source), 0};
    if (may_take_else(&parse_file(scanner, &(Definitions){0}, shaping)->body)) {
        shaping->shape = OSE_ENTRY_MAY_TAKE_ELSE;
        memo->after_if = shaping->text.size;
    }
}
