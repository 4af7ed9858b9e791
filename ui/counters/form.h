/* A small modal dialog that asks for a few values. */
#pragma once

#include <gtk/gtk.h>

#include "base/error.h"

typedef struct {
    const char *label; /* with a mnemonic */
    const char *text, *placeholder;
    const char *const *choices; /* optional, static, N_(): a drop-down, which starts at the text */
} KyFormField;

/* Gets each field's text without the spaces around it. Returns FALSE to keep the dialog open, and
 * that then shows the error. */
typedef gboolean KyFormAccept(gpointer widget, const char *const *texts, KyError *error);

typedef struct {
    const char *title, *verb, *hint;
    KyFormField fields[4]; /* up to one with no label */
    KyFormAccept *accept;
} KyForm;

/* The dialog goes with the widget. */
void ky_form_show(gpointer widget, const KyForm *form);
