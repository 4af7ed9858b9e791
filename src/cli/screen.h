/* Takes over the terminal for a full-screen view, and gives it back as it was. */
#pragma once

#include <stdbool.h>

#include "base/thread.h"

/* Whether stdout is a terminal that can move its cursor, and we are in its foreground. */
bool ky_screen_is_available(void);

bool ky_screen_has_colour(void);
bool ky_screen_has_unicode(void);

void ky_screen_enter(void);
void ky_screen_leave(void);

enum { KY_SCREEN_NO_KEY = -1, KY_SCREEN_CLOSED = -2 };

/* Waits until the bell rings, a key is pressed or the screen needs drawing again, and returns the
 * key. Ctrl+Z is dealt with here. */
int ky_screen_wait(KyBell *bell);
