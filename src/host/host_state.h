/* host_state.h - the command's own part of a snapshot: the virtual clock, and the keys still unread. */
#ifndef OSE_HOST_HOST_STATE_H
#define OSE_HOST_HOST_STATE_H

#include "host/host.h"

/* Empties the key queue. Returns 0 or an errno value. */
int host_state_save(Host *host, FileContents *state);

/* A headless run stays so, in `headless`, whose own schedule prevails over the saved one. Returns NULL,
 * or what is wrong. */
const char *host_state_restore(Host *host, Headless *headless, OseBytes state);

#endif
