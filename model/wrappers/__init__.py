"""Wrappers: a few rules for each template, which read its pages at near parsing speed."""
