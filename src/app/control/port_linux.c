/* A port is a listening socket. One that refuses a call has lost its process. */
#include "app/control/port.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "app/control/key.h"
#include "app/control/line_linux.h"
#include "app/control/places_linux.h"

enum { BACKLOG = 128, ATTEMPT_COUNT = 8, SHORTAGE_PAUSE_MS = 100 };

struct KyPort {
    KyPlace place;
    char *key;
    int socket;
};

/* By way of the descriptor, the address is short however long the folder's path is. */
static struct sockaddr_un address_of(const KyPlace *place, const char *key)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%.*s", place->folder,
             KY_KEY_MAX_LENGTH, key);
    return address;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Returns 0, or an errno value. Without `result` it hangs up at once. */
static int call(const KyPlace *place, const char *key, int *result)
{
    const struct sockaddr_un address = address_of(place, key);
    const int socket = new_socket();
    if (socket < 0)
        return errno;
    const int fault = connect(socket, &address, sizeof address) == 0 ? 0 : errno;
    if (fault == 0 && result)
        *result = socket;
    else
        close(socket);
    return fault;
}

/* One that takes no calls, as when it is suspended, has a full backlog in the end. */
static bool is_alive(const KyPlace *place, const char *key)
{
    const int fault = call(place, key, NULL);
    return fault == 0 || fault == EAGAIN;
}

static void remove_if_dead(const KyPlace *place, const char *key)
{
    struct stat status;
    if (fstatat(place->folder, key, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISSOCK(status.st_mode) && call(place, key, NULL) == ECONNREFUSED)
        unlinkat(place->folder, key, 0);
}

static bool is_alive_elsewhere(KyPlaceKind own_kind, const char *key)
{
    KyPlace other;
    if (!ky_place_open(&other, own_kind == KY_PLACE_HOME ? KY_PLACE_TEMPORARY : KY_PLACE_HOME,
                       false, NULL))
        return false;
    const bool is_taken = is_alive(&other, key);
    ky_place_close(&other);
    return is_taken;
}

static void leave(KyPlace *place)
{
    rmdir(place->path); /* if it is empty */
    ky_place_close(place);
}

/* Returns 0, or an errno value. The sticky bit keeps the cleaners of /tmp away. */
static int listen_at(KyPort *port, KyPlaceKind kind)
{
    const struct sockaddr_un address = address_of(&port->place, port->key);
    remove_if_dead(&port->place, port->key);
    port->socket = new_socket();
    if (port->socket < 0 || bind(port->socket, &address, sizeof address) != 0)
        return errno;
    const bool is_listening =
        fchmodat(port->place.folder, port->key, S_ISVTX | S_IRUSR | S_IWUSR, 0) == 0 &&
        listen(port->socket, BACKLOG) == 0;
    const int fault = !is_listening ? errno : is_alive_elsewhere(kind, port->key) ? EADDRINUSE : 0;
    if (fault != 0)
        unlinkat(port->place.folder, port->key, 0);
    return fault;
}

static bool open_in(KyPort *port, KyPlaceKind kind, KyError *error)
{
    if (!ky_place_open(&port->place, kind, true, error))
        return false;
    if (!ky_place_lock(&port->place, true, error)) {
        leave(&port->place);
        return false;
    }
    const int fault = listen_at(port, kind);
    if (fault != 0 && port->socket >= 0)
        close(port->socket);
    ky_place_unlock(&port->place);
    if (fault == 0)
        return true;
    ky_error_set_errno(error, fault == EADDRINUSE ? EEXIST : fault, "cannot create %s/%s",
                       port->place.path, port->key);
    leave(&port->place);
    return false;
}

KyPort *ky_port_open(const char *key, KyError *error)
{
    KyPort *port = KY_NEW(KyPort);
    port->key = ky_strdup(key);
    KyError fault = {0};
    for (KyPlaceKind kind = 0; kind < KY_PLACE_COUNT && fault.code != KY_ERROR_EXISTS; kind++) {
        /* Whoever leaves the folder empty removes it, perhaps just now. */
        for (int attempt = 0; attempt < ATTEMPT_COUNT; attempt++) {
            if (open_in(port, kind, &fault))
                return port;
            if (fault.code != KY_ERROR_NOT_FOUND)
                break;
        }
    }
    ky_error_set(error, fault.code, "%s", fault.message);
    free(port->key);
    free(port);
    return NULL;
}

void ky_port_close(KyPort *port)
{
    if (!port)
        return;
    unlinkat(port->place.folder, port->key, 0);
    close(port->socket);
    leave(&port->place);
    free(port->key);
    free(port);
}

KyLine *ky_port_accept(KyPort *port, KyBell *bell)
{
    struct pollfd waits[] = {{.fd = (int)ky_bell_handle(bell), .events = POLLIN},
                             {.fd = port->socket, .events = POLLIN}};
    KyLine *line = NULL;
    while (!line && (poll(waits, KY_COUNT_OF(waits), -1) <= 0 || waits[0].revents == 0)) {
        const int socket = accept4(port->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (socket >= 0)
            line = ky_line_take(socket);
        else if (errno != EAGAIN && errno != ECONNABORTED)
            poll(waits, 1, SHORTAGE_PAUSE_MS);
    }
    return line;
}

static void list_place(const KyPlace *place, KyStrings *keys)
{
    DIR *entries = opendir(place->path);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (*entry->d_name == '.')
            continue;
        if (is_alive(place, entry->d_name)) {
            ky_strings_add(keys, entry->d_name);
        } else if (ky_place_lock(place, false, NULL)) {
            remove_if_dead(place, entry->d_name);
            ky_place_unlock(place);
        }
    }
    closedir(entries);
}

void ky_port_list(KyStrings *keys)
{
    KyPlace place;
    for (KyPlaceKind kind = 0; kind < KY_PLACE_COUNT; kind++) {
        if (ky_place_open(&place, kind, false, NULL)) {
            list_place(&place, keys);
            leave(&place);
        }
    }
}

KyLine *ky_line_open(const char *key, int64_t until_ticks, KyError *error)
{
    (void)until_ticks;
    KyPlace place;
    for (KyPlaceKind kind = 0; kind < KY_PLACE_COUNT; kind++) {
        if (!ky_place_open(&place, kind, false, NULL))
            continue;
        int socket = -1;
        const int fault = call(&place, key, &socket);
        ky_place_close(&place);
        if (fault == ENOENT || fault == ECONNREFUSED)
            continue;
        KyLine *line = fault == 0 ? ky_line_take(socket) : NULL;
        if (fault == EAGAIN)
            ky_error_set(error, KY_ERROR_CANCELLED, "it takes no more calls");
        else if (fault != 0)
            ky_error_set_errno(error, fault, "cannot connect to it");
        else if (!line)
            ky_error_set(error, KY_ERROR_DENIED, "another user's program has its socket");
        return line;
    }
    ky_error_set(error, KY_ERROR_NOT_FOUND, "nothing listens there");
    return NULL;
}
