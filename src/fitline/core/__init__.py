"""The mathematics: numbers in, plain frozen records out, and no input or output."""
