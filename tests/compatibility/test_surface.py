"""More public names, flags and routes may come; none may go or change."""

from tests.compatibility.surface import held, surface


def test_nothing_that_is_held_has_gone():
    assert len(held()) > 500
    assert not sorted(held() - surface()), "users' programs rely on these, so put them back"


def test_a_fixture_holds_every_name_flag_and_route():
    assert not sorted(surface() - held()), "run `python -m tests.compatibility.surface`"
