/* More of local_path.h, for Linux. There a refusal sets errno: EREMOTE if the path leaves the local
 * disks, EINVAL if it is no plain file. */
#pragma once

#include "base/local_path.h"
#include "base/text.h"

/* ky_path_is_local_file() in two steps, for many paths at a time. The first replaces the text with
 * /proc/self/mountinfo, and returns it. Under an empty table no path is local. */
const char *ky_read_mount_table(KyText *table);
bool ky_path_is_local_file_under(const char *mount_table, const char *path);

/* Takes a descriptor opened with O_PATH, or -1, and opens the same file for reading if it is a
 * plain one. So no device or pipe is ever opened. Otherwise it returns -1 and sets errno. */
int ky_open_plain_file(int path_descriptor);
