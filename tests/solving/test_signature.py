"""The total of nodes shows whether a change altered the search. Change it only on purpose."""

from solver import Rules, deal, solve

SETTINGS = [
    *map(Rules.preset, ("whizz", "classic", "strict", "casino", "superior")),
    *map(Rules.preset, ("storehouse", "chameleon")),
    *(Rules.preset("whizz", redeals=redeals) for redeals in (40, "unlimited")),
    Rules.preset("classic", redeals=2),
]


def test_the_node_signature():
    results = [
        solve(deal(seed, rules), rules, max_nodes=20_000, best_score=seed % 4 == 0)
        for rules in SETTINGS
        for seed in range(1, 41)
    ]
    assert sum(result.nodes for result in results) == 1_427_284


def test_the_node_signature_of_the_sat_engine():
    results = [
        solve(deal(seed, rules), rules, max_nodes=100_000, engine="sat")
        for rules in SETTINGS[:3]
        for seed in range(1, 5)
    ]
    assert sum(result.nodes for result in results) == 771_200
