"""The examples in the manual."""

import re

import support


def examples(page, language):
    text = (support.ROOT / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found
