"""The sizes past which input is refused."""

MAX_TOPICS = 5_000
MAX_TERMS = 2_000_000
MAX_STOP_WORDS = 100_000
MAX_DOCUMENT_BYTES = 100_000_000
#: A longer title is cut.
MAX_TITLE_CHARACTERS = 500
#: For a tokens column.
MAX_DOCUMENT_TOKENS, MAX_TOKEN_CHARACTERS = 20_000_000, 1_000
#: So many of the texts that have a term are kept track of.
MAX_WITNESSES = 5
