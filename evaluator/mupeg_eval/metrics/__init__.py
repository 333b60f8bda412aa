"""One score a file, as docs/protocol.md defines them."""
