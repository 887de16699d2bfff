"""Makes a workbook from rows."""

from io import BytesIO

import xlsxwriter


def workbook(**sheets):
    saved = BytesIO()
    with xlsxwriter.Workbook(saved, {"default_date_format": "m/d/yyyy"}) as book:
        for name, own in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(own):
                sheet.write_row(number, 0, row)
    return saved.getvalue()
