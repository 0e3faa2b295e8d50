"""Years that are counted from another start than the Gregorian calendar's."""

import re
from datetime import date, timedelta

# The Gregorian year before each era's first.
_ERAS = {"民國": 1911, "民国": 1911, "民": 1911, "明治": 1867, "大正": 1911}
_ERAS |= {"昭和": 1925, "平成": 1988, "令和": 2018}
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}(?!\d)|元)")
_NUMERAL = re.compile(r"[〇○零一二三四五六七八九十百]{1,5}(?=[年月日号號])")
_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")

MINGUO_OFFSET = _ERAS["民國"]
BUDDHIST_OFFSET = 543
HIJRI_YEARS = range(1250, 1500)


def _arabic_number(numeral: re.Match[str]) -> str:
    text = numeral[0].translate(_DIGITS)
    if counted := re.fullmatch(r"(?:(\d)百0?)?(?:(\d?)(十))?(\d?)", text):
        hundreds, tens, ten, units = counted.groups("")
        return str(int(hundreds or 0) * 100 + (int(tens or 1) * 10 if ten else 0) + int(units or 0))
    return text


def without_eras(text: str) -> str:
    """ "民國一〇二年四月" and "平成25年4月" as "2013年4月"."""
    text = _NUMERAL.sub(_arabic_number, text)
    return _ERA_YEAR.sub(lambda era: f" {_ERAS[era[1]] + int(era[2].replace('元', '1'))}", text)


def from_solar_hijri(year: int, month: int, day: int) -> date:
    """By the 33-year cycle of leap years, which is exact for all of HIJRI_YEARS."""

    def days_before(year: int) -> int:
        return 365 * year + (8 * year + 21) // 33

    if not (1 <= month <= 12 and 1 <= day <= (31 if month <= 6 else 30)):
        raise ValueError("no such day")
    in_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return date(2021, 3, 21) + timedelta(days_before(year) - days_before(1400) + in_year)


def from_lunar_hijri(year: int, month: int) -> int:
    """The Gregorian year in which the middle of that month falls."""
    return int(622.54 + (year - 1 + (month - 0.5) / 12) * 0.970224)
