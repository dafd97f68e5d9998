"""The structure of a document, which every parser gives in one form.

A parser returns elements. They are stored as plain text, with marks that say which part of it is which element.
"""

from longline.structure.elements import Element, Heading, ListItem, Paragraph, Place
from longline.structure.flat import FlatText, Mark, elements_of, flatten
from longline.structure.tables import Cell, Merge, Table

__all__ = [
    "Cell",
    "Element",
    "FlatText",
    "Heading",
    "ListItem",
    "Mark",
    "Merge",
    "Paragraph",
    "Place",
    "Table",
    "elements_of",
    "flatten",
]
