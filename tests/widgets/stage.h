/* A real window for one widget, with real pointer and key events, and its rendered pixels. */
#pragma once

#include <gtk/gtk.h>

#include "tests/widgets/doubles.h"
#include "widgets/core_grid.h"
#include "widgets/graph.h"

/* Runs the main loop until the condition holds. Meson's timeout ends a wait that never does. */
#define WAIT_UNTIL(condition)                                                                      \
    while (!(condition))                                                                           \
    g_main_context_iteration(NULL, TRUE)

#define ADD_TEST(function) g_test_add_func("/" #function, function)

void stage_init(int *argc, char ***argv, const char *renderer);

/* Replaces the previous widget. It fills a window at the screen's origin, and has the focus. */
gpointer stage_show(GtkWidget *widget, int width, int height);

/* A 600×300 graph from 0 to 100%. */
KyGraph *stage_show_graph(FakeSource *source, KyGraphMode mode);

/* Waits for the next frame, and keeps its pixels for the functions below. */
void stage_capture(void);

/* These take device pixels. Grey runs from 0 to 255. */
guint32 stage_pixel(int x, int y);
int stage_grey(int x, int y);
int stage_grey_range(GdkRectangle area);

/* Pixels with a hue, which only data has. */
int stage_count_colored(GdkRectangle area);

/* Runs xdotool, and returns when the window has seen its events. */
void stage_send(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Moves the pointer to the middle of an area of the widget, then sends more commands. */
void stage_point(GdkRectangle area, const char *commands);

void assert_takes_text(char *actual, const char *expected);

/* A 900×300 table with the fake model's columns, in a scrolled window. */
KyTableView *stage_show_table(FakeModel *model);

/* A grid of 900×150, the room it gets in a window of 1280×720. */
KyCoreGrid *stage_show_grid(FakeSource *source);
