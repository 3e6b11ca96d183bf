"""The formats in which people bring chats, one to a file."""

from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.readers.chats.said import Format

# The first that accepts an export reads it.
FORMATS = Catalog[type[Format]](
    "chat format",
    {
        "whatsapp": f"{__name__}.whatsapp:WhatsApp",
        "table": f"{__name__}.table:TurnTable",
        "telegram": f"{__name__}.telegram:Telegram",
        "chatgpt": f"{__name__}.chatgpt:ChatGpt",
        "claude": f"{__name__}.claude:Claude",
        "slack": f"{__name__}.slack:Slack",
        "json": f"{__name__}.json_log:JsonLog",
    },
)
