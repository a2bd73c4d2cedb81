/* progress.h - a line on standard error that shows how slow work is going. */
#ifndef OSE_HOST_PROGRESS_H
#define OSE_HOST_PROGRESS_H

/* Work that lasts over a second gets a line on standard error, if that is a terminal, until it ends.
 * Meanwhile nothing else may catch signals, and only terminal_report may print. */
void progress_begin(const char *verb, const char *path);
/* Adds "`done` `unit`" to the line, or "`unit` `done` of `total`". */
void progress_count(const char *unit, unsigned done, unsigned total);
/* Does nothing if it has ended already. */
void progress_end(void);

/* Between these the line is off the screen, so that something else can be printed. */
void progress_hide(void);
void progress_unhide(void);

#endif
