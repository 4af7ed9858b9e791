"""What the windows remember, the Preferences dialog, and the list of shortcuts."""

import json

from PIL import ImageStat

import analyzertest
import kymotest
import windowtest

LOG = (
    '"(PDH-CSV 4.0)","\\\\a\\b\\c"\n"04/27/2024 17:15:26.000","1"\n"04/27/2024 17:15:27.000","2"\n'
)


class Case(analyzertest.Case):
    def kept(self, name):
        path = self.folder / ".config/kymo" / name
        return json.loads(path.read_text()) if path.exists() else {}

    def keep(self, name, **members):
        (self.folder / ".config/kymo").mkdir(parents=True, exist_ok=True)
        (self.folder / ".config/kymo" / name).write_text(json.dumps({"version": 1, **members}))

    def size(self, title="^Kymo$"):
        words = self.xdotool("getwindowgeometry", self.focus(title)).split()
        return tuple(map(int, words[-1].split("x")))

    def is_dark(self):
        return ImageStat.Stat(self.look((150, 5, 250, 40)).convert("L")).mean[0] < 100


class Layout(Case):
    def test_size_page_and_divider_come_back(self):
        self.open()
        self.xdotool("windowsize", self.focus("^Kymo$"), 1100, 700, "sleep", 0.5)
        self.xdotool("key", "ctrl+f", "F8", "F8", "Page_Up", "Return", "sleep", 0.3, "key", "alt+5")
        self.quit()
        [left] = self.kept("windows.json")["windows"]
        self.assertEqual((left["name"], left["page"]), ("live", "traces"))
        self.assertEqual([divider["name"] for divider in left["dividers"]], ["overview"])

        self.open()
        self.assertEqual(self.size(), (1100, 700))
        self.xdotool("sleep", 0.3)
        self.quit()
        self.assertEqual(self.kept("windows.json")["windows"], [left])

    def test_a_smaller_screen_gets_the_same_shares_and_changes_nothing(self):
        divider = {"name": "sidebar", "position": 1200, "extent": 2400}
        left = {"name": "analyzer", "width": 2400, "height": 1500, "maximized": False}
        self.keep("windows.json", windows=[{**left, "dividers": [divider]}])
        self.open(self.real_trace(analyzertest.SLIDES), title="zip$")
        self.assertEqual(self.size("zip$"), (windowtest.WIDTH, windowtest.HEIGHT))
        self.await_data((800, 150, 1125, 380))
        self.drag((602, 400), (502, 400))
        self.quit()
        [now] = self.kept("windows.json")["windows"]
        self.assertAlmostEqual(now.pop("dividers")[0]["position"], 500, delta=6)
        self.assertEqual(now, left)


class Preferences(Case):
    def choose(self, mnemonic, *keys):
        self.open_popover(mnemonic)
        self.xdotool("key", *keys, "Return", "sleep", 0.3)

    def test_choices_made_by_keyboard_take_effect_and_stay(self):
        self.keep("settings.json", trace_folder=str(self.folder / "elsewhere"))
        self.open()
        self.xdotool("key", "ctrl+comma")
        self.focus("^Preferences$")
        self.choose("alt+s", "End")
        self.wait_until(self.is_dark, "the dark style")
        self.choose("alt+e", "Home")
        self.xdotool("key", "alt+k", "sleep", 0.3, "key", "alt+d", "ctrl+a", "type", "1s")
        self.xdotool("key", "Escape")
        self.focus("^Kymo$")
        self.xdotool("key", "ctrl+r")
        [path] = self.wait_until(lambda: list(self.folder.glob("elsewhere/*.etl")), "the trace")
        self.await_saved(path)
        self.quit()
        chosen = {"style": "dark", "interval": "250ms", "recording_duration": "1s", "rewind": False}
        self.assertEqual({key: self.kept("settings.json").get(key) for key in chosen}, chosen)

        self.open()
        self.await_data(windowtest.CPU_PLOT)
        self.assertTrue(self.is_dark())
        self.xdotool("key", "ctrl+comma")
        self.focus("^Preferences$")
        self.xdotool("key", "alt+d", "ctrl+a", "type", "5x")
        self.xdotool("key", "Escape")
        self.focus("^Kymo$")
        self.quit()
        self.assertEqual(self.kept("settings.json")["recording_duration"], "1s")


class Shortcuts(Case):
    def check(self, *arguments, title, plot, elsewhere, idle="Down"):
        """`elsewhere` are listed keys that a widget reads itself, or a part not yet made binds.
        `idle` ones are not worth listing: Down only goes from a filter to its list."""
        self.window_program = [kymotest.BUILD / "tests/gui/keys"]
        self.open(*arguments, title=title)
        self.await_data(plot)
        self.xdotool("key", "ctrl+question")
        keys = {"listed": set(), "bound": set()}
        for line in self.finish(self.window).stdout.splitlines():
            keys[line.split()[0]].add(line.split()[1])
        self.assertEqual(keys["bound"] - keys["listed"] - set(idle.split()), set())
        self.assertEqual(keys["listed"] - keys["bound"] - {"F10", *elsewhere.split()}, set())

    def test_the_live_window(self):
        unless_root = "<Shift><Control>g"
        self.check(title="^Kymo$", plot=windowtest.CPU_PLOT, elsewhere=unless_root)

    def test_the_analyzer(self):
        trace = self.real_trace(analyzertest.SLIDES)
        of_comparisons = "<Control>r <Shift><Control>e Escape"
        self.check(trace, title="zip$", plot=analyzertest.PLOT, elsewhere=of_comparisons)

    def test_the_log_window(self):
        (self.folder / "log.csv").write_text(LOG)
        of_tables = "<Control>c <Shift><Control>c Menu <Shift>F10"
        only_live = "Down <Control>u <Shift><Control>l"
        self.check(
            "log.csv",
            title="csv$",
            plot=windowtest.COUNTER_PLOT,
            elsewhere=of_tables,
            idle=only_live,
        )


kymotest.main()
