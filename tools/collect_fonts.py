"""Collect the fonts for training into one small folder.

Each face is cut down to the letters of the scripts that it is listed for. docs/synthetic.md names
the Debian packages that hold them.
"""

import argparse
import re
import shutil
from pathlib import Path
from string import digits

import uharfbuzz as hb

from polyoffset_mmocr.datasets.synth.fonts import Face, FontBook
from polyoffset_mmocr.datasets.synth.scripts import IDEOGRAPHIC_MARKS, MARKS, SCRIPTS

FAMILIES = {
    'latin': """
        Apropal|Bebas Neue|Cabin|Cherry Bomb|Comic Neue|Courier Prime|Dancing Script|Dosis|Amiri
        Jura|Kaushan Script|Le Murmure|League Spartan|Lemonada|Lobster Two|Millimetre|National Park
        Play|Quattrocento|Roboto Slab|C059|Nimbus Roman|Nimbus Sans|Nimbus Sans Narrow|P052
        URW Bookman|URW Gothic|Z003|Yanone Kaffeesatz|Gillius ADF|Romande ADF Script Std
        Romande ADF Std|Romande ADF Style Std|Averia Serif GWF|Blankenburg_UNZ1A|Cabin Sketch
        Comfortaa|Carlito|DejaVu Sans|DejaVu Sans Mono|DejaVu Serif|DotGothic16|Domestic Manners
        Dustismo Roman|El Abogado Loco|Penguin Attack|Engadget|[F500]|Old Standard TT|GNUTypewriter
        Humor Sans|Isabella|Kristi|Lato|Leckerli One|Liberation Mono|Liberation Sans
        Liberation Serif|NanumSquareRound|Noto Serif|Noto Serif Display|Open Sans|OSP-DIN|PT Serif
        PT Sans Narrow|PT Sans|Quicksand|Rampart One|Reggae One|Roboto Condensed|Roboto
        RocknRoll One|Routed Gothic|Routed Gothic Narrow|Routed Gothic Wide|Rufscript|Smiley Sans
        StayPuft|Tomson Talks|Ubuntu-Title|Vollkorn|BM DoHyeon|BM EULJIRO TTF|BM JUA_TTF
        BM HANNA Pro|Yusei Magic
        Anonymous Pro|FreeMono|Glass TTY VT220|Hermit|IBM 3270|IBM 3270 Condensed|Inconsolata
        JetBrains Mono|Nimbus Mono PS|Noto Sans Mono|OCRA|Terminus (TTF)
        Because We Build|Because We Connect|Because We Create|Because We Learn|Because We Mentor
        Because We Organize|Breip|Delphine|DkgHandwriting|Klee One|Steve
        Stranded BRK|Æ Systematic TT BRK|Ataxia BRK|Block Tilt BRK|Candy Stripe BRK
        Corpulent Caps Shadow BRK|Classic Trash 2 BRK|Dephunked BRK|Draggle over kerned BRK
        Extraction BRK|False Positive Round BRK|Fatboy Slim BLTC 2 BRK|Fully Completely BRK
        Gesture BRK|Gyrose Squeeze BRK|Hyde BRK|Jagged BRK|Kickflip BRK|Lethargic BRK
        Pixel Krud BRK|Reason BRK|Registry BRK|Revert Round BRK|Simpleton BRK|waver BRK
        Weathered Solid BRK|Yesterday BRK|Yoshi's Story game text BRK
    """,
    'arabic': """
        Amiri|Lemonada|DejaVu Sans|AlArabiya|AlBattar|Cortoba|Furat|Granada|Hani|Khalid|Petra
        Tholoth|Noto Kufi Arabic|Noto Naskh Arabic|Noto Sans Arabic
    """,
    'bengali': 'Ani|Likhan|Mukti|Lohit Bengali|Noto Sans Bengali|Noto Serif Bengali',
    'chinese': 'Noto Sans CJK SC|Noto Serif CJK SC|AR PL KaitiM GB|Smiley Sans|WenQuanYi Micro Hei',
    'cyrillic': """
        Bebas Neue|Play|Roboto Slab|Nimbus Sans|URW Bookman|URW Gothic|Z003|Yanone Kaffeesatz
        Comfortaa|DejaVu Sans|Old Standard TT|Liberation Serif|PT Serif|PT Sans Narrow|Roboto
    """,
    'devanagari': """
        Gargi|Nakula|Sarai|Kalimati|Samanata|Lohit Devanagari|Noto Sans Devanagari
        Noto Serif Devanagari
    """,
    'japanese': """
        Noto Sans CJK JP|Noto Serif CJK JP|DotGothic16|Reggae One|RocknRoll One|Yusei Magic
    """,
    'korean': """
        Noto Sans CJK KR|NanumMyeongjo|NanumSquareRound|BM DoHyeon|BM EULJIRO TTF|BM HANNA Pro
        BM JUA_TTF|BM YEONSUNG
    """,
    'thai': """
        Noto Looped Thai|Noto Sans Thai|Noto Serif Thai|Garuda|Kinnari|Loma|Purisa|Sawasdee|Umpush
    """,
}
SHARED = f' {digits}{MARKS}{IDEOGRAPHIC_MARKS}\u0e4d'  # Thai's sara am is drawn with the last
LIGHTEST = 280  # hairlines vanish at the sizes of scene text


def subset(face: Face, letters: str) -> bytes:
    request = hb.SubsetInput()
    request.flags = hb.SubsetFlags.NO_HINTING
    request.name_id_set.add(hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY)
    request.unicode_set.update(hb.Set(map(ord, letters)))
    return hb.subset(hb.Face(hb.Blob.from_file_path(face.path), face.index), request).blob.data


def write(faces: list[Face], name: str, out: Path) -> None:
    (out / name).mkdir(parents=True, exist_ok=True)
    for face in faces:
        path = out / name / f'{Path(face.path).stem}-{face.index}.otf'
        path.write_bytes(subset(face, SCRIPTS[name].letters + SHARED))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('source', help="a folder that holds the packages' fonts")
    parser.add_argument('--more', help='a folder whose Latin fonts and icon fonts are all taken')
    parser.add_argument('--out', type=Path, default=Path('data/fonts'))
    args = parser.parse_args()
    book = FontBook([args.source], list(SCRIPTS))
    for name, listed in FAMILIES.items():
        families = set(re.split(r'\s*[|\n]\s*', listed.strip()))
        faces = [f for f in book.faces[name] if f.family in families and f.weight >= LIGHTEST]
        write(faces, name, args.out)
        absent = sorted(families - {face.family for face in faces})
        print(f'{name}: {len(faces)} faces', f'(not found: {", ".join(absent)})' if absent else '')
    if args.more:
        more = FontBook([args.more], ['latin'])
        write(more.faces['latin'], 'latin', args.out)
        (args.out / 'icons').mkdir(exist_ok=True)
        for font in more.icons:  # whole, since their glyphs' names tell which show letters
            shutil.copy(font.path, args.out / 'icons')
        print(f'more: {len(more.faces["latin"])} Latin faces, {len(more.icons)} icon fonts')


if __name__ == '__main__':
    main()
