/* Folded stacks: a line for each stack, outermost frame first, and its number of samples. */
#include <inttypes.h>
#include <string.h>

#include "base/escape.h"
#include "export/call_tree.h"

/* The format has no way to quote, so what has a meaning there is spelled out: a semicolon, and
 * the # that would make a line a comment. */
static void append_frame(KyText *line, const char *name)
{
    if (line->count == 0 && *name == '#') {
        ky_text_append(line, "\\x23");
        name++;
    }
    for (const char *semicolon; (semicolon = strchr(name, ';')); name = semicolon + 1) {
        ky_text_append_bytes(line, name, (size_t)(semicolon - name));
        ky_text_append(line, "\\x3b");
    }
    ky_text_append(line, name);
}

/* flamegraph.pl takes a line that ends in two numbers for a difference of two profiles. */
static void append_stack(KyText *out, const KyText *line)
{
    size_t tail = line->count;
    while (tail > 0 && strchr("0123456789.", line->items[tail - 1]))
        tail--;
    const bool ends_in_number = tail > 0 && tail < line->count && line->items[tail - 1] == ' ';
    ky_text_append_bytes(out, line->items, tail - ends_in_number);
    ky_text_printf(out, "%s%s", ends_in_number ? "\\x20" : "", line->items + tail);
}

bool ky_write_folded(const KyExportJob *job, KyError *error)
{
    (void)error;
    KyProfile profile;
    ky_profile_init(&profile, job);
    KyCallTree tree = {0};
    ky_call_tree_build(&tree, &profile, job->request->merges_by_name);

    KyText line = {0};
    size_t *lengths = ky_alloc(tree.count + 1, sizeof *lengths); /* of the line, by depth */
    for (size_t i = 0; i < tree.count && ky_output_step(job->output); i++) {
        const KyCall *call = &tree.items[i];
        line.count = lengths[call->depth];
        ky_text_append(&line, call->depth > 0 ? ";" : "");
        append_frame(&line, ky_profile_text(&profile, call->name));
        ky_text_append(&line, call->kind == KY_CALL_KERNEL ? KY_KERNEL_SUFFIX : "");
        lengths[call->depth + 1] = line.count;
        if (call->self_count > 0) {
            append_stack(&job->output->text, &line);
            ky_text_printf(&job->output->text, " %" PRIu32 "\n", call->self_count);
        }
    }
    free(lengths);
    ky_text_clear(&line);
    KY_ARRAY_CLEAR(&tree);
    ky_profile_clear(&profile);
    return true;
}

/* Most readers take only whole numbers, so these are thousandths of the unit. */
void ky_write_folded_diff(const KyFlameDiff *flame, KyOutput *output)
{
    KyText line = {0}, name = {0};
    size_t *lengths = ky_alloc(flame->depth_count + 1, sizeof *lengths);
    for (size_t i = 1; i < flame->nodes.count && ky_output_step(output); i++) {
        const KyFlameDiffNode *node = &flame->nodes.items[i];
        ky_text_reset(&name);
        ky_escape_display(&name, node->name);
        line.count = lengths[node->depth];
        ky_text_append(&line, node->depth > 1 ? ";" : "");
        append_frame(&line, ky_text_string(&name));
        lengths[node->depth + 1] = line.count;
        if (node->self[KY_BEFORE] > 0 || node->self[KY_AFTER] > 0) {
            append_stack(&output->text, &line);
            ky_text_printf(&output->text, " %s %s\n",
                           ky_format_fixed(1000 * node->self[KY_BEFORE], 0).text,
                           ky_format_fixed(1000 * node->self[KY_AFTER], 0).text);
        }
    }
    free(lengths);
    ky_text_clear(&name);
    ky_text_clear(&line);
}
