#include "ui/banner.h"

#include "ui/application.h"
#include "ui/desktop.h"
#include "ui/label.h"
#include "ui/open_with.h"
#include "widgets/i18n.h"

enum { MOST_LINES_UNFOLDED = 2 };

struct _KyBanner {
    GtkBox parent;
    GtkImage *icon;
    GtkLabel *title_label, *path_label, *details_label, *more_label;
    GtkExpander *more;
    GtkWidget *offer, *file_buttons;
    KyOpenWith *open_with;
    GFile *file;
    gboolean hides_buttons;
};

G_DEFINE_FINAL_TYPE(KyBanner, ky_banner, GTK_TYPE_BOX)

/* Many lines would push the graphs out of the window, so all but the first are folded away. */
static void show_details(KyBanner *self, const char *details)
{
    g_auto(GStrv) lines = g_strsplit(details ? details : "", "\n", -1);
    const guint count = g_strv_length(lines);
    const gboolean is_folded = count > MOST_LINES_UNFOLDED;
    ky_label_show(self->details_label, is_folded ? lines[0] : details);
    gtk_widget_set_visible(GTK_WIDGET(self->more), is_folded);
    if (is_folded) {
        g_autofree char *title =
            g_strdup_printf(KY_PLURAL("%u more warning", "%u more warnings", count - 1), count - 1);
        g_autofree char *rest = g_strjoinv("\n", lines + 1);
        gtk_expander_set_label(self->more, title);
        gtk_label_set_text(self->more_label, rest);
    }
}

void ky_banner_show(KyBanner *self, KyBannerTone tone, const char *title, const char *details,
                    const char *path)
{
    static const struct {
        const char *icon_name, *style;
    } looks[] = {
        [KY_BANNER_SUCCESS] = {"object-select-symbolic", NULL},
        [KY_BANNER_CAUTION] = {"dialog-warning-symbolic", "caution"},
        [KY_BANNER_FAILURE] = {"dialog-error-symbolic", "failure"},
    };
    g_autofree char *shown_path = path ? ky_displayable(path) : NULL;
    g_clear_object(&self->file);
    self->file = path ? g_file_new_for_path(path) : NULL;
    gtk_image_set_from_icon_name(self->icon, looks[tone].icon_name);
    gtk_widget_set_css_classes(GTK_WIDGET(self),
                               (const char *[]){"banner", looks[tone].style, NULL});
    ky_label_show(self->title_label, title);
    ky_label_show(self->path_label, shown_path);
    show_details(self, details);
    if (path)
        ky_open_with_set_trace(self->open_with, path, TRUE);
    gtk_widget_set_visible(self->file_buttons, path && !self->hides_buttons);
    gtk_widget_hide(self->offer);
    gtk_widget_show(GTK_WIDGET(self));
}

void ky_banner_offer(KyBanner *self, const char *label, const char *action)
{
    gtk_button_set_label(GTK_BUTTON(self->offer), label);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->offer), action);
    gtk_widget_show(self->offer);
}

void ky_banner_set_offers_buttons(KyBanner *self, gboolean offers_buttons)
{
    self->hides_buttons = !offers_buttons;
    gtk_widget_set_visible(self->file_buttons, self->file && offers_buttons);
}

static void act(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
    KyBanner *self = KY_BANNER(widget);
    if (g_str_equal(action, "banner.dismiss")) {
        gtk_widget_hide(widget);
    } else if (g_str_equal(action, "banner.open")) {
        g_application_open(g_application_get_default(), &self->file, 1, "");
    } else if (g_str_equal(action, "banner.copy-path")) {
        g_autofree char *path = g_file_get_parse_name(self->file);
        gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), path);
    } else {
        ky_desktop_show_in_folder(GTK_WINDOW(gtk_widget_get_root(widget)), self->file);
    }
}

static void finalize(GObject *object)
{
    g_clear_object(&KY_BANNER(object)->file);
    G_OBJECT_CLASS(ky_banner_parent_class)->finalize(object);
}

static void ky_banner_class_init(KyBannerClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_ALERT);
    gtk_widget_class_install_action(widget, "banner.dismiss", NULL, act);
    gtk_widget_class_install_action(widget, "banner.open", NULL, act);
    gtk_widget_class_install_action(widget, "banner.copy-path", NULL, act);
    gtk_widget_class_install_action(widget, "banner.show-folder", NULL, act);
    g_type_ensure(KY_TYPE_OPEN_WITH);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("banner.ui"));
    gtk_widget_class_bind_template_child(widget, KyBanner, icon);
    gtk_widget_class_bind_template_child(widget, KyBanner, title_label);
    gtk_widget_class_bind_template_child(widget, KyBanner, path_label);
    gtk_widget_class_bind_template_child(widget, KyBanner, details_label);
    gtk_widget_class_bind_template_child(widget, KyBanner, more);
    gtk_widget_class_bind_template_child(widget, KyBanner, more_label);
    gtk_widget_class_bind_template_child(widget, KyBanner, offer);
    gtk_widget_class_bind_template_child(widget, KyBanner, file_buttons);
    gtk_widget_class_bind_template_child(widget, KyBanner, open_with);
}

static void ky_banner_init(KyBanner *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
