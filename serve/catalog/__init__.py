"""A database of results in which each thing is one entity, whichever pages it was seen on.

An add goes `observations` -> `adding` -> `merging`; a query goes `filters` -> `entities`.
"""
