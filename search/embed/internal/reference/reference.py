"""Answer JSON requests, one a line, with the tokenizers library and ONNX Runtime.

The one argument is a folder with tokenizer.json and the ONNX models.
"""

import functools
import json
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

FOLDER = Path(sys.argv[1])
SETTINGS = Tokenizer.from_file(FOLDER / "tokenizer.json")
SETTINGS.padding, SETTINGS.truncation = None, Truncation(max_length=256)
TOKENIZER = SETTINGS.compile()


@functools.cache
def session(model: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(
        FOLDER / model, options, providers=["CPUExecutionProvider"]
    )


def feed(text: str) -> dict[str, np.ndarray]:
    ids = np.array([TOKENIZER.encode(text).ids], dtype=np.int64)
    return {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }


def tokens(texts: list[str]) -> list[list[int]]:
    return [TOKENIZER.encode(text).ids for text in texts]


def vectors(model: str, texts: list[str]) -> list[list[float]]:
    means = (session(model).run(None, feed(t))[0][0].mean(axis=0) for t in texts)
    return [(mean / np.linalg.norm(mean)).tolist() for mean in means]


def nanoseconds(model: str, text: str) -> int:
    run, inputs = session(model).run, feed(text)
    start = time.perf_counter_ns()
    run(None, inputs)
    return time.perf_counter_ns() - start


CALLS = {call.__name__: call for call in (tokens, vectors, nanoseconds)}

for line in sys.stdin.buffer:
    name, *arguments = json.loads(line)
    print(json.dumps(CALLS[name](*arguments)), flush=True)
