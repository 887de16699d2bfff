"""A round's evidence file, downloaded from the workbench and opened offline in Chromium."""

import re
from base64 import b64encode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ledger.evidence.round_file.files import check_file
from ledger.signing.notes import BadEvidence, verifiers
from tests.support.browsing import Visitor
from tests.support.printing import printed

NO_ED25519 = """crypto.subtle.importKey = async () => {
  throw new DOMException("", "NotSupportedError");
}"""


@pytest.fixture(scope="module")
def file(office):
    user = Visitor(office, "surveillance")
    offer = user.get(f"/evidence-file/{office.at.mispay}")
    assert "was mispaid" in offer.text
    assert user.get(f"/evidence-file/{office.at.deposit}").status == 404
    [link] = [link for link in offer.links if "format=html" in link]
    download = user.get(link).response
    assert download.headers["content-disposition"].startswith("attachment")
    return download.text


@pytest.fixture
def opened(browser, tmp_path):
    def open(text, before="", **options):
        (tmp_path / "round.html").write_text(text)
        page = browser.new_context(offline=True, **options).new_page()
        page.add_init_script(before)
        page.goto((tmp_path / "round.html").as_uri())
        return page

    return open


def test_the_file_checks_itself_and_shows_the_key(office, file, opened):
    key = office.ledger.created.key
    assert check_file(file, verifiers(key)).story.result == "A tie at 7"
    page = opened(file)
    expect(page.get_by_role("status")).to_contain_text("The proofs hold.")
    expect(page.get_by_role("status")).to_contain_text(key)
    with pytest.raises(BadEvidence, match="a browser has saved it again"):
        check_file(page.content(), verifiers(key))
    assert "card is the 7 of hearts. Player has 7." in " ".join(printed(page))
    assert Axe().run(page).response["violations"] == []


def other_signature(file):
    """Its last 48 bytes are zeros."""
    return re.sub(r'\S{64}(\S{4}\\n",\n "events")', b64encode(bytes(48)).decode() + r"\1", file)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda file: file.replace(r"\"7H\"", r"\"8H\""), "is not the one that the ledger signed"),
        (lambda file: file.replace("7 of hearts.", "8 of hearts."), "words on this page"),
        (other_signature, "not signed by the key"),
        (lambda file: file.replace('"events": [', '"events": '), "cannot be read"),
    ],
)
def test_a_changed_file_shows_its_failure(file, opened, change, reason):
    status = opened(change(file)).get_by_role("status")
    expect(status).to_contain_text(re.compile(f"FAILED.*{reason}", re.DOTALL))


def test_a_browser_that_cannot_check_says_so(file, opened):
    old = opened(file, NO_ED25519).get_by_role("status")
    expect(old).to_contain_text("Not checked. This browser cannot check")
    expect(opened(file, java_script_enabled=False).get_by_role("status")).to_contain_text(
        "Not checked."
    )
