"""Checks an archive's records against expected fields: `python -m experiments.cases ARCHIVE FILE`.

A line of the file is `{"text": ..., "record": {...}}`. The record holds CSL variables, and may
hold `family`, the authors' family names, and `year`.
"""

import json
import sys
from pathlib import Path

import elcrf_allennlp

if __name__ == "__main__":
    extract, right = elcrf_allennlp.load(sys.argv[1]), []
    for case in map(json.loads, Path(sys.argv[2]).read_text("utf-8").splitlines()):
        record = extract(case["text"])[0]["record"]
        record["family"] = [name.get("family") for name in record.get("author", ())]
        record["year"] = record["issued"]["date-parts"][0][0] if "issued" in record else None
        for variable, expected in case["record"].items():
            right.append(record.get(variable) == expected)
            if not right[-1]:
                print(f"{case['text']}\n  {variable}: {record.get(variable)!r}, not {expected!r}")
    print(f"{sum(right)} of {len(right)} fields are right")
