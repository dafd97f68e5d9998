"""The tools that assistants use through the Model Context Protocol, over HTTP and standard input alike."""
