"""Writing down what rules do, as WebAssembly text, so that battles can be fought as native code."""
