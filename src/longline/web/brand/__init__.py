"""The name, logo and colour that the owner gives the site."""
