#include <string.h>

#include "app/control/detach.h"
#include "app/control/starter.h"
#include "app/doctor.h"
#include "app/sets.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/control/commands.h"
#include "cli/control/record_follow.h"
#include "cli/control/telling.h"
#include "cli/option_advice.h"
#include "cli/set_options.h"
#include "recorder/output_path.h"

typedef struct {
    const KyArguments *arguments;
    bool is_background;
    bool has_begun;
    KyHost host;
    KyLoginTeller teller;
    KyControlServer *server; /* NULL if there can be no channel */
    KyError lack;            /* then why */
    KyProgramWatch watch;
} Job;

static int record(Job *job, KyRecording *recording, KyError *error)
{
    KyProgramWatch *watch = &job->watch;
    job->has_begun = true;
    ky_control_serve(job->server, recording);
    if (!job->is_background)
        ky_record_announce(recording, watch->path != NULL);
    else if (!ky_starter_leave(job->server))
        ky_recorder_stop(recording->recorder, KY_STOP_USER);
    if (!job->server)
        ky_console_warn("%s; the recording goes on without it", job->lack.message);

    const bool is_launched = watch->path && ky_program_watch_launch(watch, error);
    if (watch->path && !is_launched)
        ky_recorder_stop(recording->recorder, KY_STOP_COMMAND);
    KySessionWatch *session = ky_session_watch_start(watch->bell);
    ky_record_follow(recording, job->server, watch, session);
    const bool is_sound = ky_record_finish(recording, job->server) && (is_launched || !watch->path);
    job->server = NULL;
    ky_session_watch_free(session);

    ky_console_catch_interrupts(NULL);
    const int status = is_launched ? ky_program_watch_wait(watch) : KY_EXIT_OK;
    return is_sound ? status : KY_EXIT_FAILURE;
}

static bool keeps_waiting(KyLink *link, void *context)
{
    Job *job = context;
    ky_tell_of_login(&job->teller, link);
    return !ky_console_interruption() && (!job->is_background || ky_starter_is_there());
}

static int start_take(Job *job, KyCollectorSet *set, KyError *error)
{
    const KyArguments *arguments = job->arguments;
    const KyProgramWatch *watch = &job->watch;
    const KyRecordingOptions options = {.path = ky_argument(arguments, "output"),
                                        .replace = ky_argument(arguments, "force") != NULL,
                                        .is_native = ky_argument(arguments, "native-etw") != NULL,
                                        .command_path = watch->path,
                                        .command_pid =
                                            watch->program ? ky_program_pid(watch->program) : 0,
                                        .ended = watch->bell,
                                        .host = job->host.name ? &job->host : NULL,
                                        .keeps_waiting = keeps_waiting,
                                        .context = job};
    ky_console_catch_interrupts(watch->bell);
    KyRecording *recording = ky_recording_start_take(set, &options, error);
    if (!recording)
        ky_offer_force(error);
    const int status = recording ? record(job, recording, error) : ky_exit_status(error);
    ky_console_catch_interrupts(NULL);
    ky_recording_free(recording);
    return status;
}

static bool read_host(const KyArguments *arguments, const KyCollectorSet *set, KyHost *host,
                      KyError *error)
{
    if (!ky_host_from_arguments(arguments, host, error))
        return false;
    const char *fault = NULL;
    if (host->name && ky_argument(arguments, "native-etw"))
        fault = "--native-etw would leave the file on that machine, so it does not go with --host";
    else if (host->name && set->profiles[KY_PROFILE_HEAP] && set->pid == 0)
        fault = "with --host, the profile 'heap' needs the --pid of a process there";
    if (fault)
        ky_error_set(error, KY_ERROR_USAGE, "%s", fault);
    return !fault;
}

/* Nobody should type a password only to hear of a mistake in the command line. */
static bool check_output_and_command(const KyArguments *arguments, KyError *error)
{
    const char *output = ky_argument(arguments, "output");
    if (output && !ky_output_has_fields(output) &&
        !ky_path_check_output(output, ky_argument(arguments, "force") != NULL, error)) {
        ky_offer_force(error);
        return false;
    }
    if (!arguments->program)
        return true;
    char *path = ky_program_find(*arguments->program, error);
    const bool is_found = path != NULL;
    free(path);
    return is_found;
}

static bool elevate(const KyArguments *arguments, KyError *error)
{
    if (!ky_argument(arguments, "elevate"))
        return true;
    const char *other = ky_argument(arguments, "host") ? "host" : "native-etw";
    if (ky_argument(arguments, other)) {
        ky_error_set(error, KY_ERROR_USAGE, "give either --elevate or --%s, not both", other);
        return false;
    }
    if (!check_output_and_command(arguments, error))
        return false;
    if (ky_rights_get(KY_ASK_ANYWHERE, NULL, error))
        return true;
    ky_error_prefix(error, "cannot elevate");
    ky_error_append(
        error,
        "; leave out --elevate to record what you may, or run Kymo as root or an administrator");
    return false;
}

/* In the foreground a recording can do without the channel, but not beside its own double. */
static bool claim_name(Job *job, const KyCollectorSet *set, KyError *error)
{
    const char *name = ky_argument(job->arguments, "name");
    if (!name)
        name = set->name;
    const KyControlClaim claim = {.name = name                 ? name
                                          : job->is_background ? KY_DEFAULT_RECORDING_NAME
                                                               : ky_record_command.name,
                                  .tag = ky_argument(job->arguments, "tag"),
                                  .is_background = job->is_background,
                                  .is_casual = !name && !job->is_background};
    job->server = ky_control_claim(&claim, set, &job->lack);
    if (job->server || (!job->is_background && job->lack.code != KY_ERROR_EXISTS &&
                        job->lack.code != KY_ERROR_USAGE))
        return true;
    *error = job->lack;
    return false;
}

static bool check_usage(const Job *job, KyError *error)
{
    if (!job->arguments->program || !ky_argument(job->arguments, "pid"))
        return true;
    ky_error_set(error, KY_ERROR_USAGE, "give either --pid or a command, not both");
    return false;
}

static void prepare_set(const Job *job, KyCollectorSet *set)
{
    const KyArguments *arguments = job->arguments;
    ky_warn_of_recording_options(set, arguments);

    /* A set is made to be run again, and often by a schedule or an alert. */
    if (!ky_argument(arguments, "output") && !ky_argument(arguments, "pattern") &&
        !ky_argument(arguments, "force"))
        ky_set_avoid_taken_name(set);

    /* The alerts say this too, but only once whoever started the recording has left. */
    KyStrings notices = {0};
    if (job->is_background)
        ky_set_tell_alert_faults(set, &notices);
    ky_warn_of(&notices, 0);
    ky_strings_clear(&notices);
}

static int run_job(Job *job, KyError *error)
{
    const KyArguments *arguments = job->arguments;
    KyCollectorSet set;
    if (!check_usage(job, error) || !ky_set_from_arguments(&set, arguments, error))
        return ky_exit_status(error);
    prepare_set(job, &set);
    if (job->is_background)
        ky_detach_from_files(); /* not sooner, since the set may have come on one */

    ky_program_watch_init(&job->watch, arguments->program);
    int status = KY_EXIT_FAILURE;
    if (!read_host(arguments, &set, &job->host, error) || !claim_name(job, &set, error) ||
        !elevate(arguments, error))
        status = ky_exit_status(error);
    else if (ky_program_watch_prepare(&job->watch, &set, error))
        status = start_take(job, &set, error);
    ky_control_abandon(job->server);
    ky_program_watch_clear(&job->watch);
    ky_set_clear(&set);
    return status;
}

static int run(const KyArguments *arguments, KyError *error)
{
    if (arguments->program && !ky_gate_pass(arguments->program, error))
        return KY_EXIT_FAILURE;
    Job job = {.arguments = arguments, .is_background = ky_detach_was_spawned()};
    const int status = run_job(&job, error);
    if (job.is_background && !job.has_begun) {
        ky_starter_tell_failure(error);
        *error = (KyError){0};
    }
    return status;
}

const KyOption ky_record_options[] = {
    {"name", "NAME", .help = "What status, save and stop know it by; by default the set's name"},
    KY_RECORDING_OPTIONS,
    {"tag", "TEXT", .help = "Any text for 'kymo status --format json' to give back"},
    {0},
};

const KyCommand ky_record_command = {
    .name = "record",
    .synopsis = "[OPTIONS] [-o FILE] [-- COMMAND...]",
    .summary = "Record the whole machine to an ETL file",
    .details =
        "With no stop condition it runs until Ctrl+C, or until COMMAND ends. COMMAND is never\n"
        "killed: Kymo waits for it and exits with its status. With --host, FILE and COMMAND\n"
        "are on this machine, and the rest is of that one.\n\n"
        "The profiles are cpu, waits, disk, files, faults, interrupts, network, virtual-memory,\n"
        "heap (of COMMAND or --pid) and power. A provider of Windows is a name or GUID, with any\n"
        "keywords, level and stacks: Microsoft-Windows-Kernel-Process:0x10:4:stack.\n\n"
        "Examples:\n"
        "  kymo record --duration 20s -o spike.etl\n"
        "  kymo record --profile cpu,waits -o build.etl -- make -j8\n",
    .options = ky_record_options,
    .runs_program = true,
    .run = run,
};
