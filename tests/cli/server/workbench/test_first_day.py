"""What the screens tell someone who is new to them."""

import re

import pytest

from tests.support.browsing import Visitor
from tests.support.office import NEXT_DAY, ON_DAY


@pytest.fixture(scope="module")
def user(office):
    return Visitor(office, "all")


def test_dual_control_is_on_or_off(user):
    options = re.findall(
        r'<option value="(\w+)".*?>(.*?)<', user.get("/users/controls").response.text
    )
    assert options == [("on", "On"), ("off", "Off")]
