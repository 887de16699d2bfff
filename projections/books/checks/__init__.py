"""The checks of the books. Each gives a finding for everything of its kind that is wrong."""
