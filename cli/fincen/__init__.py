"""What a filing with FinCEN takes: patrons' details in, and a CTR batch out."""
