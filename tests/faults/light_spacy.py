"""Imports spaCy without torch, which takes seconds. Only for runs that search by keyword alone."""

import gc
import sys
from importlib import import_module

sys.modules.update(torch=None, sentence_transformers=None)
import_module("spacy").blank("en")
gc.freeze()
