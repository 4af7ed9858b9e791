#include "config/xml.h"

#include <expat.h>
#include <string.h>

#include "config/text_file.h"

#define SPACES " \t\r\n"

typedef struct {
    XML_Parser parser;
    KyArena *arena;
    KyXmlElement *root, **slots[KY_XML_MOST_DEPTH + 1]; /* where each depth's next element goes */
    KyXmlElement *leaf; /* the latest, until it ends or has a child */
    KyText text;
    size_t depth, element_count;
    unsigned skipped_line_count;
    const char *refusal;
} Builder;

static unsigned current_line(const Builder *builder)
{
    return (unsigned)XML_GetCurrentLineNumber(builder->parser) + builder->skipped_line_count;
}

static void refuse(Builder *builder, const char *cause)
{
    builder->refusal = cause;
    XML_StopParser(builder->parser, XML_FALSE);
}

static void begin_element(void *data, const char *name, const char **attributes)
{
    Builder *builder = data;
    if (builder->depth == KY_XML_MOST_DEPTH || ++builder->element_count > KY_XML_MOST_ELEMENTS) {
        refuse(builder, builder->depth == KY_XML_MOST_DEPTH
                            ? "its elements are nested too deeply; the limit is 64"
                            : "it has too many elements; the limit is 200000");
        return;
    }
    size_t count = 0;
    while (attributes[count])
        count++;
    const char *colon = strchr(name, ':');
    KyXmlElement *element = ky_arena_alloc(builder->arena, sizeof *element);
    *element = (KyXmlElement){ky_arena_strdup(builder->arena, colon ? colon + 1 : name),
                              ky_arena_alloc(builder->arena, (count + 1) * sizeof(char *)), "",
                              .line = current_line(builder)};
    builder->leaf = element;
    ky_text_reset(&builder->text);
    for (size_t i = 0; i <= count; i++)
        element->attributes[i] = i < count ? ky_arena_strdup(builder->arena, attributes[i]) : NULL;
    *builder->slots[builder->depth] = element;
    builder->slots[builder->depth] = &element->next;
    builder->slots[++builder->depth] = &element->first_child;
}

static void add_text(void *data, const char *text, int length)
{
    Builder *builder = data;
    if (builder->leaf)
        ky_text_append_bytes(&builder->text, text, (size_t)length);
}

static void end_element(void *data, const char *name)
{
    (void)name;
    Builder *builder = data;
    KyText *text = &builder->text;
    while (text->count > 0 && strchr(SPACES, text->items[text->count - 1]))
        text->items[--text->count] = '\0';
    if (builder->leaf && text->count > 0)
        builder->leaf->text =
            ky_arena_strdup(builder->arena, text->items + strspn(text->items, SPACES));
    builder->leaf = NULL;
    builder->depth--;
}

static void begin_doctype(void *builder, const char *name, const char *system_id,
                          const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    refuse(builder, "it has a DOCTYPE, which Kymo does not read; remove that");
}

const KyXmlElement *ky_xml_parse(const KyText *text, KyArena *arena, KyError *error)
{
    /* An editor that changes the encoding leaves the declaration as it was. */
    const char *start = ky_text_string(text);
    const size_t valid_bytes = ky_valid_utf8_bytes(start);
    const bool is_utf8 = valid_bytes == text->count;
    Builder builder = {XML_ParserCreate(is_utf8 ? "UTF-8" : NULL), .arena = arena};
    if (!builder.parser)
        abort();
    builder.slots[0] = &builder.root;
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(builder.parser, add_text);
    XML_SetStartDoctypeDeclHandler(builder.parser, begin_doctype);

    const size_t space_bytes = strspn(start, SPACES);
    for (size_t i = 0; i < space_bytes; i++)
        builder.skipped_line_count += start[i] == '\n';
    if (XML_Parse(builder.parser, start + space_bytes, (int)(text->count - space_bytes),
                  XML_TRUE) != XML_STATUS_OK) {
        const enum XML_Error fault = XML_GetErrorCode(builder.parser);
        const size_t offset = space_bytes + (size_t)XML_GetCurrentByteIndex(builder.parser);
        const bool is_encoding =
            !is_utf8 && (offset == valid_bytes || fault == XML_ERROR_UNKNOWN_ENCODING);
        const bool is_cut = fault == XML_ERROR_NO_ELEMENTS || fault == XML_ERROR_UNCLOSED_TOKEN;
        ky_error_set(error, KY_ERROR_FORMAT, "line %u: %s", current_line(&builder),
                     builder.refusal ? builder.refusal
                     : is_encoding   ? "it is not UTF-8 text; save it as UTF-8"
                     : is_cut        ? "it ends too soon: a closing tag is missing"
                                     : XML_ErrorString(fault));
        builder.root = NULL;
    }
    ky_text_clear(&builder.text);
    XML_ParserFree(builder.parser);
    return builder.root;
}

const char *ky_xml_get(const KyXmlElement *element, const char *name)
{
    for (size_t i = 0; element && element->attributes[i]; i += 2) {
        if (strcmp(element->attributes[i], name) == 0)
            return element->attributes[i + 1];
    }
    return "";
}

bool ky_xml_is_true(const KyXmlElement *element, const char *attribute)
{
    const char *value = ky_xml_get(element, attribute);
    return ky_equal_ignoring_case(value, "true") || strcmp(value, "1") == 0;
}

bool ky_xml_is_named(const KyXmlElement *element, const char *const *names)
{
    while (*names && strcmp(*names, element->name) != 0)
        names++;
    return *names != NULL;
}

const KyXmlElement *ky_xml_child(const KyXmlElement *parent, const char *name)
{
    const KyXmlElement *child = parent ? parent->first_child : NULL;
    while (child && strcmp(child->name, name) != 0)
        child = child->next;
    return child;
}

const char *ky_xml_child_text(const KyXmlElement *parent, const char *name)
{
    const KyXmlElement *child = ky_xml_child(parent, name);
    return child ? child->text : "";
}

bool ky_xml_blame(const KyXmlElement *element, KyError *error)
{
    ky_error_prefix(error, "line %u: %.100s", element->line, element->name);
    return false;
}

static void describe(KyText *out, const KyXmlElement *element, size_t most_count)
{
    ky_text_append(out, element->name);
    for (const char **pair = element->attributes; *pair; pair += 2)
        ky_text_printf(out, " %s=%s", pair[0], pair[1]);
    if (*element->text)
        ky_text_printf(out, ": %s", element->text);
    const char *separator = " (";
    for (const KyXmlElement *child = element->first_child; child; child = child->next) {
        if (out->count > most_count ||
            (!*child->text && !child->first_child && !*child->attributes))
            continue;
        ky_text_append(out, separator);
        describe(out, child, most_count);
        separator = ", ";
    }
    ky_text_append(out, *separator == ',' ? ")" : "");
}

void ky_xml_describe(KyText *out, const KyXmlElement *element)
{
    enum { MOST_BYTES = 2000 };
    const size_t most_count = out->count + MOST_BYTES;
    describe(out, element, most_count);
    if (out->count <= most_count)
        return;
    out->items[most_count] = '\0';
    out->items[out->count = ky_valid_utf8_bytes(out->items)] = '\0';
    ky_text_append(out, "...");
}

void ky_xml_find_all(const KyXmlElement *parent, const char *const *names, KyXmlElements *found)
{
    for (const KyXmlElement *child = parent->first_child; child; child = child->next) {
        if (ky_xml_is_named(child, names))
            KY_ARRAY_PUSH(found, child);
        else
            ky_xml_find_all(child, names, found);
    }
}

const KyXmlElement *ky_xml_find(const KyXmlElement *parent, const char *const *names)
{
    KyXmlElements found = {0};
    ky_xml_find_all(parent, names, &found);
    const KyXmlElement *first = found.count > 0 ? found.items[0] : NULL;
    KY_ARRAY_CLEAR(&found);
    return first;
}
