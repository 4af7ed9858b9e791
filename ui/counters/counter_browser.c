#include "ui/counters/counter_browser.h"

#include "base/map.h"
#include "counter/unit.h"
#include "ui/application.h"
#include "ui/counters/pick_list.h"
#include "ui/counters/source_question.h"
#include "ui/label.h"
#include "widgets/i18n.h"

/* The number of a list's row that stands for all the others. */
#define ALL G_MAXUINT

struct _KyCounterBrowser {
    GtkBox parent;
    GtkEditable *search_entry, *instance_entry;
    KyPickList *object_list, *counter_list, *instance_list;
    GtkLabel *name_label, *meaning_label;

    KyCounterSource *source;
    KyCounterList catalogue;
    GArray *matches;    /* the catalogue's counters that the search finds */
    const char *object; /* NULL if none is picked */
    KyStrings instances;
    KyJob *counter_job, *instance_job;
    gboolean awaits_activation; /* Enter came before the answers */
};

G_DEFINE_FINAL_TYPE(KyCounterBrowser, ky_counter_browser, GTK_TYPE_BOX)

static const KyListedCounter *counter_at(KyCounterBrowser *self, const GArray *numbers, guint index)
{
    return &self->catalogue.counters.items[g_array_index(numbers, guint, index)];
}

static void show_meaning(KyCounterBrowser *self)
{
    g_autoptr(GArray) picked = ky_pick_list_get_picked(self->counter_list);
    g_autofree char *name = NULL, *meaning = NULL;
    if (picked->len > 0 && g_array_index(picked, guint, picked->len - 1) != ALL) {
        const KyListedCounter *counter = counter_at(self, picked, picked->len - 1);
        name = g_strdup_printf(_("%s (unit: %s)"), counter->info.counter,
                               ky_translated(ky_counter_unit_name(counter->info.unit)));
        meaning = g_strconcat(*counter->info.meaning ? ky_translated(counter->info.meaning)
                                                     : _("It has no description."),
                              *counter->object_meaning ? "\n" : NULL, counter->info.object, ": ",
                              ky_translated(counter->object_meaning), NULL);
    } else if (self->object) {
        g_autoptr(GArray) object = ky_pick_list_get_picked(self->object_list);
        name = g_strdup(self->object);
        meaning = g_strdup(counter_at(self, object, 0)->object_meaning);
    }
    g_autofree char *shown_name = ky_displayable(name ? name : "");
    g_autofree char *shown_meaning = g_utf8_make_valid(meaning ? meaning : "", -1);
    gtk_label_set_text(self->name_label, shown_name);
    gtk_label_set_text(self->meaning_label, shown_meaning);
}

static void tell(KyCounterBrowser *self)
{
    show_meaning(self);
    g_signal_emit_by_name(self, "picked");
    const gboolean is_waiting = self->counter_job || self->instance_job;
    if (self->awaits_activation && (!is_waiting || ky_counter_browser_get_typed_path(self))) {
        self->awaits_activation = FALSE;
        g_signal_emit_by_name(self, "activated");
    }
}

static void activate(KyCounterBrowser *self)
{
    self->awaits_activation = TRUE;
    tell(self);
}

static gboolean has_instances(KyCounterBrowser *self)
{
    g_autoptr(GArray) object = ky_pick_list_get_picked(self->object_list);
    return object->len > 0 && counter_at(self, object, 0)->info.has_instances;
}

static void fill_instances(KyCounterBrowser *self)
{
    const char *filter = gtk_editable_get_text(self->instance_entry);
    const gboolean is_listed = has_instances(self) && !self->instance_job;
    g_autofree char *all = *filter ? g_strdup_printf(_("All that contain “%s”"), filter)
                                   : g_strdup(_("All instances"));
    guint picked = ALL;
    if (is_listed)
        ky_pick_list_offer(self->instance_list, all, ALL);
    for (guint i = 0; is_listed && i < self->instances.count; i++) {
        if (ky_contains_ignoring_case(self->instances.items[i], filter))
            ky_pick_list_offer(self->instance_list, self->instances.items[i], i);
        if (!*filter && ky_equal_ignoring_case(self->instances.items[i], "_Total"))
            picked = i;
    }
    ky_pick_list_fill(self->instance_list, picked,
                      self->instance_job ? _("Listing…")
                      : self->object     ? _("It has no instances")
                                         : NULL);
    gtk_widget_set_sensitive(GTK_WIDGET(self->instance_entry), has_instances(self));
    tell(self);
}

static void search(KyCounterBrowser *self);

static void take_answer(gpointer browser, gpointer data)
{
    KyCounterBrowser *self = browser;
    KySourceQuestion *question = data;
    if (question->object) {
        ky_strings_clear(&self->instances);
        self->instances = question->instances;
        question->instances = (KyStrings){0};
        fill_instances(self);
    } else {
        self->catalogue = question->counters;
        question->counters = (KyCounterList){0};
        search(self);
    }
    if (question->has_failed) {
        g_autofree char *cause = ky_displayable(question->error.message);
        gtk_label_set_text(self->name_label, question->object ? _("The instances cannot be listed")
                                                              : _("The counters cannot be listed"));
        gtk_label_set_text(self->meaning_label, cause);
    }
}

static void follow_object(KyCounterBrowser *self)
{
    g_autoptr(GArray) picked = ky_pick_list_get_picked(self->object_list);
    const char *object = picked->len > 0 ? counter_at(self, picked, 0)->info.object : NULL;
    const gboolean is_new =
        !object || !self->object || !ky_equal_ignoring_case(object, self->object);
    self->object = object;
    if (object && !*gtk_editable_get_text(self->search_entry))
        ky_pick_list_offer(self->counter_list, _("All counters"), ALL);
    for (guint i = 0; object && i < self->matches->len; i++) {
        const KyCounterInfo *info = &counter_at(self, self->matches, i)->info;
        if (ky_equal_ignoring_case(info->object, object))
            ky_pick_list_offer(self->counter_list, info->counter,
                               g_array_index(self->matches, guint, i));
    }
    ky_pick_list_fill(self->counter_list, object ? g_array_index(picked, guint, 0) : ALL, NULL);
    if (!is_new) {
        tell(self);
        return;
    }
    ky_job_cancel(&self->instance_job);
    if (has_instances(self))
        ky_counter_source_ask(&self->instance_job, self->source, object, self, take_answer);
    gtk_editable_set_text(self->instance_entry, "");
    fill_instances(self);
}

static void find_matches(KyCounterBrowser *self, gboolean reads_meanings)
{
    g_autofree char *query = g_utf8_casefold(gtk_editable_get_text(self->search_entry), -1);
    g_auto(GStrv) words = g_strsplit_set(query, " \\", -1);
    for (guint i = 0; i < self->catalogue.counters.count; i++) {
        const KyListedCounter *counter = &self->catalogue.counters.items[i];
        g_autofree char *text = g_strjoin(" ", counter->info.object, counter->info.counter,
                                          reads_meanings ? counter->info.meaning : NULL, NULL);
        g_autofree char *valid = g_utf8_make_valid(text, -1), *folded = g_utf8_casefold(valid, -1);
        gboolean is_match = counter->is_present;
        for (guint word = 0; words[word]; word++)
            is_match &= strstr(folded, words[word]) != NULL;
        if (is_match)
            g_array_append_val(self->matches, i);
    }
}

/* Descriptions are searched when no name has the words. An object's row is its first match. */
static void search(KyCounterBrowser *self)
{
    g_array_set_size(self->matches, 0);
    find_matches(self, FALSE);
    if (self->matches->len == 0)
        find_matches(self, TRUE);
    KyMap firsts = {0};
    KyStrings objects = {0};
    for (guint i = 0; i < self->matches->len; i++) {
        const char *object = counter_at(self, self->matches, i)->info.object;
        if (ky_map_find(&firsts, ky_hash_ignoring_case(object)))
            continue;
        ky_map_insert(&firsts, ky_hash_ignoring_case(object))->number =
            g_array_index(self->matches, guint, i);
        ky_strings_add(&objects, object);
    }
    ky_sort_names(&objects);
    for (size_t i = 0; i < objects.count; i++)
        ky_pick_list_offer(
            self->object_list, objects.items[i],
            (guint)ky_map_find(&firsts, ky_hash_ignoring_case(objects.items[i]))->number);
    ky_strings_clear(&objects);
    ky_map_clear(&firsts);
    ky_pick_list_fill(self->object_list,
                      self->matches->len > 0 ? g_array_index(self->matches, guint, 0) : ALL,
                      self->counter_job                         ? _("Listing…")
                      : ky_counter_browser_get_typed_path(self) ? _("Enter adds this path")
                      : self->catalogue.counters.count > 0      ? _("Nothing is found")
                                                                : NULL);
    follow_object(self);
}

const char *ky_counter_browser_get_typed_path(KyCounterBrowser *self)
{
    const char *text = gtk_editable_get_text(self->search_entry);
    const char first = text[strspn(text, " \"")];
    return self->matches->len == 0 && (first == '\\' || first == '/') ? text : NULL;
}

size_t ky_counter_browser_list_paths(KyCounterBrowser *self, KyStrings *paths, size_t most_count)
{
    g_autoptr(GArray) counters = ky_pick_list_get_picked(self->counter_list);
    g_autoptr(GArray) instances = ky_pick_list_get_picked(self->instance_list);
    const char *filter = gtk_editable_get_text(self->instance_entry);
    g_autofree char *wildcard = g_strconcat("*", *filter ? filter : NULL, "*", NULL);

    /* "All" comes first, and makes the rows after it needless. */
    const guint counter_count =
        counters->len > 0 && g_array_index(counters, guint, 0) == ALL ? 1 : counters->len;
    const guint instance_count =
        !has_instances(self) || (instances->len > 0 && g_array_index(instances, guint, 0) == ALL)
            ? 1
            : instances->len;
    const size_t count = (size_t)counter_count * instance_count;
    for (size_t i = 0; i < MIN(count, most_count); i++) {
        const guint counter = g_array_index(counters, guint, i / instance_count);
        KyCounterPath path = {
            .object = self->object,
            .counter = counter == ALL ? "*" : self->catalogue.counters.items[counter].info.counter};
        if (instances->len > 0) {
            const guint instance = g_array_index(instances, guint, i % instance_count);
            path.instance = instance == ALL ? wildcard : self->instances.items[instance];
        }
        KyText text = {0};
        ky_counter_path_format(&text, &path);
        KY_ARRAY_PUSH(paths, ky_text_steal(&text));
    }
    return count;
}

void ky_counter_browser_open(KyCounterBrowser *self, KyCounterSource *source)
{
    self->source = g_object_ref(source);
    ky_counter_source_ask(&self->counter_job, source, NULL, self, take_answer);
    search(self);
    gtk_widget_grab_focus(GTK_WIDGET(self->search_entry));
}

static void go_down(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
    KyCounterBrowser *self = KY_COUNTER_BROWSER(widget);
    gtk_widget_grab_focus(GTK_WIDGET(
        g_str_equal(action, "browser.counters") ? self->counter_list : self->instance_list));
}

static void unroot(GtkWidget *widget)
{
    ky_job_cancel(&KY_COUNTER_BROWSER(widget)->counter_job);
    ky_job_cancel(&KY_COUNTER_BROWSER(widget)->instance_job);
    GTK_WIDGET_CLASS(ky_counter_browser_parent_class)->unroot(widget);
}

static void finalize(GObject *object)
{
    KyCounterBrowser *self = KY_COUNTER_BROWSER(object);
    ky_counter_list_clear(&self->catalogue);
    ky_strings_clear(&self->instances);
    g_array_unref(self->matches);
    g_clear_object(&self->source);
    G_OBJECT_CLASS(ky_counter_browser_parent_class)->finalize(object);
}

static void ky_counter_browser_class_init(KyCounterBrowserClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->unroot = unroot;
    g_signal_new("picked", KY_TYPE_COUNTER_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("activated", KY_TYPE_COUNTER_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    gtk_widget_class_install_action(widget, "browser.counters", NULL, go_down);
    gtk_widget_class_install_action(widget, "browser.instances", NULL, go_down);
    g_type_ensure(KY_TYPE_PICK_LIST);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("counters/counter_browser.ui"));
    gtk_widget_class_bind_template_child(widget, KyCounterBrowser, search_entry);
    gtk_widget_class_bind_template_child(widget, KyCounterBrowser, instance_entry);
    gtk_widget_class_bind_template_child(widget, KyCounterBrowser, object_list);
    gtk_widget_class_bind_template_child(widget, KyCounterBrowser, counter_list);
    gtk_widget_class_bind_template_child(widget, KyCounterBrowser, instance_list);
    gtk_widget_class_bind_template_child(widget, KyCounterBrowser, name_label);
    gtk_widget_class_bind_template_child(widget, KyCounterBrowser, meaning_label);
    gtk_widget_class_bind_template_callback(widget, search);
    gtk_widget_class_bind_template_callback(widget, follow_object);
    gtk_widget_class_bind_template_callback(widget, fill_instances);
    gtk_widget_class_bind_template_callback(widget, tell);
    gtk_widget_class_bind_template_callback(widget, activate);
}

static void ky_counter_browser_init(KyCounterBrowser *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->matches = g_array_new(FALSE, FALSE, sizeof(guint));
    ky_pick_list_set_up(self->object_list, _("_Object"), FALSE);
    ky_pick_list_set_up(self->counter_list, _("Cou_nters"), TRUE);
    ky_pick_list_set_up(self->instance_list, _("_Instances"), TRUE);
}
