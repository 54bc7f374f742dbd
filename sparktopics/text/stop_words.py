"""Function words, which say nothing of a subject. Nouns are never listed: "computer" and "system" are terms."""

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


def default_stop_words() -> frozenset[str]:
    import stopwordsiso  # loads every language's list, so not before it is needed

    chinese = (word for word in stopwordsiso.stopwords("zh") if len(word) > 1 and word.isalpha() and not word.isascii())
    return frozenset((*_ENGLISH.split(), *_RUSSIAN.split(), *chinese))
