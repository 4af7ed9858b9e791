/* The words of each kind of line. One description serves for both writing and reading. */
#include "app/runs/journal.h"

#include <inttypes.h>

static const char *const kinds[] = {"start", "open", "file", "note", "omitted", "end", NULL};
static const char *const owners[] = {"set", "run", "user", "saved", NULL};
static const char *const note_kinds[] = {"alert", "warning", "event", "save", NULL};
static const char *const outcomes[] = {"running",   "finished",    "failed",
                                       "cancelled", "interrupted", NULL};

const char *ky_run_outcome_name(KyRunOutcome outcome)
{
    return outcomes[outcome];
}

const char *ky_note_kind_name(KyNoteKind kind)
{
    return note_kinds[kind];
}

typedef struct {
    KyText *out; /* NULL when reading */
    char *rest;  /* NULL past the last word */
    bool is_sound, has_word;
} Words;

static void write_word(Words *words, const char *text)
{
    ky_text_append(words->out, words->has_word ? "\t" : "");
    words->has_word = true;
    for (const char *at = text ? text : ""; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '%')
            ky_text_printf(words->out, "%%%02X", (unsigned)*at);
        else
            ky_text_append_bytes(words->out, at, 1);
    }
}

static char *read_word(Words *words)
{
    char *word = words->rest;
    if (!word) {
        words->is_sound = false;
        return NULL;
    }
    if ((words->rest = strchr(word, '\t')))
        *words->rest++ = '\0';
    char *to = strchr(word, '%');
    for (const char *from = to; to && *from; from++) {
        const bool is_escape = from[0] == '%' && from[1] && from[2];
        *to++ = (char)(is_escape ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += is_escape ? 2 : 0;
    }
    if (to)
        *to = '\0';
    return *word ? word : NULL;
}

static void text(Words *words, char **value)
{
    if (words->out)
        write_word(words, *value);
    else
        *value = read_word(words);
}

static void number(Words *words, uint64_t *value)
{
    if (words->out) {
        ky_text_printf(words->out, "\t%" PRIu64, *value);
        return;
    }
    const char *word = read_word(words);
    words->is_sound &= word && word[strspn(word, "0123456789")] == '\0';
    *value = word ? strtoull(word, NULL, 10) : 0;
}

/* Small enough that two can be added. */
static void moment(Words *words, int64_t *value)
{
    uint64_t whole = (uint64_t)KY_MAX(*value, 0);
    number(words, &whole);
    *value = (int64_t)KY_MIN(whole, (uint64_t)INT64_MAX / 2);
}

static int choice(Words *words, const char *const *names, int index)
{
    if (words->out) {
        write_word(words, names[index]);
        return index;
    }
    const char *word = read_word(words);
    for (int i = 0; word && names[i]; i++) {
        if (strcmp(word, names[i]) == 0)
            return i;
    }
    words->is_sound = false;
    return 0;
}

static void logged_file(Words *words, KyLoggedFile *file)
{
    number(words, &file->sequence);
    file->owner = (KyOwner)choice(words, owners, (int)file->owner);
    number(words, &file->folder_count);
    number(words, &file->facts.volume);
    number(words, &file->facts.number);
    number(words, &file->facts.born_filetime);
    number(words, &file->facts.modified_filetime);
    number(words, &file->facts.size_bytes);
    text(words, &file->path);
    words->is_sound &= file->path != NULL;
}

static void describe(Words *words, KyEntry *entry)
{
    entry->kind = (KyEntryKind)choice(words, kinds, (int)entry->kind);
    switch (entry->kind) {
    case KY_ENTRY_START:
        moment(words, &entry->start_filetime);
        text(words, &entry->set_name);
        text(words, &entry->text);
        break;
    case KY_ENTRY_OPEN:
    case KY_ENTRY_FILE:
        moment(words, &entry->elapsed_ns);
        logged_file(words, &entry->file);
        break;
    case KY_ENTRY_NOTE:
        moment(words, &entry->elapsed_ns);
        entry->note_kind = (KyNoteKind)choice(words, note_kinds, (int)entry->note_kind);
        text(words, &entry->text);
        words->is_sound &= entry->text != NULL;
        break;
    case KY_ENTRY_OMITTED:
        number(words, &entry->omitted_file_count);
        number(words, &entry->omitted_note_count);
        break;
    case KY_ENTRY_END:
        moment(words, &entry->elapsed_ns);
        entry->outcome = (KyRunOutcome)choice(words, outcomes, (int)entry->outcome);
        number(words, &entry->sample_count);
        number(words, &entry->lost_count);
        text(words, &entry->stop_reason);
        text(words, &entry->text);
        break;
    }
}

void ky_entry_format(const KyEntry *entry, KyText *line)
{
    KyEntry copy = *entry;
    describe(&(Words){.out = line}, &copy);
    ky_text_append(line, "\n");
}

bool ky_entry_parse(char *line, KyEntry *entry)
{
    Words words = {.is_sound = true};
    words.rest = line;
    *entry = (KyEntry){0};
    describe(&words, entry);
    return words.is_sound;
}
