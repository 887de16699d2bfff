"""What the analysts' SQL views need beyond the books. The views are in `ledger/store/analysis/`."""
