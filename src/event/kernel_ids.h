/* The numbers that name NT kernel records, private to this folder. */
#pragma once

#include "event/record.h"

/* A hook is a group and an opcode. */
enum {
    KY_HOOK_GROUP_MASKS = 0x0005,
    KY_HOOK_RUNDOWN_COMPLETE = 0x0008,
    KY_HOOK_OUTGOING_GROUP_MASKS = 0x0020,
    KY_HOOK_PROCESS = 0x0300, /* plus the phase */
    KY_HOOK_IMAGE_LOAD = 0x030A,
    KY_HOOK_THREAD = 0x0500, /* plus the phase */
    KY_HOOK_SWITCH = 0x0524,
    KY_HOOK_READY = 0x0532,
    KY_HOOK_THREAD_NAME = 0x0548,
    KY_HOOK_CPU_CONFIG = 0x0B0A,
    KY_HOOK_DISK_CONFIG = 0x0B0B,
    KY_HOOK_SAMPLE = 0x0F2E,
    KY_HOOK_SAMPLING_START = 0x0F49,
    KY_HOOK_SAMPLING_END = 0x0F4A,
    KY_HOOK_IMAGE = 0x1400, /* plus the phase, except for a load */
    KY_HOOK_IMAGE_LOAD_AS_REPORTED = 0x140A,
    KY_HOOK_STACK = 0x1820,
    KY_HOOK_STACK_KEY_EVICTED = 0x1823,
    KY_HOOK_STACK_KEY_RUNDOWN = 0x1824,
    KY_HOOK_STACK_KERNEL_KEY = 0x1825,
    KY_HOOK_STACK_USER_KEY = 0x1826,
};

/* The classic records that merging adds. */
#define KY_GUID_IMAGE_ID KY_GUID(0xb3e675d7, 0x2554, 0x4f18, 0x830b, 0x2762732560de)
#define KY_GUID_MERGE_INFO KY_GUID(0x9b79ee91, 0xb5fd, 0x41c0, 0xa243, 0x4248e266e9d0)
enum { KY_OPCODE_PDB_ID = 36 };
enum { KY_OPCODE_BUILD_INFO = 32, KY_OPCODE_SYSTEM_PATHS = 33, KY_OPCODE_VOLUME = 35 };

/* The length of the name fields in SystemConfig records. */
enum { KY_CONFIG_NAME_UNITS = 256 };
