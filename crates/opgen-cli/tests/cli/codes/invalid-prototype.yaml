[
  {
    "op": "Twice",
    "input_desc": [{"name": "x", "type": "float", "format": "ND"},]
  }
]
