"""The compiled search. docs/engine.md describes it, and docs/pruning.md argues for each rule."""
