#include "ui/analyzer/document.h"

#include "base/map.h"
#include "widgets/palette.h"

enum { GREY_STYLE = KY_PALETTE_COLOR_COUNT - 1, UNSTYLED = G_MAXINT };
enum { SOURCE_CHANGED, PROBLEM, SIGNAL_COUNT };

struct _KyDocument {
    GObject parent;
    KySource *source;
    char *folder;
    KyTimeRange extent;
    KyMap styles; /* by a series' key */
};

G_DEFINE_FINAL_TYPE(KyDocument, ky_document, G_TYPE_OBJECT)

static guint signals[SIGNAL_COUNT];

KyDocument *ky_document_new(KySource *source, const char *folder, KyTimeRange extent)
{
    KyDocument *self = g_object_new(KY_TYPE_DOCUMENT, NULL);
    self->source = ky_source_ref(source);
    self->folder = g_strdup(folder);
    self->extent = extent;
    return self;
}

KySource *ky_document_get_source(KyDocument *self)
{
    return self->source;
}

void ky_document_set_source(KyDocument *self, KySource *source)
{
    ky_source_ref(source);
    ky_source_unref(self->source);
    self->source = source;
    g_signal_emit(self, signals[SOURCE_CHANGED], 0);
}

const KyTrace *ky_document_get_trace(KyDocument *self)
{
    return ky_source_trace(self->source);
}

const char *ky_document_get_folder(KyDocument *self)
{
    return self->folder;
}

KyTimeRange ky_document_get_extent(KyDocument *self)
{
    return self->extent;
}

KyTimeRange ky_document_widen(KyDocument *self, KyTimeRange shown)
{
    const int64_t duration_ns = ky_document_get_trace(self)->summary.duration_ns;
    return (KyTimeRange){shown.from_ns <= 0 ? INT64_MIN : shown.from_ns,
                         shown.to_ns >= duration_ns ? INT64_MAX : shown.to_ns};
}

gboolean ky_document_offers(KyDocument *self, const KyGraphEntry *graph)
{
    return ky_analysis_has_rows(ky_document_get_trace(self), graph->table);
}

static gboolean is_taken(const guint *styles, gsize count, guint style)
{
    for (gsize i = 0; i < count; i++) {
        if (styles[i] == style)
            return TRUE;
    }
    return FALSE;
}

/* Grey is the last of the free colours. With none free, the lightest series share theirs first. */
static guint pick_color(const gsize *uses)
{
    guint best = 0;
    for (guint color = 1; color < KY_PALETTE_COLOR_COUNT; color++) {
        if (uses[color] < uses[best] || (uses[color] == uses[best] && uses[color] > 0))
            best = color;
    }
    return best;
}

void ky_document_pick_styles(KyDocument *self, const guint64 *keys, guint *styles, gsize count)
{
    gsize uses[KY_PALETTE_COLOR_COUNT] = {0};
    for (gsize i = 0; i < count; i++) {
        styles[i] = keys[i] == 0 ? GREY_STYLE : UNSTYLED;
        uses[GREY_STYLE] += keys[i] == 0 ? count : 0; /* "Other" has it alone */
    }
    for (gsize i = 0; i < count; i++) {
        const KyMapEntry *known = keys[i] == 0 ? NULL : ky_map_find(&self->styles, keys[i]);
        if (known && !is_taken(styles, count, (guint)known->number) &&
            uses[known->number % KY_PALETTE_COLOR_COUNT] <= i / KY_PALETTE_COLOR_COUNT) {
            styles[i] = (guint)known->number;
            uses[styles[i] % KY_PALETTE_COLOR_COUNT]++;
        }
    }
    for (gsize i = 0; i < count; i++) {
        if (styles[i] != UNSTYLED)
            continue;
        guint style = pick_color(uses);
        uses[style]++;
        while (is_taken(styles, count, style))
            style += KY_PALETTE_COLOR_COUNT;
        styles[i] = style;
        if (!ky_map_find(&self->styles, keys[i]))
            ky_map_insert(&self->styles, keys[i])->number = style;
    }
}

void ky_document_report(KyDocument *self, const char *where, const char *message)
{
    g_signal_emit(self, signals[PROBLEM], 0, where, message);
}

static void finalize(GObject *object)
{
    KyDocument *self = KY_DOCUMENT(object);
    ky_source_unref(self->source);
    ky_map_clear(&self->styles);
    g_free(self->folder);
    G_OBJECT_CLASS(ky_document_parent_class)->finalize(object);
}

static void ky_document_class_init(KyDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    signals[SOURCE_CHANGED] = g_signal_new("source-changed", KY_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0,
                                           NULL, NULL, NULL, G_TYPE_NONE, 0);
    signals[PROBLEM] = g_signal_new("problem", KY_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
}

static void ky_document_init(KyDocument *self G_GNUC_UNUSED)
{
}
