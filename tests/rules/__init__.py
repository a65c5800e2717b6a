"""One state-transition test for each rule of the engine, and a twin that shows why the rule is there."""
