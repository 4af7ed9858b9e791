#include "ui/shortcuts/table.h"

#include "widgets/i18n.h"

enum {
    LIVE = 1 << KY_WINDOW_LIVE,
    ANALYZER = 1 << KY_WINDOW_ANALYZER,
    LOG = 1 << KY_WINDOW_LOG,
    PARTS = 1 << KY_SECTION_PARTS,
};

static const KyShortcut general[] = {
    {N_("Open a trace or a log"), "<Control>o", "app.open"},
    {N_("Main menu"), "F10", NULL},
    {N_("Preferences"), "<Control>comma", "app.preferences"},
    {N_("Keyboard shortcuts"), "<Control>question", "app.shortcuts"},
    {N_("Close the window"), "<Control>w", "window.close"},
    {N_("Quit"), "<Control>q", "app.quit"},
    {0},
};

static const KyShortcut view[] = {
    {N_("Filter or find"), "<Control>f", "win.find"},
    {N_("Zoom in"), "<Control>plus <Control>equal", "win.zoom-in"},
    {N_("Zoom out"), "<Control>minus", "win.zoom-out"},
    {N_("Show everything"), "<Control>0", "win.zoom-fit"},
    {0},
};

static const KyShortcut pages[] = {
    {N_("Overview"), "<Alt>1", "win.page::overview"},
    {N_("Counters"), "<Alt>2", "win.page::counters"},
    {N_("Processes"), "<Alt>3", "win.page::processes"},
    {N_("Sets"), "<Alt>4", "win.page::sets"},
    {N_("Traces"), "<Alt>5", "win.page::traces"},
    {0},
};

static const KyShortcut recording[] = {
    {N_("Start or stop"), "<Control>r", "win.record"},
    {N_("Options"), "<Control><Shift>r", "win.record-options"},
    {N_("Extend by 30 seconds"), "<Control>e", "win.extend"},
    {N_("Mark this moment"), "<Control>b", "recordings.mark"},
    {N_("Mark with a text"), "<Control><Shift>b", "recordings.mark-with-text"},
    {N_("Save a running recording"), "<Control><Shift>s", "recordings.save-foremost"},
    {0},
};

static const KyShortcut watching[] = {
    {N_("Pause the view"), "<Control>p", "win.pause"},
    {N_("Connect to a machine"), "<Control>m", "win.connect"},
    {N_("Get or give up rights"), "<Control><Shift>g", "win.get-rights"},
    {0},
};

static const KyShortcut rewinding[] = {
    {N_("Select the time in view"), "<Control><Shift>v", "rewind.select"},
    {N_("Clear the selection"), "Escape", NULL},
    {N_("Analyze it or the last 60 s"), "<Control><Shift>a", "rewind.analyze"},
    {N_("Save it or the last 60 s"), "<Control><Shift>w", "rewind.save"},
    {0},
};

static const KyShortcut counters[] = {
    {N_("Add counters"), "<Control>n", "win.add-counters"},
    {N_("Remove the counter"), "<Control>d", "win.counter-remove"},
    {N_("Remove it, in the legend"), "Delete", NULL},
    {N_("Highlight the selection"), "<Control>h", "win.highlight"},
    {N_("Add a graph"), "<Control><Shift>n", "win.add-graph"},
    {N_("Next graph"), "F6", "win.next-graph"},
    {N_("Axis range and title"), "<Alt>Return", "win.graph-properties"},
    {N_("Time span or range"), "<Control>t", "win.time-range"},
    {N_("Save the layout"), "<Control>s", "win.save-layout"},
    {N_("Undo the last change"), "<Control>z", "win.undo-layout"},
    {0},
};

static const KyShortcut graph_modes[] = {
    {N_("Line"), "<Control>1", "win.graph-mode::line"},
    {N_("Area"), "<Control>2", "win.graph-mode::area"},
    {N_("Stacked area"), "<Control>3", "win.graph-mode::stacked"},
    {N_("Histogram bars"), "<Control>4", "win.graph-mode::bars"},
    {N_("Distribution"), "<Control>5", "win.graph-mode::distribution"},
    {N_("Report"), "<Control>6", "win.graph-mode::report"},
    {0},
};

static const KyShortcut live_counters[] = {
    {N_("Update the frozen view"), "<Control>u", "win.update-view"},
    {N_("Clear the readings"), "<Control><Shift>l", "win.clear-counters"},
    {0},
};

static const KyShortcut process_list[] = {
    {N_("Tree"), "<Alt>t", "processes.view::tree"},
    {N_("List"), "<Alt>l", "processes.view::list"},
    {N_("Exited processes"), "<Alt>x", "processes.view::exited"},
    {N_("Show threads"), "<Control><Shift>t", "processes.threads"},
    {N_("Show the details"), "<Control>l", "processes.details"},
    {N_("Kernel events"), "<Control>k", "processes.events"},
    {N_("Show on the core grid"), "<Control>j", "processes.on-core-grid"},
    {N_("The whole core grid again"), "<Control><Shift>j", "processes.whole-core-grid"},
    {N_("Find an open file"), "<Control><Shift>f", "win.find-open-file"},
    {0},
};

static const KyShortcut process[] = {
    {N_("End"), "Delete", NULL},
    {N_("Force end"), "<Shift>Delete", NULL},
    {N_("Take the stack again"), "F5", NULL},
    {N_("Previous tab of details"), "<Control>Page_Up", NULL},
    {N_("Next tab of details"), "<Control>Page_Down", NULL},
    {0},
};

static const KyShortcut sets[] = {
    {N_("Start or stop the set"), "<Control>Return", "sets.start-or-stop"},
    {N_("Duplicate the set"), "<Control>d", "sets.duplicate"},
    {N_("Import sets"), "<Control>i", "sets.import"},
    {N_("Export the set"), "<Control><Shift>e", "sets.export::json"},
    {N_("Rename the trace"), "F2", NULL},
    {0},
};

static const KyShortcut analyzer_window[] = {
    {N_("New tab"), "<Control>t", "win.new-tab"},
    {N_("Close the tab"), "<Control>F4", "win.close-tab"},
    {N_("Show the Graph Explorer"), "F9", "win.explorer"},
    {N_("Go to the Graph Explorer"), "<Control>g", "win.focus-explorer"},
    {N_("Show the findings"), "F7", "win.findings"},
    {N_("Go to the findings"), "<Control>F7", "win.focus-findings"},
    {N_("Diagnostic Console"), "F12", "win.console"},
    {N_("Getting Started"), "F1", "win.guide"},
    {0},
};

static const KyShortcut trace[] = {
    {N_("System Configuration"), "<Control>i", "win.system"},
    {N_("Load symbols"), "F5", "win.load-symbols"},
    {N_("Symbol paths"), "<Control>F5", "win.symbol-paths"},
    {N_("Apply a view profile"), "<Control><Shift>o", "win.apply-profile"},
    {N_("Export the view profile"), "<Control><Shift>s", "win.export-profile"},
    {0},
};

static const KyShortcut timeline[] = {
    {N_("Undo the zoom"), "<Control>z", "win.undo-zoom"},
    {N_("Highlight the selection"), "<Control>h", "win.highlight"},
    {N_("Clear both"), "<Control><Shift>h", "win.clear-selection"},
    {0},
};

static const KyShortcut panel[] = {
    {N_("Columns and filters"), "<Control>k", NULL},
    {N_("Filter to the selection"), "<Control>l", NULL},
    {N_("Filter the selection out"), "<Control><Shift>l", NULL},
    {N_("Undo the filter"), "<Control>u", NULL},
    {N_("Callers and callees"), "<Control>b", NULL},
    {N_("Find the next"), "F3", NULL},
    {N_("Find the previous"), "<Shift>F3", NULL},
    {N_("Export to CSV"), "<Control>s", NULL},
    {0},
};

static const KyShortcut comparing[] = {
    {N_("With another file"), "<Control><Shift>f", "win.compare-file"},
    {N_("Selection as baseline"), "<Control><Shift>d", "win.set-baseline"},
    {N_("Selection with the baseline"), "<Control>d", "win.compare-selection"},
    {N_("Swap the sides"), "<Control>r", NULL},
    {N_("Save the flame graph"), "<Control><Shift>e", NULL},
    {N_("Stop comparing"), "Escape", NULL},
    {0},
};

static const KyShortcut copying[] = {
    {N_("Copy"), "<Control>c", NULL},
    {N_("Copy all"), "<Control><Shift>c", NULL},
    {N_("Context menu"), "Menu <Shift>F10", NULL},
    {0},
};

static const KyShortcut graphs[] = {
    {N_("Zoom in or out"), "plus minus", NULL},
    {N_("Show everything"), "0", NULL},
    {N_("Scroll"), "Left Right", NULL},
    {N_("Move the crosshair"), "<Control>Left <Control>Right", NULL},
    {N_("Select time"), "<Shift>Left <Shift>Right", NULL},
    {N_("Pause or resume"), "space", NULL},
    {N_("Oldest data"), "Home", NULL},
    {N_("Back to live"), "End", NULL},
    {0},
};

static const KyShortcut charts[] = {
    {N_("Move the cursor"), "Left Right", NULL},
    {N_("Pick a lane or series"), "Up Down", NULL},
    {N_("Previous or next span"), "comma period", NULL},
    {N_("Zoom to the selection"), "Return", NULL},
    {N_("Undo the zoom"), "BackSpace", NULL},
    {N_("Highlight the selection"), "h", NULL},
    {N_("Clear the highlight"), "<Shift>h", NULL},
    {0},
};

static const KyShortcut flames[] = {
    {N_("Zoom to the function"), "Return", NULL}, {N_("Zoom out one level"), "BackSpace", NULL},
    {N_("Zoom out fully"), "Escape", NULL},       {N_("Next match"), "n", NULL},
    {N_("Previous match"), "<Shift>n", NULL},     {0},
};

static const KyShortcut tables[] = {
    {N_("Activate the row, or sort"), "Return", NULL},
    {N_("Toggle its check box"), "space", NULL},
    {N_("Collapse or expand"), "Left Right", NULL},
    {N_("Move the column"), "<Control>Left <Control>Right", NULL},
    {N_("Clear the selection"), "Escape", NULL},
    {0},
};

static const KyShortcut dialogs[] = {
    {N_("Close"), "Escape", NULL},
    {N_("Save the set"), "<Control>s", NULL},
    {N_("A page of the set's editor"), "<Alt>1...8", NULL},
    {N_("Move a symbol path"), "<Alt>Up <Alt>Down", NULL},
    {N_("Remove a symbol path"), "<Alt>Delete", NULL},
    {0},
};

const KyShortcutGroup ky_shortcut_groups[] = {
    {N_("General"), LIVE | ANALYZER | LOG, general},
    {N_("View"), LIVE | ANALYZER | LOG, view},
    {N_("Pages"), LIVE, pages},
    {N_("Recording"), LIVE, recording},
    {N_("Watching"), LIVE, watching},
    {N_("Rewind"), LIVE, rewinding},
    {N_("Counters"), LIVE | LOG, counters},
    {N_("Show Counters As"), LIVE | LOG, graph_modes},
    {N_("Live Counters"), LIVE, live_counters},
    {N_("Processes"), LIVE, process_list},
    {N_("Selected Process"), LIVE, process},
    {N_("Sets and Traces"), LIVE, sets},
    {N_("Window"), ANALYZER, analyzer_window},
    {N_("Trace"), ANALYZER, trace},
    {N_("Timeline"), ANALYZER, timeline},
    {N_("Panel"), ANALYZER, panel},
    {N_("Comparing"), ANALYZER, comparing},
    {N_("Rows and Findings"), LIVE | ANALYZER | LOG, copying},
    {N_("Graphs"), PARTS, graphs},
    {N_("Analyzer's Graphs"), PARTS, charts},
    {N_("Flame Graphs"), PARTS, flames},
    {N_("Tables"), PARTS, tables},
    {N_("Dialogs"), PARTS, dialogs},
    {0},
};

static void install(GtkApplication *application, guint sections)
{
    for (const KyShortcutGroup *group = ky_shortcut_groups; group->title; group++) {
        if ((group->sections & sections) != sections)
            continue;
        for (const KyShortcut *shortcut = group->shortcuts; shortcut->title; shortcut++) {
            if (!shortcut->action)
                continue;
            g_auto(GStrv) keys = g_strsplit(shortcut->keys, " ", 0);
            gtk_application_set_accels_for_action(application, shortcut->action,
                                                  (const char *const *)keys);
        }
    }
}

void ky_shortcuts_install_general(GtkApplication *application)
{
    install(application, LIVE | ANALYZER | LOG);
}

void ky_shortcuts_install(GtkApplication *application, KyWindowKind kind)
{
    install(application, 1U << kind);
}
