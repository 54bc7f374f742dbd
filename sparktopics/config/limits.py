"""The sizes past which settings and input are refused or cut."""

#: The most topics in a model; and so the most clusters, and the most distinct expert labels.
MAX_TOPICS = 5_000
#: The most terms in a vocabulary.
MAX_TERMS = 2_000_000
#: The most stop words that a user may add.
MAX_STOP_WORDS = 100_000
#: The longest text, in UTF-8.
MAX_DOCUMENT_BYTES = 100_000_000
#: A longer title is cut, not refused.
MAX_TITLE_CHARACTERS = 500
#: The longest list in a tokens column, and the highest count in a vector.
MAX_DOCUMENT_TOKENS = 20_000_000
#: The longest token in a tokens column.
MAX_TOKEN_CHARACTERS = 1_000
#: How many of the texts that have a term are remembered as its witnesses. It caps `report.min_df`.
MAX_WITNESSES = 5
