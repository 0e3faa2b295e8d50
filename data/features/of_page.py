"""Features of the page as a whole, which help to tell its kind."""

from collections import Counter

from ..config import Config
from ..words import letters, split_words
from .columns import Columns, bucketed, column
from .survey import Survey

_COUNTS = (1, 2, 3, 5, 9)
_COMMON_TYPES = """article newsarticle blogposting itemlist collectionpage searchresultspage movie
    musicalbum person product profile""".split()


def page_columns(survey: Survey, config: Config) -> Columns:
    text, lexicon = survey.page.layout.text, survey.lexicon
    captions = Counter(cue.name for cue in survey.captions)
    mentions = Counter(cue.name for cue in survey.cues)
    in_title = {cue.name for cue in lexicon.find(split_words(survey.title[:400]))}
    types = Counter(name for declared in survey.page.metadata.types for name in declared)
    # The nine digits that an ISBN's two forms share.
    isbns = {letters(text[start:end])[-10:-1] for start, end in survey.patterns["isbn"]}
    columns = {
        "isbns": bucketed([len(isbns)], *_COUNTS),
        "prices": bucketed([len(survey.patterns["price"])], 1, 3, 6, 12, 24),
        "captioned_fields": bucketed([len(captions.keys() & config.fields.keys())], *range(1, 8)),
    }
    for name in lexicon.names:
        columns[f"captions:{name}"] = bucketed([captions[name]], *_COUNTS)
        columns[f"mentions:{name}"] = bucketed([mentions[name]], 1, 3, 9)
        columns[f"title_mentions:{name}"] = column(2, [name in in_title])
    for name in dict.fromkeys([*map(str.lower, config.metadata_types), *_COMMON_TYPES]):
        columns[f"meta:type:{name}"] = bucketed([types[name]], 1, 3)
    for name, said in survey.statements.items():
        columns[f"meta:has:{name}"] = column(2, [bool(said)])
    return columns
