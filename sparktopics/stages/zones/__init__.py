"""Topic zones: rare (`low`), ordinary (`middle`) and pervasive (`high`) topics, after Liu, Wang, Feng, Zhang and Fang.

- `stage`: the stage, which gives a document its `low_zone_share`.
- `cuts`: where the topics' sorted priors are cut into zones.
- `gamma`: a document's topics by zone, from which that paper finds its strays and clusters.
"""
