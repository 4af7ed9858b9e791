#!/bin/sh
# Tells the desktop what `meson install` has added. A package's manager does that itself.
set -eu
[ -z "${DESTDIR:-}" ] || exit 0

if_installed() {
    ! command -v "$1" >/dev/null || "$@"
}

if_installed update-mime-database "$1/mime"
if_installed update-desktop-database "$1/applications"
# A cache of icons that is older than its folder is ignored.
touch "$1/icons/hicolor"
