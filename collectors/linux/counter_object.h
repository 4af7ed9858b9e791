/* An object of the catalogue: a table of counters, and a function that reads raw fields for them.
 *
 * A field is a number of seconds, bytes or events, or NaN where the machine lacks it. A counter
 * applies a formula to a sum of fields, so adding one is mostly adding a row.
 */
#pragma once

#include "collectors/linux/procfs.h"
#include "collectors/linux/sweep.h"
#include "counter/formula.h"

enum { KY_MAX_FIELDS = 16 };

/* Sets of fields, and of an object's counters, are bit masks. */
#define KY_BIT(index) (UINT32_C(1) << (index))

typedef struct {
    const char *name;
    KyCounterUnit unit;
    KyFormula formula;
    uint32_t fields, base_fields;
    const char *meaning;
} KyCounterRow;

/* The middle of a row, for the common kinds. */
#define KY_LEVEL(fields) KY_COUNTER_COUNT, KY_FORMULA_RAW, fields, 0
#define KY_SIZE(fields) KY_COUNTER_BYTES, KY_FORMULA_RAW, fields, 0
#define KY_RATE(fields) KY_COUNTER_PER_SECOND, KY_FORMULA_RATE, fields, 0
#define KY_BYTE_RATE(fields) KY_COUNTER_BYTES_PER_SECOND, KY_FORMULA_RATE, fields, 0

typedef struct {
    uint32_t id; /* the reader's own, such as a pid */
    bool is_new; /* it has had no reading yet */
    bool is_in_total;
    bool is_hidden; /* wildcards pass it over */
    double now[KY_MAX_FIELDS], before[KY_MAX_FIELDS];
} KyInstance;

typedef struct KyInstances KyInstances;

typedef struct {
    KyProcfs *procfs;
    const KySweep *sweep;
    int64_t now_ticks, before_ticks; /* KY_NEVER if there was no reading before */
    uint32_t fields;                 /* those that are wanted; others may be left out */
    KyInstances *instances;
} KyObjectReading;

/* Says that an instance exists, and returns it with all of `now` at NaN. The key tells it from all
 * others for life. An object without instances has one, whose name is NULL. */
KyInstance *ky_reading_add(const KyObjectReading *reading, uint64_t key, const char *name);

/* A line "KEY NUMBER" of a file, and the field that it fills. A keyless one ends a list. */
typedef struct {
    const char *key;
    int field;
    double scale;
} KyKeyedField;

/* Reads the file only if one of its fields is wanted. */
void ky_read_keyed_fields(KyProcfs *procfs, const char *path, const KyKeyedField *keys,
                          uint32_t wanted_fields, KyInstance *instance);

typedef enum { KY_SWEEP_NONE, KY_SWEEP_PROCESSES, KY_SWEEP_THREADS } KySweepDepth;

typedef struct {
    const char *name;
    const KyCounterRow *counters; /* at most 32 */
    size_t counter_count;
    bool has_instances, has_total;
    KySweepDepth sweep_depth;
    uint32_t unsummed_fields;     /* _Total lacks these */
    double jitter[KY_MAX_FIELDS]; /* how far each may fall without having been reset */

    void (*read)(const KyObjectReading *reading);

    /* Optional, for fields that cost a file each. Called only for the selected instances. */
    void (*read_details)(KyProcfs *procfs, uint32_t fields, KyInstance *instance);
} KyCounterObject;

extern const KyCounterObject ky_processor_object, ky_system_object, ky_memory_object,
    ky_disk_object, ky_network_object, ky_process_object, ky_thread_object;

enum { KY_OBJECT_COUNT = 7 };
extern const KyCounterObject *const ky_counter_objects[KY_OBJECT_COUNT];

/* Ignores case. The error is one of usage, and names the nearest match. */
const KyCounterObject *ky_counter_object_find(const char *name, KyError *error);
