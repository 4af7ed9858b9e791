"""Makes a pseudo-translation, in which every text has accents and stands in ⟦brackets⟧."""

import re
import subprocess

import kymotest

TEMPLATE = kymotest.BUILD / "tests/gui/kymo.pot"
ACCENTS = str.maketrans("aeiouAEIOU", "àéîõüÀÉÎÕÜ")
HEADER = r"Content-Type: text/plain; charset=UTF-8\nPlural-Forms: nplurals=2; plural=n != 1;\n"

# Conversions, escapes and mnemonics stay as they are.
KEPT = re.compile(r"(%[-.*\d]*[lz]*[a-z%]|\\.|_.)")


def disguise(text):
    parts = KEPT.split(text)
    parts[::2] = [part.translate(ACCENTS) for part in parts[::2]]
    return f"⟦{''.join(parts)}⟧"


def install(folder, language):
    entries = [f'msgid ""\nmsgstr "{HEADER}"']
    for entry in TEMPLATE.read_text().replace('"\n"', "").split("\n\n")[1:]:
        texts = re.findall(r'^msgid(?:_plural)? "(.*)"$', entry, re.M)
        names = ["msgstr"] if len(texts) == 1 else ["msgstr[0]", "msgstr[1]"]
        lines = [f'{name} "{disguise(text)}"' for name, text in zip(names, texts)]
        entries.append(entry[: entry.index("\nmsgstr") + 1] + "\n".join(lines))
    catalogue = folder / language / "LC_MESSAGES/kymo.mo"
    catalogue.parent.mkdir(parents=True)
    command = ["msgfmt", "--check-format", "--output", catalogue, "-"]
    subprocess.run(command, input="\n\n".join(entries) + "\n", text=True, check=True)
