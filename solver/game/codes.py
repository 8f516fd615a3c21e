"""The rule options as numbers, for kernels. Each is the value's place in `rules.CHOICES`."""

ALTERNATE, SUIT, ANY_SUIT = range(3)
ANY_RUN, WHOLE, WHOLE_OR_TOP = range(3)
WASTE_SPACES, ANY_SPACES, FREE_SPACES = range(3)
