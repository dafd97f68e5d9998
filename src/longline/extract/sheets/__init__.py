"""The parsers of spreadsheets, which give each sheet's titles, tables and notes as a person sees them."""

from longline.extract.sheets.markup import is_markup, read_markup
from longline.extract.sheets.spreadsheet_ml import read_spreadsheet_ml
from longline.extract.sheets.workbooks import read_workbook

__all__ = ["is_markup", "read_markup", "read_spreadsheet_ml", "read_workbook"]
