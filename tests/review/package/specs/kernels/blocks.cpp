int Blocks() { return 1; }
