"""Prints references beside their records: `python -m experiments.show ARCHIVE FILE`."""

import json
import sys

import elcrf_allennlp

if __name__ == "__main__":
    for found in elcrf_allennlp.load(sys.argv[1]).files(sys.argv[2]):
        print(f"\n{found['text']}")
        for variable, value in found["record"].items():
            if variable != "id":
                print(f"  {variable:16} {json.dumps(value, ensure_ascii=False)}")
