"""Commands of the compliance office."""

from ledger import streams
from ledger.aggregates.office import Alias
from ledger.errors import Refusal
from ledger.events import compliance
from ledger.floor import Floor


def link_patron(floor: Floor, link: compliance.PatronLinked) -> None:
    person = link.same_as
    while person != link.patron and (onward := floor.get(Alias, streams.name("link", person)).link):
        person = onward.same_as
    if person == link.patron:
        raise Refusal(
            "bad-record",
            f"{link.same_as} is already reported as {link.patron}, so this link would be a "
            "circle; drop it, or void the earlier link",
        )
    floor.get(Alias, streams.name("link", link.patron)).link_to(link)
