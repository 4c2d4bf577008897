"""The writing systems, and made-up words in each. The words look right and mean nothing."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random

_SIGN_WORDS = """
    sale exit open cafe coffee hotel restaurant bar grill shop store market street road avenue
    station centre mall city park house club food fresh kitchen bakery pizza tea beer wine new
    free off only now best special offer price welcome entrance parking level lift toilets
    caution stop slow way out please keep clear door service bank pharmacy beauty fashion sports
    kids home world company since collection international university museum garden school art
    gallery books music express taxi bus line gate ticket information customer quality original
    the the the and and of of to to in for at on by with your you our all is it we no my a up
    this that from are was not have which their will more here buy get save love little great
    don't it's we're can't I'm you'll I A e.g. U.S. and/or
""".split()  # noqa: SIM905
_ONSETS = [*'bbccddffghhjkllmmnnpprrrssstttvwyz', 'ch', 'sh', 'th', 'st', 'br', 'tr', 'pl', 'qu']
_VOWELS = [*'aaaaeeeeeiiiiooouuy', 'ea', 'ou', 'oo', 'ai', 'ie']
_CODAS = [*[''] * 16, *'nnrrsslltmdkx', 'ng', 'll', 'nt', 'ck', 'ss', 'rt']
MARKS = "$%-:./,'!?()#&*@+=;"
_OPTIONAL = MARKS + '€£éüÉÜ'
IDEOGRAPHIC_MARKS = '，，。、'
_NUMBERS = """
    ## ## ### #### #### 19## 20## $# $## $#.## $##.#0 ##% #0% #0% ###-#### ####-#### ###-###-####
    ##:## #.## ##/##/20## #am #pm ##th No.## ? ?# ?## ##? ??#### ### ##,### €## £#.## #
""".split()  # noqa: SIM905


def spell(rng: Random, form: str) -> str:
    """Put a digit for each ``#``, one that is not zero for each ``^``, and a capital for ``?``."""
    pools = {'#': string.digits, '^': string.digits[1:], '?': string.ascii_uppercase}
    return ''.join(rng.choice(pools.get(mark, mark)) for mark in form)


def _latin(rng: Random) -> str:
    kind = rng.random()
    if kind < 0.4:
        return rng.choice(_SIGN_WORDS)
    if kind < 0.49:
        return spell(rng, rng.choice(_NUMBERS))
    word = _syllables((_ONSETS, _VOWELS, _CODAS), (1, 1, 2, 2, 2, 2, 3, 3, 4), rng)
    if kind < 0.55:
        word = word[1:] + rng.choice(('ing', 'tion', 'er', 's', 'ly'))
    elif kind < 0.57:
        word += "'s"
    elif kind < 0.58:
        word = f'www.{word}.com'
    elif kind < 0.59:
        word += '-' + rng.choice(_SIGN_WORDS)
    elif kind < 0.62:
        word = word.replace('e', 'é', 1).replace('u', 'ü', 1)
    return word


def _syllables(parts: tuple, counts: tuple[int, ...], rng: Random) -> str:
    return ''.join([rng.choice(part) for _ in range(rng.choice(counts)) for part in parts])


def _common(codec: str, first_row: int, last_row: int) -> str:
    """Return rows of a national character set, each of which lists its everyday signs together."""
    rows = range(first_row, last_row + 1)
    cells = (bytes([row, cell]) for row in rows for cell in range(0xA1, 0xFF))
    return ''.join(cell.decode(codec, 'ignore') for cell in cells)  # a last row ends early


_HANZI = _common('gb2312', 0xB0, 0xD7)
_KANJI = _common('euc_jp', 0xB0, 0xCF)
_HANGUL = _common('euc_kr', 0xB0, 0xC8)
# Uniform draws would be denser than real text, in which the simple signs are the frequent ones.
_PLAIN_HANZI = '一二三十人大小中上下山川口日月天公文心出入生行本方工水火王田市店司全金光'
_PLAIN_HANGUL = '이가나다라마바사아자하고도로소오시리기지니수구우스트한국은는의에서식당원'
_HIRAGANA = (
    'あいうえおかがきくけこさしすせそただちってでとなにのはばひふへまみむめもやよらりるれわをん'
)
_KATAKANA = (
    'アイウエオカキクグコサシジスセタチッテトドナニバパビフプホマミムメャュョラリルレロンンーー'
)
_ARABIC = 'اااابتتثجحخددذررزسسشصضطعغفقكلللممننهووييي'
_CYRILLIC = ('бввгдджзккллммннппррссттфхцчшщ', 'аааеееиииооооуыюя', [*[''] * 14, *'нрслйкмвть'])
_DEVANAGARI = (
    [*'ककखगघचछजटडणततथदधननपफबभममयररललवशषससह', 'प्र', 'क्ष', 'त्र', 'स्त', 'न्द', 'र्म', 'द्य'],
    [*[''] * 7, *'ााािीीुूेेैों'],
)
_BENGALI = (
    [*'ককখগঘচছজটডণততথদধননপফববভমমযররললশষসহ', 'প্র', 'ক্ষ', 'ত্র', 'স্ত', 'ন্দ', 'র্ম', 'ক্ত'],
    [*[''] * 7, *'াাািিীুূেেোং'],
)
_THAI_ONSETS = 'กกขคงจชซดตถททนนบปผพฟมมยรรลวสสหอ'
_THAI_RHYMES = '-า -าน -าง -้า -่าย -ิน -ี -ี่ -ุ -ู้ -ัน -ับ -ำ -ะ เ- เ-ีย เ-ือง แ-่ โ- ไ-้ ใ- -อง -ม'.split()  # noqa: SIM905


def _chinese(rng: Random) -> str:
    count = rng.choice((2, 2, 3, 4, 4, 4, 5, 6, 7, 9))
    return ''.join(rng.choice(_HANZI if rng.random() < 0.7 else _PLAIN_HANZI) for _ in range(count))


def _japanese(rng: Random) -> str:
    pieces = (((_KANJI,), (1, 2, 2)), ((_HIRAGANA,), (1, 2, 3)), ((_KATAKANA,), (3, 4, 5)))
    return ''.join(_syllables(*rng.choice(pieces), rng) for _ in range(rng.randint(2, 3)))


def _korean(rng: Random) -> str:
    count = rng.randint(2, 5)
    return ''.join(rng.choice(rng.choice((_HANGUL, _PLAIN_HANGUL))) for _ in range(count))


def _arabic(rng: Random) -> str:
    stem = _syllables((_ARABIC,), (2, 3, 3, 4, 4, 5, 6), rng)
    return rng.choice(('', '', 'ال')) + stem + rng.choice(('', '', '', 'ة', 'ات'))


def _thai(rng: Random) -> str:
    rhymes = rng.choices(_THAI_RHYMES, k=rng.randint(2, 6))
    return ''.join(rhyme.replace('-', rng.choice(_THAI_ONSETS)) for rhyme in rhymes)


@dataclass(frozen=True)
class Script:
    """A writing system.

    Attributes:
        word: Makes up what gets one label: a word, or a phrase where there are no spaces.
        letters: Every character of those words.
        package: The Debian package that has such a font.
        share: How often it is drawn, relative to the others.
        spaced: Spaces part its words.
        joined: Its letters connect or carry marks, so they cannot be spread out.
        stacks: It is also written as a column of upright letters.
        latin: Figures and English phrases may stand among its words.
        intricacy: How much larger than Latin it must be to be read.
    """

    word: Callable[[Random], str]
    letters: str
    package: str = 'fonts-noto-core'
    share: float = 2
    spaced: bool = True
    joined: bool = False
    stacks: bool = False
    right_to_left: bool = False
    latin: bool = False
    intricacy: float = 1

    @cached_property
    def probe(self) -> str:
        """The letters that a font must have to be used: a sample, and none that is optional."""
        letters = sorted(set(self.letters) - set(_OPTIONAL))
        return ''.join(letters[:: 1 + len(letters) // 80])


_east_asian = partial(Script, package='fonts-noto-cjk', stacks=True, intricacy=1.15)
_connected = partial(Script, joined=True, intricacy=1.2)
_LENGTHS = (1, 2, 2, 3, 3, 3, 4, 4)


def _syllabic(parts: tuple, counts: tuple[int, ...]) -> tuple[Callable[[Random], str], str]:
    letters = ''.join(''.join(part) for part in parts)
    return partial(_syllables, parts, counts), letters + letters.upper()


SCRIPTS = {
    'latin': Script(
        _latin, string.ascii_letters + string.digits + _OPTIONAL, share=72, stacks=True, latin=True
    ),
    'arabic': _connected(_arabic, _ARABIC + 'ة', share=3, right_to_left=True),
    'bengali': _connected(*_syllabic(_BENGALI, _LENGTHS[1:])),
    'chinese': _east_asian(_chinese, _HANZI, share=9, spaced=False),
    'cyrillic': Script(*_syllabic(_CYRILLIC, _LENGTHS)),
    'devanagari': _connected(*_syllabic(_DEVANAGARI, _LENGTHS[1:])),
    'japanese': _east_asian(_japanese, _KANJI + _HIRAGANA + _KATAKANA, share=4, spaced=False),
    'korean': _east_asian(_korean, _HANGUL, share=3),
    'thai': _connected(_thai, _THAI_ONSETS + ''.join(_THAI_RHYMES), share=3, spaced=False),
}
