from benchmark_assets.strategies.protocol import Context, Strategy


class Shortest(Strategy):
    def open(self, store, folder):
        self._records = sorted(store.records(), key=lambda record: len(record.text))

    def select(self, query):
        return Context.of(self._records[:1], query.token_limit)
