/* What the window needs of the desktop around it, where GTK does not serve every system. */
#pragma once

#include <gtk/gtk.h>

/* Call this before GTK or any thread starts. */
void ky_desktop_prepare(void);

/* Spells a folder as bindtextdomain() takes it. On Windows a relative one counts from where Kymo is
 * installed. The caller frees it. */
char *ky_desktop_locate_for_gettext(const char *folder);

/* What to do when GTK finds no display. Returns the exit status, if it returns. */
int ky_desktop_do_without_display(char **argv);

/* Calls `end` on the GTK thread when the program is asked to end: on Linux by a signal, and on
 * Windows by signing out, shutting down or taskkill. Call this once. */
void ky_desktop_watch_for_end(void (*end)(GtkApplication *), GtkApplication *application);

/* Tells on the GTK thread whether the desktop wants dark windows, if it says so anywhere but in
 * GTK's settings: on Linux whenever that changes, and on Windows only now. Call this once. */
typedef void KyStyleWatcher(gboolean is_dark);
void ky_desktop_watch_style(KyStyleWatcher *tell, GApplication *application);

/* For a failure that no window is left to show. */
void ky_desktop_tell_of_failure(const char *message);

/* With the desktop's program for that kind of file. Both tell of a failure themselves. */
void ky_desktop_open_file(GtkWindow *parent, GFile *file);
void ky_desktop_show_in_folder(GtkWindow *parent, GFile *file);
