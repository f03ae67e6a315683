"""The entailment model's process: a line of text pairs in, a line of probabilities out.

It is run as a script, with the model's folder, and ends when its input does.
"""

import json
import sys

if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr  # what a library prints is not a reply

    import torch
    from sentence_transformers import CrossEncoder

    # More threads gain little on a few sentences, and lose much when a core is busy.
    torch.set_num_threads(1)
    model = CrossEncoder(sys.argv[1], device="cpu", local_files_only=True, max_length=128)
    model.tokenizer.truncation_side = "left"  # the latest words matter most
    for line in sys.stdin:
        scores = model.predict(json.loads(line), apply_softmax=True, show_progress_bar=False)
        print(json.dumps(scores.tolist()), file=replies, flush=True)
