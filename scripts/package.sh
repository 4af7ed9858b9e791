# shellcheck shell=bash
# The part of ./dev that makes Debian's packages and the zip for Windows, and tries them.

package_folder=${root:?}/build-package

project_version() {
    sed -n "s/^  version: '\(.*\)',$/\1/p" "$root/meson.build"
}

# That of the last commit, so that the same sources make the same packages.
source_time() {
    git -C "$root" log -1 --format=%ct 2>/dev/null || date +%s
}

# Fills in data/debian, which debhelper wants at the top of the sources.
write_debian_folder() {
    local debian=$1/debian list maintainer template
    cp -R "$root/data/debian" "$debian"
    list=$(xargs <<<"${packages[build]:?}")
    maintainer=$(sed -n 's/^Maintainer: //p' "$debian/control.in")
    for template in "$debian"/*.in; do
        sed -e "s/@VERSION@/$(project_version)/" -e "s/@BUILD_PACKAGES@/${list// /, }/" \
            -e "s/@MAINTAINER@/$maintainer/" -e "s/@DATE@/$(date -uRd "@$(source_time)")/" \
            "$template" >"${template%.in}"
        rm "$template"
    done
    sed -e '1,4d' -e 's/^$/./' -e 's/^/ /' "$root/LICENSE" >>"$debian/copyright"
}

# The copy keeps its objects, so a second run compiles only what changed.
package_for_debian() {
    local copy=$package_folder/source
    install_packages build debian
    mkdir -p "$copy"
    rm -f "$package_folder"/kymo*.{deb,buildinfo,changes}
    rsync --recursive --checksum --executability --delete \
        --exclude=/{build,'build-*','.*','obj-*'} "$root/" "$copy"
    write_debian_folder "$copy"
    echo "dev: building Debian's packages" >&2
    (cd "$copy" && DEB_BUILD_OPTIONS="terse ${DEB_BUILD_OPTIONS:-}" \
        quietly dpkg-buildpackage --build=binary --no-pre-clean --no-sign)
    lintian --allow-root --display-info --fail-on error,warning,info "$package_folder"/*.changes >&2
    ls "$package_folder"/*.deb
}

package_for_windows() {
    local name folder program
    name=kymo-$(project_version)-windows-x64
    folder=$package_folder/$name
    install_packages zip
    build windows
    rm -rf "$package_folder"/kymo-*-windows-x64*
    mkdir -p "$folder"
    for program in kymo.exe kymo-helper.exe; do
        SOURCE_DATE_EPOCH=$(source_time) \
            x86_64-w64-mingw32-strip -o "$folder/$program" "$root/build-windows/$program"
    done
    cp -R "$root"/{README.md,LICENSE,docs} "$folder"
    # Parts of mingw-w64's runtime are linked in, and ask that their notices go along.
    [[ ! -f /usr/share/doc/mingw-w64-common/copyright ]] ||
        cp /usr/share/doc/mingw-w64-common/copyright "$folder/LICENSE-mingw-w64"
    find "$folder" -exec touch -d "@$(source_time)" {} +
    (cd "$package_folder" && find "$name" | LC_ALL=C sort | TZ=UTC zip -qX9 "$name.zip" -@)
    rm -r "$folder"
    echo "$folder.zip"
}

check_packages() {
    install_packages roots
    PYTHONPATH=$root/tests/support "$root/tests/support/isolated.sh" \
        "$root/tests/support/xvfb.sh" /usr/bin/python3 -B "$root/tests/install/in_bare_roots.py" "$@"
}

package() {
    umask 022
    case $* in
    '')
        package_for_debian
        package_for_windows
        ;;
    debian) package_for_debian ;;
    windows) package_for_windows ;;
    check | check\ *) check_packages "${@:2}" ;;
    *) refuse ;;
    esac
}
