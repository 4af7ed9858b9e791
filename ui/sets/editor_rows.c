#include "ui/sets/editor_rows.h"

#include "widgets/i18n.h"

#define NO_LIMIT N_("No limit")
#define CONDITION_HINT N_("Such as \\Processor(_Total)\\% Processor Time > 90 for 5s")

/* S and P are the mnemonics of Save and Copy. */

static const KyFieldRow general[] = {
    {"name", N_("_Name"), .hint = N_("As in kymo start --set NAME")},
    {"description", N_("_Description"), .words = N_("What the set is for")},
    {"note", N_("N_ote"), .words = N_("Stored in each of its files")},
    {0},
};

static const KyFieldRow trace[] = {
    {"trace.profiles", .label = N_("Profiles")},
    {"trace.detail", N_("_Detail"), .hint = N_("Light leaves out wake-ups and most stacks")},
    {"trace.stacks", N_("S_tacks"), .hint = N_("How they are walked")},
    {"trace.frequency_hz", N_("Fre_quency"), "1000", N_("Samples a second, on each processor")},
    {"trace.pid", N_("_Of process"), N_("All"), N_("A pid. The heap profile needs one")},
    {"trace.buffer_size", N_("_Buffer"), N_("Automatic"), N_("Of the kernel, on each processor")},
    {"trace.providers", N_("Providers"),
     .hint = N_("ETW's, a line each: NAME[:KEYWORDS[:LEVEL[:stack]]]")},
    {"trace.symbols", N_("S_ymbols"), .hint = N_("Folders, files and servers, a line each")},
    {0},
};

static const KyFieldRow counters[] = {
    {"counters.paths", N_("_Counters"),
     .hint = N_("A path on each line, where * is a wildcard. The basic counters are always there")},
    {"counters.interval", N_("_Interval"), "1s", N_("Between two readings")},
    {"counters.skip_missing", .words = N_("_Leave out counters that this system does not have")},
    {0},
};

static const KyFieldRow stopping[] = {
    {.label = N_("It stops at the first of these, or when it is told to")},
    {"stop.duration", N_("_Duration"), NO_LIMIT, N_("Such as 90s, 10m or 2h")},
    {"stop.size", N_("Si_ze"), NO_LIMIT, N_("Of all its files together, such as 2GB")},
    {"stop.count", N_("_Readings"), NO_LIMIT, N_("Of the counters")},
    {"stop.process", N_("_End of"), .words = N_("A process's name or pid")},
    {"stop.when", N_("_Condition"), .hint = CONDITION_HINT},
    {0},
};

static const KyFieldRow mode[] = {
    {"output.mode", N_("_Mode"),
     .hint = N_("Memory is a flight recorder, which writes only when saved")},
    {.label = N_("In file mode, a new file begins")},
    {"segment.time", N_("_Every"), N_("Never"), N_("Such as 1h. Each file stands alone")},
    {"segment.size", N_("_At"), N_("Any size"), N_("Such as 100MB")},
    {.label = N_("Memory mode holds")},
    {"memory.time", N_("The _last"), N_("All that fits"), N_("Such as 60s")},
    {"memory.size", N_("_In at most"), "256MB", N_("The oldest data makes room")},
    {0},
};

static const KyFieldRow files[] = {
    {"output.path", N_("_File"), N_("Named after the set, the machine and the time"),
     N_("With {name}, {host}, {time}, {date} and {serial}. From this window, a relative path "
        "counts from the usual folder of traces")},
    {"output.format", N_("F_ormat"), .hint = N_("PDH-CSV and TSV hold counters only")},
    {"output.compress", .words = N_("_Compress each file")},
    {.label = N_("Retention, which deletes only this set's own oldest files")},
    {"keep.count", N_("At _most"), NO_LIMIT, N_("Files to keep")},
    {"keep.age", N_("No o_lder than"), NO_LIMIT, N_("Such as 7d")},
    {"keep.free", N_("F_ree space"), NO_LIMIT, N_("To leave on their disk, such as 10GB")},
    {0},
};

const KyEditorSection ky_editor_sections[KY_EDITOR_SECTION_COUNT] = {
    {N_("General"), general},   {N_("Trace"), trace}, {N_("Counters"), counters},
    {N_("Stopping"), stopping}, {N_("Mode"), mode},   {N_("Files"), files},
};

const KyFieldRow ky_alert_rows[] = {
    {"when", N_("_When"), .hint = CONDITION_HINT},
    {"cool_down", N_("Cool-_down"), "1m", N_("The least time until it acts again")},
    {"mark", .words = N_("Write a _mark")},
    {"notify", .words = N_("_Notify the desktop")},
    {"save", .words = N_("Sa_ve the memory buffer")},
    {"before", N_("_Before"), N_("All it holds"), N_("How far back that save reaches")},
    {"after", N_("A_fter"), N_("Nothing"), N_("How long it waits for what follows")},
    {"start", N_("S_tart"), .words = N_("Another set's name")},
    {"run", N_("R_un"),
     .hint = N_("A program, and then an argument on each line. No shell reads them")},
    {0},
};
