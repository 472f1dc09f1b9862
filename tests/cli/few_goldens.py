"""`python tests/cli/few_goldens.py FOLDER` writes the first two goldens of each mode there.

Every report replays the goldens of its frameworks, which takes seconds under the sanitizers.
"""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

folder = Path(sys.argv[1])
shutil.rmtree(folder, ignore_errors=True)
shutil.copytree(Path(__file__).resolve().parents[2] / "golden", folder)
for path in folder.glob("*/*.json"):
    document, seen, kept = json.loads(path.read_text()), Counter(), []
    for case in document["cases"]:
        mode = case.get("label") or case["request"].get("like", "").partition(",")[0]
        seen[mode] += 1
        if seen[mode] <= 2:
            kept.append(case)
    path.write_text(json.dumps(document | {"cases": kept}))
