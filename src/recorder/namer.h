/* Finds the names of the addresses that one file has, on a thread of its own, so that neither the
 * recording nor its end waits for much. One other thread calls everything here.
 */
#pragma once

#include "event/record.h"
#include "recorder/code_namer.h"
#include "symbols/search.h"

/* What is asked for the names of addresses. Embed it as the first member. */
typedef struct KyAddressTaker KyAddressTaker;
struct KyAddressTaker {
    void (*ask)(KyAddressTaker *taker, const KyModuleId *module, uint64_t address);
    KyCodeNamer *codes; /* for addresses in no image */
};

typedef struct KyNamer KyNamer;

/* What the search points to must outlive the namer. Its cancel only ends the patience of
 * ky_namer_finish(). */
KyNamer *ky_namer_start(const KySymbolSearch *search, KyError *error);
void ky_namer_free(KyNamer *namer); /* accepts NULL */

/* Ask for each address as often as you like. It is relative, as a source takes it. */
void ky_namer_ask(KyNamer *namer, const KyModuleId *module, uint64_t address);

/* The same for a frame watch. What its code namer finds is emitted with the rest. */
KyAddressTaker *ky_namer_taker(KyNamer *namer);

/* About how much of a file the names that have not been emitted will take. */
uint64_t ky_namer_owed_bytes(const KyNamer *namer);

/* Emits the names that have been found, and has the rest looked up. */
void ky_namer_emit(KyNamer *namer, KySink *sink, int64_t time_ticks);

/* Waits for all that was asked for, and emits it. Ask for nothing afterwards. Once its patience
 * ends it asks no server any more, and returns for how many modules one might have had more. */
size_t ky_namer_finish(KyNamer *namer, int64_t patience_ns, KySink *sink, int64_t time_ticks);
