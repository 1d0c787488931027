"""The local web application in which coders listen, confirm and correct."""
