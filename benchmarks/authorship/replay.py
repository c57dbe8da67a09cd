"""Answer calls with whichever release of textdyn is on the path.

It reads a JSON call from each line of standard input, and writes a JSON answer to each line of
standard output: null if the call is refused. It uses public names only.
"""

import json
import sys

import textdyn


def run_call(call):
    reference = call["reference"] or None
    if not call["known"]:
        result = textdyn.compare(call["sources"], reference=reference)
        verdicts = result.verdicts.to_numpy().tolist()
    else:
        result = textdyn.attribute(call["sources"], call["known"], reference=reference)
        verdicts = result.summary.verdict.tolist()
    scores = result.scores.to_numpy().tolist()
    return {"scores": scores, "columns": list(result.scores.columns), "verdicts": verdicts}


def answer_call(call):
    try:
        return run_call(call)
    except textdyn.InputError as error:
        print(error, file=sys.stderr)
        return None


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer_call(json.loads(line))), flush=True)
