"""The compiled engines. docs/engine.md describes them."""
