static ge::graphStatus Tile(gert::TilingContext* context) { return ge::GRAPH_SUCCESS; }
static ge::graphStatus Tilex(gert::TilingContext* context) { return ge::GRAPH_FAILED; }
