"""What every stage shares: time spans, records, files and the job it is handed."""
