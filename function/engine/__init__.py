"""How every part lives and dies. Pure: it knows no cloud and no protobuf, and the clock is an argument."""
