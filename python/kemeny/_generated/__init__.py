"""Modules that are generated from the definitions of the commands."""
