import json

from benchmark_tasks.data.sources.conversations import ConversationsSource


def test_a_picture_beside_words_is_counted_as_left_out(tmp_path):
    parts = [{"content_type": "image_asset_pointer", "asset_pointer": "file-1"}, "What is this?"]
    message = {"author": {"role": "user"}, "content": {"parts": parts}, "create_time": 1700000000}
    message["metadata"] = {"attachments": [{"id": "file-1"}]}
    chat = {"id": "c", "current_node": "a", "mapping": {"a": {"message": message}}}
    (path := tmp_path / "conversations.json").write_text(json.dumps([chat]))
    found = ConversationsSource(kind="conversations", data=path).capture()
    assert "attached files are left out (1)" in found.provenance["warning"]
