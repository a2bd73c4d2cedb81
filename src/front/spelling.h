/* spelling.h - find the name that a misspelt one was probably meant to be. */
#ifndef OSE_FRONT_SPELLING_H
#define OSE_FRONT_SPELLING_H

enum { LONGEST_SUGGESTION = 40 };

/* Start one with its word. */
typedef struct {
    const char *word;
    unsigned distance;
    char advice[LONGEST_SUGGESTION + 24]; /* "; did you mean 'x'?", or empty */
} Speller;

/* Takes the candidate if it is near the word, and nearer than any before it. */
void speller_offer(Speller *speller, const char *candidate);

#endif
