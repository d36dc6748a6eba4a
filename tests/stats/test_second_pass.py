import numpy as np

import fitline
from fitline.stats import second_pass


def test_the_errors_and_the_checks_gather_replicates_once(monkeypatch):
    calls, gather = [], second_pass.means_at_each_x

    def counted(*arguments, **options):
        calls.append(arguments)
        return gather(*arguments, **options)

    monkeypatch.setattr(second_pass, "means_at_each_x", counted)
    random = np.random.default_rng(0)
    x = random.permutation(np.repeat(np.arange(50.0), 4))
    fitline.fit(x, x + random.normal(size=len(x))).to_dict()
    assert len(calls) == 1
