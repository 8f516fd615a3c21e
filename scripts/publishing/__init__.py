"""The parts of scripts/publish_results.py."""
