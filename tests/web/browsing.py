"""What the browser tests do on any page."""

import re
from codecs import BOM_UTF8

from playwright.sync_api import expect


def card(page, name):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=name, exact=True))


def press(page, label):
    page.get_by_role("button", name=label, exact=True).last.click()


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def begin(page):
    """Leave initiative to Thwack."""
    press(page, "Begin the fight")
    expect(page.locator(".attack")).to_be_visible()


def aim_at(page, *names):
    for name in names:
        press(page, f"Also target {name}")


def roll_at_the_table(page, asked, faces):
    """Wait to be asked for this roll, and answer it from the keyboard."""
    expect(page.locator(".roll-prompt:visible")).to_contain_text(re.compile(asked, re.I))
    this_roll = page.locator(f".roll-prompt[data-roll='{page.locator('.roll-prompt').get_attribute('data-roll')}']")
    page.get_by_role("textbox", name="Dice", exact=True).fill(faces)
    page.keyboard.press("Enter")
    expect(this_roll.filter(has_not=page.get_by_role("alert"))).to_have_count(0)


def downloaded(page, label):
    with page.expect_download() as started:
        press(page, label)
    content = started.value.path().read_bytes()
    assert content.startswith(BOM_UTF8) == started.value.suggested_filename.endswith(".csv")  # Excel needs it.
    return content.decode("utf-8-sig")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def open_file(page, name, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Open a roster file")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})
