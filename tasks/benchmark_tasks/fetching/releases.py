"""Where each public set is published, its hashes, and how it is laid out.

Hugging Face's `datasets` records the hashes of WikiSQL, WikiTableQuestions and HotpotQA's JSON. Those of
Spider, LoCoMo and HotpotQA's Parquet are pinned alike by several projects that download them. Those of the
weather and the buses are of the files that the reference study read. None is known for the rest.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmark_tasks.fetching import passages, tables

_RAW = "https://raw.githubusercontent.com"
_HUB = "https://huggingface.co/datasets"
_WTQ_ZIP = "WikiTableQuestions-1.0.2-compact.zip"


@dataclass(frozen=True)
class Release:
    """Files at one address. `{}` in it stands for a file's name. `files` has each one's SHA-256, if known.

    With no `lay_out`, the files are read as they are. Of an archive, only the paths that match `members` are
    unpacked, below its top folder. `marker` is a file by which a copy that is unpacked already is known.
    """

    address: str
    files: Mapping[str, str | None]
    lay_out: Callable[[Path, Path], Iterator[tables.Question]] | None = None
    members: str = ""
    marker: str = ""


_WIKISQL = Release(
    "https://github.com/salesforce/WikiSQL/raw/master/{}",
    {"data.tar.bz2": "755c728ab188e364575705c8641f3fafd86fb089cb8b08e8c03f01832aae0881"},
    tables.wikisql,
    r"test(\.tables)?\.jsonl",
    "test.tables.jsonl",
)
_WTQ = Release(
    "https://github.com/ppasupat/WikiTableQuestions/releases/download/v1.0.2/{}",
    {_WTQ_ZIP: "7c9ca7cc1ccd75fe4be0255b44be63f7b566761005f4ee6ce67e51c129d8b085"},
    tables.wtq,
    r"data/training\.tsv|csv/\d+-csv/\d+\.csv",
    "data/pristine-unseen-tables.tsv",
)
_SPIDER = Release(
    "https://drive.usercontent.google.com/download?id=1403EGqzIDoHMdQF4c9Bkyl7dZLZ5Wt6J&export=download&confirm=t",
    {"spider_data.zip": "00636695dabed6b5f4b8328a16b13e069a2f16591d5efcce57660669c85b121b"},
    tables.spider,
    r"dev\.json|database/\w+/\w+\.sqlite",
    "train_spider.json",
)
_DATABENCH = Release(
    _HUB + "/cardiffnlp/databench/resolve/e75d53add267d2f9cfa32efd65ad77f0807adfad/data/{}",
    {f"{table}/{part}.parquet": None for table in tables.DATABENCH_TABLES for part in ("qa", "all")},
    tables.databench,
)
_HOTPOTQA = Release(
    "http://curtis.ml.cmu.edu/datasets/hotpot/{}",
    {passages.HOTPOTQA_JSON: "4e9ecb5c8d3b719f624d66b60f8d56bf227f03914f5f0753d6fa1b359d7104ea"},
    passages.hotpotqa_json,
)
_HOTPOTQA_ON_THE_HUB = Release(  # the authors' server is often down
    _HUB + "/hotpotqa/hotpot_qa/resolve/1908d6afbbead072334abe2965f91bd2709910ab/distractor/{}",
    {passages.HOTPOTQA_PARQUET: "c20b638ca82b21d04fe12e14ff417ad05153d4d215a65de54497fca4e972f7c6"},
    passages.hotpotqa_parquet,
)
_NQ = Release(
    _RAW + "/nelson-liu/lost-in-the-middle/29b8a6d042ce29abccee3db1a73171a107d7e6af/qa_data/{}",
    {passages.NQ_ORACLE: None},
    passages.nq,
)
_LOCOMO = Release(
    _RAW + "/snap-research/locomo/3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376/data/{}",
    {"locomo10.json": "79fa87e90f04081343b8c8debecb80a9a6842b76a7aa537dc9fdf651ea698ff4"},
)
# NOAA revises its readings and Passio serves only today's feed, so these two are dated copies.
_WEATHER = Release(
    _RAW + "/jkrasting/xtimeseries/a82bf38d18769315120fa45a0ef241642c76a8c1/tests/data/{}",
    {"noaa_new_brunswick.csv": "0d021eafe5f2a970befd1ce60349884d3e5a3c6de8d8c7b2b55d63041473cdc2"},
)
_BUSES = Release(
    _RAW + "/OX-S/ru-bus-ai/dd057d0e05d2f7d844e3bc7009dce5740b37ef14/data/{}",
    {
        "agency.txt": "30f3671c8559591d0c9b8fc9020ef8fe20eed49afcf0fdd3d3960516ce77c196",
        "calendar.txt": "bcb68067d68ee709d3be02b47bd80e44acc3ae6f4fbdb411a79717f4096e3541",
        "calendar_dates.txt": "2123240aa610535859c878f3b2243b391bdffb472f550f23f0b417243c2b5bee",
        "feed_info.txt": "3512e39724b67502116845a36a9d37f120f3078739baf33757898d1621ad6d87",
        "routes.txt": "0a65e972a3243805df9aa8517c7d8e41389c84609c86345e4a89ece96b923a25",
        "stop_times.txt": "63fc2e3151e09402a5dd642cc80f6385ac912e3f9af47b3a5dd155c3a21ba733",
        "stops.txt": "90fd41807b39e581467e49d04743a833b081632aa0f703eae32cdd25d4a29e70",
        "trips.txt": "00115da3e8f75b7aa830a598d36c7f65cb8001286875e5ea9e265d9b8a9803ce",
    },
)

# A set's releases are tried in order.
RELEASES: Mapping[str, tuple[Release, ...]] = {
    "wikisql": (_WIKISQL,),
    "wtq": (_WTQ,),
    "spider": (_SPIDER,),
    "databench": (_DATABENCH,),
    "hotpotqa": (_HOTPOTQA, _HOTPOTQA_ON_THE_HUB),
    "nq": (_NQ,),
    "locomo": (_LOCOMO,),
    "weather": (_WEATHER,),
    "buses": (_BUSES,),
}
