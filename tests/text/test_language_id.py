import pytest
from corpora import term_lists

from sparktopics.text.analyser import Analyser
from sparktopics.text.languages import LANGUAGES

#: By language: a sentence, two function words, and two forms of one word (the same form, if there is no stemmer).
SAMPLES = {
    "de": ("Die Kinder lesen in der Bibliothek, und sie sind nicht allein.", "und nicht", "Häuser Haus"),
    "fr": ("Les enfants lisent dans la bibliothèque, et ils ne sont pas seuls.", "dans qu'il", "l’école écoles"),
    "es": ("Los niños leen en la biblioteca, pero ellos no están con sus padres.", "pero están", "libros libro"),
    "pt": ("As crianças não estão em casa, mas com os pais numa biblioteca.", "não estão", "livros livro"),
    "it": ("Gli studenti non sono nella biblioteca, perché questa è chiusa.", "gli perché", "dell'arte arte"),
    "nl": ("De kinderen zijn niet in het huis, maar bij een vriend.", "het niet", "boeken boek"),
    "da": ("Hvad læser børnene efter skole, når de ikke har noget af bogen?", "hvad ikke", "bøgerne bøger"),
    "sv": ("Barnen är inte hemma, och de ska också till ett bibliotek.", "och inte", "bilarna bilar"),
    "fi": ("Lapset eivät ole kotona, mutta he ovat myös kirjastossa.", "mutta myös", "kirjastossa kirjastosta"),
    "pl": ("Dzieci nie są w domu, ale już się uczą, bo jest szkoła.", "się jest", "biblioteka biblioteki"),
    "tr": ("Bu çocuklar için bir kitap ve daha çok kalem var.", "İçin değil", "KİTAPLAR kitabı"),
    "lt": ("Vaikai skaito, tačiau jie dar nėra prieš mokyklą ir iš namų.", "tačiau prieš", "knygos knyga"),
    "ro": ("Copiii sunt în bibliotecă și nu se duc după alte cărți.", "și şi", "bibliotecile biblioteca"),
    "el": ("Τα παιδιά είναι στη βιβλιοθήκη και δεν έχουν βιβλία.", "είναι ΕΙΝΑΙ", "βιβλία βιβλίων"),
    "ar": ("ذهب الأطفال إلى المكتبة في الصباح مع هذا المعلم.", "إلى فِي", "الكتاب كتاب"),
    "fa": ("بچه‌ها در کتابخانه با این معلم هستند که از شهر است.", "این اين", "کتاب‌ها کتاب"),
    "hi": ("बच्चे पुस्तकालय में हैं और वे इस किताब को पढ़ते हैं।", "में और", "किताबें किताबों"),
    "sr": ("Деца су у библиотеци, али није јасно шта ће да читају.", "није nije", "библиотека biblioteke"),
    "uk": ("Діти вже у бібліотеці, але вони ще не знають, що це є.", "але що", "Книги книги"),
}


@pytest.mark.parametrize("code", SAMPLES)
def test_a_language_is_recognised_and_gets_its_own_stems_and_stop_words(code):
    sentence, function_words, forms = SAMPLES[code]
    found = Analyser.standard(sample=[sentence] * 3)
    tokens = found.analyse([sentence, function_words, forms])
    _, function_terms, form_terms = term_lists(tokens)
    assert LANGUAGES[tokens.language[0]] == code
    assert function_terms == []
    first, second = form_terms
    assert first == second


def test_each_text_of_a_mixed_corpus_gets_its_own_language_alone_or_in_a_batch():
    english = "Men die in the war, and it is not their fault."
    texts = [SAMPLES["de"][0], english, SAMPLES["fr"][0], None, "Häuser"]
    mixed = Analyser.standard(sample=[texts[0]] * 9 + [english, texts[2]] * 3)
    together = mixed.analyse(texts)
    assert [LANGUAGES[code] for code in together.language[[0, 1, 2, 4]]] == ["de", "en", "fr", "de"]
    assert term_lists(together) == [term_lists(mixed.analyse([text]))[0] for text in texts]
    assert term_lists(together)[1] == ["men", "die", "war", "fault"]


def test_a_licence_in_english_does_not_hide_a_books_language():
    book = "This book is for the use of anyone, and there are no limits to it. " * 30 + SAMPLES["fr"][0] * 200
    assert LANGUAGES[Analyser.standard("en,fr").analyse([book]).language[0]] == "fr"


def test_a_few_foreign_texts_do_not_take_over_a_corpus_without_function_words():
    sample = ["men die war fault soldiers army battle peace treaty"] * 300 + [SAMPLES["fr"][0]] * 6
    assert Analyser.standard(sample=sample) == Analyser.standard()


def test_two_foreign_texts_add_no_language_to_an_english_corpus():
    sample = ["the war and the peace of it"] * 300 + [SAMPLES["fr"][0]] * 2
    assert Analyser.standard(sample=sample) == Analyser.standard()
