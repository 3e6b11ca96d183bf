import httpx
import openai
import pytest

from benchmark_assets.harnesses import proxy as limits
from benchmark_assets.harnesses.proxy import Proxy
from benchmark_tasks.data.chat import Reply, Stopped
from harnesses.turns import ADD, ANSWER, SCHEMA, Played, calling

HELLO = {"model": "any", "messages": [{"role": "user", "content": "Hello"}]}


@pytest.fixture(scope="module")
def proxy():
    with Proxy("small") as proxy:
        yield proxy
        proxy.shutdown()


@pytest.fixture(scope="module")
def http(proxy):
    with httpx.Client(base_url=proxy.url, trust_env=False) as client:
        yield client


@pytest.fixture
def post(http):
    def post(body=HELLO, key="key", route="/chat/completions"):
        return http.post(route, json=body, headers={"Authorization": f"Bearer {key}"})

    return post


@pytest.mark.parametrize("stream", [False, True])
def test_openais_own_client_is_understood_and_understands(proxy, http, tmp_path, stream):
    played = Played(tmp_path, [calling("add_up", terms=[1, 2]), ANSWER])
    chat = openai.OpenAI(base_url=proxy.url, api_key="key", http_client=http).chat.completions

    def complete(**given):
        if not stream:
            return chat.create(model="any", **given)
        with chat.stream(model="any", **given) as events:
            return events.get_final_completion()

    parts = [{"type": "text", "text": "One,"}, {"type": "text", "text": "two 😀"}]
    messages = [{"role": "developer", "content": parts}]
    with proxy.admit("key", played.turn, SCHEMA):
        tools = [{"type": "function", "function": vars(ADD)}]
        [first] = complete(messages=messages, tools=tools, max_completion_tokens=9, temperature=1).choices
        result = {"role": "tool", "tool_call_id": first.message.tool_calls[0].id, "content": "3"}
        second = complete(messages=[*messages, first.message.model_dump(), result])
    asked, again = played.requests
    assert asked.messages == ({"role": "system", "content": "One,\ntwo 😀"},)
    assert (asked.tools, asked.schema, again.schema) == ((ADD,), None, SCHEMA)
    assert asked.asked == {"model": "any", "temperature": 1, "max_tokens": 9}
    assert again.messages[1:] == (played.replies[0].message(), result)
    assert (first.finish_reason, second.choices[0].message.content) == ("tool_calls", ANSWER.text)
    assert (second.usage.prompt_tokens, second.usage.prompt_tokens_details.cached_tokens) == (100, 30)


def test_a_programs_own_format_replaces_the_tasks(proxy, post, tmp_path):
    played = Played(tmp_path, [ANSWER])
    with proxy.admit("key", played.turn, SCHEMA):
        post(HELLO | {"response_format": {"type": "text"}})
        post(HELLO | {"response_format": {"type": "json_schema", "json_schema": {"schema": {"a": 1}}}})
    assert [request.schema for request in played.requests] == [None, {"a": 1}]


def test_each_call_goes_to_the_turn_whose_key_it_has(proxy, post, tmp_path):
    one, two = Played(tmp_path, [Reply("one")]), Played(tmp_path, [Reply("two")])
    assert post(key="1").status_code == 401
    with proxy.admit("1", one.turn, None), proxy.admit("2", two.turn, None):
        assert [post(key=key).json()["choices"][0]["message"]["content"] for key in "21"] == ["two", "one"]
        assert post(key="3").status_code == 401
    assert one.turn.usage.refused_calls + two.turn.usage.refused_calls == 2
    assert len(one.requests) == len(two.requests) == 1


def test_a_stop_ends_the_turn_whatever_the_program_does_next(proxy, post, tmp_path):
    played = Played(tmp_path, [Stopped("budget_stop", "No money.", True), ANSWER])
    with pytest.raises(Stopped) as stopped, proxy.admit("key", played.turn, None):
        statuses = [post().status_code for _ in range(3)]
        raise Stopped("error", "The program failed.")
    assert stopped.value == Stopped("budget_stop", "No money.", True)
    assert (statuses, len(played.requests)) == ([400] * 3, 1)


def test_calls_and_their_size_are_bounded(proxy, post, tmp_path):
    played = Played(tmp_path, [ANSWER])
    with pytest.raises(Stopped, match="100 model calls"), proxy.admit("key", played.turn, None):
        while post().is_success:
            pass
    with pytest.raises(Stopped) as stopped, proxy.admit("key", played.turn, None):
        post(HELLO | {"padding": "x" * limits.MAX_MEGABYTES * 2**20})
    assert (stopped.value.status, len(played.requests)) == ("does_not_fit", 100)


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ([], "The body"),
        ({"messages": []}, "messages"),
        (HELLO | {"max_tokens": 0}, "max_tokens"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "messages.0.content"),
    ],
)
def test_a_bad_request_is_told_why_and_costs_nothing(proxy, post, tmp_path, body, place):
    played = Played(tmp_path, [ANSWER])
    with proxy.admit("key", played.turn, None):
        assert post(body).json()["error"]["message"].startswith(place)
        assert post(route="/responses").status_code == 404
        assert post().is_success
    assert len(played.requests) == 1
