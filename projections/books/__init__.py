"""The books: each table's gaming day, with its money, its play and its findings.

Every report starts here, and the parts build on one another in this order:

    index        the projection: where each day's events are, and each shoe's summary
    as_of        the index and the log as they stood at one position
    table_days   `Books`, which puts each amount and each shoe's play in its table's day
    takings      drop and win, from a table's day
    movements    what became of each marker, day by day
    checks       exceptions, with the help of `late_entries`, `slip_gaps` and the other `_checks`
"""
