#include "app/doctor.h"
#include "base/escape.h"
#include "cli/commands.h"
#include "cli/console.h"

static const char *const result_names[] = {"yes", "partly", "no"};

static bool is_first_with_its_remedy(const KyChecks *checks, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (checks->items[i].remedy == checks->items[index].remedy)
            return false;
    }
    return checks->items[index].remedy != NULL;
}

static void write_table(KyText *out, const KyChecks *checks)
{
    for (size_t i = 0; i < checks->count; i++) {
        const KyCheck *check = &checks->items[i];
        ky_text_printf(out, "%-26s %-7s ", check->title, result_names[check->result]);
        ky_escape_display(out, check->detail);
        ky_text_append(out, "\n");
    }
    for (size_t i = 0; i < checks->count; i++) {
        if (is_first_with_its_remedy(checks, i))
            ky_text_printf(out, "\n%s\n", checks->items[i].remedy);
    }
}

static void write_json(KyText *out, const KyChecks *checks)
{
    for (size_t i = 0; i < checks->count; i++) {
        const KyCheck *check = &checks->items[i];
        ky_text_printf(out, "%s\n {\"check\": \"%s\", \"available\": \"%s\", \"detail\": ",
                       i == 0 ? "[" : ",", check->name, result_names[check->result]);
        ky_escape_json(out, check->detail);
        ky_text_append(out, ", \"remedy\": ");
        if (check->remedy)
            ky_escape_json(out, check->remedy);
        ky_text_append(out, check->remedy ? "}" : "null}");
    }
    ky_text_append(out, "\n]\n");
}

static int run(const KyArguments *arguments, KyError *error)
{
    enum { FORMAT_TABLE, FORMAT_JSON };
    int format = FORMAT_TABLE;
    if (!ky_argument_choice(arguments, "format", (const char *[]){"table", "json", NULL}, &format,
                            error))
        return KY_EXIT_USAGE;

    KyChecks checks = {0};
    KyText out = {0};
    ky_doctor_examine(&checks);
    (format == FORMAT_JSON ? write_json : write_table)(&out, &checks);
    ky_console_write(&out);
    ky_text_clear(&out);
    ky_checks_clear(&checks);
    return KY_EXIT_OK;
}

const KyCommand ky_doctor_command = {
    .name = "doctor",
    .synopsis = "[--format table|json]",
    .summary = "Say what this user can collect here, and how to get the rest",
    .options = (const KyOption[]){{"format", "FORMAT", .help = "table (default) or json"}, {0}},
    .run = run,
};
