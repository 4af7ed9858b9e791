/* Measures counters: each reading weighs as much as its interval has of the range, and a gap
 * nothing.
 *
 * Which process is `bash#1` is an accident of each run, so namesakes are added up under `bash`.
 */
#include <math.h>

#include "analysis/compare/inner.h"
#include "counter/path.h"
#include "table/scan.h"

/* The series that have one path once their numbers are gone. */
typedef struct {
    uint32_t series, path, instance; /* texts of the matching */
    uint32_t counter;
    KyCounterUnit unit;
    bool is_renamed, is_spare;
} Family;

/* A group's value over time. It has one at each moment: the mean of its families. */
typedef struct {
    int64_t time_ns;
    double moment_sum, moment_weight;
    uint32_t family_count;

    double weighted_sum, weight, weight_squares, least, most;
    double last, step_squares;
    uint32_t count;
} Course;

typedef struct {
    KyMatching *matching;
    const KyTable *table;
    KyKeyReader keys;
    size_t series_column, path_column, instance_column;
    Family *families;   /* by the table's text for a series */
    KyMap last_moments; /* by a group and a family: the last that it was in, from 1 */
    KY_ARRAY(Course) courses;
} Reader;

/* The length of an instance's name without its `#1`, or the `:1234` of Process V2. */
static size_t name_length(const char *object, const char *instance)
{
    const bool has_pid = ky_equal_ignoring_case(object, "Process V2");
    const bool has_index =
        ky_equal_ignoring_case(object, "Process") || ky_equal_ignoring_case(object, "Thread");
    const char *mark = has_pid || has_index ? strrchr(instance, has_pid ? ':' : '#') : NULL;
    const bool has_number = mark && mark[1] && strspn(mark + 1, "0123456789") == strlen(mark + 1);
    return has_number ? (size_t)(mark - instance) : strlen(instance);
}

static bool is_spare(const KyCounterPath *path)
{
    if (path->instance && ky_equal_ignoring_case(path->instance, "Idle"))
        return true;
    return !ky_contains_ignoring_case(path->counter, "/sec") &&
           (ky_contains_ignoring_case(path->counter, "Idle") ||
            ky_contains_ignoring_case(path->counter, "Available") ||
            ky_contains_ignoring_case(path->counter, "Free"));
}

static uint32_t add_path(KyMatching *matching, const KyCounterPath *path)
{
    KyText text = {0};
    ky_counter_path_format(&text, path);
    const uint32_t id = ky_matching_add_text(matching, ky_text_string(&text), true);
    ky_text_clear(&text);
    return id;
}

static Family describe(KyMatching *matching, const KyTrace *trace, const KyTraceSeries *series)
{
    const char *name = ky_trace_text(trace, ky_series_name(series));
    Family family = {.unit = series->unit};
    KyCounterPath path = {0};
    if (!ky_counter_path_parse(name, &path, NULL)) {
        family.series = family.counter = ky_matching_add_text(matching, name, true);
        return family;
    }
    char *instance =
        path.instance ? ky_strndup(path.instance, name_length(path.object, path.instance)) : NULL;
    family.is_renamed = instance && strcmp(instance, path.instance) != 0;
    family.instance = instance ? ky_matching_add_text(matching, instance, true) : 0;
    family.is_spare = is_spare(&path);
    family.series = add_path(
        matching, &(KyCounterPath){path.host, path.object, instance, .counter = path.counter});
    family.path =
        add_path(matching, &(KyCounterPath){NULL, path.object, instance, .counter = path.counter});
    family.counter =
        add_path(matching, &(KyCounterPath){NULL, path.object, .counter = path.counter});
    free(instance);
    ky_counter_path_clear(&path);
    return family;
}

static void end_moment(Course *course)
{
    if (course->family_count == 0)
        return;
    const double value = course->moment_sum / course->family_count, weight = course->moment_weight;
    const bool is_first = course->count++ == 0;
    course->weighted_sum += value * weight;
    course->weight += weight;
    course->weight_squares += weight * weight;
    course->least = is_first ? value : fmin(course->least, value);
    course->most = is_first ? value : fmax(course->most, value);
    course->step_squares += is_first ? 0 : (value - course->last) * (value - course->last);
    course->last = value;
    course->moment_sum = course->moment_weight = course->family_count = 0;
}

static uint32_t group_of(Reader *reader, uint32_t row, const Family *family)
{
    KyMatching *matching = reader->matching;
    ky_key_reader_read(&reader->keys, row);
    for (size_t i = 0; family->is_renamed && i < matching->keys.count; i++) {
        const size_t column = matching->keys.items[i].column;
        KyCell *cell = &reader->keys.cells[i];
        *cell = column == reader->series_column     ? family->series
                : column == reader->path_column     ? family->path
                : column == reader->instance_column ? family->instance
                                                    : *cell;
    }
    const uint32_t group = ky_matching_add_group(matching, reader->keys.cells);
    KyMeasures *measures = &matching->measures.items[group];
    const bool is_first = measures->counter == 0;
    measures->is_spare = family->is_spare && (is_first || measures->is_spare);
    measures->counter = is_first ? family->counter : measures->counter;
    if (measures->counter == family->counter)
        measures->unit = family->unit;
    else if (measures->unit != family->unit)
        measures->unit = KY_COUNTER_COUNT;
    while (reader->courses.count <= group)
        KY_ARRAY_PUSH(&reader->courses, (Course){0});
    return group;
}

static void add_reading(Reader *reader, uint32_t row, int64_t time_ns, double value, double weight)
{
    const Family *family =
        &reader->families[ky_table_cell(reader->table, row, reader->series_column)];
    const uint32_t group = group_of(reader, row, family);
    Course *course = &reader->courses.items[group];
    if (course->time_ns != time_ns)
        end_moment(course);
    course->time_ns = time_ns;
    course->moment_sum += value;
    course->moment_weight = fmax(course->moment_weight, weight);
    KyMapEntry *last = ky_map_insert(&reader->last_moments, (uint64_t)group << 32 | family->series);
    course->family_count += last->number != course->count + 1u;
    last->number = course->count + 1u;
}

/* The first reading's interval begins before the trace, and counts whole unless a range cuts it. */
static double weight_of(const KyCompareSide *side, int64_t time_ns, int64_t interval_ns)
{
    const int64_t from_ns = side->from_ns > 0 ? side->from_ns : INT64_MIN;
    if (interval_ns <= 0)
        return time_ns >= from_ns && time_ns < side->to_ns;
    const int64_t start_ns = KY_MAX(ky_cell_add(time_ns, -interval_ns), from_ns);
    const int64_t end_ns = KY_MIN(time_ns, side->to_ns);
    return end_ns > start_ns ? (double)(end_ns - start_ns) : 0;
}

/* The noise is told from the steps between readings, so that a trend or a phase is not taken for
 * it.
 */
static void conclude(const KyMatching *matching, Course *course, int side, KyMeasures *measures)
{
    end_moment(course);
    if (course->count == 0)
        return;
    const KyAggregate aggregate = matching->basis.aggregate;
    const double scatter = course->step_squares / (2 * fmax(course->count - 1, 1));
    measures->values[side] = aggregate == KY_AGGREGATE_MIN ? course->least
                             : aggregate == KY_AGGREGATE_MAX
                                 ? course->most
                                 : course->weighted_sum / course->weight;
    measures->variance += aggregate != KY_AGGREGATE_AVG
                              ? scatter
                              : scatter * course->weight_squares / course->weight / course->weight;
}

bool ky_matching_measure_readings(KyMatching *matching, int side, const KyTable *table,
                                  KyError *error)
{
    const KyCompareSide *given = &matching->request->sides[side];
    const KySchema *schema = table->schema;
    Reader reader = {matching,
                     table,
                     .series_column = ky_schema_column(schema, "series"),
                     .path_column = ky_schema_column(schema, "path"),
                     .instance_column = ky_schema_column(schema, "instance"),
                     .families = ky_alloc(ky_texts_count(&table->texts), sizeof(Family))};
    for (size_t i = 0; i < given->trace->series.count; i++) {
        const KyTraceSeries *series = &given->trace->series.items[i];
        reader.families[ky_series_name(series)] = describe(matching, given->trace, series);
    }
    ky_key_reader_init(&reader.keys, matching, table);

    /* A query's range would take the readings that end in it, and not those that cover it. */
    KyQuery query;
    ky_matching_side_query(matching, side, &query);
    query.from_ns = INT64_MIN;
    query.to_ns = INT64_MAX;
    KyScan *scan = ky_scan_new(table, &query, matching->request->cancel, error);
    for (uint32_t row; scan && (row = ky_scan_next(scan)) != KY_NONE;) {
        const int64_t time_ns = ky_table_cell(table, row, schema->start_column);
        const double weight = weight_of(given, time_ns, table->read_interval_ns(table, row));
        const double value = ky_cell_real(ky_table_cell(table, row, matching->value_column));
        if (weight > 0 && !isnan(value))
            add_reading(&reader, row, time_ns, value, weight);
    }
    for (size_t i = 0; i < reader.courses.count; i++)
        conclude(matching, &reader.courses.items[i], side, &matching->measures.items[i]);
    matching->totals[side] = NAN;

    const bool is_done = scan && ky_scan_finish(scan, error);
    ky_query_clear(&query);
    ky_key_reader_clear(&reader.keys);
    ky_map_clear(&reader.last_moments);
    KY_ARRAY_CLEAR(&reader.courses);
    free(reader.families);
    return is_done;
}
