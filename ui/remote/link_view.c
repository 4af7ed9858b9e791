#include "ui/remote/link_view.h"

#include "ui/application.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { LOOK_MS = 500 };

struct _KyLinkView {
    GtkBox parent;
    GtkLabel *label;

    KyLink *link;
    KyBanner *banner;
    GSimpleAction *reconnect;
    guint look_source;
    gboolean has_banner;   /* it still shows this link's message */
    KyErrorCode told_code; /* the banner tells of each kind of failure once */
};

G_DEFINE_FINAL_TYPE(KyLinkView, ky_link_view, GTK_TYPE_BOX)

static void tell_in_banner(KyLinkView *self, const KyLinkStatus *status, const char *cause)
{
    if (status->state == KY_LINK_UP) {
        if (self->has_banner)
            gtk_widget_hide(GTK_WIDGET(self->banner));
        self->has_banner = FALSE;
        self->told_code = KY_ERROR_NONE;
    } else if (status->state >= KY_LINK_DOWN && status->cause.code != self->told_code) {
        const gboolean has_failed = status->state == KY_LINK_FAILED;
        ky_banner_show(self->banner, has_failed ? KY_BANNER_FAILURE : KY_BANNER_CAUTION,
                       has_failed ? _("That machine cannot be watched")
                                  : _("No link: the graphs have a gap until it is back"),
                       cause, NULL);
        ky_banner_offer(self->banner, has_failed ? _("Try Again") : _("Reconnect Now"),
                        "win.reconnect");
        self->has_banner = TRUE;
        self->told_code = status->cause.code;
    }
}

static gboolean look_at_link(gpointer view)
{
    KyLinkView *self = view;
    const KyLinkStatus status = ky_link_status(self->link);
    g_autofree char *text =
        g_strdup_printf("%s: %s", ky_link_host(self->link)->name, ky_link_describe(&status).text);
    if (strcmp(text, gtk_label_get_text(self->label)) == 0 && !*status.remark)
        return G_SOURCE_CONTINUE;

    const gboolean is_down = status.state >= KY_LINK_DOWN;
    g_autofree char *cause = ky_displayable(is_down ? status.cause.message : status.remark);
    *cause = g_ascii_toupper(*cause);
    gtk_label_set_text(self->label, text);
    ky_tooltip_follow(self->label, *cause ? cause
                                   : status.state == KY_LINK_CONNECTING
                                       ? _("If Kymo was started from a terminal, ssh asks any "
                                           "questions there")
                                       : NULL);
    (is_down || status.state == KY_LINK_SILENT
         ? gtk_widget_add_css_class
         : gtk_widget_remove_css_class)(GTK_WIDGET(self->label), "error");
    g_simple_action_set_enabled(self->reconnect, is_down);
    tell_in_banner(self, &status, cause);
    return G_SOURCE_CONTINUE;
}

static void reconnect(KyLinkView *self)
{
    self->told_code = KY_ERROR_NONE;
    gtk_label_set_text(self->label, "");
    ky_link_retry(self->link);
}

static void give_up_banner(KyLinkView *self)
{
    self->has_banner = FALSE;
}

static void unroot(GtkWidget *widget)
{
    g_clear_handle_id(&KY_LINK_VIEW(widget)->look_source, g_source_remove);
    GTK_WIDGET_CLASS(ky_link_view_parent_class)->unroot(widget);
}

static void finalize(GObject *object)
{
    KyLinkView *self = KY_LINK_VIEW(object);
    ky_link_unref(self->link);
    g_object_unref(self->reconnect);
    G_OBJECT_CLASS(ky_link_view_parent_class)->finalize(object);
}

static void ky_link_view_class_init(KyLinkViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->unroot = unroot;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("link_view.ui"));
    gtk_widget_class_bind_template_child(widget, KyLinkView, label);
}

static void ky_link_view_init(KyLinkView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->reconnect = g_simple_action_new("reconnect", NULL);
    g_signal_connect_object(self->reconnect, "activate", G_CALLBACK(reconnect), self,
                            G_CONNECT_SWAPPED);
}

GtkWidget *ky_link_view_new(const KyLiveParts *parts, KyLink *link)
{
    KyLinkView *self = g_object_new(KY_TYPE_LINK_VIEW, NULL);
    self->link = ky_link_ref(link);
    self->banner = parts->banner;
    self->look_source = g_timeout_add(LOOK_MS, look_at_link, self);
    g_action_map_add_action(G_ACTION_MAP(parts->window), G_ACTION(self->reconnect));
    g_signal_connect_object(parts->job, "state-changed", G_CALLBACK(give_up_banner), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(parts->job, "warned", G_CALLBACK(give_up_banner), self,
                            G_CONNECT_SWAPPED);
    look_at_link(self);
    return GTK_WIDGET(self);
}
