"""What train.py is made of. All that differs between jobs is in job.json and data."""
