/* Every shortcut of every window. The accelerators and the Keyboard Shortcuts window both come from
 * here. Keys that a widget binds itself are only listed, and a test holds the list to them.
 */
#pragma once

#include "ui/layout.h"

/* The sections of the list are the kinds of window, and then what they all have. */
enum { KY_SECTION_PARTS = KY_WINDOW_KIND_COUNT, KY_SECTION_COUNT };

typedef struct {
    const char *title;
    const char *keys;   /* as GTK spells them, with spaces between alternatives */
    const char *action; /* NULL if a widget binds the keys */
} KyShortcut;

typedef struct {
    const char *title;
    guint sections;              /* a bit for each that has it */
    const KyShortcut *shortcuts; /* up to one with no title */
} KyShortcutGroup;

extern const KyShortcutGroup ky_shortcut_groups[]; /* the same */

/* The first installs what every window has. The rest waits for a window of its kind, since an
 * accelerator gets in the way of a mnemonic also where its action is absent. */
void ky_shortcuts_install_general(GtkApplication *application);
void ky_shortcuts_install(GtkApplication *application, KyWindowKind kind);
