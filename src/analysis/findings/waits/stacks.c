#include "analysis/findings/waits/stacks.h"

/* Beside the signs. */
enum { IS_READ = 1 << 30, IS_SYSTEMS = 1 << 29, IS_TIMED_CONDITION = 1 << 28 };

/* clang-format off */
/* Parts of the names of the system's functions. */
static const struct {
    uint32_t sign;
    const char *parts[28];
} signs[] = {
    {KY_SIGN_SLEEP, {"nanosleep", "sys_pause", "sigsuspend", "sigtimedwait", "DelayExecution",
                     "timerfd_read", "do_signal_stop", "ptrace_stop"}},
    {KY_SIGN_JOIN, {"do_wait", "kernel_wait", "pthread_join", "pthread_clockjoin", "thread::join",
                    "vfork", "kernel_clone"}},
    {KY_SIGN_IDLE, {"epoll_", "ep_poll", "accept", "tty_read", "inotify_read", "signalfd_",
                    "io_cqring_wait", "RemoveIoCompletion", "WaitForWorkViaWorkerFactory",
                    "GetMessage", "WaitMessage", "g_main_context_iter", "g_async_queue_pop",
                    "ReadConsole", "runtime.stopm", "runtime.notetsleep"}},
    {KY_SIGN_POLL, {"sys_poll", "sys_ppoll", "sys_select", "sys_pselect", "WaitForMultipleObjects"}},
    {KY_SIGN_LOCK, {"mutex_lock", "mutex_timedlock", "mutex_clocklock", "lll_lock_wait", "mtx_lock",
                    "pthread_rwlock_", "futex_lock_pi", "locks_lock_inode_wait", "sys_flock",
                    "fcntl_setlk", "rwsem_down_", "mutex::lock", "Mutex::Lock", "lock_contended",
                    "RawMutex::lock", "read_contended", "write_contended", "g_rw_lock_",
                    "EnterCriticalSection", "WaitOnCriticalSection", "AcquireSRWLock",
                    "RtlAcquireResource", "ExAcquireResource", "AcquirePushLock",
                    "AcquireFastMutex"}},
    {KY_SIGN_FULL, {"pipe_write", "sock_alloc_send_pskb", "sk_stream_wait_memory",
                    "unix_wait_for_peer"}},
    {KY_SIGN_NETWORK, {"tcp_recvmsg", "udp_recvmsg", "udpv6_recvmsg", "inet_stream_connect"}},
    {KY_SIGN_STORAGE, {"io_schedule", "folio_wait_", "wait_on_page_", "wait_on_buffer",
                       "submit_bio_wait", "balance_dirty_pages", "jbd2_log_wait_commit",
                       "wait_transaction_locked", "xlog_wait", "xfs_buf_iowait", "rpc_wait_bit",
                       "wb_wait_for_completion", "blk_wait_io"}},
    {KY_SIGN_FSYNC, {"fsync", "fdatasync", "_sync_file", "sys_sync", "sys_msync", "FlushBuffersFile",
                     "FlushFileBuffers"}},
    {KY_SIGN_FAULT, {"filemap_fault", "MiIssueHardFault", "MiWaitForInPageComplete"}},
    {KY_SIGN_FAULT | KY_SIGN_SWAP, {"do_swap_page", "shmem_swapin"}},
    {KY_SIGN_UNAWAITED, {"filemap_flush", "alloc_da_blocks", "sys_io_submit", "io_submit_sqes",
                         "fadvise", "sys_readahead"}},
    {KY_SIGN_SIGNAL, {"signal_wake_up", "complete_signal", "zap_other_threads"}},
    {KY_SIGN_TIMER, {"process_timeout", "hrtimer_wakeup"}},
    {KY_SIGN_EXIT, {"do_exit", "PspExitThread"}},
    {KY_SIGN_UNLOCK, {"pthread_mutex_unlock", "pthread_rwlock_unlock", "lll_lock_wake",
                      "LeaveCriticalSection", "ReleaseSRWLock"}},
    {IS_TIMED_CONDITION, {"pthread_cond_timedwait"}},
};
/* clang-format on */

void ky_stack_reader_clear(KyStackReader *reader)
{
    free(reader->frame_signs);
    free(reader->stack_signs);
    free(reader->stack_functions);
    ky_pool_clear(&reader->texts.pool);
}

static const char *module_name(const KyStackReader *reader, uint32_t frame)
{
    const uint32_t module = ky_trace_frame(reader->trace, frame)->module;
    return module == KY_NONE
               ? ""
               : ky_trace_text(reader->trace, ky_trace_module(reader->trace, module)->name);
}

static const char *place_name(const KyStackReader *reader, uint32_t frame, uint32_t place)
{
    const KyNames *names = reader->names;
    return ky_names_text(names,
                         names->places.items[names->frames[frame].first_place + place].function);
}

static uint32_t signs_of_name(const char *name)
{
    uint32_t found = 0;
    for (size_t i = 0; i < KY_COUNT_OF(signs); i++) {
        for (const char *const *part = signs[i].parts; *part; part++)
            found |= strstr(name, *part) ? signs[i].sign : 0;
    }
    return found;
}

static uint32_t read_frame(KyStackReader *reader, uint32_t frame)
{
    if (!reader->frame_signs)
        reader->frame_signs = ky_alloc(reader->trace->frames.count, sizeof(uint32_t));
    uint32_t *found = &reader->frame_signs[frame];
    if (*found)
        return *found;
    *found = IS_READ | IS_SYSTEMS;
    const bool is_systems = ky_frame_is_system(reader->trace, frame);
    for (uint32_t i = 0; i < reader->names->frames[frame].place_count; i++) {
        const char *name = place_name(reader, frame, i);
        if (!is_systems && !ky_function_is_system(name))
            return *found &= ~(uint32_t)IS_SYSTEMS;
        *found |= signs_of_name(name);
    }
    return *found;
}

uint32_t ky_stack_signs(KyStackReader *reader, uint32_t stack)
{
    if (stack == KY_NONE)
        return 0;
    if (!reader->stack_signs)
        reader->stack_signs = ky_alloc(reader->trace->stacks.count, sizeof(uint32_t));
    uint32_t *found = &reader->stack_signs[stack];
    for (uint32_t at = *found ? KY_NONE : stack; at != KY_NONE;) {
        const KyStackNode node = ky_stacks_get(&reader->trace->stacks, at);
        const uint32_t own = read_frame(reader, node.frame);
        *found |= own;
        at = own & IS_SYSTEMS ? node.caller : KY_NONE;
        if (at == KY_NONE && *found & IS_TIMED_CONDITION &&
            strstr(module_name(reader, node.frame), "python"))
            *found |= KY_SIGN_TURN;
    }
    return *found & (IS_TIMED_CONDITION - 1);
}

static uint32_t function_at(KyStackReader *reader, uint32_t frame, uint32_t place)
{
    return ky_texts_add(&reader->texts, reader->names->frames[frame].is_named
                                            ? place_name(reader, frame, place)
                                            : module_name(reader, frame));
}

/* Innermost first. */
static void add_own_functions(KyStackReader *reader, uint32_t stack, size_t limit,
                              KyFunctions *functions)
{
    while (stack != KY_NONE && functions->count < limit) {
        const KyStackNode node = ky_stacks_get(&reader->trace->stacks, stack);
        stack = node.caller;
        if (read_frame(reader, node.frame) & IS_SYSTEMS)
            continue;
        for (uint32_t i = 0; i < reader->names->frames[node.frame].place_count; i++) {
            const uint32_t function = function_at(reader, node.frame, i);
            if (function && !ky_function_is_system(place_name(reader, node.frame, i)))
                KY_ARRAY_PUSH(functions, function);
        }
    }
}

static uint32_t find_function(KyStackReader *reader, uint32_t stack)
{
    KyFunctions functions = {0};
    add_own_functions(reader, stack, 1, &functions);
    uint32_t function = functions.count > 0 ? functions.items[0] : 0;
    KY_ARRAY_CLEAR(&functions);
    while (!function && stack != KY_NONE) {
        const KyStackNode node = ky_stacks_get(&reader->trace->stacks, stack);
        stack = node.caller;
        if (!ky_frame_is_kernels(reader->trace, node.frame) &&
            reader->names->frames[node.frame].is_named &&
            ky_trace_frame(reader->trace, node.frame)->role != KY_FRAME_CUT)
            function = function_at(reader, node.frame, 0);
    }
    return function;
}

uint32_t ky_stack_function(KyStackReader *reader, uint32_t stack)
{
    if (stack == KY_NONE)
        return 0;
    if (!reader->stack_functions)
        reader->stack_functions = ky_alloc(reader->trace->stacks.count, sizeof(uint32_t));
    if (!reader->stack_functions[stack])
        reader->stack_functions[stack] = find_function(reader, stack) + 1;
    return reader->stack_functions[stack] - 1;
}

void ky_stack_functions(KyStackReader *reader, uint32_t stack, KyFunctions *functions)
{
    functions->count = 0;
    add_own_functions(reader, stack, SIZE_MAX, functions);
    for (size_t i = 0; i < functions->count / 2; i++) {
        const uint32_t inner = functions->items[i];
        functions->items[i] = functions->items[functions->count - 1 - i];
        functions->items[functions->count - 1 - i] = inner;
    }
}

bool ky_append_function(const KyStackReader *reader, uint32_t function, uint32_t label, KyText *out)
{
    const KyTrace *trace = reader->trace;
    const char *name = ky_texts_get(&reader->texts, function);
    if (!function ||
        strcmp(name, ky_trace_text(trace, trace->labels.items[label].process_name)) == 0)
        return false;
    ky_text_printf(out, " in `%s`", name);
    return true;
}
