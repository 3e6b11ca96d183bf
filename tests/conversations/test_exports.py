"""Chats as apps export them. All are invented."""

import csv
import json
import re
import zipfile
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

import pytest

from benchmark_assets.strategies.library import open_on, source_at
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.nesting import MAX_DEPTH, Nesting
from benchmark_tasks.data.readers.chats.reading import read_conversations
from benchmark_tasks.data.sources.detection import kind_of
from benchmark_tasks.suites.conversations.suite import ConversationsSuite

EXPORTS = Path(__file__).parent / "exports"
AT = 1741080600  # 2025-03-04 09:30 UTC


def write(path, content):
    """Text, JSON, or for a name with no suffix or `.zip`, files by their path."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, each in content.items():
                archive.writestr(name, each if isinstance(each, str) else json.dumps(each))
    elif not path.suffix:
        for name, each in content.items():
            write(path / name, each)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def turns(path, **settings):
    assert kind_of(path) == "conversations"
    return list(ConversationsSuite(kind="conversations", data=path, **settings).capture().records)


def said(path, **settings):
    return [turn.shown[11:] for turn in turns(path, **settings)]


SAMPLES = {
    "chatgpt.json": [
        "2025-03-04 user: I keep three hives on Alder Road. When do I feed them?",
        "2025-03-04 assistant: Feed them in early autumn.",
        "2025-03-11 user: My train leaves at 8:15.",
        "2025-03-11 assistant: I will remember 8:15.",
    ],
    "claude.json": [
        "2025-03-04 user: Here is my lease. Keep it in mind.",
        "2025-03-04 user: [attached paste.txt] The rent is 940 a month, due on the fifth.",
        "2025-03-04 assistant: I have read it.",
    ],
    "slack.json": [
        "2025-03-04 Ada Voss: The launch moves to 12 May.",
        "2025-03-04 Ben Okoro: @Ada Voss fine, I will tell R&D.",
        "2025-03-04 Ada Voss: Thanks.",
    ],
    "telegram.json": [
        "2025-03-04 Ada Voss: The gate code is 4471 from Monday.",
        "2025-03-04 Ben Okoro: Got it.",
    ],
    "whatsapp.txt": [
        "2025-03-14 Ada Voss: Dinner is at the Mill on Friday",
        "2025-03-14 Ben Okoro: I will bring the cake and the candles",
        "2025-03-15 Ada Voss: Change of plan, it is on Saturday",
    ],
    "chat.csv": ["2025-03-14 user: Book the train", "2025-03-14 assistant: Done it"],
    "chat_cr.jsonl": [
        "2025-03-14 user: Book the early train to Leeds.",
        "2025-03-14 assistant: Booked for you today.",
        "2025-04-02 user: I keep three hives of bees.",
        "2025-04-02 assistant: That is a fine hobby.",
    ],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_an_export_needs_no_settings(name):
    assert [turn.shown for turn in turns(EXPORTS / name)] == SAMPLES[name]


def test_a_context_is_made_of_an_exports_turns():
    path = EXPORTS / "whatsapp.txt"
    assert len(open_on(source_at(path), path, "full", None).context("When?").record_ids) == 3


def chatgpt(name, *messages):
    mapping = {"0": {"parent": None, "message": None}}
    for at, (role, content, more) in enumerate(messages, 1):
        content = content if isinstance(content, dict) else {"content_type": "text", "parts": [content]}
        message = {"author": {"role": role}, "content": content, "create_time": None, **more}
        mapping[str(at)] = {"parent": str(at - 1), "message": message}
    return {"id": name, "create_time": AT, "mapping": mapping, "current_node": str(len(messages))}


def test_of_chatgpt_only_what_the_user_saw_is_read(tmp_path):
    spoken = [{"asset_pointer": "file-1"}, {"content_type": "audio_transcription", "text": "Where"}, "is it?"]
    cited = 'In \ue200entity\ue202["city","Leeds",0]\ue201.\ue200cite\ue202turn0search1\ue201【3†source】'
    chat = chatgpt(
        "a",
        ("system", "Be kind.", {}),
        ("user", "My profile", {"metadata": {"is_visually_hidden_from_conversation": True}}),
        ("user", {"content_type": "multimodal_text", "parts": spoken}, {"create_time": AT + 9}),
        ("assistant", {"content_type": "thoughts", "thoughts": [{"content": "Hm."}]}, {}),
        ("assistant", {"content_type": "code", "text": "search()"}, {"recipient": "web"}),
        ("tool", "Results", {}),
        ("assistant", cited, {"create_time": AT + 1}),
    )
    path = write(tmp_path / "a.json", [chat])
    assert said(path) == ["user: Where is it?", "assistant: In Leeds."]
    assert "tool messages are left out (5)" in read_conversations(path).provenance["warning"]


@pytest.mark.parametrize("name", ["export", "export.zip"])
def test_chatgpt_is_read_from_all_parts_of_its_download(tmp_path, name):
    chats = [chatgpt(f"c{at}", ("user", f"Note {at}", {})) for at in range(12)]
    files = {"conversations-000.json": chats[:7], "conversations-001.json": chats[7:], "chat.html": "<p>"}
    assert said(write(tmp_path / name, files)) == [f"user: Note {at}" for at in range(12)]


def test_claude_keeps_the_last_branch_with_its_artifacts(tmp_path):
    artifact = {"type": "tool_use", "name": "artifacts", "input": {"content": "Dear landlord"}}
    blocks = [{"type": "text", "text": "Here:"}, artifact, {"type": "tool_result", "text": "OK"}]
    messages = [
        {"uuid": "1", "parent_message_uuid": "root", "sender": "human", "text": "Write it", "content": []},
        {"uuid": "2", "parent_message_uuid": "1", "sender": "assistant", "text": "No."},
        {"uuid": "3", "parent_message_uuid": "1", "sender": "assistant", "text": "Hm", "content": blocks},
    ]
    chats = [{"uuid": "e", "chat_messages": []}, {"uuid": "u", "created_at": AT, "chat_messages": messages}]
    path = write(tmp_path / "data.zip", {"conversations.json": chats, "users.json": []})
    assert said(path) == ["user: Write it", "assistant: Here: Dear landlord"]


def posted(second, user, text, **more):
    return {"type": "message", "ts": f"{AT + second}.000100", "user": user, "text": text, **more}


THREAD = {"thread_ts": f"{AT + 1}.000100"}
SLACK = {
    "users.json": [{"id": "U1", "name": "ada", "profile": {"real_name": "Ada"}}, {"id": "U2", "name": "ben"}],
    "channels.json": [{"id": "C1", "name": "ops"}],
    "ops/2025-03-04.json": [
        posted(0, "U2", "<@U2> has joined the channel", subtype="channel_join"),
        posted(1, "U1", "<!here> see <https://example.org/a?b&amp;c|the plan> in <#C1>", **THREAD),
        posted(3, None, "", subtype="bot_message", username="CI", attachments=[{"text": "Build failed"}]),
        posted(2, "U2", "1 &lt; 2 &amp;lt; <mailto:a@example.org|a@example.org>"),
    ],
    "ops/2025-03-05.json": [posted(86400, "U2", "Yes <@U1>", **THREAD)],
    "random/2025-03-04.json": [posted(4, "U1", "Lunch?")],
}


@pytest.mark.parametrize(("name", "inside"), [("slack", ""), ("slack.zip", ""), ("slack.zip", "Export/")])
def test_a_slack_export_keeps_threads_and_channels_apart(tmp_path, name, inside):
    path = write(tmp_path / name, {inside + key: each for key, each in SLACK.items()})
    assert [(turn.id, turn.shown) for turn in turns(path)] == [
        ("c1:1", "2025-03-04 Ada: @here see the plan (https://example.org/a?b&c) in #ops"),
        ("c1:2", "2025-03-05 ben: Yes @Ada"),
        ("c2:1", "2025-03-04 ben: 1 < 2 &lt; a@example.org"),
        ("c2:2", "2025-03-04 CI: Build failed"),
        ("c3:1", "2025-03-04 Ada: Lunch?"),
    ]


def test_a_slack_day_takes_names_from_its_export_or_says_that_it_has_none(tmp_path):
    day = write(tmp_path / "slack", SLACK) / "random/2025-03-04.json"
    assert said(day) == said(day.parent) == ["Ada: Lunch?"]
    assert "users.json" in read_conversations(day.rename(tmp_path / "day.json")).provenance["warning"]


def test_a_telegram_account_has_all_its_chats_and_deleted_people(tmp_path):
    def chat(key, **message):
        message = {"id": 1, "type": "message", "date": f"2025-03-04T09:0{key}:00", **message}
        return {"id": key, "name": None, "type": "personal_chat", "messages": [message]}

    link = ["See ", {"type": "text_link", "text": "this", "href": "https://example.org"}]
    account = {
        "chats": {"list": [chat(1, from_id="user7", text=link, **{"from": None}), chat(2, text="")]},
        "left_chats": {"list": [chat(3, text="Rain", forwarded_from="Met", **{"from": "Ada"})]},
    }
    assert [
        (turn.id, turn.shown[11:]) for turn in turns(write(tmp_path / "x", {"result.json": account}))
    ] == [
        ("c1:1", "Deleted account user7: See this (https://example.org)"),
        ("c2:1", "Ada: [forwarded from Met] Rain"),
    ]


STAMPS = (
    "%-m/%-d/%y, %-I:%M\u202f%p - ",
    "%d/%m/%Y, %H:%M - ",
    "%d.%m.%y, %H:%M - ",
    "%d-%m-%Y %H:%M - ",
    "%Y-%m-%d, %-I:%M\xa0%p - ",
    "%d/%m/%y %H.%M - ",
    "\u200e[%d/%m/%Y, %H:%M:%S] ",
    "[%-m/%-d/%y, %-I:%M:%S\u202f%p] ",
    "[%-d.%-m.%Y klo %H.%M.%S] ",
    "%d/%m/%y %H:%M:%S: ",
    "\u200f%-d\u200f/%-m\u200f/%Y، %H:%M - ",
)


@pytest.mark.parametrize("stamp", STAMPS)
def test_whatsapp_gives_back_each_message_in_any_locale(tmp_path, stamp):
    random, at, text, expected = Random(stamp), datetime(2025, 3, 4), "", []
    for _ in range(60):
        at += timedelta(minutes=random.randrange(900))
        name = random.choice(["Ada Voss", "\u202a+44 7700 900123\u202c", 'Ben "B" O'])
        words = "a " + " ".join(random.choices(["b: c", "\n", "9:30 - x\n", "\n3/4/25", "👩\u200d🔬"], k=4))
        text += f"{at.strftime(stamp)}{name}: {words}\r\n"
        shown = f"{at:%Y-%m-%d} {name.strip(chr(0x202A) + chr(0x202C))}: {' '.join(words.split())}"
        expected.append((shown, f"{at:%H:%M}"))
    assert [(turn.shown, turn.fields["time"]) for turn in turns(write(tmp_path / "a.txt", text))] == expected


@pytest.mark.parametrize(
    "text",
    [
        "13/03/2025, 09:00 - Messages and calls are end-to-end encrypted.\n"
        '13/03/2025, 09:00 - Ada changed the subject from "a" to "b: c"\n'
        "01/04/2025, 09:01 - Ada: <Media omitted>\n"
        "01/04/2025, 9:02 p. m. - Ada: Hi <This message was edited>\n",
        "[13/03/2025, 09:00:00] Club: \u200eMessages and calls are end-to-end encrypted.\n"
        "\u200e[01/04/2025, 09:01:00] Ada: \u200eimage omitted\n"
        "[01/04/2025, 21:02:00] ~\u202fAda: Hi \u200e<This message was edited>\n",
    ],
    ids=["android", "ios"],
)
def test_whatsapps_own_lines_are_no_turns(tmp_path, text):
    [turn] = turns(write(tmp_path / "Chat.zip", {"_chat.txt": text, "1.jpg": ""}))
    assert (turn.shown, turn.fields["time"]) == ("2025-04-01 Ada: Hi", "21:02")


def test_a_date_that_someone_types_starts_no_message(tmp_path):
    path = write(tmp_path / "a.txt", "14/03/2025, 09:00 - Ada: Plan\n20.3.25 9:30 - Dentist: bring card\n")
    assert said(path) == ["Ada: Plan 20.3.25 9:30 - Dentist: bring card"]
    assert "messages at lines 1" in read_conversations(path).provenance["warning"]


def test_a_dash_that_an_editor_has_changed_still_starts_a_message(tmp_path):
    path = write(tmp_path / "a.txt", "14/03/25, 09:00 – Ada: Hi\n14/03/25, 09:01 - Ben: Ho\n")
    assert said(path) == ["Ada: Hi", "Ben: Ho"]


@pytest.mark.parametrize(
    ("days", "setting", "first"),
    [
        (["03/04/25", "03/05/25"], "month-first", "2025-03-04"),
        (["03/04/25"], "day-first", "2025-04-03"),
        (["25/03/14", "25/03/15"], "year-first", "2025-03-14"),
        (["11/03/25", "02/04/25"], None, "2025-03-11"),  # the other way, time would run backward
    ],
)
def test_the_order_of_a_date_is_settled_by_the_file_or_by_the_setting(tmp_path, days, setting, first):
    path = write(tmp_path / "a.txt", "".join(f"{day}, 09:00 - Ada: Hi\n" for day in days))
    assert turns(path, dates=setting)[0].updated == first
    if setting:
        with pytest.raises(CtxbenchError, match=f"`dates.*{setting}"):
            turns(path)


@pytest.mark.parametrize("seed", range(12))
def test_a_table_of_turns_gives_back_each_text(tmp_path, seed):
    random = Random(seed)
    header = random.choice([("Timestamp", "User", "Message"), ("sent_at", "Sender Name", "message_text")])
    texts = ["a" + "".join(random.choices(',;\t"|\nb', k=5)) for _ in range(5)]
    with (path := tmp_path / "chat.csv").open("w", newline="", encoding="utf-8-sig") as file:
        rows = [(f"2025-03-04 09:3{at}", "Ada", text) for at, text in enumerate(texts)]
        csv.writer(file, delimiter=random.choice(",;\t")).writerows([["Our chat"], [], header, *rows])
    assert said(path) == [f"Ada: {' '.join(text.split())}" for text in texts]


def test_a_table_may_hold_exchanges(tmp_path):
    path = write(tmp_path / "a.tsv", "date\tprompt\tresponse\n2025-03-04\tWhy?\tRain.\n")
    assert said(path) == ["user: Why?", "assistant: Rain."]


@pytest.mark.parametrize("name", ["whatsapp.txt", "chat.csv", "slack.json"])
def test_another_encoding_is_refused_with_the_setting_that_reads_it(tmp_path, name):
    (path := tmp_path / name).write_text(
        (EXPORTS / name).read_text().replace(" the ", " thé ").replace("The ", "Thé ").replace("\u202f", " "),
        "cp1252",
    )
    with pytest.raises(CtxbenchError, match="encoding: cp1252"):
        turns(path)
    assert "hé " in said(path, encoding="cp1252")[0]


TICKET = {
    "id": 1,
    "user": "Al",
    "text": "It leaks",
    "created": "2025-03-04 09:30",
    "status": "open",
    "team": "a",
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tickets.csv", "\n".join(",".join(map(str, row)) for row in (TICKET, *[TICKET.values()] * 2))),
        ("tickets.json", [TICKET, TICKET]),
        ("mail.csv", "sender,subject,body\nAl,Leak,It leaks\n"),
        ("reviews.csv", "date,author,text\n2025-03-04,Al,Fine\n2025-03-05,Al,Poor\n"),
        ("staff.csv", "name,role,text\nAl,cook,Likes soup\n"),
        ("questions.jsonl", {"id": "q", "data": "a.csv", "question": "Who?", "answers": ["Al"]}),
        ("columns.json", [{"name": "a", "mapping": {"x": "y"}}]),
        ("server.txt", "[2025-03-04 09:30:00] INFO: started\n[2025-03-04 09:30:01] app.ERROR: stopped\n"),
        ("versions", {"2025-03-04.json": [TICKET], "2025-03-05.json": [TICKET]}),
        ("notes", {"a.txt": "3/14/25, 9:02 AM - Ada: Hi", "b.md": "# Notes"}),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_other_data_is_no_chat(tmp_path, name, content):
    assert kind_of(write(tmp_path / name, content)) != "conversations"


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".json")])
def test_an_export_with_any_value_changed_is_read_or_refused_by_name(tmp_path, name):
    random, path = Random(name), tmp_path / name
    for _ in range(80):
        holder, key = random.choice(list(places(export := json.loads((EXPORTS / name).read_text()))))
        holder[key] = random.choice([None, [], {}, [[1]], {"a": 1}, "", "a1", -1, 1e300, True, "\ud83d"])
        kind_of(write(path, export))
        try:
            read = [turn.to_json().encode() for turn in read_conversations(path).records]
        except CtxbenchError as error:
            read = re.findall(re.escape(name), str(error))
        assert read


@pytest.mark.parametrize("start", ["", '[{"mapping": ', '{"type": "personal_chat", "messages": '])
def test_deep_json_is_refused(tmp_path, start):
    path = write(tmp_path / "deep.json", start + "[" * 2_000_000)
    kind_of(path)
    with pytest.raises(CtxbenchError, match="nested deeper than the limit of 100"):
        read_conversations(path)


@pytest.mark.parametrize("seed", range(10))
def test_depth_is_counted_outside_strings_wherever_the_pieces_end(seed):
    random, value = Random(seed), 0
    for _ in range(MAX_DEPTH):
        value = {"".join(random.choices('[]{}"\\é', k=4)): value}

    def check(data):
        nesting, size = Nesting("it"), random.randint(1, 9)
        for at in range(0, len(data), size):
            nesting.check(data[at : at + size])

    check(json.dumps(value).encode())
    with pytest.raises(CtxbenchError, match="nested deeper"):
        check(json.dumps([value]).encode())
