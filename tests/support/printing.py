"""Prints a page as Chromium would."""

from io import BytesIO

from pypdf import PdfReader

# Letter, on its side, less the margins.
_WIDTH_PIXELS, _SMALLEST_POINTS = 965, 7


def printed(page):
    """The text of each sheet. It fails if anything is cut off, or a table's type is too small."""
    size = page.viewport_size
    page.set_viewport_size({"width": _WIDTH_PIXELS, "height": 700})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= _WIDTH_PIXELS, page.url
    sizes = page.eval_on_selector_all(
        "td, th", "cells => cells.map(cell => parseFloat(getComputedStyle(cell).fontSize))"
    )
    assert min(sizes, default=99) * 0.75 >= _SMALLEST_POINTS, page.url
    sheets = PdfReader(BytesIO(page.pdf(prefer_css_page_size=True))).pages
    page.emulate_media(media="screen")
    page.set_viewport_size(size)
    return [" ".join(sheet.extract_text().split()) for sheet in sheets]
