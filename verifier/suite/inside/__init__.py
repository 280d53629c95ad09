"""All that is loaded into the project's interpreter, where it is the package `_verify_diff`.

It runs on Python 3.10 and later, uses only the standard library and pytest, and imports itself relatively.
"""
