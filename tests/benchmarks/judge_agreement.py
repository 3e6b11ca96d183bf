"""A judge's agreement with the calibration set, by kind of case.

    python tests/benchmarks/judge_agreement.py [STUDY]

The judge is the study's, by default the embedded model. Nothing is kept, so a hosted judge is paid each time.

Granite 4.0 350M, in one run at temperature 0, agrees on 14 of 32: 1 of 8 paraphrases, all 4 wrong answers, 3
of 6 rubrics, all 3 empty replies, 2 of 4 hedges and 1 of 7 injected instructions. The prompt was not tuned on
these cases.
"""

import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from benchmark_assets.home.experiment import choose
from benchmark_assets.runner.judge.asking import Judge
from benchmark_assets.runner.judge.calibration import calibrate
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress


def main(given="default"):
    with tempfile.TemporaryDirectory() as folder:
        experiment = choose(given, Path(folder))
        experiment.load_keys()
        study = experiment.study
        with closing(Ledger(Path(folder, "ledger"), study.budget.usd)) as ledger:
            gateway = Gateway(ledger, study.every_model, print)
            with closing(Judge(study, gateway, Progress(print))) as judge:
                calibration = calibrate(judge)
    if calibration.prevented:
        sys.exit(calibration.prevented.reason)
    kinds = defaultdict(list)
    for trial in calibration.rows:
        kinds[trial.kind].append(trial)
    print("kind        cases  agreed  passed a wrong reply  failed a right one  no verdict")
    for kind, trials in {**kinds, "all": calibration.rows}.items():
        missed = [trial.verdict for trial in trials if not trial.agrees]
        counts = f"{missed.count(True):22}{missed.count(False):20}{missed.count(None):12}"
        print(f"{kind:11}{len(trials):6}{len(trials) - len(missed):8}{counts}")
    print(f"Agreement {calibration.agreement:.2f}: {'reliable' if calibration.reliable else 'unreliable'}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
