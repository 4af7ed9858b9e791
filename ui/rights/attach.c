#include "app/doctor.h"
#include "ui/live_parts.h"
#include "ui/rights/rights_button.h"
#include "widgets/i18n.h"

static void add_entry(GMenu *menu, const char *label, const char *action)
{
    g_autoptr(GMenuItem) item = g_menu_item_new(label, action);
    g_menu_item_set_attribute(item, "hidden-when", "s", "action-disabled");
    g_menu_append_item(menu, item);
}

void ky_rights_attach(const KyLiveParts *parts)
{
    if (ky_dashboard_get_host(parts->dashboard) || ky_rights_state() == KY_RIGHTS_OWN)
        return;
    gtk_box_append(parts->status_bar, ky_rights_button_new(parts));
    add_entry(parts->machine_menu, _("_Get Rights to Trace…"), "win.get-rights");
    add_entry(parts->machine_menu, _("_Give Up Rights"), "win.give-up-rights");
}
