"""A photo beside its enhanced self."""

from PIL import Image, ImageDraw, ImageFont, ImageOps

from filmstrip.export.picture import BACKGROUND

_SIDE_PX = 1000
_GAP_PX = 12
_CAPTION_PX = 44


def draw_before_after(before: Image.Image, after: Image.Image) -> Image.Image:
    tile = ImageOps.contain(before, (_SIDE_PX, _SIDE_PX)).size
    sheet = Image.new(
        "RGB", (2 * tile[0] + 3 * _GAP_PX, tile[1] + _CAPTION_PX + _GAP_PX), BACKGROUND
    )
    font = ImageFont.load_default(_CAPTION_PX // 2)
    for column, (title, picture) in enumerate((("Before", before), ("After", after))):
        left = _GAP_PX + column * (tile[0] + _GAP_PX)
        sheet.paste(ImageOps.pad(picture, tile, color=BACKGROUND), (left, _CAPTION_PX))
        ImageDraw.Draw(sheet).text((left, _CAPTION_PX // 2), title, "white", font, "lm")
    return sheet
