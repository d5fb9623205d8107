torch: "2.10"
shards: 1
api_pages: docs/en
