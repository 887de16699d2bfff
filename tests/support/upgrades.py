"""A table that a later release might add."""

NOTES = {
    "sqlite": "CREATE TABLE notes (text TEXT);\n\nCREATE INDEX notes_by_text ON notes (text);",
    "postgres": "CREATE TABLE notes (text text);\n\nCREATE INDEX notes_by_text ON notes (text);",
}
