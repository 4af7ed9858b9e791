"""Lets mingw-w64 build the whole of Kymo where there is no GTK, json-c or minizip for Windows.

Usage: borrow_libraries.py FOLDER. It fills FOLDER with this system's headers, made to fit Windows,
with hollow libraries that only have the right names in them, and with cross.ini. What is built
shows that the code compiles and links. It cannot run.
"""

import re
import sys
from pathlib import Path

from toolchain import output_of, write_cross_file

PACKAGES = ["gtk4", "epoxy", "json-c", "expat", "minizip", "libcurl", "libmspack"]
LOOSE_HEADERS = [
    "epoxy",
    "expat.h",
    "expat_external.h",
    "KHR",
    "minizip",
    "mspack.h",
    "zlib.h",
    "zconf.h",
]  # in /usr/include, among Linux's own

# On Windows GLib brings libintl along. Linux's header for it needs Linux's C library.
LIBINTL = {
    "bindtextdomain": "const char *domain, const char *folder",
    "bind_textdomain_codeset": "const char *domain, const char *codeset",
    "textdomain": "const char *domain",
}
ONLY_ON_WINDOWS = ["gtk_init_abi_check", "gtk_init_check_abi_check", *LIBINTL]

# Where GLib's configuration for 64-bit Windows differs: `long` has 32 bits there.
GLIB_CHANGES = [
    (r"(typedef (?:un)?signed long) (g\w+;)", r"\1 long \2"),
    (r"(val##U?L)\)", r"\1L)"),
    (r'(_MODIFIER|_FORMAT)(\s+)"l', r'\1\2"ll'),
    (r"(GLIB_SIZEOF_LONG\s+)8", r"\g<1>4"),
    (r"(G_MAXSIZE\s+)G_MAXULONG", r"\1G_MAXUINT64"),
    (r"(G_(MIN|MAX)SSIZE\s+)G_M..LONG", r"\1G_\2INT64"),
    (r"\((gu?)long\) \(", r"(\1int64) ("),
    (r"(#define GU?LONG_TO_.*INT)64", r"\g<1>32"),
    (r"#define G_OS_UNIX", "#define G_OS_WIN32\n#define G_PLATFORM_WIN32"),
    (r"G_THREADS_IMPL_POSIX", "G_THREADS_IMPL_WIN32"),
    (r"typedef int GPid", "typedef void *GPid"),
    (r'G_PID_FORMAT "i"', 'G_PID_FORMAT "p"'),
    (r"#define (GLIB_HAVE_ALLOCA_H|G_HAVE_GNUC_VISIBILITY|G_VA_COPY_AS_ARRAY).*", ""),
]


def flags_of(package, option):
    return [flag[2:] for flag in output_of("pkg-config", option, package).split()]


def glib_config_folder():
    return Path(output_of("pkg-config", "--variable=libdir", "glib-2.0"), "glib-2.0/include")


def write_glib_config(include):
    text = (glib_config_folder() / "glibconfig.h").read_text()
    for pattern, replacement in GLIB_CHANGES:
        text = re.sub(pattern, replacement, text)
    text += '_Static_assert(sizeof(gint64) == 8 && sizeof(gsize) == 8, "glibconfig.h changed");\n'
    (include / "glibconfig.h").write_text(text)


def write_hollow_library(folder, package):
    names = set(ONLY_ON_WINDOWS if package == "gtk4" else [])
    for library in flags_of(package, "--libs-only-l"):
        path = output_of("cc", f"-print-file-name=lib{library}.so")
        names.update(re.findall(r" [TDBR] (\w+)", output_of("nm", "-D", "--defined-only", path)))
    source = folder / f"{package}.s"
    source.write_text("".join(f".globl {name}\n{name}:\n" for name in sorted(names)) + "ud2\n")
    options = f"-Wl,--entry=0,--export-all-symbols,--out-implib={folder}/lib{package}.dll.a"
    dll = folder / f"hollow-{package}.dll"
    output_of("x86_64-w64-mingw32-gcc", "-shared", "-nostdlib", options, source, "-o", dll)


def write_package(folder, package):
    linux_own = [Path("/usr/include", output_of("cc", "-print-multiarch")), glib_config_folder()]
    includes = [folder / "include", *map(Path, flags_of(package, "--cflags-only-I"))]
    (folder / f"{package}.pc").write_text(
        f"Name: {package}\nDescription: borrowed\n"
        f"Version: {output_of('pkg-config', '--modversion', package)}\n"
        f"Cflags: {' '.join(f'-I{path}' for path in includes if path not in linux_own)}\n"
        f"Libs: -L{folder} -l{package}\n"
    )


def main():
    folder = Path(sys.argv[1]).resolve()
    include = folder / "include"
    include.mkdir(parents=True, exist_ok=True)
    for name in LOOSE_HEADERS:
        (include / name).unlink(missing_ok=True)
        (include / name).symlink_to(Path("/usr/include", name))
    (include / "curl").unlink(missing_ok=True)
    (include / "curl").symlink_to(
        Path(output_of("pkg-config", "--variable=includedir", "libcurl"), "curl")
    )
    write_glib_config(include)
    declarations = [f"char *{name}({parameters});\n" for name, parameters in LIBINTL.items()]
    (include / "libintl.h").write_text("".join(declarations))
    for package in PACKAGES:
        write_hollow_library(folder, package)
        write_package(folder, package)
    write_cross_file(
        folder,
        binaries={},
        properties={"pkg_config_libdir": str(folder)},
        options={"c_link_args": []},
        features=["gui", "set_files", "zip", "http", "cab"],
    )


main()
