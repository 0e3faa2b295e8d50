"""The names of the months. dateparser knows more languages, but is slow to import."""

import re
import unicodedata
from functools import cache
from importlib import import_module

from .text import plain

_NAMES = {
    "en": "january february march april may june july august september|sept october november "
    "december",
    "de": "januar|jänner februar|feber märz|maerz|mrz april mai juni juli august september oktober "
    "november dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre|setiembre octubre "
    "noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro "
    "dezembro",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
    "dicembre",
    "nl": "januari februari maart|mrt april mei juni juli augustus september oktober november "
    "december",
    "ro": "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie "
    "decembrie",
    "pl": "styczeń|stycznia luty|lutego marzec|marca kwiecień|kwietnia maj|maja czerwiec|czerwca "
    "lipiec|lipca sierpień|sierpnia wrzesień|września październik|października listopad|listopada "
    "grudzień|grudnia",
    "sl": "januarja februarja marec|marca aprila maja junija julija avgusta septembra oktobra "
    "novembra decembra",
    "hu": "január február március április május június július augusztus szeptember október "
    "november december",
    "tr": "ocak şubat mart nisan mayıs|mayis haziran temmuz ağustos eylül ekim kasım|kasim "
    "aralık|aralik",
    "ru": "январь|января февраль|февраля марта апрель|апреля май|мая июнь|июня июль|июля августа "
    "сентябрь|сентября октябрь|октября ноябрь|ноября декабрь|декабря",
    "uk": "січень|січня лютий|лютого березень|березня квітень|квітня травень|травня червень|червня "
    "липень|липня серпень|серпня вересень|вересня жовтень|жовтня листопада грудень|грудня",
    "el": "ιανουάριος|ιανουαρίου φεβρουάριος|φεβρουαρίου μάρτιος|μαρτίου απρίλιος|απριλίου "
    "μάιος|μαΐου ιούνιος|ιουνίου ιούλιος|ιουλίου αύγουστος|αυγούστου σεπτέμβριος|σεπτεμβρίου "
    "οκτώβριος|οκτωβρίου νοέμβριος|νοεμβρίου δεκέμβριος|δεκεμβρίου",
    "ar": "يناير فبراير|شباط مارس|آذار أبريل|نيسان مايو|أيار يونيو|حزيران يوليو|تموز أغسطس|آب "
    "سبتمبر|أيلول أكتوبر نوفمبر ديسمبر",
    "fa": "ژانویه فوریه مارس آوریل مه ژوئن ژوئیه اوت سپتامبر اکتبر نوامبر دسامبر",
}
_SOLAR_NAMES = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
_NUMBERED_MONTHS = ("zh", "ja", "ko", "vi")
_SHORTEST_ABBREVIATION = 3


def unaccented(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", plain(word).casefold())
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def _numbered(names: str) -> dict[str, int]:
    months = enumerate(unaccented(names).split(), 1)
    return {name: number for number, spellings in months for name in spellings.split("|")}


@cache
def _own_months(language: str) -> dict[str, int]:
    """Each name, and each start of a name that fits one month alone."""
    whole = _numbered(_NAMES[language])
    starts: dict[str, set[int]] = {}
    for name, number in whole.items():
        for length in range(_SHORTEST_ABBREVIATION, len(name)):
            starts.setdefault(name[:length], set()).add(number)
    return {start: min(numbers) for start, numbers in starts.items() if len(numbers) == 1} | whole


@cache
def _any_months() -> dict[str, int]:
    """For dates in another language than their page's. A foreign "out" or "set" is no month."""
    whole = {name: n for names in _NAMES.values() for name, n in _numbered(names).items()}
    return whole | _own_months("en") | {"okt": 10, "dez": 12}


@cache
def _library_months(language: str) -> dict[str, int]:
    if not re.fullmatch("[a-z]{2,3}", language):
        return {}
    try:
        words = import_module(f"dateparser.data.date_translation_data.{language}").info
    except ImportError:
        return {}
    months = enumerate((names.split("|")[0] for names in _NAMES["en"].split()), 1)
    return {unaccented(name): number for number, key in months for name in words.get(key, ())}


def month_number(word: str, language: str | None) -> int | None:
    word = unaccented(word)
    if language is None:
        tables = [_own_months(known) for known in _NAMES]
    elif language in _NUMBERED_MONTHS:
        tables = []
    else:
        tables = [_own_months(language) if language in _NAMES else _library_months(language)]
    return next((table[word] for table in (*tables, _any_months()) if word in table), None)


def solar_month_number(word: str) -> int | None:
    return _numbered(_SOLAR_NAMES).get(unaccented(word))
