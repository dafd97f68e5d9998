"""Text analysis, shared by documents and queries: fold, tokenise, highlight."""
