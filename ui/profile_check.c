#include "ui/profile_check.h"

#include "widgets/i18n.h"

GtkWidget *ky_profile_check_new(KyProfile profile)
{
    static const struct {
        const char *label, *meaning;
    } looks[KY_PROFILE_COUNT] = {
        [KY_PROFILE_CPU] = {N_("_CPU samples"), N_("Where the time goes")},
        [KY_PROFILE_WAITS] = {N_("_Waits"), N_("What each thread waits for, and who wakes it")},
        [KY_PROFILE_DISK] = {N_("Dis_k"), N_("Each read and write of a disk")},
        [KY_PROFILE_FILES] = {N_("_Files"), N_("Each operation on a file")},
        [KY_PROFILE_NETWORK] = {N_("N_etwork"), N_("Each send and receive")},
        [KY_PROFILE_INTERRUPTS] = {N_("_Interrupts"),
                                   N_("The time in interrupts and their deferred work")},
        [KY_PROFILE_FAULTS] = {N_("Hard f_aults"), N_("Pages that had to be read from a disk")},
        [KY_PROFILE_VIRTUAL_MEMORY] = {N_("_Virtual memory"),
                                       N_("Memory that is mapped and unmapped")},
        [KY_PROFILE_HEAP] = {N_("_Heap"), N_("Each allocation of one process")},
        [KY_PROFILE_POWER] = {N_("Powe_r"), N_("The processors' idle states and frequency")},
    };
    GtkWidget *check = gtk_check_button_new_with_mnemonic(ky_translated(looks[profile].label));
    gtk_widget_set_tooltip_text(check, ky_translated(looks[profile].meaning));
    return check;
}
