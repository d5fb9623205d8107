static ge::graphStatus Tile(gert::TilingContext* context) { return ge::GRAPH_SUCCESS; }

class Copied : public OpDef {
public:
    explicit Copied(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").Follow("x");
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Copied);
