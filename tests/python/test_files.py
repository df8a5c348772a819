"""Files as users have them. The C++ tests go through each form in more depth."""

import gzip
import math
import pickle

import pytest
import torch

import cmrf

SHOP = b"c 1 Web shop\nc 2 Caf\xc3\xa9\nc 3 Caf\xe9\np cnf 4 2\n1 2 0\n-1 3 0\n"
SHOP_NAMES = ["Web shop", "Café", "Caf\\xe9", ""]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "f.cnf").write_bytes(content)
        return cmrf.Constraints.from_dimacs(tmp_path / "f.cnf", **options)

    return read


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        (b"\xef\xbb\xbfp cnf 2 2\r\np cnf 2 2\r\n-1\t\r\n-2 -2 0 2 -2 0\r\n%\r\n0", [1, 1, 1, 0]),
        (b"w 2 0.75\np cnf 2 0\nw 1 -1\n", [1, 1, 3, 3]),
        (b"p cnf 2 0\nc p weight 1 5e0 0\nc p weight -1 1/2 0\nc p weight -2 0 0\n", [0, 0, 1, 10]),
        (b"c ind 3 0\np cnf 4 2\n1 2 0\nc p show 1 0\n1 -3 4 0\n", [1, 1, 1, 1]),
        (b"p cnf 2 1\nx -1 2 0\n", [1, 0, 0, 1]),
    ],
)
def test_each_dialect_gives_its_law(read, text, weights):
    rows, weights = torch.tensor([[0, 0], [1, 0], [0, 1], [1, 1]]), torch.tensor(weights)
    expected = weights / weights.sum()
    for content in (text, gzip.compress(text)):
        rules = read(content)
        torch.testing.assert_close(
            cmrf.log_prob(rules, torch.zeros(2), rows).exp().float(), expected
        )
        x = cmrf.sample(rules, torch.zeros(2), 40_000, seed=1).long()
        shares = torch.bincount(x[:, 0] + 2 * x[:, 1], minlength=4) / len(x)
        torch.testing.assert_close(shares, expected, rtol=0, atol=5 * math.sqrt(0.25 / len(x)))


def count(rules):
    return cmrf.log_partition(rules, torch.zeros(rules.num_features).double())[0].exp().item()


def test_the_multiplier_is_in_every_count_and_in_no_probability(read):
    text = b"p cnf 2 1\nc MUST MULTIPLY BY 1024 0\n1 2 0\n"
    rules = pickle.loads(pickle.dumps(read(text)))
    assert count(rules) == pytest.approx(3072)
    assert count(rules.project([2])) == pytest.approx(2048)
    assert count(rules.project([])) == pytest.approx(1024)
    assert count(rules.with_potentials(soft_clauses=[[1]])) == pytest.approx(3072)
    assert count(read(text + b"w 1 1/4\n")) == pytest.approx(1280)
    assert count(read(text, weights=False)) == pytest.approx(3)
    assert cmrf.log_prob(rules, torch.zeros(2), torch.ones(2)).exp() == pytest.approx(1 / 3)
    assert cmrf.ConstrainedBernoulli(rules, torch.zeros(2)).entropy().exp() == pytest.approx(3)
    scripted = torch.jit.script(cmrf.ConstrainedMRF(rules))
    assert scripted.log_partition()[0].exp().item() == pytest.approx(3072)

    solved = read(b"p cnf 0 0\nc p show 0\nc MUST MULTIPLY BY 12 0\n")
    assert count(solved) == pytest.approx(12)
    assert cmrf.log_prob(solved, torch.zeros(0), torch.zeros(0)) == pytest.approx(0)


def test_a_negative_weight_is_refused_or_turned_off(read):
    text = b"p cnf 1 0\nc p weight 1 0.5 0\nc p weight -1 -1 0\n"
    with pytest.raises(ValueError, match=r"f\.cnf, line 3: the weight '-1' is negative"):
        read(text)
    assert count(read(text, weights=False)) == pytest.approx(2)


def test_bad_files_name_the_file_and_the_cause(read):
    with pytest.raises(ValueError, match=r"f\.cnf: the gzip data is cut short"):
        read(gzip.compress(SHOP)[:-4])
    with pytest.raises(ValueError, match=r"f\.cnf, line 1: the file is in UTF-16"):
        read("p cnf 1 0\n".encode("utf-16"))
    with pytest.raises(ValueError, match=r"f\.cnf, line 1: .* outside the limits"):
        read(b"p cnf 2000000000 1\nw 1 0.5\n1 0\n")
    with pytest.raises(cmrf.UnsatisfiableError):
        cmrf.sample(read(b"p cnf 1 0\nw 1 0\nw -1 0\n"), torch.zeros(1), 1)


def test_names_follow_their_variables(read):
    rules = read(SHOP)
    assert rules.names == SHOP_NAMES
    assert rules.project([4, 1]).names == ["", "Web shop"]
    assert cmrf.ConstrainedMRF(rules, torch.tensor([[0], [1]])).rules.names == SHOP_NAMES
    assert cmrf.Constraints(2, []).names == ["", ""]


def test_weights_that_a_double_cannot_tell_apart_are_refused(tmp_path):
    path = tmp_path / "f.cnf"
    path.write_text(f"p cnf 1 0\nw 1 3e-{10**18}\nw -1 1e-{10**18}\n")
    with pytest.raises(ValueError, match=r"2.*too far from 1"):
        cmrf.Constraints.from_dimacs(path)


def test_a_misspelt_weight_is_not_dropped(tmp_path):
    path = tmp_path / "f.cnf"
    path.write_text("p cnf 1 0\nc p weights 1 0.3 0\n")
    with pytest.raises(ValueError, match="'c p weights' is not supported"):
        cmrf.Constraints.from_dimacs(path)
