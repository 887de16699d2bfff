"""Cash reporting: each person's cash by day, the CTRs that are due, and alerts."""
