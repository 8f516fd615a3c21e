"""`python -m solver` is `canfield-solve`."""

from solver.cli import main

if __name__ == "__main__":
    main()
