unit_tests += {}

# Reading.
unit_tests += {'etl/reader': {'sources': files('etl_bytes.c')}}
