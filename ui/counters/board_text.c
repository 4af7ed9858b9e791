#include "ui/counters/board_text.h"

#include <math.h>

#include "base/escape.h"
#include "counter/pdh_text.h"
#include "counter/unit.h"
#include "widgets/i18n.h"

typedef struct {
    int64_t time_ns;
    double value;
} Cell;

typedef struct {
    char *host, *path;
    KY_ARRAY(Cell) cells;
} Column;

struct KyExcerpt {
    KyClock clock;
    KyLogZone zone;
    KY_ARRAY(Column) columns;
};

static gboolean is_shown(const KyBoardRow *row)
{
    return row->series.history && !row->look.is_hidden;
}

static void copy_reading(const KyReading *reading, void *context)
{
    Column *column = context;
    if (column->cells.count == 0 ||
        column->cells.items[column->cells.count - 1].time_ns < reading->end_ns)
        KY_ARRAY_PUSH(&column->cells, (Cell){reading->end_ns, reading->mean});
}

/* An instance that has ended and begun again is one column. */
static Column *column_for(KyExcerpt *excerpt, KyMap *numbers, const KyCounterPath *path,
                          const char *usual_host)
{
    KyMapEntry *number = ky_map_insert(numbers, ky_counter_path_key(path));
    if (number->number == 0) {
        KyText text = {0};
        ky_counter_path_format(
            &text, &(KyCounterPath){NULL, path->object, path->instance, path->counter, NULL});
        KY_ARRAY_PUSH(&excerpt->columns, (Column){ky_strdup(path->host ? path->host : usual_host),
                                                  .path = ky_text_steal(&text)});
        number->number = excerpt->columns.count;
    }
    return &excerpt->columns.items[number->number - 1];
}

KyExcerpt *ky_excerpt_new(KyBoard *board, size_t most_count, KyError *error)
{
    const KySourceOrigin origin =
        KY_COUNTER_SOURCE_GET_IFACE(board->source)->get_origin(board->source);
    KyExcerpt *excerpt = KY_NEW(KyExcerpt);
    *excerpt = (KyExcerpt){{KY_NS_PER_SECOND, 0, origin.origin_filetime}, .zone = origin.zone};
    KyMap numbers = {0};
    size_t count = 0;
    for (size_t i = 0; i < board->rows.count && count <= most_count; i++) {
        const KyBoardRow *row = &board->rows.items[i];
        if (!is_shown(row))
            continue;
        Column *column = column_for(excerpt, &numbers, row->series.parts, origin.host);
        count -= column->cells.count;
        ky_history_visit(row->series.history, ky_time_view_get_start_ns(board->time_view),
                         ky_time_view_get_end_ns(board->time_view), copy_reading, column);
        count += column->cells.count;
    }
    ky_map_clear(&numbers);
    if (count > 0 && count <= most_count)
        return excerpt;
    if (count == 0)
        ky_error_set(error, KY_ERROR_NOT_FOUND,
                     _("No counter that is shown has a reading in view."));
    else
        ky_error_set(error, KY_ERROR_LIMIT,
                     _("More than %zu readings are in view. Zoom in, or hide some counters."),
                     most_count);
    ky_excerpt_free(excerpt);
    return NULL;
}

void ky_excerpt_free(KyExcerpt *excerpt)
{
    if (!excerpt)
        return;
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        free(excerpt->columns.items[i].host);
        free(excerpt->columns.items[i].path);
        free(excerpt->columns.items[i].cells.items);
    }
    free(excerpt->columns.items);
    free(excerpt);
}

/* The earliest time that no row has had yet, or KY_NEVER. */
static int64_t next_time_ns(const KyExcerpt *excerpt, const size_t *positions)
{
    int64_t time_ns = KY_NEVER;
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        const Column *column = &excerpt->columns.items[i];
        if (positions[i] < column->cells.count)
            time_ns = MIN(time_ns, column->cells.items[positions[i]].time_ns);
    }
    return time_ns;
}

void ky_excerpt_write(const KyExcerpt *excerpt, KyLogFormat format, KyText *out)
{
    const size_t count = excerpt->columns.count;
    const Column *columns = excerpt->columns.items;
    ky_pdh_start_header(out, format, &excerpt->zone);
    for (size_t i = 0; i < count; i++)
        ky_pdh_add_column(out, format, columns[i].host, columns[i].path);
    ky_pdh_end_header(out);

    g_autofree size_t *positions = ky_alloc(count, sizeof(size_t));
    g_autofree double *values = ky_alloc(count, sizeof(double));
    for (int64_t time_ns; (time_ns = next_time_ns(excerpt, positions)) != KY_NEVER;) {
        for (size_t i = 0; i < count; i++) {
            const gboolean has_value = positions[i] < columns[i].cells.count &&
                                       columns[i].cells.items[positions[i]].time_ns == time_ns;
            values[i] = has_value ? columns[i].cells.items[positions[i]++].value : NAN;
        }
        ky_pdh_add_row(out, format, &excerpt->zone, ky_clock_filetime(&excerpt->clock, time_ns),
                       values, count);
    }
}

void ky_board_write_figures(KyBoard *board, KyText *out)
{
    ky_text_printf(out, "%s\t%s", _("Counter"), _("Unit"));
    for (KyFigure figure = 0; figure < KY_FIGURE_COUNT; figure++)
        ky_text_printf(out, "\t%s", ky_translated(ky_figure_titles[figure]));
    for (size_t i = 0; i < board->rows.count; i++) {
        KyBoardRow *row = &board->rows.items[i];
        if (!is_shown(row))
            continue;
        ky_text_append(out, "\n");
        ky_escape_cell(out, row->series.path, '\t');
        ky_text_printf(out, "\t%s", ky_translated(ky_counter_unit_name(row->series.unit)));
        for (KyFigure figure = 0; figure < KY_FIGURE_COUNT; figure++) {
            const double value = ky_board_get_figure(board, row, figure);
            ky_text_printf(out, "\t%s", isnan(value) ? "" : ky_format_real(value).text);
        }
    }
    ky_text_append(out, "\n");
}
