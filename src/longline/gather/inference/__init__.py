"""Working out a recipe from what a page showed and the requests that it made. Nothing here fetches."""
