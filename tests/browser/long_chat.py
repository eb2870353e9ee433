"""A notebook of 200 exchanges and 500 figures, made of one real result's cards."""

import base64
import re

import nbformat

EXCHANGES, FIGURES = 200, 500
MARK = {"format": "geonb.message", "version": 1, "data": ["line"], "unanswered": None}
_IMAGE = re.compile(r"(?<=data:image/png;base64,)[^\"]+")


def write_long_chat(result, path):
    figures = list(result.figures.items())
    cards = []
    for shown in (2, 3):
        result.figures = dict(figures[:shown])
        cards.append(result._repr_mimebundle_())
    cells = [nbformat.v4.new_code_cell("%load_ext geonb")]
    for number in range(1, EXCHANGES + 1):
        card = cards[number % 2]
        card = card | {"text/html": _with_unique_images(card["text/html"], number)}
        cell = nbformat.v4.new_code_cell(
            f"%%agent ./line --name reply{number}\nCheck the data quality, take {number}",
            metadata={"geonb": MARK},
            outputs=[nbformat.v4.new_output("display_data", card)],
        )
        cells.append(cell)
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def _with_unique_images(html, number):
    """Bytes past a PNG's end are ignored, but they keep the browser from decoding it only once."""

    def marked(image):
        return base64.b64encode(base64.b64decode(image[0]) + str(number).encode()).decode()

    return _IMAGE.sub(marked, html)
