#include "tests/bench/replay_kernel.h"

#include <execinfo.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "collectors/linux/perf_session.h"
#include "symbols/unwind_machine.h"

enum { SWITCH_ID = 300, THREADS_EACH = 4, FIRST_TID = 5000000, GLOBAL_OFFSET = 1000000 };
enum { STACK_COUNT = 16, LEAST_DEPTH = 4, MAX_FRAMES = 40, MAX_RECORD_BYTES = 16384 };

/* As Linux lays it out. */
typedef struct {
    uint16_t type;
    uint8_t flags, preemption;
    int32_t tid;
    char old_name[16];
    int32_t old_tid, old_priority;
    int64_t old_state;
    char new_name[16];
    int32_t new_tid, new_priority;
} Switch;

#define FIELD(member)                                                                              \
    ((KyTraceField){offsetof(Switch, member), .bytes = sizeof(((Switch *)0)->member)})

/* How every sample begins. */
typedef struct {
    struct perf_event_header header;
    uint64_t address;
    uint32_t pid, tid;
    uint64_t time_ns, fault_address, period, chain_count;
} Head;

typedef struct {
    uint64_t chain[1 + MAX_FRAMES], chain_count, registers[KY_REGISTER_COUNT], memory_bytes;
    uint8_t memory[MAX_RECORD_BYTES / 2];
} Stack;

typedef struct {
    uint32_t turn;
    uint64_t woken_position;
} Processor;

static struct {
    KyPerfSession *session;
    uint32_t processor_count, pid;
    Processor *processors;
    Stack stacks[STACK_COUNT];
    int bell;
    uint64_t last_ns, lost_count;
} kernel;

/* Of its caller, at the return. */
static __attribute__((noinline)) void copy_stack(Stack *stack)
{
    void *frames[1 + MAX_FRAMES], **frame = __builtin_frame_address(0);
    stack->chain_count = (uint64_t)backtrace(frames, KY_COUNT_OF(frames));
    stack->chain[0] = (uint64_t)PERF_CONTEXT_USER;
    for (size_t i = 1; i < stack->chain_count; i++)
        stack->chain[i] = (uintptr_t)frames[i];
    stack->registers[KY_REGISTER_FRAME] = (uintptr_t)frame[0];
    stack->registers[KY_REGISTER_PC] = (uintptr_t)frame[1];
    stack->registers[KY_REGISTER_STACK] = (uintptr_t)(frame + 2);
    stack->memory_bytes = KY_MIN((uintptr_t)environ - (uintptr_t)(frame + 2), sizeof stack->memory);
    memcpy(stack->memory, frame + 2, stack->memory_bytes);
}

static __attribute__((noinline)) void descend(Stack *stack, size_t depth)
{
    volatile char locals[64] = {0};
    if (depth > 0)
        descend(stack, depth - 1);
    else
        copy_stack(stack);
    (void)locals[0];
}

void replay_kernel_boot(uint32_t processor_count)
{
    kernel.processor_count = processor_count;
    kernel.pid = (uint32_t)getpid();
    kernel.processors = ky_alloc(processor_count, sizeof(Processor));
    for (size_t i = 0; i < STACK_COUNT; i++)
        descend(&kernel.stacks[i], LEAST_DEPTH + i);
}

/* The kernel's pages are there from the start. */
static void add_buffer(KyPerfSession *session, uint32_t cpu, size_t bytes)
{
    KyPerfBuffer buffer;
    if (!ky_perf_buffer_share(&buffer, (uint16_t)cpu, bytes))
        abort();
    memset(buffer.data, 0, bytes);
    close(buffer.descriptor);
    buffer.descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    KY_ARRAY_PUSH(&session->buffers, buffer);
}

/* The linker gives these their places. */
int __real_poll(struct pollfd *watched, nfds_t count, int timeout_ms);
int __real_epoll_wait(int epoll, struct epoll_event *events, int count, int timeout_ms);

bool __wrap_ky_perf_session_open(KyPerfSession *session, const KyEventRequest *request,
                                 KyProcfs *procfs, KyStrings *notices, KyError *error)
{
    (void)procfs;
    (void)error;
    *session = (KyPerfSession){
        .access = {KY_SCOPE_MACHINE, .has_kernel_mode = true, .is_in_namespace = true},
        .has_tracepoints = true,
        .tracepoints = {SWITCH_ID, SWITCH_ID + 1, SWITCH_ID + 2, FIELD(type), FIELD(flags),
                        FIELD(old_tid), FIELD(old_priority), FIELD(old_state), FIELD(new_tid),
                        .new_priority = FIELD(new_priority)},
        .counts_losses = true};
    size_t bytes = KY_PERF_SMALLEST_SHARED_BYTES;
    while (bytes * 2 <= ky_perf_wanted_buffer_bytes(request, kernel.processor_count))
        bytes *= 2;
    for (uint32_t cpu = 0; cpu < kernel.processor_count; cpu++) {
        KY_ARRAY_PUSH(&session->cpus, cpu);
        add_buffer(session, cpu, ky_perf_lifetime_buffer_bytes(bytes));
        add_buffer(session, cpu, bytes);
    }
    session->copies = ky_perf_copy_sizes(request, bytes, notices);
    kernel.session = session;
    kernel.bell = session->buffers.items[KY_PERF_ACTIVITY].descriptor;
    return true;
}

/* A perf event is ready only once for each wake-up. One bell stands for all of them. */
int __wrap_poll(struct pollfd *watched, nfds_t count, int timeout_ms)
{
    const int result = __real_poll(watched, count, timeout_ms);
    if (count > 1 && watched[1].fd == kernel.bell)
        eventfd_read(kernel.bell, &(eventfd_t){0});
    return result;
}

int __wrap_epoll_wait(int epoll, struct epoll_event *events, int count, int timeout_ms)
{
    const int result = __real_epoll_wait(epoll, events, count, timeout_ms);
    if (kernel.session->copies.sample_bytes == 0)
        eventfd_read(kernel.bell, &(eventfd_t){0});
    return result;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void store(KyPerfBuffer *buffer, uint64_t position, const void *data, size_t bytes)
{
    const size_t offset = position & (buffer->data_bytes - 1);
    const size_t first_bytes = KY_MIN(bytes, buffer->data_bytes - offset);
    memcpy(buffer->data + offset, data, first_bytes);
    memcpy(buffer->data, (const uint8_t *)data + first_bytes, bytes - first_bytes);
}

/* The last word lies after a gap of so many bytes, which are left as they are. */
static void put(size_t buffer_index, const KyWriter *record, size_t gap_bytes)
{
    KyPerfBuffer *buffer = &kernel.session->buffers.items[buffer_index];
    const uint16_t bytes = (uint16_t)(record->used_bytes + gap_bytes);
    const uint64_t head = buffer->control->data_head;
    if (ky_perf_buffer_unread_bytes(buffer) + bytes > buffer->data_bytes) {
        kernel.lost_count++;
        return;
    }
    memcpy(record->data + offsetof(struct perf_event_header, size), &bytes, sizeof bytes);
    store(buffer, head, record->data, record->used_bytes);
    if (gap_bytes > 0)
        store(buffer, head + bytes - 8, record->data + record->used_bytes - 8, 8);
    __atomic_store_n(&buffer->control->data_head, head + bytes, __ATOMIC_RELEASE);
}

static uint32_t tid_of(uint32_t cpu, uint32_t turn)
{
    return FIRST_TID + cpu * THREADS_EACH + turn % THREADS_EACH;
}

void replay_kernel_start_threads(void)
{
    kernel.last_ns = now_ns();
    for (uint32_t i = 0; i < kernel.processor_count * THREADS_EACH; i++) {
        uint8_t bytes[64];
        KyWriter out = ky_writer(bytes, sizeof bytes);
        ky_write_u64(&out, PERF_RECORD_FORK);
        ky_write_bytes(&out, (uint32_t[]){kernel.pid, kernel.pid, FIRST_TID + i, kernel.pid}, 16);
        ky_write_u64(&out, kernel.last_ns);
        ky_write_bytes(&out, (uint32_t[]){kernel.pid, kernel.pid}, 8);
        ky_write_u64(&out, kernel.last_ns);
        put((size_t)i / THREADS_EACH * KY_PERF_BUFFERS_PER_CPU + KY_PERF_LIFETIMES, &out, 0);
    }
}

static void write_head(KyWriter *out, uint32_t cpu, uint64_t time_ns, const Stack *stack)
{
    const Head head = {
        {PERF_RECORD_SAMPLE, stack ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL, 0},
        stack ? stack->chain[1] : 0,
        kernel.pid,
        tid_of(cpu, kernel.processors[cpu].turn),
        time_ns,
        .period = stack ? 1000000 : 1,
        .chain_count = stack ? stack->chain_count : 0};
    ky_write_bytes(out, &head, sizeof head);
}

/* Returns the room for the copy that it leaves unfilled. */
static size_t write_sample(KyWriter *out, uint32_t cpu, uint64_t time_ns)
{
    static const uint8_t order[] = {KY_SAMPLED_REGISTERS};
    const Stack *stack = &kernel.stacks[(time_ns / 1000 + cpu) % STACK_COUNT];
    const uint32_t room_bytes = kernel.session->copies.sample_bytes;
    write_head(out, cpu, time_ns, stack);
    ky_write_bytes(out, stack->chain, stack->chain_count * sizeof(uint64_t));
    ky_write_u64(out, 4); /* empty raw data */
    if (room_bytes == 0)
        return 0;
    ky_write_u64(out, PERF_SAMPLE_REGS_ABI_64);
    for (size_t i = 0; i < KY_COUNT_OF(order); i++)
        ky_write_u64(out, stack->registers[order[i]]);
    ky_write_u64(out, room_bytes);
    ky_write_bytes(out, stack->memory, stack->memory_bytes);
    ky_write_u64(out, stack->memory_bytes);
    return room_bytes - stack->memory_bytes;
}

static void write_switch(KyWriter *out, uint32_t cpu, uint64_t time_ns)
{
    write_head(out, cpu, time_ns, NULL);
    const uint32_t turn = kernel.processors[cpu].turn++;
    const Switch raw = {SWITCH_ID,
                        .old_tid = (int32_t)tid_of(cpu, turn) + GLOBAL_OFFSET,
                        .old_priority = 120,
                        .old_state = 1,
                        .new_tid = (int32_t)tid_of(cpu, turn + 1) + GLOBAL_OFFSET,
                        .new_priority = 120};
    ky_write_u32(out, sizeof raw + 4);
    ky_write_bytes(out, &raw, sizeof raw);
    ky_write_u32(out, 0);
}

/* The processors' times interleave, as they would. */
void replay_kernel_run(uint64_t sample_count, uint64_t switch_count)
{
    const uint64_t count = sample_count + switch_count, until_ns = now_ns();
    const uint64_t span_ns = until_ns - kernel.last_ns, all_count = count * kernel.processor_count;
    bool wakes = false;
    for (uint32_t cpu = 0; cpu < kernel.processor_count; cpu++) {
        const size_t index = (size_t)cpu * KY_PERF_BUFFERS_PER_CPU + KY_PERF_ACTIVITY;
        for (uint64_t i = 0; i < count; i++) {
            const uint64_t place =
                i * kernel.processor_count + (cpu * 101 + i * 37) % kernel.processor_count;
            const uint64_t time_ns = kernel.last_ns + 1 + span_ns * place / all_count;
            uint8_t bytes[MAX_RECORD_BYTES];
            KyWriter out = ky_writer(bytes, sizeof bytes);
            size_t gap_bytes = 0;
            if (i * sample_count % count < sample_count)
                gap_bytes = write_sample(&out, cpu, time_ns);
            else
                write_switch(&out, cpu, time_ns);
            put(index, &out, gap_bytes);
        }
        const KyPerfBuffer *buffer = &kernel.session->buffers.items[index];
        uint64_t *woken = &kernel.processors[cpu].woken_position;
        for (; buffer->control->data_head - *woken >= buffer->data_bytes / 4; wakes = true)
            *woken += buffer->data_bytes / 4;
    }
    kernel.last_ns = until_ns;
    if (wakes)
        eventfd_write(kernel.bell, 1);
}

uint64_t replay_kernel_lost_count(void)
{
    return kernel.lost_count;
}
