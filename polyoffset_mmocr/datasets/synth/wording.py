"""The figures and stock phrases of tables, forms and receipts. A space parts two labels."""

from random import Random

from .scripts import spell

_FORMS = {
    'lone': '#|#|#|#|#|^|^|1|1|?',
    'count': '^|^|1|#|^#|^#|^##',
    'amount': '#.##|#.#0|0.00|^#.##|^#.#0|^#.00|^##.##|^##.00|^###.##|^####.#0|^,###.##|-0.0#',
    'money': '$^.##|$^#.00|$^,###|$ ^##.##|$^#,###.00|RM ^.#0|RM^#.#0|€^#,##|£^.##|^#,## €|(^##.#)',
    'measure': '#.#|^#.#|0.###|.##|^#%|^.#%|-^.#|+^#|^#,###|^###|^.# kg|^##g|^/^|^#-^#|^.#.#',
    'date': '0^/0^/20##|1#/0^/20##|^/2#/##|20##-0^-1#|2#.0^.20##|1#-0^-##|^ Mar 20##|May ^, 19##',
    'time': '1#:##|0#:##:##|1#:##:##|^:## PM|^:##am',
    'code': '######|#############|??####|?-###|??-##/###|(###) ###-####|0#-########|(######-?)|N/A',
}
FIGURES = {name: forms.split('|') for name, forms in _FORMS.items()}
FIELDS = """
    Name|Date|To|From|Subject|Re|cc|Address|City|State|Zip|Phone No.|Fax|Title|Company|Dept.
    Account #|Signature|Approved by|Date of birth|Project No.|Brand(s)|Comments|Total|Type|Code
    No. of pages|Amount ($)|Description|Ref.|Prepared by|Sample|Size|Attn|E-mail|P.O. Box|Time
"""
HEADS = 'Item|Qty|No.|Price|Amount|Total|%|#|Date|Code|Unit|Tax|Mon|Tue|Q1|Q2|A|B|n|U/Price|(RM)'
CHOICES = 'Yes|No|N/A|Other|Male|Female|New|A|B|1|2|3'
TOTALS = """
    Subtotal|Total|Total|Cash|Change|Discount|Rounding Adj.|GST @6%|Tax|VAT 20%|Visa|Amount due
    Total (incl. tax)|Total Qty|Service Chg 10%|Item(s)|Paid
"""
DETAILS = 'Date|Time|Cashier|Invoice No|Table|Tel|Fax|Receipt #|Doc No.|GST ID|Order|Pax|Reg. No'
FAREWELLS = """
    Thank you!|Thank you. Please come again.|Goods sold are not returnable|Tax invoice|Cash bill
    Don't forget your receipt|** Customer copy **|Have a nice day|Exchange within 7 days
"""
UNITS_SHOWN = 'kWh|kg|V|A|mA|Hz|km/h|TEMP|SET|MAX|TOTAL|PRICE|LITRES|SYS|DIA|AM|PM|CH 1|HOLD|AUTO'


def figure(rng: Random, *kinds: str) -> str:
    """Make up a figure of one of these kinds, or of any."""
    return spell(rng, rng.choice(FIGURES[rng.choice(kinds or list(FIGURES))]))


def stock(rng: Random, phrases: str) -> str:
    """Pick one of the phrases, which bars or line ends part."""
    return rng.choice(phrases.strip().replace('\n', '|').split('|')).strip()
