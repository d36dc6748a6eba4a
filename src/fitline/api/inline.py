"""What a notebook shows in place of a file: the explorer's page, and an animation."""

import base64
import html
from dataclasses import dataclass


def text_element(text: str) -> str:
    # The class keeps a notebook from reading a name with $ in it as mathematics.
    return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</pre>'


def image_element(picture: bytes, format: str, description: str) -> str:
    source = f"data:image/{format};base64,{base64.b64encode(picture).decode()}"
    return f'<img style="max-width: min(100%, 56em)" alt="{html.escape(description)}" src="{source}">'


@dataclass(frozen=True)
class Page:
    """The explorer, and the notes on how its data were read."""

    html: str
    notes: list[str]

    def __repr__(self) -> str:
        return '<Page: a notebook shows it. Elsewhere, give explore an output="page.html".>'

    def _repr_html_(self) -> str:
        # The sandbox gives each page its own names, styles and keys, and no way into the notebook.
        frame = (
            '<iframe class="fitline-explorer" title="Gradient descent explorer" sandbox="allow-scripts" '
            'style="width: 100%; height: 780px; border: 0; resize: vertical" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )
        # A notebook that is not trusted takes the frame out, and the words that follow it then show.
        fallback = (
            "<p>The gradient descent explorer shows only in a running, trusted notebook. "
            "Run this cell again, or trust the notebook.</p>"
            "<style>.fitline-explorer + p { display: none }</style>"
        )
        return f"<div>{''.join(map(text_element, self.notes))}{frame}{fallback}</div>"


@dataclass(frozen=True)
class Animation:
    gif: bytes

    def __repr__(self) -> str:
        return '<Animation: a notebook plays it. Elsewhere, give animate a path, such as "run.gif".>'

    def _repr_html_(self) -> str:
        return image_element(self.gif, "gif", "The descent, step by step")
