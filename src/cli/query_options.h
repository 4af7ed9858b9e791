/* The options that spell a query, for every command that takes one. Absent ones change nothing. */
#pragma once

#include "cli/command.h"
#include "table/query.h"

/* clang-format off */
#define KY_WHERE_OPTION \
    {"where", "\"COL OP VALUE\"", .help = "Only rows that pass: = != < > or ~ (contains); repeatable"}
/* clang-format on */

/* --by, --columns, --where and --sort. */
bool ky_cli_parse_query(const KyArguments *arguments, KyQuery *query, KyError *error);

bool ky_cli_parse_shape(const KyArguments *arguments, KyQuery *query, KyError *error);

/* --from and --to. */
bool ky_cli_parse_range(const KyArguments *arguments, KyQuery *query, KyError *error);
