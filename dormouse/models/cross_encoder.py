"""The entailment process: a line with a model's folder and text pairs in, one of probabilities out.

It is run as a script, holds one model at a time, and ends when its input does.
"""

import gc
import json
import sys

if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr  # what a library prints is not a reply

    import torch
    from sentence_transformers import CrossEncoder

    # More threads gain little on a few sentences, and lose much when a core is busy.
    torch.set_num_threads(1)
    loaded: dict[str, CrossEncoder] = {}
    for folder, pairs in map(json.loads, sys.stdin):
        if folder not in loaded:
            loaded.clear()
            gc.collect()
            full = {"dtype": torch.float32}  # half precision is slow on a CPU
            loaded[folder] = CrossEncoder(
                folder, device="cpu", local_files_only=True, max_length=128, model_kwargs=full
            )
            loaded[folder].tokenizer.truncation_side = "left"  # the latest words matter most
        scores = loaded[folder].predict(pairs, apply_softmax=True, show_progress_bar=False)
        print(json.dumps(scores.tolist()), file=replies, flush=True)
