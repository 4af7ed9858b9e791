#include "collectors/linux/tracepoints.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

enum { FORMAT_MAX_BYTES = 64 * 1024 };

struct KyTracefs {
    int root;
    struct tep_handle *parser;
};

static int held_root = -1;

/* A detached mount is in no namespace, and goes away with its descriptor. */
static int mount_tracefs(void)
{
    const int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
    if (context < 0)
        return -1;
    int root = -1;
    if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
        root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
    const int cause = errno;
    close(context);
    errno = cause;
    return root;
}

static int open_tracefs(void)
{
    static const char *const usual_places[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    for (size_t i = 0; i < KY_COUNT_OF(usual_places); i++) {
        const int root = open(usual_places[i], O_PATH | O_CLOEXEC);
        if (root < 0)
            continue;
        if (faccessat(root, "events/sched/sched_switch/format", R_OK, AT_EACCESS) == 0)
            return root;
        close(root);
    }
    return mount_tracefs();
}

void ky_tracefs_hold(void)
{
    held_root = open_tracefs();
}

KyTracefs *ky_tracefs_open(void)
{
    const int root = held_root >= 0 ? fcntl(held_root, F_DUPFD_CLOEXEC, 0) : open_tracefs();
    if (root < 0)
        return NULL;
    KyTracefs *tracefs = KY_NEW(KyTracefs);
    *tracefs = (KyTracefs){root, tep_alloc()};
    return tracefs;
}

void ky_tracefs_close(KyTracefs *tracefs)
{
    if (!tracefs)
        return;
    tep_free(tracefs->parser);
    close(tracefs->root);
    free(tracefs);
}

/* Only the fields are parsed: how to print them is most of the work. */
static struct tep_event *parse_event(KyTracefs *tracefs, const char *name)
{
    char *path = ky_strdup_printf("/proc/self/fd/%d/events/%s/format", tracefs->root, name);
    KyText format = {0};
    struct tep_event *event = NULL;
    const char *printing = ky_file_read_all(path, FORMAT_MAX_BYTES, &format, NULL)
                               ? strstr(ky_text_string(&format), "print fmt:")
                               : NULL;
    if (printing) {
        format.count = (size_t)(printing - format.items);
        ky_text_append(&format, "print fmt: \"\"\n");
        tep_parse_format(tracefs->parser, &event, format.items, format.count, "kymo");
    }
    ky_text_clear(&format);
    free(path);
    return event;
}

uint16_t ky_tracefs_find(KyTracefs *tracefs, const char *name, const char *const *field_names,
                         KyTraceField *fields, size_t field_count)
{
    struct tep_event *event = parse_event(tracefs, name);
    for (size_t i = 0; event && i < field_count && field_names[i]; i++) {
        const struct tep_format_field *found = tep_find_any_field(event, field_names[i]);
        if (!found)
            return 0;
        fields[i] = (KyTraceField){(size_t)found->offset, (size_t)found->size,
                                   found->flags & TEP_FIELD_IS_DYNAMIC};
    }
    return event ? (uint16_t)event->id : 0;
}

bool ky_tracepoints_load(KyTracepoints *tracepoints)
{
    static const char *const names[] = {"common_type", "common_flags", "prev_pid", "prev_prio",
                                        "prev_state",  "next_pid",     "next_prio"};
    static const char *const woken[] = {"pid"};
    KyTracefs *tracefs = ky_tracefs_open();
    if (!tracefs)
        return false;
    KyTraceField found[KY_COUNT_OF(names)] = {0}, waking = {0}, wake_new = {0};
    const uint16_t ids[] = {
        ky_tracefs_find(tracefs, "sched/sched_switch", names, found, KY_COUNT_OF(names)),
        ky_tracefs_find(tracefs, "sched/sched_waking", woken, &waking, 1),
        ky_tracefs_find(tracefs, "sched/sched_wakeup_new", woken, &wake_new, 1)};
    *tracepoints =
        (KyTracepoints){ids[0],   ids[1],   ids[2],   found[0], found[1], found[2],
                        found[3], found[4], found[5], found[6], waking,   .wake_new_tid = wake_new};
    tracepoints->exit_id = ky_tracefs_find(tracefs, "sched/sched_process_exit", NULL, NULL, 0);
    ky_tracefs_close(tracefs);
    errno = ENOENT;
    return ids[0] != 0 && ids[1] != 0 && ids[2] != 0;
}

KyReader ky_trace_field_bytes(KyTraceField field, const uint8_t *raw, size_t raw_bytes)
{
    if (field.is_indirect) {
        const uint32_t place = (uint32_t)ky_trace_field_value(field, raw, raw_bytes);
        field = (KyTraceField){place & 0xFFFF, .bytes = place >> 16};
    }
    return field.offset < raw_bytes
               ? ky_reader(raw + field.offset, KY_MIN(field.bytes, raw_bytes - field.offset))
               : ky_reader(NULL, 0);
}
