"""Whether time and memory grow faster than the job."""
