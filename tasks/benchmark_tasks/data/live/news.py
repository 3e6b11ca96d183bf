"""An RSS or Atom feed at an address."""

from pydantic import Field

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.live.address import AtUrl
from benchmark_tasks.data.origin import Cron
from benchmark_tasks.data.readers.news import MAX_MEGABYTES, read_feed


class LiveNews(AtUrl):
    schedule: Cron = Field(
        default="0 */6 * * *", description="When the UI fetches the source, as a cron expression in UTC."
    )

    def fetch(self) -> Capture:
        reply = self.download(MAX_MEGABYTES)
        return read_feed(self.credentials().blanked(reply.body), self, reply.headers.get("content-type", ""))
