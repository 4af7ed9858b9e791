"""Runs each fuzz target on the inputs that once broke it, on its seeds and on changed copies."""

import shutil

import kymotest
import pdbtest
import samples
from kymotest import BUILD, SHARED, SOURCE

FUZZ = BUILD / "tests/fuzz/fuzz"
FAULTS = SOURCE / "tests/fuzz/faults"


class Seeded(kymotest.Case):
    def test_every_target_reaches_its_parser_and_finds_no_fault(self):
        self.require(all(map(shutil.which, pdbtest.TOOLS)), "this test needs clang, lld and llvm")
        samples.make(self.folder)
        self.env.update(KYMO_SAMPLES=str(self.folder), KYMO_SHARED=str(SHARED))
        self.env.update(KYMO_SOURCE=str(SOURCE), TMPDIR=str(self.folder))
        names = self.finish(self.start(FUZZ)).stdout.split()
        self.assertLessEqual({folder.name for folder in FAULTS.iterdir()}, set(names))
        for name in names:
            last = FUZZ.with_name(f"last-{name}")
            with self.subTest(target=name, input=str(last)):
                run = self.start(FUZZ, name, last, *FAULTS.glob(f"{name}/*"), errors="replace")
                taken_seeds, taken_copies = map(int, self.finish(run).stdout.split())
                self.assertGreater(taken_seeds, 0)
                self.assertGreater(taken_copies, 0)
                last.unlink()


if __name__ == "__main__":
    kymotest.main()
