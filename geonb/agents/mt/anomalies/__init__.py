"""The workflow that ranks unusual stations and periods."""
