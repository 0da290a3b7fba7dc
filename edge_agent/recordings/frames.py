"""Counts each life's photos, and writes the sample of them."""

from edge_agent.messages.part import PartMessage
from edge_agent.news import PartNews
from edge_agent.recordings.archive import Archive
from edge_agent.recordings.contents import Caption
from edge_agent.recordings.layout import life_name

# These are about the model. Any other word, and any new one, is taken to be about the picture or the part.
_HARMLESS = {"unfamiliar", "wrong_scale", "no_model", "model_mismatch", "no_station", "earlier_life"}
_JPEG_QUALITY = 95


def shows_the_part(message: PartMessage) -> bool:
    return _HARMLESS.issuperset(message.quality)


class Frames:
    def __init__(self, *, simulated: bool) -> None:
        self._simulated = simulated
        self._photos: dict[str, int] = {}

    def photos_of(self, archive: Archive, life: str) -> int:
        """They measure a life where nothing counts strokes. A restart goes on from the last frame."""
        return self._photos.get(life) or archive.latest(life_name(life), "frame")

    def count(self, archive: Archive, message: PartMessage) -> int:
        self._photos[message.life] = photo = self.photos_of(archive, message.life) + 1
        return photo

    def take(self, archive: Archive, news: PartNews) -> None:
        import cv2  # a press without a camera is spared its memory

        life, photo = life_name(news.message.life), self.count(archive, news.message)
        if archive.wants(life, "frame", photo):
            _, picture = cv2.imencode(".jpg", news.pixels, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
            caption = Caption(**dict(news.message), photo=photo, simulated=self._simulated)
            archive.add(life, "frame", (photo, photo), [picture.tobytes(), caption.encode()], 1)
