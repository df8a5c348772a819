"""Every form of DIMACS, through the command.

CMRF_DIMACS_CASES may name a JSON file of more cases in the form of those below, and
CMRF_CNF_FOLDER a folder of files to sample. Its files.tsv, if any, has the columns file and
ln_models.
"""

import csv
import json
import math
import os
import re
from collections import Counter
from pathlib import Path

import pytest

import cmrf
from command import from_lines, logits_in, needs_command, report, run

pytestmark = needs_command
SAMPLES = 20_000
IMPLIES = {"-1 -2": 1, "-1 2": 1, "1 2": 1}

# The law gives each line its weight.
LAWS = {
    "clauses wrap and share lines": ("p cnf 2 2\n-1\n\t2 0 2\n-1 0\n", IMPLIES),
    "SATLIB's end": ("p cnf 2 1\n -1 2 0\n%\n0\n", IMPLIES),
    "a repeated header": ("p cnf 2 1\np cnf 2 1\n-1 2 0\n", IMPLIES),
    "saved on Windows": ("\ufeffc größe\r\n\r\np cnf 2 1\r\n-1 2 0", IMPLIES),
    "tautologies and repeats": ("p cnf 2 2\n2 -2 0\n-1 -1 2 0\n", IMPLIES),
    "a variable in no clause": ("p cnf 2 1\n-1 0\n", {"-1 2": 1, "-1 -2": 1}),
    "no variables": ("p cnf 0 0\n", {"": 1}),
    "w lines": ("w 2 0.25\np cnf 2 1\nw 1 -1\n-1 2 0\n", {"-1 -2": 3, "-1 2": 1, "1 2": 1}),
    "competition weights": (
        "p cnf 2 1\nc p weight 1 5 0\nc p weight -1 2e0 0\nc p weight -2 3/4 0\n-1 2 0\n",
        {"-1 -2": 6, "-1 2": 2, "1 2": 5},
    ),
    "a weight of 0": ("p cnf 2 1\nw -1 0\n-1 2 0\n", {"1 2": 1}),
    "a projection counts once": ("p cnf 3 2\nc ind 3 0\n3 1 0\n3 -2 0\n", {"3": 1, "-3": 1}),
    "projections join": (
        "c p show 3 0\np cnf 3 2\n-1 2 0\n-2 3 0\nc ind 1 0\n",
        {"-1 -3": 1, "-1 3": 1, "1 3": 1},
    ),
    "an XOR": ("p cnf 2 1\nx-1 2 0\n", {"1 2": 1, "-1 -2": 1}),
}

# The message must hold each of the phrases that "and" joins.
ERRORS = {
    "an empty clause": ("p cnf 2 2\n1 0\n0\n", 20, "unsatisfiable"),
    "opposed XORs": ("p cnf 2 2\nx1 2 0\nx-1 2 0\n", 20, "unsatisfiable"),
    "a lost clause": ("p cnf 2 4\n1 0\n", 2, "4 clauses declared, 1 found"),
    "an unknown variable": ("p cnf 3 1\n\n-9 0\n", 2, "standard input and line 3 and variable 9"),
    "half a pair of weights": ("w -1 3\np cnf 1 0\n", 2, "line 1 and missing weight of 1"),
    "a decimal comma": ("p cnf 1 0\nc p weight 1 1,5 0\n", 2, "line 2 and 1,5"),
    "another format": ("p pcnf 1 0 1\n", 2, "pcnf format"),
    "a negative weight": ("p cnf 1 0\nc p weight -1 -1 0\n", 2, "line 2 and negative"),
    "a multiplier of 0": ("p cnf 1 0\nc MUST MULTIPLY BY 0 0\n", 20, "unsatisfiable"),
    "too many variables": ("p cnf 9999999999 0\n", 2, "line 1 and limit"),
    "an empty file": ("", 2, "header"),
}

CASES = [{"name": name, "text": text, "law": law} for name, (text, law) in LAWS.items()]
CASES += [
    {"name": name, "text": text, "exit": status, "names": names}
    for name, (text, status, names) in ERRORS.items()
]


def worst_sigmas(lines, law):
    counts = Counter(line.removesuffix("0").strip() for line in lines)
    if counts.keys() != law.keys():
        return math.inf
    shares = {line: weight / sum(law.values()) for line, weight in law.items()}
    return max(
        abs(counts[line] - SAMPLES * p) / math.sqrt(SAMPLES * p * (1 - p) + 1e-9)
        for line, p in shares.items()
    )


def check(case):
    arguments = ["sample", "-n", SAMPLES, "--seed", 1]
    result = run(*arguments, input=case["text"], status=case.get("exit", 0))
    if "law" in case:
        assert worst_sigmas(result.stdout.splitlines(), case["law"]) < 5, case["name"]
    for phrase in case["names"].split(" and ") if "names" in case else []:
        assert re.sub("^the (text )?", "", phrase) in result.stderr.replace("'", ""), case["name"]


def given(variable):
    return Path(os.environ.get(variable) or pytest.skip(f"{variable} is not set"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_form(case):
    check(case)


def test_a_wrong_law_would_show():
    with pytest.raises(AssertionError):
        check({"name": "", "text": LAWS["w lines"][0], "law": {**IMPLIES, "-1 -2": 2.5}})


@pytest.mark.parametrize(
    ("line", "count", "kind"),
    [
        ("MULTIPLY BY 1024 0", "3072", "integer"),
        ("MULTIPLY BY 2**200", str(3 * 2**200), "integer"),
        ("SHIFT BY 3 0", "24", "integer"),
        (f"MULTIPLY BY {7**900}", str(3 * 7**900), "integer"),
        ("MULTIPLY BY 1/4 0", "0.75", "rounded"),
    ],
    ids=["plain", "power", "shift", "long", "fraction"],
)
def test_the_count_includes_the_multiplier(line, count, kind):
    text = f"p cnf 2 1\nc MUST {line}\n1 2 0\n"
    found = report("count", input=text)
    assert (found["count"], found["kind"]) == (count, kind)
    assert report("count", "--no-weights", input=text)["count"] == "3"


def test_a_file_that_arjun_has_solved():
    assert (
        report("count", input="p cnf 0 0\nc p show 0\nc MUST MULTIPLY BY 12 0\n")["count"] == "12"
    )


def test_a_model_trained_on_a_table_from_r_keeps_the_multiplier(tmp_path):
    rows = "".join(f'"{row}" 1 {int(row % 4 == 0)}\n' for row in range(1, 401))
    (tmp_path / "data.txt").write_text('"V1" "V2"\n' + rows)
    text = "p cnf 2 0\nc MUST MULTIPLY BY 1024 0\n"
    run("train", "--data", tmp_path / "data.txt", "--holdout", 0, "-o", tmp_path / "m", input=text)
    assert logits_in(tmp_path / "m").sigmoid().tolist() == pytest.approx([1, 0.25], abs=0.01)
    assert float(report("count", tmp_path / "m")["count"]) == pytest.approx(1024)


def test_given_cases():
    cases = json.loads(given("CMRF_DIMACS_CASES").read_text())
    assert cases
    for case in cases:
        check(case)


def test_given_files():
    folder = given("CMRF_CNF_FOLDER")
    paths = sorted(folder.glob("*.cnf"))
    assert paths
    for path in paths:
        x = from_lines(run("sample", path, "-n", 200).stdout)
        assert len(x) == 200 and cmrf.Constraints.from_dimacs(path).satisfied(x).all(), path
    for table in folder.glob("files.tsv"):
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            found = report("count", folder / row["file"], "--no-weights", "--no-projection")
            if row["ln_models"] != "unknown":
                expected = pytest.approx(float(row["ln_models"]), abs=1e-8)
                assert math.log(int(found["count"])) == expected, row["file"]
