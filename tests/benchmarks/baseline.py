"""What the product is measured against: stock `eventsourcing` used well, and bare rows.

Neither parses, judges or hashes anything. Each function returns events a second.
"""

import sqlite3
from contextlib import closing
from time import perf_counter
from urllib.parse import urlsplit

import psycopg
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from ledger.events import play

BATCH = 5000


class Shoe(Aggregate):
    @event("Shuffled")
    def __init__(self, table):
        self.table, self.bets, self.cards, self.rounds = table, [], [], 0

    @event("BetPlaced")
    def place_bet(self, round, on, amount, patron):
        self.bets.append((on, amount, patron))

    @event("CardDealt")
    def deal_card(self, round, hand, card):
        self.cards.append(card)

    @event("RoundDecided")
    def decide(self, round, winner):
        self.rounds, self.cards = round, []

    @event("BetSettled")
    def settle(self, round, bet, result, net, commission):
        self.bets = self.bets[1:]


class Pit(Application):
    log_section_size = BATCH


CALLS = {
    play.BetPlaced: ("place_bet", "round on amount patron"),
    play.CardDealt: ("deal_card", "round hand card"),
    play.RoundDecided: ("decide", "round winner"),
    play.BetSettled: ("settle", "round bet result net commission"),
}


def calls_for(events):
    """The same play as a ledger holds: one call for each card, bet, result and settlement."""
    return [
        (event.stream, call[0], [getattr(event, field) for field in call[1].split()])
        for event in events
        if (call := CALLS.get(type(event)))
    ]


def stock(db):
    env = {"AGGREGATE_CACHE_MAXSIZE": "1000", "DEEPCOPY_FROM_AGGREGATE_CACHE": "n"}
    if "://" not in db:
        return Pit(env | {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": db})
    url = urlsplit(db)
    place = {"DBNAME": url.path[1:], "HOST": url.hostname, "PORT": str(url.port)}
    place |= {"USER": url.username, "PASSWORD": "unused"}
    env |= {f"POSTGRES_{key}": value for key, value in place.items()}
    return Pit(env | {"PERSISTENCE_MODULE": "eventsourcing.postgres"})


def stock_save_and_read(db, calls):
    with closing(stock(db)) as app:
        shoes, start = {}, perf_counter()
        for first in range(0, len(calls), BATCH):
            touched = {}
            for stream, method, arguments in calls[first : first + BATCH]:
                shoe = touched[stream] = shoes.get(stream) or shoes.setdefault(stream, Shoe(stream))
                getattr(shoe, method)(*arguments)
            app.save(*touched.values())
        saved, read = perf_counter(), 0
        position = 1
        while page := app.notification_log.select(position, BATCH):
            read += len([app.mapper.to_domain_event(notification) for notification in page])
            position = page[-1].id + 1
        return read / (saved - start), read / (perf_counter() - saved)


def stock_one_by_one(db, calls):
    """Commits a second: one for each bet and card, with whatever the card settles."""
    commands = []
    for call in calls:
        if call[1] in ("place_bet", "deal_card"):
            commands.append([])
        commands[-1].append(call)
    with closing(stock(db)) as app:
        shoes = {stream: Shoe(stream) for stream in {call[0] for call in calls}}
        app.save(*shoes.values())
        start = perf_counter()
        for command in commands:
            shoe = app.repository.get(shoes[command[0][0]].id)
            for _, method, arguments in command:
                getattr(shoe, method)(*arguments)
            app.save(shoe)
        return len(commands) / (perf_counter() - start)


def bare_save_and_read(db, lines):
    is_sqlite = "://" not in db
    with closing(sqlite3.connect(db) if is_sqlite else psycopg.connect(db)) as connection:
        if is_sqlite:
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        connection.execute("CREATE TABLE bare (position integer PRIMARY KEY, line bytea)")
        start = perf_counter()
        for first in range(0, len(lines), BATCH):
            rows = enumerate(lines[first : first + BATCH], first)
            if is_sqlite:
                connection.executemany("INSERT INTO bare VALUES (?, ?)", rows)
            else:
                with connection.cursor().copy("COPY bare FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
            connection.commit()
        saved = perf_counter()
        for first in range(0, len(lines), BATCH):
            sql = f"SELECT * FROM bare WHERE position >= {first} AND position < {first + BATCH}"
            connection.execute(sql).fetchall()
        return len(lines) / (saved - start), len(lines) / (perf_counter() - saved)
