"""Derives from the owner's colour, whatever it is, shades that meet WCAG's contrast for text."""

from collections.abc import Callable
from colorsys import hls_to_rgb, rgb_to_hls
from typing import NamedTuple

MIN_CONTRAST = 4.5  # WCAG 2, level AA
# No surface that a link stands on in site.css is darker in light mode, or lighter in dark mode.
DARKEST_LIGHT_SURFACE = "#e4e4e4"
LIGHTEST_DARK_SURFACE = "#3a3a3a"
# The tint is a surface for quiet text too, so it stays as close to the paper as these greys.
LIGHT_TINT_LIMIT = "#efefef"
DARK_TINT_LIMIT = "#2b2b2b"
MAX_TINT_SATURATION = 0.4
SATURATION_PER_CHROMA = 3  # so that an off-white, which HLS calls fully saturated, darkens to a near grey
STEPS = 200


class Shades(NamedTuple):
    """The values of the style sheets' custom properties in one mode."""

    accent: str  # links, buttons and focus rings
    on_accent: str  # a button's text
    tint: str  # behind what is chosen or hovered


def light_shades(colour: str) -> Shades:
    """Return the shades for light mode. A colour that is dark enough is its own accent."""
    most = (luminance(DARKEST_LIGHT_SURFACE) + 0.05) / MIN_CONTRAST - 0.05
    accent = _nearest(colour, 0, lambda level: level <= most)
    tint = _nearest(accent, 1, lambda level: level >= luminance(LIGHT_TINT_LIMIT), MAX_TINT_SATURATION)
    return Shades(accent, "#ffffff", tint)


def dark_shades(colour: str) -> Shades:
    """Return the shades for dark mode."""
    least = (luminance(LIGHTEST_DARK_SURFACE) + 0.05) * MIN_CONTRAST - 0.05
    accent = _nearest(colour, 1, lambda level: level >= least)
    tint = _nearest(accent, 0, lambda level: level <= luminance(DARK_TINT_LIMIT), MAX_TINT_SATURATION)
    return Shades(accent, "#101418", tint)


def luminance(colour: str) -> float:
    """Return WCAG's relative luminance of a #rrggbb colour, from 0 to 1."""
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _nearest(colour: str, end: float, is_enough: Callable[[float], bool], max_saturation: float = 1) -> str:
    """Move a colour towards black (0) or white (1), in its own hue, until its luminance is enough."""
    if is_enough(luminance(colour)):
        return colour
    channels = _channels(colour)
    hue, lightness, saturation = rgb_to_hls(*channels)
    saturation = min(saturation, max_saturation, SATURATION_PER_CHROMA * (max(channels) - min(channels)))
    way = (lightness + (end - lightness) * step / STEPS for step in range(STEPS + 1))
    shades = ("#" + bytes(round(255 * c) for c in hls_to_rgb(hue, each, saturation)).hex() for each in way)
    return next(shade for shade in shades if is_enough(luminance(shade)))


def _channels(colour: str) -> list[float]:
    return [each / 255 for each in bytes.fromhex(colour[1:])]
