/* A stall's sentences, next step and evidence. */
#include "analysis/findings/waits/stall.h"

static void append_where(KyScene *scene, const KyWait *wait, KyText *out)
{
    ky_append_function(&scene->stacks, ky_wait_function(scene, wait), wait->run->span.label, out);
}

/* One that has the victim's name needs its id. */
static void append_waker(const KyScene *scene, const KyChain *chain, uint32_t label, KyText *out)
{
    const KyTraceLabel *labels = scene->trace->labels.items;
    ky_append_thread(scene->trace, label, false, out);
    if (ky_has_own_name(&labels[label]) &&
        labels[label].thread_name == labels[chain->waits[0].run->span.label].thread_name)
        ky_text_printf(out, " (thread %u)", labels[label].tid);
}

static void tell_victim(KyScene *scene, const KyStall *stall, KyText *out)
{
    const KyWait *wait = &stall->chain.waits[0];
    const KyWaitSum *sum = &stall->sum;
    ky_append_thread(scene->trace, wait->run->span.label, true, out);
    if (sum->thread_count > 1)
        ky_text_printf(out, " and %u other thread%s", sum->thread_count - 1,
                       sum->thread_count > 2 ? "s" : "");
    if (sum->count > 1)
        ky_text_printf(out, " waited %u times", sum->count);
    else
        ky_text_printf(out, " waited %s", ky_rough_duration(ky_wait_ns(wait)).text);
    const bool has_place =
        ky_append_function(&scene->stacks, stall->function, wait->run->span.label, out);
    if (stall->is_contention || (!has_place && stall->verdict.kind == KY_STALL_LOCK))
        ky_text_append(out, " for a lock");
    if (stall->verdict.kind == KY_STALL_FULL)
        ky_text_append(out, " for room to write");

    if (sum->count > 1)
        ky_text_printf(out, ", %s in all", ky_rough_duration(sum->lost_ns).text);
    else if (sum->lost_ns < ky_wait_ns(wait) - ky_wait_ns(wait) / 50)
        ky_text_printf(out, ", %s of it in this range", ky_rough_duration(sum->lost_ns).text);
    if (stall->verdict.kind >= KY_STALL_NETWORK)
        ky_text_printf(out, ", where %s is usual", ky_rough_duration(stall->verdict.usual_ns).text);
    if (ky_wait_is_endless(wait))
        ky_text_append(out, ", and was still waiting when it was last seen");
    if (stall->others_ns > 0)
        ky_text_printf(out, ", and waits elsewhere lost %s more",
                       ky_rough_duration(stall->others_ns).text);
    ky_text_append(out, ".");
}

static void tell_cause(KyScene *scene, const KyStall *stall, KyText *out)
{
    static const char *const doings[] = {
        [KY_CAUSE_RUNNING] = "",         [KY_CAUSE_READY] = " waiting for a processor",
        [KY_CAUSE_SLEEP] = " asleep",    [KY_CAUSE_STORAGE] = " waiting for the disk",
        [KY_CAUSE_WAITING] = " waiting",
    };
    const KyChain *chain = &stall->chain;
    const KyWait *wait = &chain->waits[0];
    const int64_t told_ns = ky_overlap_ns(wait->from_ns, wait->to_ns, scene->examination->from_ns,
                                          scene->examination->to_ns);

    /* A thread that was preempted now and then was in its function all the same. */
    const bool is_all =
        chain->cause_ns * (chain->cause == KY_CAUSE_RUNNING ? 2 : 1) >= told_ns - told_ns / 4;
    if (is_all)
        ky_text_append(out, "spent that time");
    else
        ky_text_printf(out, "spent %s of that time", ky_rough_duration(chain->cause_ns).text);
    ky_text_append(out, doings[chain->cause]);
    if (chain->last_wait.signs & (KY_SIGN_FSYNC | KY_SIGN_FAULT))
        ky_text_append(out, chain->last_wait.signs & KY_SIGN_FSYNC ? " to flush" : " to page in");
    const bool has_place = ky_append_function(&scene->stacks, chain->function, chain->label, out);
    if (!has_place && chain->cause == KY_CAUSE_RUNNING)
        ky_text_append(out, " running");
    if (chain->inner_function)
        ky_text_printf(out, ", mostly in `%s`",
                       ky_texts_get(&scene->stacks.texts, chain->inner_function));
    if (stall->burst_ns > 0)
        ky_text_printf(out, ", as part of %s of work", ky_rough_duration(stall->burst_ns).text);
}

static void tell_wakers(KyScene *scene, const KyStall *stall, KyText *out)
{
    const KyChain *chain = &stall->chain;
    if (stall->sum.count > 1)
        ky_text_printf(out, " After a wait of %s it was woken by ",
                       ky_rough_duration(ky_wait_ns(&chain->waits[0])).text);
    else
        ky_text_append(out, " It was woken by ");
    if (chain->count > 1) {
        const KyWait *second = &chain->waits[1];
        append_waker(scene, chain, chain->waits[0].wake_up->label, out);
        ky_text_append(out, second->kind == KY_WAIT_IS_NONE ? ", which had just been started"
                                                            : ", which itself waited");
        if (second->kind == KY_WAIT_IS_JOIN)
            ky_text_append(out, " for a child");
        if (second->kind != KY_WAIT_IS_NONE)
            append_where(scene, second, out);
        ky_text_append(out, ". That was woken by ");
        if (chain->count > 2) {
            append_waker(scene, chain, second->wake_up->label, out);
            ky_text_append(out, chain->count > 3 ? ", and so on back to " : ", and that by ");
        }
    }
    append_waker(scene, chain, chain->label, out);
    if (chain->cause != KY_CAUSE_UNKNOWN) {
        ky_text_append(out, ", which ");
        tell_cause(scene, stall, out);
    }
    ky_text_append(out, ".");
}

static void tell_without_waker(KyScene *scene, const KyStall *stall, KyText *out)
{
    const KyWait *wait = &stall->chain.waits[0];
    if (stall->chain.label != KY_NONE) {
        ky_text_append(out, " No wake-up tells why, but ");
        append_waker(scene, &stall->chain, stall->chain.label, out);
        ky_text_append(out, stall->chain.cause <= KY_CAUSE_READY ? " set to work just then, and "
                                                                 : " stopped just then too, and ");
        tell_cause(scene, stall, out);
        ky_text_append(out, ".");
    } else if (stall->verdict.kind == KY_STALL_NETWORK) {
        ky_text_append(out, " It was woken by data from the network.");
    } else if (wait->signs & KY_SIGN_SIGNAL) {
        ky_text_append(out, " It never got the lock: it was woken by a signal.");
    } else if (wait->run->kind != KY_RUN_AWAITED) {
        ky_text_append(out, " The trace does not tell who woke it.");
    }
}

static const char *next_step(const KyStall *stall)
{
    const KyWait *wait = &stall->chain.waits[0];
    const bool is_lock = stall->verdict.kind == KY_STALL_LOCK;
    if (stall->verdict.kind == KY_STALL_NETWORK)
        return "Look at what the other machine did at that time, or stop waiting for it in this "
               "thread.";
    if (wait->signs & KY_SIGN_SIGNAL || ky_wait_is_endless(wait))
        return "Look for a deadlock or a lock that is held too long, in the stacks of the "
               "process's threads.";
    if (!wait->wake_up)
        return "Record again with --profile cpu,waits at verbose detail, to see where it waits and "
               "who wakes it.";
    if (stall->is_contention)
        return "Hold the lock for less time, or split it so that these threads do not share it.";
    switch (stall->chain.cause) {
    case KY_CAUSE_RUNNING:
        return is_lock ? "If that work is done with the lock held, move it out or do it in parts."
                       : "Make that work shorter, or let the thread go on without waiting for it.";
    case KY_CAUSE_READY:
        return "Raise the waker's priority or limit, or take other work off its processor.";
    case KY_CAUSE_SLEEP:
        return is_lock ? "If it sleeps with the lock held, release the lock first."
                       : "Shorten that sleep, or let the thread go on without waiting for it.";
    case KY_CAUSE_STORAGE:
        return "Move that I/O out of the part that others wait for.";
    default:
        return is_lock ? "Find out what the waker waited for, and do not hold the lock meanwhile."
                       : "Find out what the waker waited for, or do not wait for it here.";
    }
}

static void set_evidence(KyScene *scene, const KyStall *stall, KyFinding *finding)
{
    const KyWait *wait = &stall->chain.waits[0];
    const KyTraceLabel *victim = &scene->trace->labels.items[wait->run->span.label];
    const bool has_ended = wait->run->kind != KY_RUN_AWAITED;
    const char *length = has_ended ? "wait_ms" : "duration_ms";
    KyQuery *query = &finding->evidence;
    ky_rule_query(query, has_ended ? "cpu-precise" : "thread-states",
                  has_ended ? "thread,waker_thread,wait_stack" : "thread,state,wait_reason,stack",
                  has_ended ? "count,wait_ms" : "count,duration_ms", finding->from_ns,
                  finding->to_ns);
    ky_query_parse_sort(query, length, NULL);
    if (stall->sum.thread_count == 1)
        ky_rule_where_id(query, "tid", victim->tid);
    else
        ky_rule_where(query, "process", KY_OPERATOR_EQUAL,
                      ky_trace_text(scene->trace, victim->process_name));
    if (stall->function && (stall->sum.count > 1 || stall->sum.thread_count > 1))
        ky_rule_where(query, has_ended ? "wait_stack" : "stack", KY_OPERATOR_CONTAINS,
                      ky_texts_get(&scene->stacks.texts, stall->function));
    ky_rule_where(query, length, KY_OPERATOR_GREATER, "0");
}

void ky_stall_describe(KyScene *scene, const KyStall *stall, KyFinding *finding)
{
    KyText text = {0};
    tell_victim(scene, stall, &text);
    if (stall->chain.waits[0].waker != KY_NONE)
        tell_wakers(scene, stall, &text);
    else
        tell_without_waker(scene, stall, &text);
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup(next_step(stall));
    set_evidence(scene, stall, finding);
}
