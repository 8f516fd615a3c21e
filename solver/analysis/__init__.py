"""Answers that take many searches: hints, reviews and the share of shuffles that win."""
