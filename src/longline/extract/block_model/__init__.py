"""A learned judge of which blocks are a page's main text. `benchmarks/train_main_text.py` trains it."""
