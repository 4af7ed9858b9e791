/* A graph source and a table model over plain arrays. */
#pragma once

#include "widgets/graph_source.h"
#include "widgets/table_view.h"
#include "widgets/time_view.h"

G_DECLARE_FINAL_TYPE(FakeSource, fake_source, FAKE, SOURCE, GObject)

typedef struct {
    KyGraphSeries about;
    float *values; /* reading n covers second n; NAN is a gap */
} FakeSeries;

struct _FakeSource {
    GObject parent;
    FakeSeries *series;
    guint series_count, value_count;
    guint read_count, most_buckets_asked;
    KyTimeView *view; /* live, and as wide as the data */
};

/* Series of zeros, in percent, each named and styled by its index. */
FakeSource *fake_source_new(guint series_count, guint value_count);
void fake_source_fill(FakeSource *source, guint index, guint first, guint end, float value);
void fake_source_rename(FakeSource *source, guint index, const char *name);

G_DECLARE_FINAL_TYPE(FakeModel, fake_model, FAKE, MODEL, GObject)

enum {
    FAKE_CHECK,
    FAKE_SWATCH,
    FAKE_NAME,
    FAKE_ID,
    FAKE_LOAD,
    FAKE_HISTORY,
    FAKE_SIZE,
    FAKE_COLUMN_COUNT
};
extern const KyTableViewColumn fake_columns[FAKE_COLUMN_COUNT];

typedef struct {
    guint64 key;
    char name[200];
    double load;
    gboolean checked;
} FakeRow;

struct _FakeModel {
    GObject parent;
    FakeRow *rows;
    guint row_count, cell_read_count;
    float history[20];
};

/* Row n has the key n, the name "worker n" and a load of n % 101. */
FakeModel *fake_model_new(guint row_count);
