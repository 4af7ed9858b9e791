/* The table `network`. */
#include "analysis/derived.h"
#include "event/io_events.h"

enum { TIME, PID, PROCESS, PROTOCOL, OP, LOCAL, REMOTE, BYTES };

static const KyColumn columns[] = {
    [TIME] = {.name = "time_ms", KY_COLUMN_TIME},
    [PID] = {.name = "pid", KY_COLUMN_INTEGER},
    [PROCESS] = {.name = "process", KY_COLUMN_TEXT},
    [PROTOCOL] = {.name = "protocol", KY_COLUMN_TEXT},
    [OP] = {.name = "op", KY_COLUMN_TEXT},
    [LOCAL] = {.name = "local", KY_COLUMN_TEXT},
    [REMOTE] = {.name = "remote", KY_COLUMN_TEXT},
    [BYTES] = {.name = "bytes", KY_COLUMN_BYTES, KY_AGGREGATE_SUM},
};

/* The words before these are the operations'. */
enum { TCP = KY_NETWORK_RECONNECT + 1, UDP };

static KyCell read_transfer(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const KyTraceTransfer *transfer = &trace->transfers.items[row];
    switch (column) {
    case TIME:
        return transfer->span.from_ns;
    case PID:
        return ky_label_cell(trace, transfer->span.label, KY_LABEL_PID);
    case PROCESS:
        return ky_label_cell(trace, transfer->span.label, KY_LABEL_PROCESS);
    case PROTOCOL:
        return ky_word_cell(table, transfer->is_udp ? UDP : TCP);
    case OP:
        return ky_word_cell(table, transfer->op);
    case LOCAL:
        return transfer->local;
    case REMOTE:
        return transfer->remote;
    default:
        return transfer->bytes;
    }
}

static void open_network(KyTable *table, const KyOpening *opening)
{
    KyDerived *derived = ky_derive_rows(table, opening, KY_ROWS_NETWORK, 0);
    for (KyNetworkOp op = 0; op <= KY_NETWORK_RECONNECT; op++)
        derived->words[op] = ky_texts_add(&table->texts, ky_network_op_name(op));
    derived->words[TCP] = ky_texts_add(&table->texts, "tcp");
    derived->words[UDP] = ky_texts_add(&table->texts, "udp");
}

KY_DEFINE_BATCH_READER(read_transfer, KY_COUNT_OF(columns))

const KyTableKind ky_network_table = {
    {"network", "Each send, receive and change of a connection, over TCP and UDP", columns,
     KY_COUNT_OF(columns), TIME, TIME, read_transfer},
    .read_batch = read_transfer_batch,
    .open = open_network,
    .rows = KY_ROWS_NETWORK,
    .subjects = KY_SUBJECT_NETWORK,
};
