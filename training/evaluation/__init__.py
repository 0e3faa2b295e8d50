"""Measuring an extractor: `running` reads pages, `judging` marks them, `figures` adds them up."""
