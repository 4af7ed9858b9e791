/* What the files of `kymo diff` share. */
#pragma once

#include "analysis/compare/compare.h"
#include "cli/command.h"
#include "cli/result_output.h"

/* One comparison; or at a glance two, by process and then by process and function. */
typedef struct {
    KyComparison *items[2];
    size_t count;
} KyAnswers;

/* diff_sides.c: the files, and which table of them is compared. */
typedef struct {
    KyTrace *traces[KY_SIDE_COUNT]; /* the second is NULL if both sides are of one file */
    KyNames *names[KY_SIDE_COUNT];
} KyDiffFiles;

bool ky_diff_parse_sides(const KyArguments *arguments, KyCompareSide *sides, KyError *error);

/* Gives the sides their traces, and the query a table if it has "". */
bool ky_diff_open(const KyArguments *arguments, KyQuery *query, KyCompareSide *sides,
                  KyDiffFiles *files, KyError *error);
void ky_diff_load_names(const KyArguments *arguments, KyCompareSide *sides, KyDiffFiles *files);
void ky_diff_close(KyDiffFiles *files);

/* diff_output.c. Of the view only the sort and the top count. */
bool ky_diff_print(const KyAnswers *answers, const KyCompareSide *sides, const KyQuery *view,
                   KyResultFormat format, KyError *error);

/* A sentence that points to --totals, or NULL. The caller frees it. */
char *ky_diff_length_advice(const KyCompareBasis *basis);

/* diff_gate.c */
bool ky_diff_parse_percent(const char *text, double *percent, KyError *error);

/* Names each regression on stderr, and returns whether there is none. */
bool ky_diff_passes(const KyAnswers *answers, double percent);
