"""Rule files, weights and a language, put together to annotate Docs."""
