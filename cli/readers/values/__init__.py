"""The values in cells: amounts, dates, cards and wagers."""
