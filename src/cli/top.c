/* `kymo top`: the load on each core, and the busiest threads. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/follow.h"
#include "cli/host_options.h"
#include "cli/screen.h"
#include "cli/top_view.h"

enum { TABLE, JSONL };
static const char *const formats[] = {"table", "jsonl", NULL};

typedef struct {
    int format;
    KyPace pace;
    KyHost host;
    KyTopView view;
} Top;

static void update_view(KyTopView *view, const KyMonitor *monitor)
{
    view->live = ky_monitor_live(monitor);
    view->link = ky_monitor_link(monitor);
    view->own_cpu_percent = ky_monitor_own_cpu_percent(monitor);
    ky_monitor_list_cores(monitor, &view->cores);
}

static void print_reading(const KyMonitor *monitor, KyText *out, void *context)
{
    Top *top = context;
    update_view(&top->view, monitor);
    if (top->format == JSONL)
        ky_top_print_json(&top->view, out);
    else
        ky_top_print_text(&top->view, out);
}

static bool draw(const KyTopView *view, KyText *out, KyError *error)
{
    KyTopScreen screen = {80, 24, ky_screen_has_colour(), ky_screen_has_unicode()};
    ky_console_size(&screen.width, &screen.height);
    ky_top_draw(view, &screen, out);
    ky_console_write(out);
    return ky_console_flush(error);
}

static bool run_full_screen(Top *top, KyError *error)
{
    const KyMonitorOptions options = {
        .host = top->host.name, .with_overview = true, .interval_ns = top->pace.interval_ns};
    KyMonitor *monitor = ky_monitor_start(&options, NULL, error);
    if (!monitor)
        return false;
    ky_console_catch_interrupts(ky_monitor_bell(monitor));
    ky_screen_enter();

    const int64_t count = KY_MIN(top->pace.count, top->pace.duration_ns / top->pace.interval_ns);
    KyText out = {0};
    bool is_written = true, is_counted_out = false;
    while (is_written && !is_counted_out) {
        const int key = ky_screen_wait(ky_monitor_bell(monitor));
        if (key == 'q' || key == 'Q' || key == KY_SCREEN_CLOSED || ky_console_interruption())
            break;
        ky_monitor_pump(monitor);
        update_view(&top->view, monitor);
        is_written = draw(&top->view, &out, error);
        is_counted_out = ky_live_status(top->view.live)->reading_count >= (uint64_t)count;
    }
    ky_screen_leave();
    ky_console_catch_interrupts(NULL);

    /* The screen is gone, and whoever asked for a count wants to see the result. */
    if (is_counted_out) {
        ky_top_print_text(&top->view, &out);
        ky_console_write(&out);
    }
    ky_text_clear(&out);
    ky_monitor_free(monitor);
    return is_written;
}

static int run(const KyArguments *arguments, KyError *error)
{
    Top top = {0};
    int64_t max_thread_count = 0;
    if (!ky_pace_parse(arguments, &top.pace, error) ||
        !ky_argument_choice(arguments, "format", formats, &top.format, error) ||
        !ky_argument_integer(arguments, "top", 1, INT32_MAX, &max_thread_count, error) ||
        !ky_host_from_arguments(arguments, &top.host, error))
        return ky_exit_status(error);
    top.view.interval_ns = top.pace.interval_ns;
    top.view.max_thread_count = (size_t)max_thread_count;

    const bool fills_screen = top.format == TABLE && ky_screen_is_available();
    top.host.prompts_once = fills_screen;
    KyLink *link;
    if (!ky_connect(&top.host, &link, error))
        return ky_exit_status(error);
    const KyFollowing following = {.host = top.host.name,
                                   .with_overview = true,
                                   .pace = top.pace,
                                   .print = print_reading,
                                   .context = &top};
    const bool succeeded =
        fills_screen ? run_full_screen(&top, error) : ky_follow(&following, error);
    ky_link_unref(link);
    KY_ARRAY_CLEAR(&top.view.cores);
    return succeeded ? KY_EXIT_OK : ky_exit_status(error);
}

static const KyOption options[] = {
    KY_INTERVAL_OPTION,
    KY_COUNT_OPTION,
    KY_DURATION_OPTION,
    {"top", "N", "List at most N threads", 0},
    {"format", "FORMAT", "table (default) or jsonl", 0},
    KY_HOST_OPTIONS,
    {0},
};

const KyCommand ky_top_command = {
    .name = "top",
    .synopsis = "[OPTIONS]",
    .summary = "Show the load on each core and the busiest threads",
    .details =
        "It fills the screen until you press q. In a pipe or a plain terminal it prints every\n"
        "reading. For a thread, 100% is one core; for the CPU line, it is all of them.",
    .options = options,
    .run = run,
};
