"""Stands between a test and the product: notes all that passes, or plants one fault in it.

Each sighting has a key of what was asked and what came back, which is the same however the test is written.
"""
