"""The regularised solver that every method shares, with its appraisal."""
