"""Details that are plainly made up: no tax number starts with 000, and no town is Nowhere."""

from collections.abc import Iterable

_PLACE = {"city": "Nowhere", "state": "NV", "zip": "00000"}

FILER = _PLACE | {
    "id": "filer",
    "type": "set_filer",
    "at": "2026-01-05T06:00:00",
    "name": "Demo Casino (simulated)",
    "ein": "00-0000001",
    "tcc": "PDEMO000",
    "street": "1 Imaginary Boulevard",
    "phone": "702-555-0100",
}


def made_up(patrons: Iterable[str]) -> dict[str, dict[str, str]]:
    return {
        patron: _PLACE
        | {
            "first_name": "Fictional",
            "last_name": f"Madeup {number}",
            "birth_date": f"{1950 + number % 40}-01-01",
            "street": f"{number} Imaginary Street",
            "country": "US",
            "tax_number": f"{900 + number:09}",
            "id_kind": "license",
            "id_number": f"FAKE{number:06}",
            "id_country": "US",
            "id_state": "NV",
            "occupation": "Simulated patron",
        }
        for number, patron in enumerate(sorted(set(patrons)), 1)
    }
