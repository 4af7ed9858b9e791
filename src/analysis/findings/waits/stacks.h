/* What a stack says of a wait or a wake-up, by the names of its frames. Private to this folder. */
#pragma once

#include "analysis/findings/rule.h"

typedef enum {
    KY_SIGN_SLEEP = 1 << 0,
    KY_SIGN_JOIN = 1 << 1, /* for a child or a thread to end */
    KY_SIGN_IDLE = 1 << 2, /* a call that only ever waits for work */
    KY_SIGN_POLL = 1 << 3, /* an event loop, or a reply with a time limit */
    KY_SIGN_LOCK = 1 << 4,
    KY_SIGN_TURN = 1 << 5, /* Python's threads taking turns */
    KY_SIGN_FULL = 1 << 6, /* for room in a pipe or a socket */
    KY_SIGN_NETWORK = 1 << 7,
    KY_SIGN_STORAGE = 1 << 8,
    KY_SIGN_FSYNC = 1 << 9,
    KY_SIGN_FAULT = 1 << 10,
    KY_SIGN_SWAP = 1 << 11,
    KY_SIGN_UNAWAITED = 1 << 12, /* of a disk request that its thread does not wait for */
    KY_SIGN_SIGNAL = 1 << 13,    /* these four are of a wake-up */
    KY_SIGN_TIMER = 1 << 14,
    KY_SIGN_EXIT = 1 << 15,
    KY_SIGN_UNLOCK = 1 << 16,
} KySign;

/* Remembers what it has read. Set the first two, and zero the rest. */
typedef struct {
    const KyTrace *trace;
    const KyNames *names;
    uint32_t *frame_signs, *stack_signs, *stack_functions;
    KyTexts texts;
} KyStackReader;

void ky_stack_reader_clear(KyStackReader *reader);

/* KySign bits, from the system's frames at its inner end. Stacks may be KY_NONE throughout. */
uint32_t ky_stack_signs(KyStackReader *reader, uint32_t stack);

/* A function is one of the reader's texts, or 0 if there is none. Unnamed code is its module. */
typedef KY_ARRAY(uint32_t) KyFunctions;

/* The innermost that is the program's own, or failing that any named one outside the kernel. */
uint32_t ky_stack_function(KyStackReader *reader, uint32_t stack);

/* Replaces the list with the program's own, outermost first. */
void ky_stack_functions(KyStackReader *reader, uint32_t stack, KyFunctions *functions);

/* Appends " in `function`", unless it is 0 or only the name of the label's own program. */
bool ky_append_function(const KyStackReader *reader, uint32_t function, uint32_t label,
                        KyText *out);
