/* suggest.c - report a name that means nothing, with the name that was probably meant. */
#include "aska/generator.h"
#include "front/spelling.h"

static void offer_if_built_in(Speller *speller, const char *candidate)
{
    Builtin found;
    if (find_builtin_named(candidate, &found) || find_intrinsic(candidate) != NULL)
        speller_offer(speller, candidate);
}

/* Many built-in names are patterns and not listed anywhere, so the word's neighbours are tried instead. */
static void offer_builtins(Speller *speller)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const char *word = speller->word;
    size_t length = strlen(word);
    char candidate[LONGEST_SUGGESTION + 2] = {0};
    for (size_t at = 0; at < length; at++)
        candidate[at] = (char)(word[at] >= 'a' ? word[at] - 'a' + 'A' : word[at]);
    offer_if_built_in(speller, candidate);
    for (size_t at = 0; at <= length; at++) {
        memcpy(candidate, word, at);
        for (size_t dropped = 0; dropped <= (at < length); dropped++) {
            memcpy(candidate + at + 1, word + at + dropped, length - at - dropped + 1);
            for (const char *letter = alphabet; *letter != '\0'; letter++) {
                candidate[at] = *letter;
                offer_if_built_in(speller, candidate);
            }
        }
        if (at == length)
            break;
        memcpy(candidate + at, word + at + 1, length - at);
        offer_if_built_in(speller, candidate);
        if (at + 1 < length) {
            memcpy(candidate + at + 1, word + at + 1, length - at);
            candidate[at + 1] = word[at];
            offer_if_built_in(speller, candidate);
        }
    }
}

static void offer_names(Speller *speller, const Names *names, bool is_called)
{
    for (uint32_t i = 0; i < names->bucket_count; i++) {
        for (const Name *name = names->buckets[i]; name != NULL; name = name->next) {
            if (name->macro != NULL || function_named(name) != NULL || (name->binding != NULL && !is_called))
                speller_offer(speller, name->text);
        }
    }
}

void report_unknown(Generator *g, const Expr *use)
{
    Name *name = use->name;
    bool is_called = use->kind == EXPR_CALL;
    if (!name->reported && !g->diagnostics->muted) {
        Speller speller = {.word = name->text};
        advise_on_c_word(&speller);
        offer_names(&speller, g->names, is_called);
        if (is_called)
            library_offer_names(&speller);
        if (!is_called)
            offer_known_words(&speller, WORD_CONSTANT);
        else if (name->length <= LONGEST_SUGGESTION)
            offer_builtins(&speller);
        report_error(g->diagnostics, use->at, "'%.100s' is not %s%s", name->text,
                     is_called ? "a function, an instruction or a macro" : "declared", speller.advice);
        name->reported = true;
    }
    g->diagnostics->muted = true;
}
