#include "collectors/linux/tracepoints.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"

enum { FORMAT_MAX_BYTES = 64 * 1024 };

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

static struct tep_event *parse_event(struct tep_handle *parser, int root, const char *name)
{
    char *path = ky_strdup_printf("/proc/self/fd/%d/events/sched/%s/format", root, name);
    KyText format = {0};
    struct tep_event *event = NULL;
    if (ky_file_read_all(path, FORMAT_MAX_BYTES, &format, NULL))
        tep_parse_format(parser, &event, format.items, format.count, "sched");
    ky_text_clear(&format);
    free(path);
    return event;
}

static bool find_field(struct tep_event *event, const char *name, KyTraceField *field)
{
    const struct tep_format_field *found = tep_find_any_field(event, name);
    if (found)
        *field = (KyTraceField){(size_t)found->offset, (size_t)found->size};
    return found != NULL;
}

bool ky_tracepoints_load(KyTracepoints *tracepoints)
{
    const int root = open_tracefs();
    if (root < 0)
        return false;
    struct tep_handle *parser = tep_alloc();
    struct tep_event *context_switch = parse_event(parser, root, "sched_switch");
    struct tep_event *waking = parse_event(parser, root, "sched_waking");
    struct tep_event *wake_new = parse_event(parser, root, "sched_wakeup_new");
    const bool is_complete = context_switch && waking && wake_new &&
                             find_field(context_switch, "common_type", &tracepoints->type) &&
                             find_field(context_switch, "common_flags", &tracepoints->flags) &&
                             find_field(context_switch, "prev_pid", &tracepoints->old_tid) &&
                             find_field(context_switch, "prev_prio", &tracepoints->old_priority) &&
                             find_field(context_switch, "prev_state", &tracepoints->old_state) &&
                             find_field(context_switch, "next_pid", &tracepoints->new_tid) &&
                             find_field(context_switch, "next_prio", &tracepoints->new_priority) &&
                             find_field(waking, "pid", &tracepoints->waking_tid) &&
                             find_field(wake_new, "pid", &tracepoints->wake_new_tid);
    if (is_complete) {
        tracepoints->switch_id = (uint16_t)context_switch->id;
        tracepoints->waking_id = (uint16_t)waking->id;
        tracepoints->wake_new_id = (uint16_t)wake_new->id;
    }
    tep_free(parser);
    close(root);
    errno = ENOENT;
    return is_complete;
}

int64_t ky_trace_field_value(KyTraceField field, const uint8_t *raw, size_t raw_bytes)
{
    KyReader reader = ky_reader(raw, raw_bytes);
    ky_read_bytes(&reader, field.offset);
    switch (field.bytes) {
    case 1:
        return ky_read_u8(&reader);
    case 2:
        return ky_read_u16(&reader);
    case 4:
        return ky_read_i32(&reader);
    default:
        return ky_read_i64(&reader);
    }
}
