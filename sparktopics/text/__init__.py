"""From strings to terms, without Spark.

A word is a normalised spelling, such as "libraries". Its term is the key by which it is matched, such as the stem
"librari"; several words may share one. A token is one occurrence of a word that has a term. A script is a writing
system, such as Latin or Han.

`analyser.Analyser.analyse` takes a batch of texts along this path:

    "<p>The Libraries' books</p>"
    1. markup       removes HTML, URLs and mail addresses        " The Libraries' books "
    2. language_id  picks each text's language, if several       en
                    of the analyser's share a script
    3. splitting    cuts at ASCII spaces and punctuation         "the", "libraries'", "books"
    4. words        normalises each distinct piece, and finds    "the", "libraries", "books" (all Latin)
                    its runs of letters in one script
    5. rules        segments a run, drops stop words and stems,  "librari", "book"
                    by the language that serves its script
    6. boilerplate  drops passages that many documents repeat    "librari", "book"

The result is a `tokens.Tokens`. Step 5 draws on `stop_words` and `morphology`, and step 6 on `shingles`. Apart from
that path, `languages` numbers the languages for arrays, and `gibberish` measures foreign and garbled words.

To add a language, follow the steps at the top of `config/languages.py`.
"""
