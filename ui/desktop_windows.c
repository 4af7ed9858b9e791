#include "ui/desktop.h"

#include "base/thread.h"
#include "base/win32.h"

#include <shellapi.h>
#include <shlobj.h>

#include "base/program.h"
#include "widgets/i18n.h"

/* A recording closes in a few seconds. After five, Windows offers the user to end the program. */
enum { LONGEST_END_MS = 20000 };

static void (*end_application)(GtkApplication *);
static GtkApplication *watched_application;

void ky_desktop_prepare(void)
{
    /* GApplication would start gdbus.exe as a session bus, and Kymo has no use for one. */
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", FALSE);
}

char *ky_desktop_locate_for_gettext(const char *folder)
{
    g_autofree char *program = ky_program_sibling("kymo");
    g_autofree char *prefix = g_canonicalize_filename("../..", program);
    g_autofree char *path = g_canonicalize_filename(folder, prefix);
    return g_locale_from_utf8(path, -1, NULL, NULL, NULL);
}

int ky_desktop_do_without_display(char **argv G_GNUC_UNUSED)
{
    ky_desktop_tell_of_failure(_("GTK cannot open a window here. In a terminal, 'kymo top' watches "
                                 "and 'kymo record' records."));
    return EXIT_FAILURE;
}

static gboolean end_on_gtk_thread(gpointer application)
{
    end_application(application);
    return G_SOURCE_REMOVE;
}

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM is_ending, LPARAM detail)
{
    if (message != WM_CLOSE && !(message == WM_ENDSESSION && is_ending))
        return DefWindowProcW(window, message, is_ending, detail);
    g_idle_add(end_on_gtk_thread, watched_application);

    /* Windows may end the process once this returns. It exits by itself when all is saved. */
    if (message == WM_ENDSESSION)
        Sleep(LONGEST_END_MS);
    return 0;
}

/* The window is never shown. One made only for messages would not hear of the session's end. */
static void listen_for_end(void *context G_GNUC_UNUSED)
{
    const WNDCLASSW class = {.lpfnWndProc = on_message,
                             .hInstance = GetModuleHandleW(NULL),
                             .lpszClassName = L"KymoEndListener"};
    if (!RegisterClassW(&class) || !CreateWindowExW(0, class.lpszClassName, L"Kymo", WS_POPUP, 0, 0,
                                                    0, 0, NULL, NULL, class.hInstance, NULL))
        return;
    for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;)
        DispatchMessageW(&message);
}

void ky_desktop_watch_for_end(void (*end)(GtkApplication *), GtkApplication *application)
{
    end_application = end;
    watched_application = g_object_ref(application); /* like the thread, until the process ends */
    ky_worker_start("kymo-end", listen_for_end, NULL, NULL);
}

/* A program without a console has nowhere to print. */
void ky_desktop_watch_style(KyStyleWatcher *tell, GApplication *application G_GNUC_UNUSED)
{
    DWORD is_light, size = sizeof is_light;
    if (RegGetValueW(
            HKEY_CURRENT_USER, L"Software\\Microsoft\\Windows\\CurrentVersion\\Themes\\Personalize",
            L"AppsUseLightTheme", RRF_RT_REG_DWORD, NULL, &is_light, &size) == ERROR_SUCCESS)
        tell(!is_light);
}

void ky_desktop_tell_of_failure(const char *message)
{
    WCHAR *wide = ky_wide(message);
    MessageBoxW(NULL, wide, L"Kymo", MB_OK | MB_ICONERROR);
    free(wide);
}

/* The shell reports a failure itself, and asks for a program if the file's kind has none. */
static void open_in_shell(GTask *task, gpointer file, gpointer data G_GNUC_UNUSED,
                          GCancellable *cancellable G_GNUC_UNUSED)
{
    const HRESULT started = CoInitializeEx(NULL, COINIT_APARTMENTTHREADED);
    WCHAR *path = ky_wide_path(g_file_peek_path(file));
    SHELLEXECUTEINFOW request = {
        .cbSize = sizeof request, .fMask = SEE_MASK_NOASYNC, .lpFile = path, .nShow = SW_SHOW};
    const gboolean is_opened = ShellExecuteExW(&request);
    free(path);
    if (SUCCEEDED(started))
        CoUninitialize();
    g_task_return_boolean(task, is_opened);
}

void ky_desktop_open_file(GtkWindow *parent G_GNUC_UNUSED, GFile *file)
{
    g_autoptr(GTask) task = g_task_new(file, NULL, NULL, NULL);
    g_task_run_in_thread(task, open_in_shell);
}

static void show_in_explorer(GTask *task, gpointer file, gpointer data G_GNUC_UNUSED,
                             GCancellable *cancellable G_GNUC_UNUSED)
{
    const HRESULT started = CoInitializeEx(NULL, COINIT_APARTMENTTHREADED);
    WCHAR *path = ky_wide_path(g_file_peek_path(file));
    LPITEMIDLIST item = ILCreateFromPathW(path);
    const gboolean is_shown = item && SUCCEEDED(SHOpenFolderAndSelectItems(item, 0, NULL, 0));
    ILFree(item);
    free(path);
    if (SUCCEEDED(started))
        CoUninitialize();
    if (!is_shown) {
        g_autofree char *failure =
            g_strdup_printf(_("Explorer cannot show %s. It may have been moved or deleted."),
                            g_file_peek_path(file));
        ky_desktop_tell_of_failure(failure);
    }
    g_task_return_boolean(task, is_shown);
}

/* The shell waits for Explorer, and for the network if the file is on a share. */
void ky_desktop_show_in_folder(GtkWindow *parent G_GNUC_UNUSED, GFile *file)
{
    g_autoptr(GTask) task = g_task_new(file, NULL, NULL, NULL);
    g_task_run_in_thread(task, show_in_explorer);
}
