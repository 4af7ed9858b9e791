"""Installs Kymo in fresh Debian roots and uses it there. `./dev package check` runs this.

The X server is outside the roots, so they hold only what Kymo's own dependencies bring.
"""

import json
import os
import shutil
import subprocess
import sys
import unittest

import kymotest
from kymotest import SOURCE

PACKAGES = SOURCE / "build-package"
BARE = PACKAGES / "bare-root"
ROOT = PACKAGES / "root"
RELEASE = "bookworm"
USERS = ("root", "ordinary")

# The mounts end with the command, so deleting a root never reaches beyond it.
ENTER = """
mount --bind "$0" "$0"
mount -t proc proc "$0/proc"
mount -t sysfs -o ro sysfs "$0/sys"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$0/dev/pts"
mount -t tmpfs tmpfs "$0/dev/shm"
exec chroot "$0" "$@"
"""
BUSY_SHELL = "i=0; while [ $i -lt 300000 ]; do i=$((i + 1)); done"


def make_bare_root():
    partial = BARE.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    PACKAGES.mkdir(exist_ok=True)
    bootstrap = ["unshare", "--mount", "debootstrap", "--variant=minbase", RELEASE, partial]
    subprocess.run(bootstrap, check=True, stdout=subprocess.DEVNULL)
    shutil.copy("/etc/hosts", partial / "etc")
    (partial / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
    no_services = partial / "usr/sbin/policy-rc.d"
    no_services.write_text("#!/bin/sh\nexit 101\n")
    no_services.chmod(0o755)
    partial.rename(BARE)


class InRoot(kymotest.Case):
    def setUp(self):
        super().setUp()
        self.assertEqual(os.geteuid(), 0, "making a root needs root")
        if not BARE.exists():
            make_bare_root()
        shutil.rmtree(ROOT, ignore_errors=True)
        self.addCleanup(shutil.rmtree, ROOT)
        subprocess.run(["cp", "--archive", BARE, ROOT], check=True)
        self.env["DISPLAY"] = os.environ["DISPLAY"]
        self.shell("useradd --create-home ordinary")

    def start_shell(self, script, user="root", **options):
        home = "/root" if user == "root" else f"/home/{user}"
        return self.start(
            *("unshare", "--mount", "sh", "-ec", ENTER, ROOT),
            *("setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups"),
            *("env", "-i", f"--chdir={home}", f"HOME={home}", f"DISPLAY={self.env['DISPLAY']}"),
            *("PATH=/usr/local/bin:/usr/sbin:/usr/bin", "LANG=C.UTF-8"),
            *("DEBIAN_FRONTEND=noninteractive", "sh", "-ec", script),
            **options,
        )

    def shell(self, script, user="root"):
        """Returns both streams. It has no time limit, since it may install or build."""
        process = self.start_shell(script, user, stderr=subprocess.STDOUT)
        output = process.communicate()[0]
        self.assertEqual(process.returncode, 0, f"{user}: {script}\n{output[-5000:]}")
        return output

    def apt_install(self, names):
        self.shell(f"apt-get update -qq; apt-get install -y --no-install-recommends {names}")

    def install_packages(self, *names):
        for name in names:
            found = list(PACKAGES.glob(f"{name}_*.deb"))
            self.assertTrue(found, "there are no packages yet; run ./dev package")
            shutil.copy(found[0], ROOT / "tmp")
        self.apt_install("/tmp/*.deb")

    def clone(self):
        """Of the last commit."""
        subprocess.run(["git", "clone", "-q", "--bare", SOURCE, ROOT / "srv/kymo.git"], check=True)
        self.apt_install("git")
        self.shell("git clone file:///srv/kymo.git")

    def use_the_command_line(self, user):
        self.assertIn("CPU", self.shell("kymo top -n 1 -i 100ms", user))
        watch = "kymo watch '/memory/available mbytes' -n 1 -i 100ms --format jsonl"
        self.assertGreater(*json.loads(self.shell(watch, user))["values"].values(), 0)
        self.shell(f"kymo record -o busy.etl -- sh -c '{BUSY_SHELL}'", user)
        info = json.loads(self.shell("kymo info busy.etl --format json", user))
        self.assertTrue(info["complete"])
        self.assertGreater(info["samples"], 0)
        self.assertIn("dash", self.shell("kymo report busy.etl cpu-sampled --by module", user))
        self.shell("kymo start --mode memory; kymo stop later.etl; kymo explain later.etl", user)

    def open_window(self, arguments, title, user):
        window = self.start_shell(f"exec kymo {arguments}", user)

        def search():
            if window.poll() is not None:
                self.fail(window.stderr.read())
            command = ["xdotool", "search", "--onlyvisible", "--class", "kymo"]
            shown = self.start(*command, "getwindowname", "%@").communicate()[0]
            return title in shown

        self.wait_until(search, f"the window {title}")
        self.finish(self.start("xdotool", "sleep", "2", "mousemove", "300", "300"))
        self.finish(self.start("xdotool", "key", "ctrl+q"))
        self.assertNotRegex(self.finish(window).stderr, "CRITICAL|ERROR|WARNING(?!.*session bus)")

    def use_the_window(self, user):
        self.open_window("", "Kymo", user)
        self.open_window("busy.etl", "busy.etl", user)

    def assert_traces_open_in_kymo(self):
        self.apt_install("libglib2.0-bin")
        self.assertIn("application/x-ms-etl", self.shell("gio info busy.etl"))
        self.assertIn("org.kymo.Kymo.desktop", self.shell("gio mime application/x-ms-etl"))


class Server(InRoot):
    def test_the_command_line_alone(self):
        self.install_packages("kymo")
        self.assertNotRegex(self.shell("dpkg-query --show"), "libgtk|libglib|libx11")
        for user in USERS:
            self.use_the_command_line(user)
            self.assertIn("install the package kymo-gui", self.shell("kymo busy.etl", user))
        self.shell("apt-get purge -y kymo")
        self.assertEqual(self.shell("find /usr /etc -iname '*kymo*'"), "")


class Desktop(InRoot):
    def test_both_packages(self):
        self.install_packages("kymo", "kymo-gui")
        for user in USERS:
            self.use_the_command_line(user)
            self.use_the_window(user)
        self.apt_install("desktop-file-utils man-db")
        self.assert_traces_open_in_kymo()
        for program in ("kymo", "kymo-gui", "kymo-helper"):
            self.assertIn("kymo record", self.shell(f"man {program}"))
        self.get_rights()

    def get_rights(self):
        """Through the real polkit, on the root's own bus. A rule consents to Kymo's action alone,
        which pkexec asks about only if the policy names the helper."""
        self.apt_install("pkexec dbus")
        (ROOT / "etc/polkit-1/rules.d/consent.rules").write_text(
            "polkit.addRule(function (action) {\n"
            '    return action.id == "org.kymo.Kymo.trace" ? "yes" : "no";\n'
            "});\n"
        )
        self.shell("mkdir -p /run/dbus")
        self.start_shell("exec dbus-daemon --system --nofork --nopidfile")
        self.wait_until((ROOT / "run/dbus/system_bus_socket").exists, "the bus")
        self.start_shell("exec /usr/lib/polkit-1/polkitd --no-debug")
        self.shell("gdbus wait --system --timeout 60 org.freedesktop.PolicyKit1")
        self.shell("kymo record --elevate --profile cpu,waits -o all.etl -- sleep 1", "ordinary")
        info = json.loads(self.shell("kymo info all.etl --format json", "ordinary"))
        self.assertGreater(info["context_switches"], 0)
        self.assertIn("kymo-helper", self.shell("kymo report all.etl processes", "ordinary"))


class Clone(InRoot):
    def test_run_and_install_and_delete_the_checkout(self):
        self.clone()
        self.assertIn("CPU", self.shell("cd kymo; ./dev run top -n 1"))
        self.apt_install("desktop-file-utils")
        self.shell("meson install -C kymo/build; rm -r kymo /srv/kymo.git")
        for user in USERS:
            self.use_the_command_line(user)
            self.use_the_window(user)
        self.assert_traces_open_in_kymo()


@unittest.skipUnless("Suite" in sys.argv, "it builds and runs every test; name it to have that")
class Suite(InRoot):
    def test_all_tests_pass(self):
        self.clone()
        if kymotest.SHARED.exists():
            shutil.copytree(kymotest.SHARED, ROOT / "root/shared")
        self.shell("cd kymo; ./dev test")


if __name__ == "__main__":
    kymotest.main()
