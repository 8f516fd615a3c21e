import pytest

from solver import InputError
from solver.formats.notation import count_text, parse_count, parse_seconds, parse_size


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        (parse_count, "5M", 5_000_000),
        (parse_count, "1e6", 1_000_000),
        (parse_count, "1.1k", 1100),
        (parse_count, "1,000,000", 1_000_000),
        (parse_seconds, "0.5", 0.5),
        (parse_seconds, "2min", 120),
        (parse_size, "512MB", 512_000_000),
        (parse_size, "2 gb", 2_000_000_000),
        (parse_size, "1GiB", 2**30),
    ],
)
def test_a_quantity_reads_with_its_unit(parse, text, value):
    assert parse(text) == value


@pytest.mark.parametrize("parse", [parse_count, parse_seconds, parse_size])
@pytest.mark.parametrize("text", ["", "0", "-1", "nan", "inf", "1e999", "5X", "1,5", "lots"])
def test_a_quantity_must_be_a_number_above_zero(parse, text):
    with pytest.raises(InputError):
        parse(text)


@pytest.mark.parametrize("count", [7, 1500, 10**4, 25 * 10**6, 10**9])
def test_a_suggested_count_can_be_typed_back(count):
    assert parse_count(count_text(count)) == count
