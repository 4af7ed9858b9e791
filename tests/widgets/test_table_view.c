#include <math.h>

#include "tests/widgets/stage.h"

static guint64 selected_key(KyTableView *view)
{
    guint64 key = G_MAXUINT64;
    ky_table_view_get_selected(view, &key);
    return key;
}

static void reads_only_the_rows_in_view(void)
{
    g_autoptr(FakeModel) model = fake_model_new(5000);
    KyTableView *view = stage_show_table(model);
    model->cell_read_count = 0;
    ky_table_view_select(view, 4000);
    stage_capture();
    g_assert_cmpuint(model->cell_read_count, <, 500);
    g_assert_cmpint(stage_grey_range(ky_table_view_get_cell_area(view, 3999, FAKE_NAME)), >, 100);
}

static void header_sorts_by_click_and_by_keys(void)
{
    g_autoptr(FakeModel) model = fake_model_new(50);
    model->rows[7].load = NAN;
    KyTableView *view = stage_show_table(model);
    stage_point(ky_table_view_get_cell_area(view, -1, FAKE_LOAD), "click 1");
    g_assert_cmpuint(ky_table_view_get_shown_key(view, 0), ==, 49);
    g_assert_cmpuint(ky_table_view_get_shown_key(view, 49), ==, 7);
    stage_send("key Left Return");
    g_assert_cmpuint(ky_table_view_get_shown_key(view, 0), ==, 0);
    g_assert_cmpuint(ky_table_view_get_shown_key(view, 49), ==, 7);
    stage_send("key Left Left Return");
    g_assert_cmpuint(ky_table_view_get_shown_key(view, 7), ==, 7);
    g_assert_cmpuint(ky_table_view_get_shown_key(view, 10), ==, 10);
}

static void selection_and_scroll_survive_refresh_sort_and_filter(void)
{
    g_autoptr(FakeModel) model = fake_model_new(5000);
    KyTableView *view = stage_show_table(model);
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(view));
    ky_table_view_select(view, 2345);
    double position = gtk_adjustment_get_value(scroll);
    g_assert_cmpfloat(position, >, 1000);

    model->rows[0] = model->rows[2345];
    model->rows[2345] = model->rows[--model->row_count];
    ky_table_model_emit_changed(KY_TABLE_MODEL(model));
    ky_table_view_sort(view, FAKE_LOAD, GTK_SORT_DESCENDING);
    stage_capture();
    g_assert_cmpuint(selected_key(view), ==, 2345);
    g_assert_cmpfloat(gtk_adjustment_get_value(scroll), ==, position);

    ky_table_view_set_filter(view, "WORKER 499");
    g_assert_cmpuint(ky_table_view_get_shown_count(view), ==, 11);
    g_assert_cmpuint(selected_key(view), ==, G_MAXUINT64);
    ky_table_view_set_filter(view, NULL);
    g_assert_cmpuint(selected_key(view), ==, 2345);
}

static void store_key(guint64 *slot, guint64 key)
{
    *slot = key;
}

static void rows_are_activated_toggled_and_copied(void)
{
    g_autoptr(FakeModel) model = fake_model_new(50);
    g_strlcpy(model->rows[4].name, "=<b>a&\xff\n", sizeof model->rows[4].name);
    model->rows[4].load = NAN;
    KyTableView *view = stage_show_table(model);
    guint64 activated = 0, toggled = 0;
    g_signal_connect_swapped(view, "row-activated", G_CALLBACK(store_key), &activated);
    g_signal_connect_swapped(view, "cell-toggled", G_CALLBACK(store_key), &toggled);

    stage_point(ky_table_view_get_cell_area(view, 2, FAKE_NAME), "click 1 click 1");
    g_assert_cmpuint(activated, ==, 2);
    stage_point(ky_table_view_get_cell_area(view, 5, FAKE_CHECK), "click 1");
    g_assert_cmpuint(toggled, ==, 5);
    stage_send("key Down Down Return space ctrl+c");
    g_assert_cmpuint(activated, ==, 4);
    g_assert_cmpuint(toggled, ==, 4);

    g_auto(GValue) copied = G_VALUE_INIT;
    g_value_init(&copied, G_TYPE_STRING);
    GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(view));
    g_assert_true(
        gdk_content_provider_get_value(gdk_clipboard_get_content(clipboard), &copied, NULL));
    g_assert_cmpstr(g_value_get_string(&copied), ==, "'=<b>a&\uFFFD \t4\t–\t–");
}

static gboolean has_tooltip(KyTableView *view, int position)
{
    GdkRectangle cell = ky_table_view_get_cell_area(view, position, FAKE_NAME);
    g_autoptr(GtkTooltip) tooltip = g_object_new(GTK_TYPE_TOOLTIP, NULL);
    gboolean shown = FALSE;
    g_signal_emit_by_name(view, "query-tooltip", cell.x + 1, cell.y + 1, FALSE, tooltip, &shown);
    return shown;
}

static int tooltip_width(GtkWidget *widget)
{
    GtkWidget *last = gtk_widget_get_last_child(GTK_WIDGET(gtk_widget_get_root(widget)));
    return GTK_IS_NATIVE(last) ? gtk_widget_get_width(last) : 0;
}

static void only_cut_text_has_a_tooltip(void)
{
    g_autoptr(FakeModel) model = fake_model_new(2);
    g_snprintf(model->rows[1].name, sizeof model->rows[1].name, "%0150d", 1);
    KyTableView *view = stage_show_table(model);
    g_assert_false(has_tooltip(view, 0));
    stage_point(ky_table_view_get_cell_area(view, 1, FAKE_NAME), "");

    /* The key with which the stage waits for its events would close the tooltip. */
    g_assert_true(
        g_spawn_command_line_sync("xdotool mousemove_relative 1 0", NULL, NULL, NULL, NULL));
    WAIT_UNTIL(tooltip_width(GTK_WIDGET(view)) > 0);
    g_assert_cmpint(tooltip_width(GTK_WIDGET(view)), <, 700);
}

static void count_call(int *count)
{
    ++*count;
}

static void edges_are_dragged_without_sorting_and_a_right_click_selects(void)
{
    g_autoptr(FakeModel) model = fake_model_new(50);
    KyTableView *view = stage_show_table(model);
    GdkRectangle header = ky_table_view_get_cell_area(view, -1, FAKE_LOAD);
    stage_point((GdkRectangle){header.x + header.width - 2, 0, 2, header.height},
                "mousedown 1 mousemove_relative 40 0 mouseup 1");
    ky_table_view_set_columns(view, fake_columns, FAKE_COLUMN_COUNT);
    stage_capture();
    g_assert_cmpint(ky_table_view_get_cell_area(view, -1, FAKE_LOAD).width, ==, header.width + 40);
    g_assert_cmpuint(ky_table_view_get_shown_key(view, 0), ==, 0);

    int menu_count = 0;
    g_signal_connect_swapped(view, "context-menu", G_CALLBACK(count_call), &menu_count);
    stage_point(ky_table_view_get_cell_area(view, 3, FAKE_NAME), "click 3 key Menu");
    g_assert_cmpint(menu_count, ==, 2);
    g_assert_cmpuint(selected_key(view), ==, 3);
}

static void empty_table_says_so(void)
{
    g_autoptr(FakeModel) model = fake_model_new(0);
    KyTableView *view = stage_show_table(model);
    stage_point((GdkRectangle){0, 0, 900, 300}, "click 1 key Down End Return");
    g_assert_cmpint(stage_grey_range((GdkRectangle){400, 140, 100, 50}), >, 100);
    gtk_test_accessible_assert_role(view, GTK_ACCESSIBLE_ROLE_GRID);
}

int main(int argc, char **argv)
{
    stage_init(&argc, &argv, "software");
    ADD_TEST(reads_only_the_rows_in_view);
    ADD_TEST(header_sorts_by_click_and_by_keys);
    ADD_TEST(selection_and_scroll_survive_refresh_sort_and_filter);
    ADD_TEST(rows_are_activated_toggled_and_copied);
    ADD_TEST(only_cut_text_has_a_tooltip);
    ADD_TEST(edges_are_dragged_without_sorting_and_a_right_click_selects);
    ADD_TEST(empty_table_says_so);
    return g_test_run();
}
