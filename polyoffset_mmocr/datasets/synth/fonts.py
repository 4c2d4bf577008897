"""Finds the fonts that can write each script."""

import importlib.util
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple, get_args

import uharfbuzz as hb

from ...errors import InputError
from .icons import ICON_FAMILIES, icon_characters
from .scripts import SCRIPTS, Script

# Logos and headings, plain bold signs, running text, typewriters and tills, and handwriting.
Use = Literal['display', 'notice', 'body', 'mono', 'hand']
UNITS = 1000  # to the em
_LAST_RESORT = 1e-5  # the odds of a face that is used only if none suits
_SUFFIXES = {'.ttf', '.otf', '.ttc', '.otc'}
_MACHINE_FOLDERS = (
    '/usr/share/fonts',
    '/usr/local/share/fonts',
    '~/.local/share/fonts',
    '~/.fonts',
    '/System/Library/Fonts',
    '/Library/Fonts',
    '~/Library/Fonts',
    'C:/Windows/Fonts',
)
# These put pictures at the code points of letters.
_PICTURE_FAMILIES = re.compile(
    rf'{ICON_FAMILIES.pattern}|symbol|ding|emoji|barcode|ornament|last ?resort|d050000l', re.I
)
# Few handwriting fonts state their class.
_HAND_FAMILIES = re.compile(
    r'hand|script\b|because we|breip|delphine|steve|kristi|klee|humor|domestic manners|purisa|kaiti'
    r'|yusei|comic',
    re.I,
)
_PANOSE_KIND, _PANOSE_HAND, _PANOSE_PICTORIAL = slice(32, 33), b'\x03', b'\x05'


@dataclass(frozen=True)
class Face:
    """One face of a font file."""

    path: str
    index: int
    family: str
    weight: float
    italic: bool
    sans: bool
    mono: bool
    hand: bool


class IconFont(NamedTuple):
    path: str
    characters: str


def _blob(path: Path) -> hb.Blob:
    """Map the file. One that cannot be opened holds no faces."""
    try:
        return hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:
        return hb.Blob()


@lru_cache(maxsize=4096)
def open_font(path: str, index: int) -> hb.Font:
    """Return the font, whose file is mapped and not read."""
    font = hb.Font(hb.Face(_blob(Path(path)), index))
    font.scale = (UNITS, UNITS)
    return font


def dejavu_files() -> list[Path]:
    """Return the fonts that come with Matplotlib, which every installation therefore has."""
    spec = importlib.util.find_spec('matplotlib')
    folder = Path(spec.origin).parent if spec and spec.origin else None
    return sorted(folder.glob('mpl-data/fonts/ttf/DejaVu*.ttf')) if folder else []


def _font_files(places: Iterable[Path]) -> list[Path]:
    paths = (path for place in places for path in (place, *sorted(place.rglob('*'))))
    fonts = (path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file())
    return [path for path in fonts if not path.name.startswith('._')]  # macOS leaves these in zips


def _family(face: hb.Face) -> str:
    names = hb.OTNameIdPredefined
    return face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY) or ''


def _icon_fonts(files: Iterable[Path]) -> Iterable[IconFont]:
    for path in files:
        face = hb.Face(_blob(path))
        if ICON_FAMILIES.search(_family(face)) and (characters := icon_characters(face)):
            yield IconFont(str(path.absolute()), characters)


def _faces(path: Path) -> Iterable[tuple[Face, list[str]]]:
    """Yield each text face in the file, with the scripts that it covers."""
    blob = _blob(path)
    for index in range(hb.Face(blob).count):
        face = hb.Face(blob, index)
        font, family = hb.Font(face), _family(face)
        kind = face.reference_table('OS/2').data[_PANOSE_KIND]
        if kind == _PANOSE_PICTORIAL or _PICTURE_FAMILIES.search(family):
            continue
        covered = [
            name
            for name, script in SCRIPTS.items()
            if all(font.get_nominal_glyph(ord(letter)) for letter in script.probe)
            # Without substitutions, joined letters would come out in their isolated forms.
            and (face.has_layout_substitution or not script.joined)
        ]
        weight = font.get_style_value(hb.StyleTag.WEIGHT)
        italic = bool(font.get_style_value(hb.StyleTag.ITALIC))
        # Few fonts state their class, but a capital I without serifs is a narrow bar.
        bar = font.get_glyph_extents(font.get_nominal_glyph(ord('I')) or 0)
        sans = bool(bar) and bar.width < -0.3 * bar.height
        thin, wide = (font.get_nominal_glyph(ord(letter)) or 0 for letter in 'iM')
        mono = thin != wide and font.get_glyph_h_advance(thin) == font.get_glyph_h_advance(wide)
        hand = kind == _PANOSE_HAND or bool(_HAND_FAMILIES.search(family))
        yield Face(str(path.absolute()), index, family, weight, italic, sans, mono, hand), covered


def _odds(faces: list[Face], use: Use) -> list[float]:
    """Return cumulative odds. A family with one face is as a rule a decorative one."""
    sizes = Counter(face.family for face in faces)
    odds = []
    for face in faces:
        size = sizes[face.family]
        chance = min(size, 4) ** 0.8 / size * (0.3 if face.italic else 1)
        if use == 'mono':
            chance *= (0.3 if face.italic else 1) if face.mono else _LAST_RESORT
        elif use == 'hand':
            chance = 1 / size if face.hand else _LAST_RESORT * (20 if face.italic else 1)
        elif face.mono:
            chance *= 0.3
        if use in ('notice', 'body'):
            chance *= (1 if size > 1 else 0.15) * (2.5 if face.sans and use == 'notice' else 1)
        if face.weight >= 600:
            chance *= 2 if use in ('display', 'notice') else 0.25
        odds.append(chance * (0.4 if face.weight < 350 else 1))
    return list(accumulate(odds))


class FontBook:
    """The faces for each script, from files and folders or, by default, from this machine.

    A script that was asked for by name and has no font is an error. With no names given, such
    scripts are left out, and ``notice`` says so. Icon fonts among them are in ``icons``.
    """

    def __init__(self, places: Sequence[str | os.PathLike] = (), scripts: Sequence[str] = ()):
        if unknown := sorted(set(scripts) - set(SCRIPTS)):
            raise InputError(
                f'No script is named {unknown[0]!r}. Choose from: {", ".join(SCRIPTS)}.'
            )
        files = []
        for place in places:
            if not (found := _font_files([Path(place).expanduser()])):
                raise InputError(f'{place}: no .ttf, .otf or .ttc font is there')
            if broken := [path for path in found if not hb.Face(_blob(path)).glyph_count]:
                raise InputError(f'{broken[0]}: not a readable font')
            files += found
        if not places:
            files = _font_files(Path(name).expanduser() for name in _MACHINE_FOLDERS)
            files += dejavu_files()

        wanted = [name for name in SCRIPTS if not scripts or name in scripts]
        covering = [entry for path in files for entry in _faces(path)]
        faces = {name: [face for face, covered in covering if name in covered] for name in wanted}
        self.faces = {name: found for name, found in faces.items() if found}
        self.missing = [name for name in wanted if name not in self.faces]
        if self.missing and (scripts or not self.faces):
            raise InputError(self.notice)
        self.icons = list(_icon_fonts(files))
        self._odds = {
            (name, use): _odds(found, use)
            for name, found in self.faces.items()
            for use in get_args(Use)
        }

    @property
    def notice(self) -> str:
        """Name the scripts that have no font and the packages that have one, if there are any."""
        packages = ' '.join(sorted({SCRIPTS[name].package for name in self.missing}))
        advice = f'On Debian or Ubuntu, `apt install {packages}` puts some in /usr/share/fonts.'
        return f'No font for {", ".join(self.missing)}. {advice}' if self.missing else ''

    def pick_script(self, rng: Random, latin: float = 0) -> str:
        """Return a script's name. This share of the draws is Latin, if it has a font."""
        if latin and 'latin' in self.faces and rng.random() < latin:
            return 'latin'
        return rng.choices(list(self.faces), [SCRIPTS[name].share for name in self.faces])[0]

    def pick_face(self, rng: Random, name: str, use: Use) -> Face:
        return rng.choices(self.faces[name], cum_weights=self._odds[name, use])[0]

    def pick(self, rng: Random, name: str, use: Use) -> tuple[Script, hb.Font]:
        """Return the script of this name, and a font of it that suits the use."""
        face = self.pick_face(rng, name, use)
        return SCRIPTS[name], open_font(face.path, face.index)
