import pytest

from udgraph.evaluation.study import length_effect, r_squared, seriate


def test_statistics():
    assert r_squared([1, 2, 3, None], [2, 4, 6, 0]) == pytest.approx(1)
    assert r_squared([1, 1, 1], [1, 2, 3]) is None
    effect = length_effect([2, 3, 10, 20], [True, False, True, False])
    assert effect.slope < 0
    assert effect.auc == 0.75
    assert "".join(seriate({"a": [0], "d": [9], "b": [1], "c": [7]})) in ("abcd", "dcba")
