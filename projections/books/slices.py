from projections.books.as_of import AsOf
from projections.books.period import Period


def sliced(as_of: AsOf, period: Period) -> list[Period]:
    return [period]
