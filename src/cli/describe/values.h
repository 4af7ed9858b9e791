/* What can stand for an option's value or an operand, by the name that the help gives it. */
#pragma once

#include "base/text.h"
#include "cli/command.h"

typedef struct {
    const KyCommand *command;
    const KyOption *option; /* whose value is being typed, or NULL */
    KY_ARRAY(const char *) operands;
    const char *typed;
    size_t kept_length; /* of that, the finished items of a list */

    const char *shell_adds; /* see describe.h; NULL for nothing */
    KyText lines;
} KyCompletion;

/* Adds the word if it begins with what is typed. */
void ky_completion_offer(KyCompletion *completion, const char *word, const char *meaning);

/* Offers what the first word of `form` stands for, such as "[TABLE]" or "NAME|FILE". */
void ky_completion_offer_values(KyCompletion *completion, const char *form);
