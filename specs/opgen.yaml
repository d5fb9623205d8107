torch: "2.10"
shards: 1
