shards: 2
