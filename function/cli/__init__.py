"""The offline commands. The server never imports them."""
