"""The research loop: a plan, up to three rounds of research and judging, and a sourced answer."""
