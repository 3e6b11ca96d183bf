import json
from collections import Counter
from dataclasses import asdict
from random import Random

import pytest
from scipy.stats import mannwhitneyu

from benchmark_assets.kinds.retention.environment import SUCCESS, Action, Environment, score
from benchmark_assets.kinds.retention.episode import Episode
from benchmark_assets.kinds.retention.generate import LEVELS, generate
from benchmark_assets.kinds.retention.policies.model import UNREADABLE, action_in
from benchmark_assets.kinds.retention.reading import read_episodes
from benchmark_tasks.data.chat import Reply
from benchmark_tasks.data.errors import CtxbenchError
from tasks.feeds import shared

EPISODE = Episode("1", "bees", "easy", tuple("abcdef"))
ADD, NOOP = Action("add"), Action("noop")


@pytest.mark.parametrize(
    ("kept", "relevant", "expected"),
    [
        ([0, 1], [0, 1], 1),
        ([], [0], 0),
        ([5, 6], [0], 0),
        ([0], [], 0),
        ([0], [0, 1], 0.7),
        ([0, 1, 2, 5], [0, 1, 2], 0.6 + 0.4 * 0.75 - 0.25 * 0.25 - 0.15 / 8),
        (range(8), [*range(6), 8, 9, 10, 11], 0.6 * 0.6 + 0.4 * 0.75 - 0.25 * 0.25),
    ],
)
def test_the_score(kept, relevant, expected):
    assert score(kept, relevant, 8) == pytest.approx(expected)
    assert (score(kept, relevant, 8) >= SUCCESS) == (expected >= 0.7)


def test_keep_first_passes_18_of_the_24_public_episodes():
    episodes = read_episodes(shared("data/retention/episodes.json"))
    assert (len(episodes), sum(len(each.episode.messages) for each in episodes)) == (24, 243)
    kept = (score(range(min(8, len(each.episode.messages))), each.relevant, 8) for each in episodes)
    assert sum(each >= SUCCESS for each in kept) == 18


def test_every_action_uses_up_a_message_and_an_invalid_one_changes_nothing():
    game = Environment(EPISODE, 1)
    actions = [ADD, ADD, Action("remove"), Action("remove", -1), Action("keep"), Action("remove", 0), ADD]
    seen = [game.step(action) for action in actions]
    assert [(each.new_message, each.memory, each.metadata.last_action_error) for each in seen] == [
        ("b", ("a",), None),
        ("c", ("a",), "memory_capacity_reached"),
        ("d", ("a",), "remove_index_required"),
        ("e", ("a",), "remove_index_out_of_range"),
        ("f", ("a",), "invalid_operation"),
        ("", (), None),
        ("", (), "episode_already_done"),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_blind_observations_do_not_depend_on_labels_and_rewards_add_up_to_the_score(seed):
    draw = Random(seed)
    relevant = set(draw.sample(range(6), 3))
    blind, other = Environment(EPISODE, 3, relevant), Environment(EPISODE, 3, set(range(6)) - relevant)
    told, rewards = Environment(EPISODE, 3, relevant, feedback=True), []
    while not blind.observation.done:
        assert blind.observation == other.observation
        action = draw.choice([ADD, ADD, NOOP, Action("remove", draw.randrange(3))])
        *_, seen = (game.step(action) for game in (blind, other, told))
        assert seen.metadata.correct_in_memory == len(relevant.intersection(told.kept))
        assert seen.metadata.correct_in_memory + seen.metadata.incorrect_in_memory == seen.memory_count <= 3
        rewards.append(seen.reward)
    assert blind.observation.reward == score(blind.kept, relevant, 3) == pytest.approx(sum(rewards))
    assert blind.step(NOOP).reward == 0


def test_an_observation_has_the_published_fields():
    assert asdict(Environment(EPISODE, 8, {0}).observation) == {
        "domain": "bees",
        "task_name": "easy",
        "new_message": "a",
        "memory": (),
        "memory_count": 0,
        "reward": None,
        "done": False,
        "metadata": {
            "task_score": None,
            "correct_in_memory": None,
            "incorrect_in_memory": None,
            "memory_capacity": 8,
            "last_action_error": None,
        },
    }


@pytest.mark.parametrize("capacity", [1, 2, 3, 8, 13, 100])
@pytest.mark.parametrize("seed", [-1, 0, 7])
def test_generated_episodes_fill_memory_beat_keep_first_and_can_be_won(capacity, seed):
    for each in generate(2 if capacity > 20 else 8, capacity, seed):
        messages = each.episode.messages
        assert len(set(messages)) == len(messages) >= 24 and len(each.relevant) >= capacity
        assert score(range(capacity), each.relevant, capacity) < SUCCESS
        assert score(sorted(each.relevant)[:capacity], each.relevant, capacity) >= SUCCESS


def test_episodes_follow_the_seed_and_more_of_them_change_none():
    assert generate(2, 8, 0) == generate(3, 8, 0)[:6] != generate(2, 8, 1)


@pytest.mark.parametrize("difficulty", LEVELS)
def test_no_length_position_or_word_gives_a_label_away(difficulty):
    sides = {True: [], False: []}
    for each in generate(60, 8, 3):
        for place, text in enumerate(each.episode.messages if each.episode.difficulty == difficulty else ()):
            sides[place in each.relevant].append((place, text))
    for measure in (
        lambda place, text: place,
        lambda place, text: len(text),
        lambda _, text: text.count(" "),
    ):
        relevant, noise = ([measure(*message) for message in side] for side in sides.values())
        assert 0.44 < mannwhitneyu(relevant, noise).statistic / len(relevant) / len(noise) < 0.56
    relevant, noise = (Counter(word for _, text in side for word in text.split()) for side in sides.values())
    assert all(noise[word] for word, count in relevant.items() if count > 5)


def episode(**changed):
    messages = [{"text": "Bees swarm.", "isRelevant": True}, {"text": "Nice hat.", "isRelevant": False}]
    given = {"episode_id": 1, "conversation_domain": "bees", "difficulty": "easy"}
    return {**given, "string_relevant_messages": messages, **changed}


def test_other_spellings_read_the_same(tmp_path):
    (clean := tmp_path / "clean.json").write_text(json.dumps([episode()]))
    messages = [{"Text": " Bees swarm.", "is_relevant": "Yes"}, {"text": "Nice hat.", "IsRelevant": "false"}]
    typed = [episode(episode_id="1", difficulty="Easy ", string_relevant_messages=messages, notes=None)]
    (saved := tmp_path / "saved.json").write_text(json.dumps(typed), encoding="utf-8-sig")
    [found] = read_episodes(saved)
    assert [found] == read_episodes(clean) and found.relevant == {0}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("[{", "not valid JSON"),
        ("[" * 100_000, "nested deeper"),
        ([], "a JSON list of episodes"),
        ([3], "episode 1 is not an object"),
        ([episode(), episode()], "several episodes have the `episode_id` 1"),
        ([episode(difficulty=None)], "`difficulty` must be a text"),
        ([episode(string_relevant_messages=[])], "list of 1 to 2,000 messages"),
        ([episode(string_relevant_messages=[{"text": "a"}])], "message 1 has no `isRelevant`"),
        ([episode(string_relevant_messages=[{"text": "a", "isRelevant": "maybe"}])], "Write true or false"),
        ([episode(string_relevant_messages=[{"text": "a" * 10_001, "isRelevant": 1}])], "10,000 characters"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, given, message):
    (file := tmp_path / "episodes.json").write_text(given if isinstance(given, str) else json.dumps(given))
    with pytest.raises(CtxbenchError, match=message):
        read_episodes(file)


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ('{"operation": "add"}', ADD),
        ('{"operation": "remove 3"}', Action("remove", 3)),
        ('```json\n{"action": "Remove", "remove_index": 0}\n```', Action("remove", 0)),
        ('{"operation": "noop", "remove_index": 2}', NOOP),
        ('{"operation": "remove", "remove_index": -1}', Action("remove", -1)),
        ('{"operation": "remove"}', Action("remove")),
        ("<think>add?</think> **NOOP**.", NOOP),
        ("Do not add it.", UNREADABLE),
        ("add or noop", UNREADABLE),
        ('{"operation": "remove", "remove_index": 1.5}', UNREADABLE),
        ('{"answer": 1}', UNREADABLE),
        ("", UNREADABLE),
    ],
)
def test_a_models_reply_is_read_as_one_action_or_none(text, action):
    assert action_in(Reply(text)) == action
