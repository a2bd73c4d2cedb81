/* instance.h - a machine, its engine, and how far it has run. */
#ifndef OSE_EMBED_INSTANCE_H
#define OSE_EMBED_INSTANCE_H

#include "embed/program.h"

/* Of the host's call while machine.host_call is set, and otherwise of the main program. */
typedef enum {
    INSTANCE_NEW,
    INSTANCE_PAUSED,   /* the engine holds the run */
    INSTANCE_CAPTURED, /* the continuations do */
    INSTANCE_ENDED,
    INSTANCE_RUNNING, /* as a callback finds it */
    INSTANCE_BROKEN   /* the engine ran out of memory or was halted, and the run is lost */
} InstanceState;

typedef struct RestoredProgram RestoredProgram;

struct OseInstance {
    Machine machine; /* first, so that the runtime can give host functions their instance */
    const OseProgram *program;
    const Engine *engine;
    InstanceState state;
    RestoredProgram *restored; /* holds `program`, if that came from a snapshot */

    /* While the host's call is under way: */
    InstanceState main_state;
    OseLayout results;
};

/* For a machine that is in the program's start state. */
void instance_begin(OseInstance *instance, const OseProgram *program);

/* Makes the engine give up a paused run, so that the heap may change. False if the instance is broken. */
bool instance_capture(OseInstance *instance);

/* snapshot.c */
void restored_program_free(RestoredProgram *restored);

#endif
