"""Each language's stop words: the function words, which say nothing of a subject and so make no term.

A language has the list of the stopwordsiso package, corrected by `_ADDED` and `_REMOVED`, unless it has one in
`_OWN_LISTS`. Nouns are never listed: "computer" and "system" are terms. Write words in lower case and, except in
`_REMOVED`, as `fold_spelling` gives them.
"""

from functools import cache

_ENGLISH = """
    a about above across actually after afterwards again against ago ain't all almost alone along already also
    although always am amid among amongst an and another any anybody anyhow anyone anything anyway anywhere are aren't
    around as at away be became because become becomes becoming been before behind being below beside besides between
    beyond both but by can can't cannot could couldn't did didn't do does doesn't doing don't done down during each eg
    eight either else elsewhere enough especially et etc even ever every everybody everyone everything everywhere
    except few five for four from further furthermore get gets getting go goes going gone got had hadn't has hasn't
    have haven't having he hence her here hereby herein hers herself him himself his how however i ie if in indeed
    inside instead into is isn't it its itself just least less let like made make makes making many may maybe me
    meanwhile merely might mine more moreover most mostly mr mrs ms much must mustn't my myself namely nearly neither
    never nevertheless next nine no nobody none nonetheless nor not nothing now nowhere of off often oh ok okay on
    once one ones only onto or other others otherwise ought our ours ourselves out over own per perhaps please quite
    rather really respectively said same say saying says seem seemed seems seven several shall shan't she should
    shouldn't since six so some somebody somehow someone something sometimes somewhat somewhere still such ten than
    that the their theirs them themselves then there thereafter thereby therefore therein thereof these they this
    those though three through throughout thus till to together too toward towards two under unless unlike until up
    upon us use used uses using usually versus very via vs was wasn't we well went were weren't what whatever when
    whenever where whereas whereby wherein wherever whether which whichever while whilst who whoever whom whose why
    will with within without won't would wouldn't yeah yes yet you your yours yourself yourselves
"""

# Dictionary forms. Prepositions, conjunctions, particles and pronouns are known by their part of speech instead.
_RUSSIAN = """
    более больше будто быть весьма всегда где говорить два далее довольно должен еще затем зачем здесь значит именно
    иметь иногда когда куда менее много можно мочь надо наиболее например нельзя несколько нет никогда нужно опять
    особенно откуда очень почему почти поэтому просто сегодня сейчас сказать сколько слишком снова совсем сразу
    становиться стать там теперь тогда три туда тут уже чуть являться
"""


_SERBIAN = """
    ако али баш без би био била биле били бити већ где да до док за зато зашто из или им има између их је јер још кад
    када како као ко код која које који коју кроз ли ме мене ми може мора на над не него нека нема нешто није нису
    ништа његов њих ова овај овде ово од он она они оно па по под после пре према при са сам само све свој се си смо
    су сте та тај такође тако те ти то тога ће ћемо шта што
"""
_SERBIAN_IN_LATIN = str.maketrans(
    dict(zip("абвгдђежзијклмнопрстћуфхцчш", "abvgdđežzijklmnoprstćufhcčš", strict=True), љ="lj", њ="nj", џ="dž")
)

#: Whole lists, by language, which replace stopwordsiso's or stand in where it has none.
_OWN_LISTS = {
    "en": _ENGLISH,
    "ru": _RUSSIAN,
    "sr": _SERBIAN + _SERBIAN.translate(_SERBIAN_IN_LATIN),
    "ne": """
        अनि अब अरू अहिले आफ्नो उनी उनले उनको एक कि किन कुनै के केही को गरी गरे गरेको गर्न गर्ने गर्नुहोस् छ छन् छैन जब जुन जो
        तथा तपाईं तपाईँ तर त्यो त्यस थिए थियो धेरै नै पछि पनि भए भएको भन्दा भने म मा यदि यस यी यो र लागि लाई ले वा सबै
        हामी हुन हुने हुन्छ हो
    """,
    "ta": """
        அது அந்த அல்லது அவர் அவர்கள் அதன் ஆகும் ஆனால் இது இந்த இதன் இருந்து இருக்கும் இல்லை உங்கள் உள்ள உள்ளது என என்று என்பது
        என்ற என்ன ஒரு ஓர் கொண்டு சில தான் நான் நாம் நீங்கள் பல பற்றி போது போன்ற மட்டும் மற்றும் மிகவும் முடியும் மூலம் மேலும்
        வரை வேண்டும்
    """,
    "yi": """
        אַ אַן אַז אַלע אױך אויך אױף אויף און אָבער אָדער איז איך אים אין איר בײַ ביי דאָס דו די דעם דער האָבן האָט וואָס װאָס ווי
        װי ווען װען וועט זי זיי זײ זיך זײַן זיין זענען זײַנען מיט מיר מען נאָך נאָר ניט נישט ער עס פֿאַר פֿון צו צום
    """,
}
#: Common function words that stopwordsiso's lists lack.
_ADDED = {
    "et": "ega ehk ikka juba ka kes kuid küll mille nagu need nende ning olla pärast siis tema veel või ainult",
    "eu": "baino ala behar da daiteke ditzake dela den diren duen edo izango nahi ondoren zuten",
    "hr": "može nakon ovaj ova ovo oko prema zbog između također gdje već još tko",
    "hy": "բայց եթե ինչ նրան չէ չի չեն կարող միայն երբ մասին այլն ըստ",
    "no": "på når så nå må være vår både",
    "uk": "а або в є ж же за зі має може на не ні при по після та то у це ця ці щоб ще якщо яка яке які його вже також",
}
#: Nouns that stopwordsiso's lists hold, although they name subjects.
_REMOVED = {
    "ar": "اطار اعادة زيارة قوة للامم لقاء لوكالة عين عدد",
    "bg": "време глас екип живот месец новина смях юмрук",
    "cs": "clanek clanku clanky článek článku články design email práve strana tema téma tipy zpravy zprávy",
    "da": "mand",
    "de": "ehrlich ernst gott macht mann mensch menschen mittel ordnung recht rechte rechten sache startseite suche"
    " wissen zeit uhr",
    "el": "αληθεια",
    "es": "acuerdo cuenta empleo estado estados general pais poder tiempo trabajar trabajo valor verdad",
    "fa": "بخش جریان جريان جناح خدمات زمان زمینه عمل فكر مردم",
    "fi": "aika kukka kuusi",
    "fr": "essai état force gens nature parole personne personnes pièce sein sujet valeur voie",
    "hi": "घर वर्ग",
    "hu": "hiba",
    "id": "bapak ibu bekerja kasus kata masalah waktu",
    "it": "citta città consiglio forza futuro gente gruppo mondo paese peccato piedi registrazione stati titolo"
    " uomo vita",
    "ko": "사람 시간 문제 사회 여자 일 집 말 소리 속 점 때문",
    "no": "arbeid folk makt navn tid tilstand verdi",
    "pt": "apoio área caminho conselho corrente estado grupo obra pessoas poder povo relação sistema tempo trabalhar"
    " trabalho valor verdade viagem",
    "ro": "acord drept timp",
    "sv": "beslut höger vänster rätt",
    "tr": "kaynak",
}
_DOT_ABOVE = "\u0307"
_ARABIC_VOWEL_MARKS = "".join(map(chr, range(0x64B, 0x653)))
#: Marks and variants of letters that lists and texts use or leave out at will.
_FOLDS = str.maketrans("άέήίόύώϊϋΐΰς∆şţيكى", "αεηιουωιυιυσδșțیکی", _DOT_ABOVE + _ARABIC_VOWEL_MARKS)


def fold_spelling(word: str) -> str:
    """Return the spelling by which `word` is looked up in a list: with no optional marks or variant letters."""
    return word if word.isascii() else word.translate(_FOLDS)


@cache
def load_stop_words(code: str) -> frozenset[str]:
    """Return the stop words of the language `code`. There are none if neither we nor stopwordsiso have a list."""
    if code in _OWN_LISTS:
        return frozenset(_OWN_LISTS[code].split())
    words = stopwordsiso_words(code) | frozenset(_ADDED.get(code, "").split())
    if code == "zh":  # its list also holds punctuation, ASCII and single characters, which make no Chinese term anyway
        return frozenset(word for word in words if len(word) > 1 and word.isalpha() and not word.isascii())
    return words - {fold_spelling(word) for word in _REMOVED.get(code, "").split()}


@cache
def stopwordsiso_words(code: str) -> frozenset[str]:
    """Return stopwordsiso's list for the language `code`, in folded spelling, with no word added or removed."""
    import stopwordsiso  # loads every language's list, so not before it is needed

    words = stopwordsiso.stopwords(code)
    if code == "lt":  # it was saved as Windows-1257, and read as Latin-1
        words = {word.encode("latin-1", "replace").decode("cp1257", "replace") for word in words}
    return frozenset(map(fold_spelling, words))
