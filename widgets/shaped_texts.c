#include "widgets/shaped_texts.h"

/* A widget that only measures has no frames to forget by. */
enum { MOST_IN_FRAME = 4096 };

struct KyShapedTexts {
    GHashTable *now, *before;
    GString *key;
};

static void free_texts(gpointer data)
{
    KyShapedTexts *texts = data;
    g_hash_table_unref(texts->now);
    g_hash_table_unref(texts->before);
    g_string_free(texts->key, TRUE);
    g_free(texts);
}

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
}

KyShapedTexts *ky_shaped_texts_of(GtkWidget *widget)
{
    KyShapedTexts *texts = g_object_get_data(G_OBJECT(widget), "shaped-texts");
    if (!texts) {
        texts = g_new(KyShapedTexts, 1);
        *texts = (KyShapedTexts){new_table(), new_table(), g_string_new(NULL)};
        g_object_set_data_full(G_OBJECT(widget), "shaped-texts", texts, free_texts);
    }
    return texts;
}

void ky_shaped_texts_begin_frame(KyShapedTexts *texts)
{
    GHashTable *emptied = texts->before;
    g_hash_table_remove_all(emptied);
    texts->before = texts->now;
    texts->now = emptied;
}

static PangoLayout *find(KyShapedTexts *texts)
{
    gpointer key, layout = g_hash_table_lookup(texts->now, texts->key->str);
    if (!layout && g_hash_table_steal_extended(texts->before, texts->key->str, &key, &layout))
        g_hash_table_insert(texts->now, key, layout);
    return layout;
}

PangoLayout *ky_shaped_texts_get(KyShapedTexts *texts, PangoLayout *model, int font,
                                 const char *text, int width)
{
    g_string_printf(texts->key, "%d %d %d %s", font, pango_layout_get_ellipsize(model), width,
                    text);

    /* A layout follows its context's changes of font by itself, but the widget may get another. */
    PangoLayout *layout = find(texts);
    if (layout && pango_layout_get_context(layout) == pango_layout_get_context(model))
        return layout;

    if (g_hash_table_size(texts->now) >= MOST_IN_FRAME)
        ky_shaped_texts_begin_frame(texts);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    layout = pango_layout_copy(model);
    pango_layout_set_text(layout, valid, -1);
    pango_layout_set_width(layout, width < 0 ? -1 : width * PANGO_SCALE);
    g_hash_table_insert(texts->now, g_strdup(texts->key->str), layout);
    return layout;
}
